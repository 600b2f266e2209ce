package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton"
)

// account is a ledger that is open. After its first error it does nothing.
type account struct {
	*load
	ledger ledger
	sent   []baton.Event
	err    error
}

func (l *load) openAccount(ctx context.Context, id string) *account {
	a := &account{load: l, ledger: ledger{ref: clerk + "/" + id}}
	a.ledger.opened = a.send(ctx, baton.Event{To: "bank", Type: "Open", ID: id})
	return a
}

func (a *account) send(ctx context.Context, e baton.Event) (took span) {
	if a.err == nil {
		a.sent = append(a.sent, e)
		took, a.err = a.clients[clerk].publish(ctx, e)
	}
	return took
}

func (a *account) enter(ctx context.Context, padding int) {
	data := map[string]any{"number": len(a.ledger.entries) + 1, "padding": padding}
	took := a.send(ctx, baton.Event{To: "bank", Type: "Entry", ID: a.id("e"), Correlation: a.ledger.ref, Data: data})
	a.ledger.entries = append(a.ledger.entries, entry{took, padding})
}

func (a *account) close(ctx context.Context) error {
	if a.send(ctx, baton.Event{To: "bank", Type: "Close", ID: a.id("e"), Correlation: a.ledger.ref}); a.err == nil {
		a.note(func(r *record) { r.ledgers = append(r.ledgers, a.ledger) })
	}
	return a.err
}

// ledger also sends old entries again, as a partner does that has lost the answer or its own place.
func (l *load) ledger(ctx context.Context, random *rand.Rand) error {
	a := l.openAccount(ctx, l.id("l"))
	for range 1 + random.IntN(30) {
		pause(ctx, dawdle(random))
		if a.enter(ctx, 0); random.IntN(5) == 0 {
			a.send(ctx, a.sent[random.IntN(len(a.sent))])
		}
	}
	return a.close(ctx)
}

// probeWebhook returns once the balance of a new ledger has been posted.
func (l *load) probeWebhook(ctx context.Context) error {
	a := l.openAccount(ctx, l.id("l"))
	a.enter(ctx, 0)
	if err := a.close(ctx); err != nil {
		return err
	}
	for posted := false; !posted; {
		if !pause(ctx, 10*time.Millisecond) {
			return fmt.Errorf("the webhook has heard nothing of %s: %w", a.ledger.ref, ctx.Err())
		}
		l.note(func(r *record) {
			posted = slices.ContainsFunc(r.webhook, func(e event) bool { return e.correlation == a.ledger.ref })
		})
	}
	return nil
}

// awaitBalance returns once the latest entry has been handled.
func (a *account) awaitBalance(ctx context.Context) {
	if a.err == nil {
		_, a.err = a.awaitMatch(ctx, clerk, a.ledger.ref, func(e event) bool { return e.number == len(a.ledger.entries) })
	}
}
