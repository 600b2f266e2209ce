package chaos

import (
	"slices"
	"time"
)

// The lines of a story that the judge reads. The others tell of offers and ranks.
const (
	claimed    = "claimed"
	started    = "started"
	saved      = "saved"
	handedOver = "hand-over"
	silenced   = "silence"
	returned   = "returned"
	accepted   = "accepted"
	cached     = "cached"
	completed  = "completed"
)

var commanded = []string{claimed, started, saved, handedOver, accepted, cached, completed}

func (v *verdict) repair(r repair) {
	if r.activities != 1 {
		v.find(r.ref, "started %d activities", r.activities)
	}
	var told []deed
	for _, d := range r.story {
		if slices.Contains(commanded, d.kind) {
			told = append(told, deed{kind: d.kind, user: d.user, data: d.data})
		}
	}
	if !slices.Equal(told, r.did) {
		v.find(r.ref, "its story has %v, and these commands were acknowledged: %v", told, r.did)
	}
	if r.drafts[0] != r.drafts[1] {
		v.find(r.ref, "the draft %q was saved, and %q was handed over", r.drafts[0], r.drafts[1])
	}
	v.silences(r)
	if r.defect {
		v.auction(r.auction, repairTerms)
	} else {
		v.expect(r.ref, map[string][]string{plant: {"Closed NO_DEFECT"}})
	}
}

// silences demands that only a silent device lost the work, and that a dead one's went to someone else.
func (v *verdict) silences(r repair) {
	var loser string
	moved, returns := false, 0
	for _, d := range r.story {
		switch d.kind {
		case silenced:
			if loser = d.user; v.alive(d.user, d.time) {
				v.find(r.ref, "%s lost the work at %v, though the device was reporting", d.user, d.time)
			}
		case returned:
			loser, returns = "", returns+1
		case accepted:
			moved = moved || loser != "" && d.user != loser && d.time.Add(v.slack(d.time)).After(r.died)
		}
	}
	if r.lapsed > returns {
		v.find(r.ref, "%d requests to take over lapsed, and the holder came back %d times", r.lapsed, returns)
	}
	if !r.died.IsZero() && !moved {
		v.find(r.ref, "its holder's device died at %v, and the work did not move", r.died)
	}
}

// alive goes by the device's own tries, whether or not they got through, so Baton's outages are no excuse. A pause of
// half the limit is one: the device was dead, or this process was starved. Baton may take long to act on a silence,
// but a device that dies in the workload stays dead until it has.
func (v *verdict) alive(user string, at time.Time) bool {
	slack := v.slack(at)
	previous, at := at.Add(-2*v.silence-slack), at.Add(slack)
	for _, tried := range v.reports[user] {
		if tried.After(previous) && tried.Before(at) {
			if tried.Sub(previous) > v.silence/2 {
				return false
			}
			previous = tried
		}
	}
	return at.Sub(previous) <= v.silence/2
}
