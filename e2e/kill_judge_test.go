package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
)

// judgeTenders holds on a machine of any speed: a quote that was under way at the deadline may be late or not,
// but the award must agree with what its sender was told.
func judgeTenders(t *testing.T, tenders []tender, inboxes map[string][]baton.Received) {
	told := map[string][]string{}
	for name, events := range inboxes {
		for _, e := range events {
			told[e.Correlation] = append(told[e.Correlation], describe(t, name, e))
		}
	}
	awards, late := 0, 0
	for _, tender := range tenders {
		got, want := told[tender.ref()], []string{"anvil tender.Request", "bolt tender.Request", "crank tender.Request"}
		delete(told, tender.ref())
		outcome := []string{"shipyard tender.NoQuotes"}
		for _, q := range slices.Backward(tender.quotes) {
			refusal := q.from + " tender.TooLate"
			if q.sent.After(tender.closes) || !q.acknowledged.Before(tender.closes) && slices.Contains(got, refusal) {
				want, late = append(want, refusal), late+1
				continue
			}
			award := fmt.Sprint(" tender.Award ", q.from, " ", q.Data.(map[string]any)["price"])
			outcome = []string{"shipyard" + award, q.from + award}
		}
		awards += len(outcome) - 1
		want = append(want, outcome...)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", tender.ref(), got, want)
		}
	}
	if len(told) > 0 || awards == 0 {
		t.Errorf("%d tenders were awarded, and these events belong to none: %v", awards, told)
	}
	t.Logf("%d of %d tenders were awarded, and %d quotes were late", awards, len(tenders), late)
	judgeOrder(t, tenders, inboxes["shipyard"])
}

func describe(t *testing.T, receiver string, e baton.Received) string {
	var award struct{ Winner, Price string }
	if err := json.Unmarshal(e.Data, &award); err != nil {
		t.Fatal(err)
	}
	if award.Winner != "" {
		return fmt.Sprint(receiver, " ", e.Type, " ", award.Winner, " ", award.Price)
	}
	return receiver + " " + e.Type
}

// judgeOrder leaves out a tender whose request may itself have come after its deadline.
func judgeOrder(t *testing.T, tenders []tender, outcomes []baton.Received) {
	deadlines := map[string]time.Time{}
	for _, tender := range tenders {
		if tender.request.acknowledged.Before(tender.closes) {
			deadlines[tender.ref()] = tender.closes
		}
	}
	var previous time.Time
	for _, e := range outcomes {
		closes, known := deadlines[e.Correlation]
		if !known {
			continue
		}
		if closes.Before(previous) || !e.Time.Equal(closes) {
			t.Errorf("%s, due at %v, closed at %v, after one due at %v", e.Correlation, closes, e.Time, previous)
		}
		previous = closes
	}
}
