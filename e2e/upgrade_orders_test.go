//go:build upgrade

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

// orders is a shop that goes on ordering and paying, and sends again whatever was not acknowledged.
type orders struct {
	t       *testing.T
	stop    func() (owed []string)
	mu      sync.Mutex
	gateway *baton.Client
	shipped int
}

func keepOrdering(t *testing.T, d *depot) *orders {
	o := &orders{t: t, gateway: d.as("shop")}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var owed []string
	running.Go(func() {
		for cursor := d.Inbox.Cursor; ctx.Err() == nil; {
			id := fmt.Sprint("rolling", len(owed))
			owed = append(owed, note(id, "confirmed by the second rules"), fmt.Sprintf(`shop/%s {"order":%s,"rules":"second"}`, id, everyType))
			cursor = o.order(id, cursor)
		}
	})
	o.stop = func() []string { cancel(); running.Wait(); return owed }
	t.Cleanup(func() { o.stop() })
	return o
}

// order returns once the order has been shipped, with the inbox's cursor.
func (o *orders) order(id, cursor string) string {
	ctx, cancel := context.WithTimeout(o.t.Context(), harness.Patience)
	defer cancel()
	for _, event := range []baton.Event{
		{To: "desk", Type: "Order", ID: id, Data: json.RawMessage(everyType)},
		{To: "desk", Type: "Paid", ID: "paid-" + id, Correlation: "shop/" + id},
	} {
		o.retry(ctx, func(ctx context.Context, shop *baton.Client) error { _, err := shop.Publish(ctx, event); return err })
	}
	o.retry(ctx, func(ctx context.Context, shop *baton.Client) error {
		page, err := shop.Inbox(ctx, baton.InboxQuery{After: cursor})
		if !slices.ContainsFunc(page.Events, func(e baton.Received) bool {
			return e.Correlation == "shop/"+id && strings.HasSuffix(e.Type, "Shipped")
		}) {
			return fmt.Errorf("%s has not been shipped: %w", id, err)
		}
		cursor = page.Cursor
		return nil
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shipped++
	return cursor
}

func (o *orders) retry(ctx context.Context, call func(context.Context, *baton.Client) error) {
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
		o.mu.Lock()
		gateway := o.gateway
		o.mu.Unlock()
		// The client itself would go on trying a gateway that has ended.
		brief, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := call(brief, gateway)
		if cancel(); err == nil {
			return
		}
	}
}

func (o *orders) moveTo(gateway *baton.Client) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.gateway = gateway
}

// awaitMore waits until an order that is placed from now on has been shipped.
func (o *orders) awaitMore() {
	count := func() int {
		o.mu.Lock()
		defer o.mu.Unlock()
		return o.shipped
	}
	want := count() + 2
	harness.Eventually(o.t, func() error {
		if got := count(); got < want {
			return fmt.Errorf("%d of %d orders are shipped", got, want)
		}
		return nil
	})
}
