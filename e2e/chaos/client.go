package chaos

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/baton/baton"
)

// firstTimeout doubles with each try up to lastTimeout, so that a slow machine gets through in the end.
const (
	firstTimeout = time.Second
	lastTimeout  = 4 * time.Second
	retryPause   = 50 * time.Millisecond
)

// client is a partner or a person. It keeps to one gateway until that fails it, as behind a load balancer.
type client struct {
	name     string
	gateways []*baton.Client
	turn     atomic.Int64
}

// insist repeats a request until it gets an answer that will not change. A lasting refusal is an error: the workload
// asks for nothing that it may not have.
func (c *client) insist(ctx context.Context, what string, try func(context.Context, *baton.Client) error) (span, error) {
	sent := time.Now()
	for timeout := firstTimeout; ; timeout = min(2*timeout, lastTimeout) {
		turn := c.turn.Load()
		brief, cancel := context.WithTimeout(ctx, timeout)
		err := try(brief, c.gateways[turn%2])
		cancel()
		if err == nil {
			return span{sent, time.Now()}, nil
		}
		if refused := baton.AsError(err); refused != nil && !refused.Temporary() {
			return span{}, fmt.Errorf("%s was refused %s: %s: %w", c.name, what, refused.Code, err)
		}
		if c.turn.CompareAndSwap(turn, turn+1); !pause(ctx, retryPause) {
			return span{}, fmt.Errorf("%s has tried %s since %s: %w", c.name, what, sent.Format(time.TimeOnly), err)
		}
	}
}

func (c *client) publish(ctx context.Context, e baton.Event) (span, error) {
	return c.insist(ctx, "to publish "+e.Type+" "+e.ID, func(ctx context.Context, to *baton.Client) error {
		_, err := to.Publish(ctx, e)
		return err
	})
}

// pause reports false if the context ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
