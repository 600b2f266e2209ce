package chaos

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// verdict gathers what is wrong with a record.
type verdict struct {
	*record
	findings []string
	// told has, by correlation and receiver, the events that nothing has accounted for yet.
	told map[string]map[string][]event
}

// judge returns every way in which a record breaks a guarantee. It holds on a machine of any speed: where two things
// were under way at once it allows either order, but demands that all effects agree on one.
func judge(r *record) []string {
	v := &verdict{record: r, told: map[string]map[string][]event{}}
	for _, receiver := range slices.Sorted(maps.Keys(r.inboxes)) {
		v.inbox(receiver)
	}
	for _, l := range r.ledgers {
		v.ledger(l)
	}
	for _, t := range r.tenders {
		v.tender(t)
	}
	for _, job := range r.repairs {
		v.repair(job)
	}
	v.called()
	v.deployed()
	v.uploaded()
	for _, correlation := range slices.Sorted(maps.Keys(v.told)) {
		v.find(correlation, "nothing was published under it, yet partners got %v", v.told[correlation])
	}
	v.posted()
	return v.findings
}

func (v *verdict) find(subject, format string, args ...any) {
	v.findings = append(v.findings, subject+": "+fmt.Sprintf(format, args...))
}

func (v *verdict) inbox(receiver string) {
	events, seen := v.inboxes[receiver], map[string]bool{}
	if !slices.Equal(events, v.reread[receiver]) {
		v.find(receiver, "read %d events through the faults, and %d that are not the same afterwards", len(events), len(v.reread[receiver]))
	}
	for _, e := range events {
		if seen[e.id] {
			v.find(receiver, "two events have the id %s", e.id)
		}
		if seen[e.id] = true; v.told[e.correlation] == nil {
			v.told[e.correlation] = map[string][]event{}
		}
		v.told[e.correlation][receiver] = append(v.told[e.correlation][receiver], e)
	}
}

// expect accounts for a correlation: each receiver got exactly these events, in this order, and nobody else got any.
func (v *verdict) expect(ref string, want map[string][]string) {
	got := map[string][]string{}
	for receiver, events := range v.told[ref] {
		for _, e := range events {
			got[receiver] = append(got[receiver], e.String())
		}
	}
	if delete(v.told, ref); !maps.EqualFunc(got, want, slices.Equal) {
		v.find(ref, "partners got %q, and should have got %q", got, want)
	}
}

func (e event) String() string {
	switch {
	case e.winner != "":
		return fmt.Sprint(e.kind, " to ", e.winner, " at ", e.price)
	case e.padding != 0:
		return fmt.Sprint(e.kind, " ", e.count, " after entry ", e.number, " with ", e.padding, " bytes")
	case e.number != 0:
		return fmt.Sprint(e.kind, " ", e.count, " after entry ", e.number)
	}
	return e.kind
}

// slack is how far Baton's time may have been from the true time at an instant. Baton goes by the NATS servers' clocks,
// and its time never runs back, so a clock that was ahead counts until the true time has caught up.
func (v *verdict) slack(at time.Time) (most time.Duration) {
	for _, s := range v.skews {
		if !at.Before(s.from.Add(-s.by)) && !at.After(s.to.Add(s.by)) {
			most = max(most, s.by)
		}
	}
	return most
}

// posted allows repeats, since a webhook is at least once. Without them it must equal the inbox, for each correlation.
func (v *verdict) posted() {
	first, got, want := map[string]event{}, map[string][]event{}, map[string][]event{}
	for _, e := range v.webhook {
		if before, repeat := first[e.id]; !repeat {
			first[e.id], got[e.correlation] = e, append(got[e.correlation], e)
		} else if before != e {
			v.find(e.correlation, "the webhook got both %v and %v under the id %s", before, e, e.id)
		}
	}
	for _, e := range v.inboxes[clerk] {
		want[e.correlation] = append(want[e.correlation], e)
	}
	either := maps.Clone(got)
	maps.Copy(either, want)
	for _, correlation := range slices.Sorted(maps.Keys(either)) {
		if !slices.Equal(got[correlation], want[correlation]) {
			v.find(correlation, "the webhook got %v, and the inbox %v", got[correlation], want[correlation])
		}
	}
}
