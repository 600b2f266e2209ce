package partition

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// recovered is a partition as its journal has it.
type recovered struct {
	core                    *machine.Core
	last, relayed, snapshot uint64
	manifest                *batonv1.SnapshotManifest // nil without a snapshot
	journalBytes            int                       // after the snapshot
	unrelayed               []unrelayed
}

type unrelayed struct {
	sequence, previous uint64
	outputs            []*batonv1.JournalOutput
}

// load replays the snapshot that the last commit names and the commits after it, and starts the machine.
func load(ctx context.Context, journal store.Stream, config machine.Config) (*recovered, error) {
	r := &recovered{core: machine.NewCore(config)}
	head, err := journal.Log.Last(ctx, journal.Name, journal.Subject)
	if err == nil {
		if err = r.replay(ctx, journal, head); errors.Is(err, store.ErrNotFound) {
			return nil, explainHole(ctx, journal, head.Sequence)
		}
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err := r.core.Start(); err != nil {
		return nil, fatal{err}
	}
	return r, nil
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

func (r *recovered) replay(ctx context.Context, journal store.Stream, head store.Message) error {
	var last batonv1.JournalCommit
	if err := decode(ctx, journal, &head, &last); err != nil {
		return err
	}
	r.last, r.relayed, r.snapshot = head.Sequence, last.Relayed, last.Snapshot
	if r.snapshot != 0 {
		if err := r.replaySnapshot(ctx, journal); err != nil {
			return err
		}
	}
	return r.replayCommits(ctx, journal)
}

func (r *recovered) replaySnapshot(ctx context.Context, journal store.Stream) error {
	m, err := journal.Get(ctx, journal.SnapshotSubject(), r.snapshot)
	if err != nil {
		return err
	}
	r.manifest = new(batonv1.SnapshotManifest)
	if err := store.Decode(m, r.manifest); err != nil {
		return err
	}
	follower, err := journal.Log.Follow(ctx, journal.Name, journal.SnapshotSubject(), r.manifest.Commit)
	if err != nil {
		return err
	}
	defer follower.Close()
	for chunks := r.manifest.Chunks; len(chunks) > 0; {
		m, err := follower.Next(ctx)
		switch {
		case err != nil:
			return err
		case m.Sequence < chunks[0]:
			continue // a repeat, or a former owner's
		case m.Sequence > chunks[0]:
			return store.ErrNotFound
		}
		var chunk batonv1.JournalCommit
		if err := decode(ctx, journal, &m, &chunk); err != nil {
			return err
		}
		if err := r.core.Apply(&chunk); err != nil {
			return fatal{err}
		}
		chunks = chunks[1:]
	}
	return nil
}

// replayCommits starts before the snapshot if the relay was that far behind.
func (r *recovered) replayCommits(ctx context.Context, journal store.Stream) error {
	cut := r.manifest.GetCommit()
	at := min(cut, r.relayed)
	follower, err := journal.Log.Follow(ctx, journal.Name, journal.Subject, at)
	if err != nil {
		return err
	}
	defer follower.Close()
	for at < r.last {
		m, err := follower.Next(ctx)
		if err != nil {
			return err
		}
		var commit batonv1.JournalCommit
		if err := decode(ctx, journal, &m, &commit); err != nil {
			return err
		}
		if commit.Previous != at {
			return store.ErrNotFound
		}
		if at = m.Sequence; at > cut {
			r.journalBytes += len(m.Data) + commitOverhead
			if err := r.core.Apply(&commit); err != nil {
				return fatal{err}
			}
		}
		if at > r.relayed && len(commit.Outputs) > 0 {
			r.unrelayed = append(r.unrelayed, unrelayed{at, commit.Previous, commit.Outputs})
		}
	}
	return nil
}

func decode(ctx context.Context, journal store.Stream, m *store.Message, into store.Record) (err error) {
	if *m, err = journal.Join(ctx, *m); err != nil {
		return err
	}
	return store.Decode(*m, into)
}
