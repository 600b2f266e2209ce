package chaos

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/baton/baton"
)

// tender closes soon enough that some quotes meet the deadline, and that timers fall due in every fault.
func (l *load) tender(ctx context.Context, random *rand.Rand) error {
	a, err := l.openTender(ctx, l.id("t"), 8*dawdle(random))
	if err != nil {
		return err
	}
	if err := l.bid(ctx, &a, baton.Event{To: "exchange", Type: "Quote"}, suppliers, random); err != nil {
		return err
	}
	l.note(func(r *record) { r.tenders = append(r.tenders, a) })
	return nil
}

func (l *load) openTender(ctx context.Context, id string, lasts time.Duration) (a auction, err error) {
	a = auction{ref: buyer + "/" + id, closes: time.Now().Add(lasts).Round(0)}
	request := baton.Event{To: "exchange", Type: "Request", ID: id, Data: map[string]any{"item": "rope", "closes": a.closes}}
	a.opened, err = l.clients[buyer].publish(ctx, request)
	return a, err
}

// bid draws from few prices, so that the order of bids often decides who wins.
func (l *load) bid(ctx context.Context, a *auction, e baton.Event, bidders []string, random *rand.Rand) (err error) {
	for _, i := range random.Perm(len(bidders))[:random.IntN(len(bidders)+1)] {
		pause(ctx, dawdle(random))
		b := bid{from: bidders[i], price: 100 + random.IntN(2)}
		e.ID, e.Correlation, e.Data = l.id("b"), a.ref, map[string]any{"price": b.price}
		if b.span, err = l.clients[b.from].publish(ctx, e); err != nil {
			return err
		}
		a.bids = append(a.bids, b)
	}
	return nil
}
