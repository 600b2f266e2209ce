package edge

import (
	"context"
	"time"
)

// TurnSize is how many events of a publisher who crowds another may be waiting to be handled.
const TurnSize = 64

const longestRest = 100 * time.Millisecond

// Crowds reports whether the caller publishes far more than another partner who shares the queue. Such a caller takes
// turns: a rate can only be cut once a backlog shows, and by then the other is waiting behind it.
func (c Caller) Crowds() bool {
	return c.allowance != nil && c.allowance.shares.crowds(c.allowance.pace())
}

// InTurn waits until the caller has room for up to TurnSize events, which they take up until handle returns,
// and for as long again.
func (c Caller) InTurn(ctx context.Context, events int, handle func() error) error {
	if err := c.allowance.turns.Acquire(ctx, int64(events)); err != nil {
		return err
	}
	began := time.Now()
	err := handle()
	// The rest leaves others half of the processor and the disk.
	time.AfterFunc(min(time.Since(began), longestRest), func() { c.allowance.turns.Release(int64(events)) })
	return err
}
