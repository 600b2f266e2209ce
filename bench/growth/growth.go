// Package growth measures how Baton's costs change with size. Each trial runs on a new store, at a size and at a
// tenth of it.
package growth

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/bench/rig"
)

// Trial is one measurement.
type Trial struct {
	Name string
	// Size is the full size. A trial with none runs once.
	Size int
	Run  func(ctx context.Context, s rig.Setting, size int, note Note) error
}

// Note records a figure.
type Note func(name string, value float64)

// Trials lists them all.
var Trials = []Trial{
	{"sleeping", 1_000_000, sleeping},
	{"failover", 1_000_000, failover},
	{"deadlines", 100_000, deadlines},
	{"migration", 100_000, migration},
	{"one-instance", 100_000, oneInstance},
	{"one-list", 10_000, oneList},
	{"one-key", 10_000, oneKey},
	{"devices", 100_000, devices},
	{"fleet", 1_000_000, workingDay},
	{"selection", 100_000, selection},
	{"silence", 5_000, silence},
	{"claim", 5_000, claim},
	{"phones", 10_000, phones},
	{"idle", 0, idle},
	{"flood", 0, flood},
}

// cost returns the microseconds of Baton's CPU time that each of n parts of some work takes.
func cost(b *rig.Baton, n int, work func() error) (float64, error) {
	before, errBefore := b.CPU()
	err := work()
	after, errAfter := b.CPU()
	return float64((after - before).Microseconds()) / float64(n), errors.Join(err, errBefore, errAfter)
}

// each runs n calls, many at a time, as independent callers would.
func each(ctx context.Context, n int, call func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(64)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return call(ctx, i) })
	}
	return group.Wait()
}

// until polls.
func until(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := pause(ctx, every); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
