package work

import (
	"context"
	"time"

	"github.com/baton/baton/internal/base/refusal"
)

const (
	// A notice can be lost, so a watch also looks unprompted. That keeps proxies from closing it as idle, too.
	lookEvery = 25 * time.Second
	// Notices that come closer together than this are answered by one look.
	lookAtMostEvery = 100 * time.Millisecond
)

var errStopping = refusal.New(refusal.Unavailable, "this gateway is stopping; watch again")

// watch calls look at once and after each notice on a topic, until look is done or fails, or ctx ends.
func (w *Work) watch(ctx context.Context, topic string, look func() (done bool, err error)) error {
	noticed := make(chan struct{}, 1)
	// Subscribe before the first look, or a change between the two would be missed.
	stop, err := w.Store.Subscribe(topic, func([]byte) { wake(noticed) })
	if err != nil {
		return err
	}
	defer stop()

	for {
		rested := time.After(lookAtMostEvery)
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.Closing:
			return errStopping
		case <-time.After(lookEvery):
		case <-noticed:
			<-rested
		}
	}
}

// wake leaves a signal in a channel that has room for one, unless one is waiting there.
func wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
