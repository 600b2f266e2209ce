package run

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
)

// Offer is an event for the rules of a hosted service.
type Offer struct {
	Event *value.Event
	// Home is that of any instance that the event starts.
	Home machine.Home
	// Only, if set, is the one failure scope that may have the event, because the others have had it.
	Only *FailureScope
	// Pass gives the event to no rule. If it is an activity's last, the activity still ends.
	Pass bool
}

// Offer handles an event.
func (e *Engine) Offer(at *machine.Step, service string, offer Offer) *Outcome {
	if only := offer.Only; only != nil {
		offer.Only = &FailureScope{e.heir(only.Instance), only.Rule}
	}
	return e.attempt(at, service, func(s *step) error { return s.offer(offer, nil) })
}

// taker is a receive that will take the event, unless its rule is overridden or ended first.
type taker struct {
	*operand
	// cause answers for the rule's own instance.
	cause *cause
}

// offer matches an event against the live rules, and then gives it to those that matched.
// A send to self is on the account of its sender; any other event has a nil sender.
func (s *step) offer(offer Offer, sender *cause) error {
	event := offer.Event
	s.event, s.home = event, offer.Home
	s.triggerBy(eventSeed(s.service, event))
	s.engine.offers++
	result := Offered{Event: event}
	matches, err := s.match(offer, sender, &result)
	if err != nil {
		return err
	}
	ending := s.closeActivity(offer)
	for _, m := range s.override(matches) {
		switch {
		case m.cause.failed:
			result.Waiting = append(result.Waiting, m.cause.scope)
		case m.listening:
			result.Taken = true
			if err := s.do(cmp.Or(sender, m.cause), func() error { return s.take(m.operand, event) }); err != nil {
				return err
			}
		}
	}
	if err := s.followActivity(offer, ending, &result); err != nil {
		return err
	}
	result.Waiting = distinct(result.Waiting)
	s.outcome.Offers = append(s.outcome.Offers, result)
	return nil
}

// listeners returns the receives that listen on any of the topics: oldest rule first, and within a rule in the
// order in which they may take an event.
func (s *step) listeners(topics []Topic, only *FailureScope) []taker {
	var found []taker
	for _, topic := range topics {
		for key := range s.engine.topics.instances(topic) {
			if only != nil && key != only.Instance {
				continue
			}
			in := s.engine.find(key)
			for _, o := range in.listeners[topic] {
				if only == nil || only.Rule == 0 || only.Rule == o.node.id {
					found = append(found, taker{o, s.causeOf(in, o.node)})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b taker) int {
		if a.node != b.node {
			return cmp.Or(cmp.Compare(a.node.seniority(), b.node.seniority()), cmp.Compare(a.node.rule.RuleID(), b.node.rule.RuleID()))
		}
		return cmp.Or(cmp.Compare(a.precedence(), b.precedence()), cmp.Compare(a.Index, b.Index))
	})
	return found
}

// seniority is the same for all the rules of an exclusive, however often they start afresh.
func (n *node) seniority() uint64 {
	if _, ok := n.parent.rule.(*program.Exclusive); ok {
		return n.parent.age
	}
	return n.age
}

func (o *operand) precedence() int {
	switch {
	case o.negated():
		return 0
	case o.Receive.Into == nil:
		return 1
	}
	return 2
}

// match returns at most one receive of each rule. No block has run when it returns.
func (s *step) match(offer Offer, sender *cause, result *Offered) ([]taker, error) {
	if offer.Pass {
		return nil, nil
	}
	candidates := s.listeners(Topics(s.service, offer.Event), offer.Only)
	matches := candidates[:0]
	for _, m := range candidates {
		if len(matches) > 0 && matches[len(matches)-1].node == m.node {
			continue
		}
		if !s.addressed(m.operand, offer.Event) {
			result.miss(m, true)
			continue
		}
		s.reads = s.reads[:0]
		passes, err := s.filter(m, offer.Event, sender)
		if err != nil {
			return nil, err
		}
		switch {
		case !passes:
			result.miss(m, false)
			result.Dependencies = append(result.Dependencies, s.dependencies(m.topic)...)
		case !m.cause.failed && s.refInUse(m.node):
			result.RefInUse = true
		default:
			matches = append(matches, m)
		}
	}
	return matches, nil
}

func (o *Offered) miss(m taker, bySender bool) {
	const enough = 3
	if len(o.Misses) < enough && o.Event.Type.Is(m.Receive.Message) {
		o.Misses = append(o.Misses, Miss{m.node.in.top.header.Version, m.Position, bySender})
	}
}

// filter evaluates a where. One that fails counts as a match, so that the event waits for its incident.
func (s *step) filter(m taker, event *value.Event, sender *cause) (bool, error) {
	if m.Receive.Where == nil {
		return true, nil
	}
	if m.cause.failed || sender == nil {
		sender = m.cause
	}
	s.cause, sender.ReadClock = sender, false
	passes, err := sender.supposing(m.operand, event, m.Receive.Where)
	if sender.ReadClock {
		s.reads = append(s.reads, AnyVariable(s.service).Slot) // Time has passed whenever any is written.
	}
	switch {
	case err == nil:
		return passes, nil
	case sender.failed:
		return true, nil
	}
	return true, s.fail(sender, err)
}

// override drops each rule that has a match under one of its own firings, and puts the ends of phases last.
func (s *step) override(matches []taker) []taker {
	if len(matches) < 2 {
		return matches
	}
	overridden, byOlderVersion := map[*node]bool{}, false
	for _, m := range matches {
		if m.negated() {
			continue
		}
		byOlderVersion = byOlderVersion || m.node.in.top.header.Retired
		for n := m.node.above(); n != nil && !overridden[n]; n = n.above() {
			overridden[n] = true
		}
	}
	matches = slices.DeleteFunc(matches, func(m taker) bool {
		return overridden[m.node] || byOlderVersion && m.node.in.isTop() && !m.node.endsPhase()
	})
	slices.SortStableFunc(matches, func(a, b taker) int {
		switch aEnds, bEnds := a.node.endsPhase(), b.node.endsPhase(); {
		case aEnds && bEnds:
			return cmp.Compare(b.node.depth(), a.node.depth())
		case aEnds:
			return 1
		case bEnds:
			return -1
		}
		return 0
	})
	return matches
}

// endsPhase reports whether the rule follows a then or an until.
func (n *node) endsPhase() bool {
	switch group := n.parent.rule.(type) {
	case *program.Phases:
		return n.rule != group.First
	case *program.Until:
		return n.rule != group.Body
	}
	return false
}

func (n *node) depth() int {
	depth := 0
	for ; n != nil; n = n.above() {
		depth++
	}
	return depth
}

func distinct[T comparable](all []T) []T {
	if len(all) < 2 {
		return all
	}
	seen := make(map[T]bool, len(all))
	return slices.DeleteFunc(all, func(one T) bool {
		again := seen[one]
		seen[one] = true
		return again
	})
}
