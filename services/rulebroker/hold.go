package rulebroker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/run"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// held indexes the events that came too early. After a step, only those are offered again that the instances
// it changed listen for, so that a step costs the same however many events others are holding.
type held struct {
	byTopic map[run.Topic][]machine.Key // oldest first
	// stirred has the topics whose events are due another offer, each with the last of them that has had it.
	stirred map[run.Topic]machine.Key
}

func byAge(a, b machine.Key) int { return strings.Compare(a.Name(), b.Name()) }

func heldTopics(service string, event *value.Event) []run.Topic {
	return append(run.Topics(service, event), run.ServiceTopic(service))
}

func (b *broker) loadHeld(state *machine.State) error {
	b.held = held{map[run.Topic][]machine.Key{}, map[run.Topic]machine.Key{}}
	for key, packed := range state.All(kindHeld) {
		waiting := &batonv1.WaitingEvent{}
		if err := unpack(packed, waiting); err != nil {
			return err
		}
		b.held.add(key, waiting.Receivers[0], b.afterWaiting(waiting))
	}
	for _, keys := range b.held.byTopic {
		slices.SortFunc(keys, byAge)
	}
	return nil
}

func (h held) add(key machine.Key, service string, event *value.Event) {
	for _, topic := range heldTopics(service, event) {
		h.byTopic[topic] = append(h.byTopic[topic], key)
	}
}

// hold keeps an event that nothing took, if its receiver's accepts says so.
func (b *broker) hold(s *machine.Step, service string, event *value.Event) bool {
	from, _ := event.Sender.(value.Service)
	receiver, sender := b.directory.Service(service), b.directory.Service(string(from))
	if receiver == nil || sender == nil {
		return false
	}
	var role *types.Service
	if sender != receiver {
		role = sender.Type
	}
	wait, _ := receiver.Type.Accepting(event.Type, role)
	until := event.Arrival.Add(wait)
	if !until.After(s.Now) {
		return false
	}
	key := b.newKey(kindHeld, b.home(service, event))
	s.State.Put(key, pack(forWaiting(s, event, service)))
	s.State.SetTimer(key, until)
	b.held.add(key, service, event)
	record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_HELD, Service: service, Event: forWire(event)})
	return true
}

func (b *broker) unhold(s *machine.Step, key machine.Key, service string, event *value.Event) {
	s.State.Delete(key)
	s.State.CancelTimer(key)
	for _, topic := range heldTopics(service, event) {
		keys := b.held.byTopic[topic]
		switch at, _ := slices.BinarySearchFunc(keys, key, byAge); {
		case len(keys) == 1:
			delete(b.held.byTopic, topic)
		case at < len(keys)/2:
			// Closing the gap from the nearer end makes it free for the oldest, which is the usual one to go.
			copy(keys[1:], keys[:at])
			b.held.byTopic[topic] = keys[1:]
		default:
			b.held.byTopic[topic] = slices.Delete(keys, at, at+1)
		}
	}
}

// stir marks the held events that a step may have made welcome.
func (h held) stir(outcome *run.Outcome) {
	all := run.ServiceTopic(outcome.Service)
	if h.byTopic[all] == nil {
		return
	}
	if outcome.SharedChanged() {
		h.stirTopic(all)
		return
	}
	for topic := range outcome.Topics() {
		h.stirTopic(topic)
	}
}

func (h held) stirTopic(topic run.Topic) {
	if h.byTopic[topic] != nil {
		h.stirred[topic] = ""
	}
}

// next returns the oldest stirred event, or "".
func (h held) next() (oldest machine.Key) {
	for topic, offered := range h.stirred {
		keys, at := h.byTopic[topic], 0
		if offered != "" {
			var found bool
			if at, found = slices.BinarySearchFunc(keys, offered, byAge); found {
				at++
			}
		}
		switch {
		case at == len(keys):
			delete(h.stirred, topic)
		case oldest == "" || byAge(keys[at], oldest) < 0:
			oldest = keys[at]
		}
	}
	return oldest
}

// offerHeld offers the stirred events again, oldest first. One that is taken is a step, and may stir the older ones anew.
func (b *broker) offerHeld(s *machine.Step) {
	for key := b.held.next(); key != ""; key = b.held.next() {
		waiting := read(s, key, &batonv1.WaitingEvent{})
		service, event := waiting.Receivers[0], b.afterWaiting(waiting)
		for _, topic := range heldTopics(service, event) {
			if _, stirred := b.held.stirred[topic]; stirred {
				b.held.stirred[topic] = key
			}
		}
		if _, placed := b.offer(s, service, run.Offer{Event: event, Home: key.Home()}); placed {
			s.Link(waiting.Trace)
			b.unhold(s, key, service, event)
		}
	}
}

func (b *broker) expireHeld(s *machine.Step, key machine.Key) {
	waiting := read(s, key, &batonv1.WaitingEvent{})
	service, event := waiting.Receivers[0], b.afterWaiting(waiting)
	s.Link(waiting.Trace)
	b.unhold(s, key, service, event)
	reason := fmt.Sprintf("%s, after holding it for %s", whyUntaken(service, run.Offered{Event: event}), value.Text(s.Now.Sub(event.Arrival)))
	b.refuse(s, service, event, reason)
}
