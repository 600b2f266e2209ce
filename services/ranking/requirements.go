package ranking

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/internal/base/spelling"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// cohort names the users who have a role, a territory and a skill. An empty territory or skill stands for any.
// Each cohort has its own pools, so a search for a rare skill or in a small territory never meets the rest of the fleet.
type cohort struct{ role, territory, skill string }

// cohorts returns all that a user belongs to. One whose skill has lapsed stays, and is rejected when met.
func (c *context) cohorts() []cohort {
	all := make([]cohort, 0, len(c.roles))
	for _, role := range c.roles {
		for _, territory := range c.territories() {
			all = append(all, cohort{role, territory, ""})
			for _, skill := range c.profile.GetSkills() {
				all = append(all, cohort{role, territory, skill.Name})
			}
		}
	}
	return all
}

// territories returns a user's own, and the empty one.
func (c *context) territories() []string {
	if len(c.profile.GetTerritories()) == 0 {
		return noTerritory
	}
	return slices.Concat(noTerritory, c.profile.GetTerritories())
}

var noTerritory = []string{""}

// sameProfile reports whether two contexts meet the same requirements, wherever their user is.
func (c *context) sameProfile(other *context) bool {
	a, b := c.profile, other.profile
	if !slices.Equal(c.roles, other.roles) {
		return false
	}
	return a == b || slices.Equal(a.GetTerritories(), b.GetTerritories()) &&
		a.GetShifts().GetZone() == b.GetShifts().GetZone() &&
		slices.EqualFunc(a.GetSkills(), b.GetSkills(), func(a, b *batonv1.Skill) bool { return a.Name == b.Name && a.Until == b.Until })
}

func (v *view) size(c cohort) int {
	if members := v.members[c]; members != nil {
		return members.Len()
	}
	return 0
}

// cohortFor returns the smallest cohort that holds everyone who meets a demand.
func (v *view) cohortFor(d *demand) cohort {
	best := cohort{role: d.role, territory: d.context.GetTerritory()}
	for _, skill := range d.context.Skills.GetNames() {
		if c := (cohort{best.role, best.territory, skill}); v.size(c) < v.size(best) {
			best = c
		}
	}
	return best
}

// limit returns the chord beyond which nobody may have the work now. It is infinite if there is none.
func (v *view) limit(d *demand) float64 {
	if metres, binds := people.MaxDistance(d.context, v.now); binds && !d.planned {
		return chordOf(metres)
	}
	return math.Inf(1)
}

func chordOf(metres float64) float64 { return 2 * math.Sin(min(metres/earthRadius, math.Pi)/2) }

// beyond says why a user is not known to be within the demand's maxDistance, if so.
func (v *view) beyond(d *demand, p *person) reason {
	switch limit := v.limit(d); {
	case math.IsInf(limit, 1):
	case !p.located(v.now):
		return batonv1.PassedOver_REASON_NO_POSITION
	case d.at.Sub(p.position.Vector).Norm() > limit:
		return batonv1.PassedOver_REASON_TOO_FAR
	}
	return noReason
}

// passedOver adds to a reason the requirement that it is about.
func (v *view) passedOver(d *demand, user string, why reason) *batonv1.PassedOver {
	over := &batonv1.PassedOver{User: user, Reason: why}
	if p := v.people[user]; p != nil {
		over.Requirement = people.Requirement(why, p.profile, d.context, v.now)
	}
	return over
}

// expiry returns when time alone could next disqualify someone who qualifies now, or the zero time.
func (v *view) expiry(d *demand, p *person) time.Time {
	lapse := people.FirstLapse(p.profile, d.context)
	if d.planned {
		return lapse // The worklist says when it is near.
	}
	if lapse = people.Sooner(lapse, p.calendar.FitsUntil(v.booking(d))); math.IsInf(v.limit(d), 1) {
		return lapse
	}
	return people.Sooner(lapse, time.Unix(0, p.fixed).Add(people.PositionLife+1))
}

// awaitExpiry has a selection reviewed when one of some users who have its offer could cease to qualify.
func (r *ranking) awaitExpiry(s *machine.Step, sel *selection, users ...string) {
	if sel.context.Skills == nil && sel.context.MaxDistance == nil && r.view.booking(sel.demand) == nil {
		return
	}
	timer := activityKey(expiryKind, sel.id)
	set, _ := s.State.Timer(timer)
	due := set
	if r.view.ahead(sel.demand) && !sel.planned {
		due = people.Sooner(due, sel.context.StartAfter.AsTime()) // From then on it needs people who are on duty.
	}
	for _, user := range users {
		due = people.Sooner(due, r.view.expiry(sel.demand, r.view.people[user]))
	}
	if !due.Equal(set) {
		s.State.SetTimer(timer, due)
	}
}

// unheardOf names each requirement that nobody with the role has, since it is most likely misspelt.
func (v *view) unheardOf(d *demand) (hints []string) {
	note := func(what, name string, c cohort) {
		if len(hints) == mostExplained || v.size(c) > 0 {
			return
		}
		hints = append(hints, fmt.Sprintf("nobody with the role %s has the %s %.80q%s", d.role, what, name, spelling.Hint(name, v.namesLike(c))))
	}
	if v.size(cohort{role: d.role}) == 0 {
		return nil
	}
	if territory := d.context.GetTerritory(); territory != "" {
		note("territory", territory, cohort{role: d.role, territory: territory})
	}
	for _, skill := range d.context.Skills.GetNames() {
		note("skill", skill, cohort{role: d.role, skill: skill})
	}
	return hints
}

// namesLike returns, in no order, the role's skills if a cohort names a skill, and otherwise its territories.
func (v *view) namesLike(c cohort) (names []string) {
	for other := range v.members {
		if other.role == c.role && (other.skill == "") == (c.skill == "") && (other.territory == "") == (c.territory == "") {
			names = append(names, other.skill+other.territory)
		}
	}
	return names
}
