package ranking

import (
	"slices"
	"time"

	"github.com/golang/geo/s2"

	"github.com/baton/baton/internal/listening"
	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// selection is an activity that is on offer. Every qualified, reachable user in its open tiers has the offer.
type selection struct {
	batonv1.SelectionRecord
	*demand
	id                  string
	minUsers, maxOffers int
	widenAfter          time.Duration
	// Where it is in its role's catchment.
	cells  []s2.CellID
	groups []groupKey
}

func (sel *selection) setTerms(terms *batonv1.Selection) {
	c := people.WithDefaults(terms.Criteria.GetContext())
	sel.Selection, sel.demand, sel.id = terms, newDemand(terms.Criteria), terms.Criteria.GetActivity()
	sel.minUsers, sel.maxOffers, sel.widenAfter = int(c.GetMinUsers()), int(c.GetMaxOffers()), c.WidenAfter.AsDuration()
}

func (sel *selection) proposal() *batonv1.OfferProposal {
	return &batonv1.OfferProposal{Activity: sel.id, Round: sel.Selection.Criteria.GetRound()}
}

func (r *ranking) restore(record []byte) {
	sel := &selection{}
	people.Unpack(record, &sel.SelectionRecord)
	sel.setTerms(sel.Selection)
	r.selections[sel.id] = sel
	for _, user := range sel.Offered {
		r.noteOffer(sel, user)
	}
}

// begin starts a round of selection, or changes the terms of the one in progress.
func (r *ranking) begin(s *machine.Step, terms *batonv1.Selection) {
	id := terms.Criteria.GetActivity()
	sel := r.selections[id]
	if sel == nil || sel.Selection.Criteria.GetRound() != terms.Criteria.GetRound() {
		r.end(s, id)
		sel = &selection{}
		r.selections[id] = sel
		if terms.Criteria.GetBackup() {
			sel.Open = lastTier - 1 // Backup has just the one tier.
		}
	}
	r.unlist(sel)
	sel.setTerms(terms)
	// Even if the view is not whole, these offers must not be thought open. The worklist has withdrawn those that it
	// knew of, but one that was still on its way may arrive after the bar is lifted.
	void := sel.proposal()
	if void.Withdraw = r.withdraw(sel, sel.forbids); len(void.Withdraw) > 0 {
		propose(s, void)
	}
	r.review(s, sel)
}

func (r *ranking) end(s *machine.Step, activity string) {
	sel := r.selections[activity]
	if sel == nil {
		return
	}
	r.unlist(sel)
	for _, user := range sel.Offered {
		r.forgetOffer(sel, user)
	}
	delete(r.selections, activity)
	s.State.Delete(activityKey(selectionKind, activity))
	s.State.CancelTimer(activityKey(widenKind, activity))
	s.State.CancelTimer(activityKey(silenceKind, activity))
}

// review brings a selection wholly up to date.
func (r *ranking) review(s *machine.Step, sel *selection) {
	if !r.whole() {
		people.Store(s, activityKey(selectionKind, sel.id), &sel.SelectionRecord)
		return
	}
	p := sel.proposal()
	p.Withdraw = r.withdraw(sel, func(user string) reason { return sel.disqualifies(r.view.people[user]) })
	r.fillOpenTiers(sel, p)
	if sel.WideningDue {
		r.widen(sel, p)
	}
	for !r.awaitShortage(s, sel) {
		r.widen(sel, p)
	}
	p.AllDeclined = !sel.backup && r.allDeclined(sel)
	if len(p.Offer) > 0 || !sel.Proposed {
		r.explainRest(sel, p)
	}
	if len(p.Offer)+len(p.Withdraw) > 0 || p.AllDeclined || !sel.Proposed {
		propose(s, p)
	}
	sel.Proposed, sel.WideningDue = true, false
	people.Store(s, activityKey(selectionKind, sel.id), &sel.SelectionRecord)
	r.unlist(sel)
	r.list(sel)

	if timer := activityKey(widenKind, sel.id); sel.Open == lastTier {
		s.State.CancelTimer(timer)
	} else {
		since := time.Unix(0, sel.Selection.Since)
		s.State.SetTimer(timer, since.Add(max(0, s.Now.Sub(since)).Truncate(sel.widenAfter)+sel.widenAfter))
	}
}

// widen opens the next tier that adds someone, or the best part of it if it is large.
func (r *ranking) widen(sel *selection, p *batonv1.OfferProposal) {
	for before := len(sel.Offered); sel.Open < lastTier && len(sel.Offered) == before; {
		if r.offerTier(sel, int(sel.Open)+1, sel.maxOffers, p) {
			sel.Open++
		}
	}
	sel.Ceiling = uint32(len(sel.Offered) + sel.maxOffers)
}

// fillOpenTiers makes the offer to those who have come to belong to an open tier. If they are a crowd, their tier is
// only partly open again, and the rest of them wait for a widening.
func (r *ranking) fillOpenTiers(sel *selection, p *batonv1.OfferProposal) {
	for tier := 1; tier <= int(sel.Open); tier++ {
		if !r.offerTier(sel, tier, max(0, int(sel.Ceiling)-len(sel.Offered)), p) {
			sel.Open = uint32(tier - 1)
			sel.Ceiling += uint32(sel.maxOffers)
		}
	}
}

// offerTier makes the offer to the best of a tier's users who lack it, and reports whether that was all of them.
func (r *ranking) offerTier(sel *selection, tier, most int, p *batonv1.OfferProposal) (all bool) {
	if sel.backup && tier < lastTier {
		return true
	}
	found := r.view.best(sel.demand, min(scope(tier), reachable), most+1, func(j *verdict) bool {
		return j.tier == tier && !r.offers[j.person.name][sel]
	})
	for _, j := range found[:min(len(found), most)] {
		r.offer(sel, j, p)
	}
	return len(found) <= most
}

// awaitShortage reports whether the selection is as wide as it need be for now: enough reachable users have the offer,
// or every tier is open. If silence could change that, it sets a timer.
func (r *ranking) awaitShortage(s *machine.Step, sel *selection) (enough bool) {
	timer := activityKey(silenceKind, sel.id)
	if sel.Open == lastTier {
		s.State.CancelTimer(timer)
		return true
	}
	var lapses []int64
	for _, user := range sel.Offered {
		if p := r.view.people[user]; r.view.reachable(p, sel.heartbeat) {
			lapses = append(lapses, r.view.clocks[p.source].Due(p.heard(), sel.heartbeat))
		}
	}
	if len(lapses) < sel.minUsers {
		return false
	}
	slices.Sort(lapses)
	listening.Remind(s, timer, lapses[len(lapses)-sel.minUsers])
	return true
}

func (r *ranking) allDeclined(sel *selection) bool {
	members, declined := r.view.members[sel.role], 0
	if members == nil {
		return false
	}
	for _, user := range sel.Selection.Criteria.Declined {
		if members.Contains(user) {
			declined++
		}
	}
	return declined > 0 && declined == members.Len()
}
