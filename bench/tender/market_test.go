package tender

import (
	"context"
	"strings"
	"testing"
	"time"
)

// desk is an engine with no storage, that may cheat.
type desk struct {
	market *Market
	award  func(m *Market, quotes []Quote)
}

func (d desk) Open(_ context.Context, r Request) (func() (Quote, error), error) {
	answers := make(chan Quote)
	var quotes []Quote
	for _, supplier := range Suppliers {
		d.market.Ask(supplier, r.ID, func(q Quote) error { answers <- q; return nil })
		quotes = append(quotes, <-answers)
	}
	d.award(d.market, quotes)
	return nil, nil
}

func (desk) CPU() (time.Duration, error) { return 0, nil }
func (desk) Close() error                { return nil }

func TestTheJudge(t *testing.T) {
	tell := func(m *Market, won Quote, parties ...string) {
		for _, party := range parties {
			m.Award(party, won)
		}
	}
	loser := func(quotes []Quote) Quote {
		if quotes[0] == Lowest(quotes) {
			return quotes[1]
		}
		return quotes[0]
	}
	for name, c := range map[string]struct {
		award   func(m *Market, quotes []Quote)
		wrong   bool
		repeats int
	}{
		"fair":           {award: func(m *Market, q []Quote) { tell(m, Lowest(q), Buyer, Lowest(q).Supplier) }},
		"told twice":     {award: func(m *Market, q []Quote) { tell(m, Lowest(q), Buyer, Buyer, Lowest(q).Supplier) }, repeats: 1},
		"wrong winner":   {award: func(m *Market, q []Quote) { tell(m, loser(q), Buyer, loser(q).Supplier) }, wrong: true},
		"told the loser": {award: func(m *Market, q []Quote) { tell(m, Lowest(q), Buyer, loser(q).Supplier) }, wrong: true},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMarket(t.Context())
			_, err := m.Run(desk{m, c.award})
			if wrong := err != nil && strings.Contains(err.Error(), "the lowest quote is"); wrong != c.wrong || m.Repeats() != c.repeats {
				t.Errorf("the verdict is %v, with %d repeats", err, m.Repeats())
			}
		})
	}
}
