package files

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/pause"
)

const (
	// grace is how long a file is kept with nothing referring to it. A phone may upload a photo, and lose its signal
	// before it has saved the draft.
	grace = 7 * 24 * time.Hour

	sweepEvery = time.Hour
	// A reference that is on its way from one service to another is in neither, so a sweep looks twice.
	lookAgainAfter = time.Minute
)

// Run deletes the files that nothing refers to, until ctx ends. Any number of gateways may do so at once.
func (f *Files) Run(ctx context.Context) error {
	for pause.For(ctx, sweepEvery) == nil {
		deleted, err := f.sweep(ctx, time.Now().Add(-grace), lookAgainAfter)
		if deleted > 0 {
			f.log.InfoContext(ctx, "deleted files that nothing refers to", "files", deleted)
		}
		if err != nil && ctx.Err() == nil {
			f.log.WarnContext(ctx, "unused files are left for the next sweep", "error", err)
		}
	}
	return nil
}

func (f *Files) sweep(ctx context.Context, before time.Time, lookAgainAfter time.Duration) (deleted int, err error) {
	ids, err := f.untouchedSince(ctx, before)
	for _, wait := range []time.Duration{0, lookAgainAfter} {
		if err != nil || len(ids) == 0 {
			return 0, err
		}
		if err = pause.For(ctx, wait); err == nil {
			ids, err = f.unused(ctx, ids)
		}
	}
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		info, err := f.objects.GetInfo(ctx, id)
		if errors.Is(err, jetstream.ErrObjectNotFound) || err == nil && !info.ModTime.Before(before) {
			continue // Another gateway was first, or someone has just named it.
		}
		if err == nil {
			err = f.objects.Delete(ctx, id)
		}
		if err != nil {
			return deleted, err
		}
		deleted++
	}
	return deleted, nil
}

func (f *Files) untouchedSince(ctx context.Context, before time.Time) ([]string, error) {
	watcher, err := f.objects.Watch(ctx, jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }() // It fails only if it has already stopped.
	var ids []string
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case info := <-watcher.Updates():
			if info == nil {
				return ids, nil
			}
			if info.ModTime.Before(before) {
				ids = append(ids, info.Name)
			}
		}
	}
}
