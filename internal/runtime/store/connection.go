package store

import (
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go"
)

// errDisconnected stands for the client's "outbound buffer limit exceeded", which names the wrong cause.
var errDisconnected = errors.New("the connection to NATS is down")

// connection tells when the present connection is lost. Its answers and its consumers' messages are lost with it, which
// the client would find out only by their timeouts, seconds after it has reconnected.
type connection struct {
	mu      sync.Mutex
	present context.Context
	end     context.CancelFunc

	reach reach
}

func (c *connection) lasts() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.present == nil {
		c.present, c.end = context.WithCancel(context.Background())
	}
	return c.present
}

func (c *connection) lost() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.present != nil {
		c.end()
		c.present = nil
	}
}

// exchange makes one request of a stream or a subject, and waits no longer than requestTimeout or the connection lasts.
func exchange[T any](ctx context.Context, c *connection, target string, request func(context.Context) (T, error)) (T, error) {
	lasts := c.lasts()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	defer context.AfterFunc(lasts, cancel)()
	answer, err := request(ctx)
	err = explain(lasts, err)
	c.reach.noteOutcome(target, err)
	return answer, err
}

func explain(lasts context.Context, err error) error {
	cutShort := errors.Is(err, context.Canceled) || errors.Is(err, nats.ErrBadSubscription)
	if cutShort && lasts.Err() != nil || errors.Is(err, nats.ErrReconnectBufExceeded) {
		return errDisconnected
	}
	return err
}
