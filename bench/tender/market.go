// Package tender is the workload that every engine runs, with its judge and its stopwatch.
//
// A request starts an instance, which durably arms a deadline and sends the request to three suppliers. Each answers
// with a quote. On the third, the instance tells the buyer and the winner which is lowest: four events in, five out.
package tender

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Buyer opens every tender.
const Buyer = "buyer"

// Suppliers answer every request.
var Suppliers = []string{"s0", "s1", "s2"}

// Request opens a tender.
type Request struct {
	ID       string    `json:"id"`
	Product  string    `json:"product"`
	Deadline time.Time `json:"deadline"`
}

// Quote is a supplier's answer, and also the award that names it.
type Quote struct {
	ID       string `json:"id"`
	Supplier string `json:"supplier"`
	Price    int    `json:"price"`
}

// quoteOf never gives two suppliers one price.
func quoteOf(id, supplier string) Quote {
	draw := int(crc32.ChecksumIEEE([]byte(supplier+id)) % 9973)
	return Quote{id, supplier, 100 + draw*len(Suppliers) + slices.Index(Suppliers, supplier)}
}

// Lowest picks the winner.
func Lowest(quotes []Quote) Quote {
	return slices.MinFunc(quotes, func(a, b Quote) int { return cmp.Compare(a.Price, b.Price) })
}

func winnerOf(id string) Quote {
	return Lowest([]Quote{quoteOf(id, Suppliers[0]), quoteOf(id, Suppliers[1]), quoteOf(id, Suppliers[2])})
}

// Market plays the buyer and the suppliers, and judges all that they are told.
type Market struct {
	// Context ends, with its cause, at the first wrong result.
	Context context.Context
	// Fail ends Context.
	Fail context.CancelCauseFunc

	flights sync.Map
	serial  atomic.Int64
	repeats atomic.Int64
}

// flight is a tender under way.
type flight struct {
	mu      sync.Mutex
	told    []effect
	awarded chan struct{}
}

type effect struct {
	award bool
	to    string
}

// NewMarket returns a market with no tenders.
func NewMarket(ctx context.Context) *Market {
	m := &Market{}
	m.Context, m.Fail = context.WithCancelCause(ctx)
	return m
}

// Repeats counts the effects that came more than once, as they may with the peers.
func (m *Market) Repeats() int { return int(m.repeats.Load()) }

func (m *Market) first(id string, e effect) *flight {
	if found, open := m.flights.Load(id); open {
		f := found.(*flight)
		f.mu.Lock()
		defer f.mu.Unlock()
		if !slices.Contains(f.told, e) {
			f.told = append(f.told, e)
			return f
		}
	}
	m.repeats.Add(1)
	return nil
}

// Ask gives a supplier a request, which it answers in the background.
func (m *Market) Ask(supplier, id string, answer func(Quote) error) {
	if m.first(id, effect{to: supplier}) != nil {
		go func() {
			if err := answer(quoteOf(id, supplier)); err != nil {
				m.Fail(err)
			}
		}()
	}
}

// Award tells the buyer or a supplier who has won.
func (m *Market) Award(to string, won Quote) {
	if want := winnerOf(won.ID); won != want || to != Buyer && to != want.Supplier {
		m.Fail(fmt.Errorf("%s was told of the award %v, and the lowest quote is %v", to, won, want))
	} else if f := m.first(won.ID, effect{true, to}); f != nil {
		f.awarded <- struct{}{}
	}
}

// Engine runs tenders, and tells a Market of their effects.
type Engine interface {
	// Open starts a tender. If the engine stores an outcome apart from the awards, stored waits for it.
	Open(ctx context.Context, r Request) (stored func() (Quote, error), err error)
	// CPU is what its servers have used.
	CPU() (time.Duration, error)
	// Close stops it, and reports anything wrong that only shows at the end.
	Close() error
}

// Run returns once both awards of a new tender have come. Then confirm checks the outcome that the engine stored.
func (m *Market) Run(e Engine) (confirm func() error, err error) {
	id := "t" + strconv.FormatInt(m.serial.Add(1), 10)
	var stored func() (Quote, error)
	err = m.follow(id, func() (err error) {
		stored, err = e.Open(m.Context, Request{id, "widget", time.Now().Add(time.Hour)})
		return err
	})
	if err != nil {
		return nil, err
	}
	return func() error {
		if stored == nil {
			return nil
		}
		won, err := stored()
		if err == nil && won != winnerOf(id) {
			err = fmt.Errorf("the stored outcome is %v, and the lowest quote is %v", won, winnerOf(id))
		}
		return err
	}, nil
}

// Resume has every supplier answer a request that came before the market was there, and returns with both awards.
func (m *Market) Resume(id string, answer func(Quote) error) error {
	return m.follow(id, func() error {
		for _, supplier := range Suppliers {
			m.Ask(supplier, id, answer)
		}
		return nil
	})
}

func (m *Market) follow(id string, begin func() error) error {
	f := &flight{awarded: make(chan struct{}, 2)}
	m.flights.Store(id, f)
	defer m.flights.Delete(id)
	if err := begin(); err != nil {
		return cmp.Or(context.Cause(m.Context), err)
	}
	stuck := time.NewTimer(2 * time.Minute)
	defer stuck.Stop()
	for range cap(f.awarded) {
		select {
		case <-f.awarded:
		case <-stuck.C:
			return fmt.Errorf("the tender %s is stuck", id)
		case <-m.Context.Done():
			return context.Cause(m.Context)
		}
	}
	return nil
}
