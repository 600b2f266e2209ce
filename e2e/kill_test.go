package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

var killSeed = flag.Uint64("kill-seed", 1, "chooses the tenders, and the moments at which Baton is killed")

const (
	tenderCount       = 1000
	killsWhileOpen    = 7
	killsWhileClosing = 2 // The tenth is killOverDeadlines.
	closingWindow     = 2 * time.Second
)

var suppliers = []string{"anvil", "bolt", "crank"}

// publication is an event that its sender repeats until it is acknowledged. It was stored between the two times.
type publication struct {
	from string
	baton.Event
	sent, acknowledged time.Time
}

type tender struct {
	closes  time.Time
	request *publication
	// quotes has the cheapest first.
	quotes []*publication
}

func (t tender) ref() string { return "shipyard/" + t.request.ID }

// planTenders returns what is published in two rounds. The second has the quotes, and some requests over again.
func planTenders(random *rand.Rand, firstClose time.Time) (tenders []tender, requests, quotes []*publication) {
	for i, place := range random.Perm(tenderCount) {
		t := tender{closes: firstClose.Add(closingWindow * time.Duration(place) / tenderCount)}
		t.request = requestFor(fmt.Sprint("t", i), t.closes)
		price := 100
		for _, s := range random.Perm(len(suppliers))[:random.IntN(len(suppliers)+1)] {
			price += 1 + random.IntN(50)
			quote := baton.Event{To: "exchange", Type: "Quote", ID: t.request.ID, Correlation: t.ref(), Data: map[string]any{"price": price}}
			t.quotes = append(t.quotes, &publication{from: suppliers[s], Event: quote})
		}
		tenders, requests, quotes = append(tenders, t), append(requests, t.request), append(quotes, t.quotes...)
	}
	// A kill seldom falls between storing an event and answering, so some senders act as if theirs had.
	for _, i := range random.Perm(tenderCount)[:tenderCount/5] {
		quotes = append(quotes, &publication{from: "shipyard", Event: requests[i].Event})
	}
	random.Shuffle(len(quotes), func(i, j int) { quotes[i], quotes[j] = quotes[j], quotes[i] })
	return tenders, requests, quotes
}

func requestFor(id string, closes time.Time) *publication {
	data := map[string]any{"item": "rope", "closes": closes}
	return &publication{from: "shipyard", Event: baton.Event{To: "exchange", Type: "Request", ID: id, Data: data}}
}

// partners publish and read as a careful partner does: the same id again after a failure, and on from the last cursor.
type partners struct {
	clients map[string]*baton.Client
	// progress counts the acknowledgements, and wakes whoever waits for the next.
	progress atomic.Int64
	moved    chan struct{}
}

func (p *partners) publish(ctx context.Context, all ...*publication) error {
	var group errgroup.Group
	group.SetLimit(32)
	for _, e := range all {
		group.Go(func() error {
			e.sent = time.Now()
			err := persist(ctx, func() error { _, err := p.clients[e.from].Publish(ctx, e.Event); return err })
			e.acknowledged = time.Now()
			p.progress.Add(1)
			select {
			case p.moved <- struct{}{}:
			default:
			}
			return err
		})
	}
	return group.Wait()
}

// read returns an inbox's events up to the first about the tender called last.
func (p *partners) read(ctx context.Context, name string) (events []baton.Received, err error) {
	cursor := ""
	err = persist(ctx, func() error {
		for e, err := range p.clients[name].Receive(ctx, cursor) {
			if err != nil || e.Correlation == "shipyard/last" {
				return err
			}
			events, cursor = append(events, e), e.ID
		}
		return nil
	})
	return events, err
}

// persist tries until Baton gives an answer that will not change.
func persist(ctx context.Context, try func() error) error {
	for tick := time.Tick(10 * time.Millisecond); ; <-tick {
		err := try()
		if refused := baton.AsError(err); err == nil || ctx.Err() != nil || refused != nil && !refused.Temporary() {
			return err
		}
	}
}

