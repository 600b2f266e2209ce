package partition

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// recovered is a partition as its journal has it.
type recovered struct {
	core                    *machine.Core
	last, relayed, snapshot uint64
	digest                  uint64                     // of the last commit
	manifest                *recordv1.SnapshotManifest // nil without a snapshot
	sinceSnapshot           []journalled
	unrelayed               []unrelayed
}

// journalled is what decides when the next snapshot is due.
type journalled struct {
	sequence uint64
	bytes    int
	stored   int64
}

type unrelayed struct {
	sequence, previous uint64
	outputs            []*recordv1.JournalOutput
}

// load starts the machine on a standby's copy that has caught up or, given nil, on what the journal has.
func load(ctx context.Context, journal store.Stream, config machine.Config, r *recovered) (_ *recovered, err error) {
	if r == nil {
		if r, err = replay(ctx, journal, config); err != nil {
			return nil, err
		}
	}
	r.core.Configure(config)
	if err := r.core.Start(); err != nil {
		return nil, fatal{err}
	}
	return r, nil
}

// replay reads the snapshot that the last commit names, and the commits after it.
func replay(ctx context.Context, journal store.Stream, config machine.Config) (*recovered, error) {
	r := &recovered{core: machine.NewCore(config)}
	head, err := journal.Head(ctx)
	if err == nil {
		r.last, r.digest, r.relayed, r.snapshot = head.Sequence, head.Digest, head.GetRelayed(), head.GetSnapshot()
		r.manifest, err = journal.Replay(ctx, head, store.Detail{Changes: true, OutputsAfter: r.relayed}, r.take)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, explainHole(ctx, journal, head.Sequence)
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *recovered) take(c store.Commit) error {
	if c.Sequence > r.relayed && len(c.Outputs) > 0 {
		r.unrelayed = append(r.unrelayed, unrelayed{c.Sequence, c.Previous, c.Outputs})
	}
	if c.InSnapshot {
		return nil
	}
	if c.Sequence != 0 {
		r.sinceSnapshot = append(r.sinceSnapshot, journalled{c.Sequence, c.Bytes, c.Stored.UnixNano()})
	}
	if err := r.core.Apply(c.JournalCommit); err != nil {
		return fatal{err}
	}
	return nil
}

// explainHole tells a journal that its owner has just trimmed from one that is damaged. No trim
// touches what the last commit needs.
func explainHole(ctx context.Context, journal store.Stream, head uint64) error {
	now, err := journal.Log.Last(ctx, journal.Name, journal.Subject)
	switch {
	case err != nil:
		return err
	case now.Sequence != head:
		return errFenced
	}
	return fatal{fmt.Errorf("the stream %s lacks messages that commit %d needs: it was changed from outside Baton; restore it from a backup",
		journal.Name, head)}
}
