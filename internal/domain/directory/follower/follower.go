// Package follower keeps a view of the directory in step with its log in the store. It writes nothing.
package follower

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Adopt takes new entries into a view by calling apply. It can do what must come before and after that.
type Adopt func(ctx context.Context, entries []*recordv1.DirectoryEntry, apply func() error) error

// Follower is a view of the directory, and what it has read of the log.
type Follower struct {
	*directory.View
	log   store.DirectoryLog
	adopt Adopt

	// sequence is that of the last record in the view.
	sequence atomic.Uint64
	// adopting is held while records are read and taken in.
	adopting *semaphore.Weighted
	// begun and finished number the refreshes, so that callers who wait together share one.
	begun, finished atomic.Uint64
}

// Open reads the directory into an empty view, and waits for NATS until ctx ends. Adopt may be nil.
func Open(ctx context.Context, s *store.Store, view *directory.View, adopt Adopt) (*Follower, error) {
	if adopt == nil {
		adopt = func(_ context.Context, _ []*recordv1.DirectoryEntry, apply func() error) error { return apply() }
	}
	f := &Follower{View: view, log: s.Directory(), adopt: adopt, adopting: semaphore.NewWeighted(1)}
	return f, s.Await(ctx, func(ctx context.Context) error {
		err := f.Refresh(ctx)
		if errors.Is(err, errUnusable) {
			return store.Permanent(err)
		}
		return err
	})
}

// Sequence returns that of the last record in the view.
func (f *Follower) Sequence() uint64 { return f.sequence.Load() }

// Follow takes in changes until ctx ends, or until one cannot be understood.
func (f *Follower) Follow(ctx context.Context) error {
	for record, err := range f.log.Tail(ctx, f.sequence.Load()) {
		if err != nil {
			return err
		}
		for f.sequence.Load() < record.Sequence {
			if err := f.Refresh(ctx); errors.Is(err, errUnusable) {
				return err
			} else if err != nil {
				if err := pause.For(ctx, time.Second/4); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Settle waits until no entry is on its way into the view. The partitions may already be acting on such an entry.
func (f *Follower) Settle(ctx context.Context) error {
	if err := f.adopting.Acquire(ctx, 1); err != nil {
		return err
	}
	f.adopting.Release(1)
	return nil
}

// Refresh takes in every change that had been made when it was called.
func (f *Follower) Refresh(ctx context.Context) error {
	stale := f.begun.Load()
	if err := f.adopting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.adopting.Release(1)
	if f.finished.Load() > stale {
		return nil
	}
	number := f.begun.Add(1)
	records, err := f.log.Read(ctx, f.sequence.Load())
	if err == nil && len(records) > 0 {
		err = f.take(ctx, records)
	}
	if err == nil {
		f.finished.Store(number)
	}
	return err
}

var errUnusable = errors.New("this process cannot follow the directory")

func (f *Follower) take(ctx context.Context, records []store.DirectoryRecord) error {
	entries := make([]*recordv1.DirectoryEntry, len(records))
	for i, record := range records {
		entries[i] = record.Entry
	}
	return f.adopt(ctx, entries, func() error {
		// All at once, so that a process that starts does not compile every version that there has ever been.
		if err := f.Apply(entries...); err != nil {
			return fmt.Errorf("%w: %s", errUnusable, err.Error()) // Not wrapped: it is no refusal of the caller.
		}
		f.sequence.Store(records[len(records)-1].Sequence)
		return nil
	})
}