func TestTendersSurviveTenKills(t *testing.T) {
	t.Parallel()
	t.Log("-kill-seed", *killSeed)
	random, began := rand.New(rand.NewPCG(*killSeed, 0)), time.Now()
	b := harness.Up(t, harness.Example("tender"))
	// On a slow machine, the restarts must not use up the time for quoting.
	firstClose := time.Now().Add(2*time.Second + 3*killsWhileOpen*min(time.Since(began), time.Second))
	tenders, requests, quotes := planTenders(random, firstClose)

	p := &partners{clients: map[string]*baton.Client{}, moved: make(chan struct{}, 1)}
	for _, name := range append([]string{"shipyard"}, suppliers...) {
		p.clients[name] = b.Client(name)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	defer cancel()
	work, ctx := errgroup.WithContext(ctx)
	var inboxes sync.Map
	for name := range p.clients {
		work.Go(func() error {
			events, err := p.read(ctx, name)
			inboxes.Store(name, events)
			return err
		})
	}
	work.Go(func() error {
		if err := p.publish(ctx, requests...); err != nil {
			return err
		}
		return p.publish(ctx, quotes...)
	})

	// The first kill falls among the requests, and the others among the quotes.
	marks := random.Perm(len(quotes))[:killsWhileOpen]
	marks[0] = -random.IntN(len(requests))
	for _, mark := range slices.Sorted(slices.Values(marks)) {
		p.await(ctx, len(requests)+mark)
		b.Gateway.Kill()
		b.Gateway.Start()
	}
	p.await(ctx, len(requests)+len(quotes))
	killWhileClosing(b, random, firstClose)
	overdue, err := killOverDeadlines(ctx, b, p, random)
	if err != nil {
		t.Fatal(err, context.Cause(ctx))
	}

	// One partition keeps order, so whatever else would ever be sent comes before this tender's events.
	work.Go(func() error { return p.publish(ctx, requestFor("last", time.Now())) })
	if err := work.Wait(); err != nil {
		t.Fatal(err)
	}
	read := map[string][]baton.Received{}
	for name := range p.clients {
		during, _ := inboxes.Load(name)
		read[name] = during.([]baton.Received)
		again, err := p.read(t.Context(), name)
		if err != nil || !slices.EqualFunc(read[name], again, func(a, b baton.Received) bool { return a.ID == b.ID && a.Ref == b.Ref }) {
			t.Errorf("%s read %d events between the kills, and %d that are not the same afterwards (%v)", name, len(read[name]), len(again), err)
		}
	}
	judgeTenders(t, append(tenders, overdue...), read)
}

func (p *partners) await(ctx context.Context, acknowledgements int) {
	for p.progress.Load() < int64(acknowledgements) && ctx.Err() == nil {
		select {
		case <-p.moved:
		case <-ctx.Done():
		}
	}
}

// killWhileClosing kills Baton at a random moment in each part of the closing window.
func killWhileClosing(b *harness.Baton, random *rand.Rand, from time.Time) {
	const part = closingWindow / killsWhileClosing
	for range killsWhileClosing {
		<-time.After(time.Until(from.Add(time.Duration(random.Int64N(int64(part))))))
		b.Gateway.Kill()
		b.Gateway.Start()
		from = from.Add(part)
	}
	<-time.After(time.Until(from))
}

// killOverDeadlines opens more tenders, and keeps Baton down while all of them fall due. The other kills cannot
// promise that, since on a slow machine they come after the last deadline.
func killOverDeadlines(ctx context.Context, b *harness.Baton, p *partners, random *rand.Rand) (tenders []tender, err error) {
	const count = 100
	for lead := time.Second / 2; ; lead *= 2 {
		first := time.Now().Add(lead)
		var requests []*publication
		for _, place := range random.Perm(count) {
			closes := first.Add(time.Duration(place) * time.Millisecond)
			request := requestFor(fmt.Sprint("overdue", len(tenders)), closes)
			tenders, requests = append(tenders, tender{closes: closes, request: request}), append(requests, request)
		}
		if err := p.publish(ctx, requests...); err != nil {
			return nil, err
		}
		if time.Until(first) > lead/4 {
			b.Gateway.Kill()
			<-time.After(time.Until(first.Add(count * time.Millisecond)))
			b.Gateway.Start()
			return tenders, nil
		}
	}
}
