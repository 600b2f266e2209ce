package listener

import (
	"context"
	"sync"

	"github.com/nats-io/nats.go"
)

// What may wait for the gateway. Past that, messages are lost.
const (
	mostQueued      = 500_000
	mostQueuedBytes = 64 << 20
)

// queue joins the messages of several subscriptions.
type queue struct {
	mu       sync.Mutex
	messages []*nats.Msg
	bytes    int
	// filled has a signal whenever there are messages.
	filled chan struct{}
}

func (q *queue) add(m *nats.Msg) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.messages) == mostQueued || q.bytes > mostQueuedBytes {
		return false
	}
	q.messages, q.bytes = append(q.messages, m), q.bytes+m.Size()
	q.signal()
	return true
}

func (q *queue) signal() {
	select {
	case q.filled <- struct{}{}:
	default:
	}
}

// take waits for a message, and returns it with those behind it, up to limit.
func (q *queue) take(ctx context.Context, limit int) ([]*nats.Msg, error) {
	select {
	case <-q.filled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := make([]*nats.Msg, min(limit, len(q.messages)))
	for i := range taken {
		taken[i], q.messages[i] = q.messages[i], nil
		q.bytes -= taken[i].Size()
	}
	if q.messages = q.messages[len(taken):]; len(q.messages) > 0 {
		q.signal()
	}
	return taken, nil
}
