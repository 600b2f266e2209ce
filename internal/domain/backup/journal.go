package backup

import (
	"context"

	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// copyJournal copies a journal up to its head, without the records that a later commit replaces or deletes. They would
// not be restored, and may have been erased.
func (t *taking) copyJournal(ctx context.Context, p *place) error {
	replaced, err := lastReplacements(ctx, p.journal, p.head)
	if err != nil {
		return err
	}
	_, err = p.journal.Replay(ctx, p.head, store.InFull, func(commit store.Commit) error {
		for _, change := range commit.Changes {
			if commit.Sequence < replaced[string(change.Key)] {
				change.Record, change.Data = recordv1.JournalChange_RECORD_UNSPECIFIED, nil
			}
		}
		return t.copyCommit(p, commit)
	})
	return err
}

// lastReplacements returns, for each key that has been put or deleted since the snapshot, the last commit that did so.
func lastReplacements(ctx context.Context, journal store.Stream, head store.Commit) (map[string]uint64, error) {
	var after uint64
	if head.GetSnapshot() != 0 {
		manifest, err := journal.Manifest(ctx, head.Snapshot)
		if err != nil {
			return nil, err
		}
		after = manifest.Commit
	}
	last := map[string]uint64{}
	return last, journal.Commits(ctx, after, head.Sequence, store.Detail{Changes: true, OutputsAfter: head.Sequence}, func(commit store.Commit) error {
		for _, change := range commit.Changes {
			if change.Record == recordv1.JournalChange_RECORD_PUT || change.Record == recordv1.JournalChange_RECORD_DELETE {
				last[string(change.Key)] = commit.Sequence
			}
		}
		return nil
	})
}
