package ranking

import (
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func byID(a, b *selection) int { return strings.Compare(a.id, b.id) }

// follow keeps the selections true as users change.
func (r *ranking) follow(s *machine.Step, source int, users []*recordv1.UserContext) {
	// shrunk has the roles in which a member changed or left, and recount those in which someone out of reach may now
	// qualify, or not.
	unsettled, shrunk, recount := map[*selection]bool{}, map[string]bool{}, map[string]bool{}
	for _, user := range users {
		p, before := r.view.update(source, user)
		if p == nil {
			continue
		}
		changed := !before.sameProfile(&p.context)
		noteRoles(p, &before, changed, shrunk, recount)
		r.unsettleOffers(p, &before, changed, unsettled)
		for _, sel := range r.welcome(p, &before, user.Unbroken) {
			unsettled[sel] = true
		}
		for _, sel := range r.rescheduled(p, &before, user.Calendar != nil) {
			if !unsettled[sel] && !r.recheck(s, sel, p) {
				unsettled[sel] = true
			}
		}
		for _, sel := range r.entered(p, &before) {
			if !unsettled[sel] && !r.admit(s, sel, p) {
				unsettled[sel] = true
			}
		}
	}
	r.unsettleRoles(unsettled, shrunk, recount)
	for _, sel := range slices.SortedFunc(maps.Keys(unsettled), byID) {
		r.review(s, sel)
	}
}

// noteRoles adds a user's roles to those of follow's two sets that a change in the user calls for.
func noteRoles(p *person, before *context, changed bool, shrunk, recount map[string]bool) {
	if changed {
		for _, role := range before.roles {
			shrunk[role] = true
		}
	}
	if changed || before.available() != p.available() || before.onCall() != p.onCall() || before.forms() != p.forms() {
		for _, role := range slices.Concat(before.roles, p.roles) {
			recount[role] = true
		}
	}
}

// unsettleOffers adds the selections whose offer to a user may have ceased to be right, or to be out of reach.
func (r *ranking) unsettleOffers(p *person, before *context, changed bool, unsettled map[*selection]bool) {
	lessened := before.available() && !p.available() || p.heard() < before.heard() || !before.onCall() && p.onCall()
	returned := p.missed && p.heard() > before.heard()
	p.missed = p.missed && !returned
	if changed || lessened || returned {
		for sel := range r.offers[p.name] {
			if changed || !sel.planned {
				unsettled[sel] = true
			}
		}
	}
	for sel := range r.limited[p.name] {
		if r.view.beyond(sel.demand, p) != noReason {
			unsettled[sel] = true
		}
	}
}

// unsettleRoles adds the selections that a change in a role's members has made untrue.
func (r *ranking) unsettleRoles(unsettled map[*selection]bool, shrunk, recount map[string]bool) {
	// The one who left a role may have been the last who had not declined.
	if len(shrunk) > 0 {
		for _, sel := range r.selections {
			if shrunk[sel.role] && r.allDeclined(sel) {
				unsettled[sel] = true
			}
		}
	}
	for role := range recount {
		for sel := range r.catchments[role].unofferedSelections() {
			if r.unreachable(sel) != sel.Unreachable {
				unsettled[sel] = true
			}
		}
	}
}

// admit makes the offer to someone who now belongs to an open tier. It reports false if that takes a review:
// there is no room for them, or they are the first in reach.
func (r *ranking) admit(s *machine.Step, sel *selection, p *person) bool {
	j := r.view.judge(sel.demand, p)
	if j.tier == 0 || j.tier > int(sel.Open) {
		return true
	}
	if len(sel.Offered) >= int(sel.Ceiling) || len(sel.Offered) == 0 || sel.Unreachable {
		return false
	}
	proposal := sel.proposal()
	r.offer(sel, j, proposal)
	s.State.Append(activityKey(selectionKind, sel.id), machine.Pack(&recordv1.SelectionRecord{Offered: []string{p.name}}))
	propose(s, proposal)
	r.awaitExpiry(s, sel, p.name)
	return true
}
