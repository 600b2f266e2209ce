package chaos

import "slices"

// terms are the messages of one sort of auction.
type terms struct {
	owner                       string
	bidders                     []string
	invitation, late, won, void string
}

var (
	tenderTerms = terms{buyer, suppliers, "Request", "TooLate", "Award", "NoQuotes"}
	repairTerms = terms{plant, contractors, "RepairWanted", "Bounce", "Order", "Closed NO_OFFERS"}
)

func (v *verdict) tender(a auction) { v.auction(a, tenderTerms) }

// auction demands that the timer fired once, at its time, and after every bid that came before it.
func (v *verdict) auction(a auction, t terms) {
	told, want := v.told[a.ref], map[string][]string{}
	for _, bidder := range t.bidders {
		want[bidder] = []string{t.invitation}
	}
	var best *bid
	closed, slack := false, v.slack(a.closes)
	earliest, latest := a.closes.Add(-slack), a.closes.Add(slack)
	for _, b := range a.bids {
		// A bid that was under way at the deadline may be late or not, but none after a late one is in time.
		refused := slices.ContainsFunc(told[b.from], func(e event) bool { return e.kind == t.late })
		if closed = closed || b.sent.After(latest) || refused && !b.acknowledged.Before(earliest); closed {
			want[b.from] = append(want[b.from], t.late)
		} else if best == nil || b.price < best.price {
			best = &b
		}
	}
	want[t.owner] = []string{t.void}
	if best != nil {
		won := event{kind: t.won, winner: best.from, price: best.price}.String()
		want[t.owner], want[best.from] = []string{won}, append(want[best.from], won)
	}
	for _, outcome := range told[t.owner] {
		if outcome.time.Before(a.closes) || outcome.time.After(a.closes) && a.opened.acknowledged.Before(earliest) {
			v.find(a.ref, "was due to close at %v, and closed at %v", a.closes, outcome.time)
		}
	}
	v.expect(a.ref, want)
}
