package rig

import (
	"context"
	"sync"

	"github.com/baton/baton"
)

// BatchLimit is the most events or reports that Baton takes in one request.
const BatchLimit = 1000

// batcher keeps one request of a party in flight, and puts into the next whatever comes up meanwhile.
type batcher struct {
	client *baton.Client

	mu      sync.Mutex
	queue   []*batch
	sending bool
}

type batch struct {
	events []baton.Event
	sent   chan struct{}
	err    error
}

func (b *batcher) publish(ctx context.Context, e baton.Event) error {
	b.mu.Lock()
	if len(b.queue) == 0 || len(b.queue[len(b.queue)-1].events) == BatchLimit {
		b.queue = append(b.queue, &batch{sent: make(chan struct{})})
	}
	own := b.queue[len(b.queue)-1]
	own.events = append(own.events, e)
	if !b.sending {
		b.sending = true
		go b.send(ctx)
	}
	b.mu.Unlock()
	<-own.sent
	return own.err
}

func (b *batcher) send(ctx context.Context) {
	for next := b.next(); next != nil; next = b.next() {
		_, next.err = b.client.PublishAll(ctx, next.events)
		close(next.sent)
	}
}

func (b *batcher) next() (first *batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sending = len(b.queue) > 0; b.sending {
		first, b.queue = b.queue[0], b.queue[1:]
	}
	return first
}

// PublishMany publishes n events in full batches, in order.
func PublishMany(ctx context.Context, client *baton.Client, n int, event func(i int) baton.Event) error {
	for i := 0; i < n; {
		var events []baton.Event
		for ; i < n && len(events) < BatchLimit; i++ {
			events = append(events, event(i))
		}
		if _, err := client.PublishAll(ctx, events); err != nil {
			return err
		}
	}
	return nil
}

// ReadMany checks the next n events of an inbox, and returns the cursor after them.
func ReadMany(ctx context.Context, client *baton.Client, after string, n int, check func(i int, e baton.Received) error) (string, error) {
	i := 0
	for e, err := range client.Receive(ctx, after) {
		if err == nil {
			err = check(i, e)
		}
		if i++; err != nil || i == n {
			return e.ID, err
		}
	}
	return "", ctx.Err()
}
