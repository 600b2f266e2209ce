package rulebroker

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// send carries out a rule's send, and returns its line of history.
func (b *broker) send(s *machine.Step, service string, home machine.Home, sent run.Sent) *batonv1.InstanceEntry {
	entry := &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_SENT, Event: forWire(sent.Event), Receivers: sent.Receivers}
	if sent.Due.IsZero() {
		others := slices.DeleteFunc(slices.Clone(sent.Receivers), func(name string) bool { return name == service })
		b.dispatch(s, entry.Event, others)
		return entry
	}
	// It is no part of its instance, which may end meanwhile: a delayed send is never called back.
	key := b.newKey(kindDelayed, home)
	s.Store(key, forWaiting(s, sent.Event, sent.Receivers...))
	s.State.SetTimer(key, sent.Due)
	entry.Detail = "delayed until " + sent.Due.Format(time.RFC3339Nano)
	return entry
}

func (b *broker) sendDelayed(s *machine.Step, key machine.Key) {
	delayed := &recordv1.WaitingEvent{}
	s.Load(key, delayed)
	s.State.Delete(key)
	s.Link(delayed.Trace)
	s.Chain = chainAfterWaiting(s, delayed)

	// The copy for self is a step at its due time. Others' go the usual way, behind what was sent to them before.
	others := delayed.Receivers
	if self := slices.Index(others, delayed.Event.Sender); self >= 0 {
		b.dispatch(s, delayed.Event, slices.Delete(others, self, self+1))
		b.sent(s, delayed.Event, []string{delayed.Event.Sender})
		return
	}
	b.dispatch(s, delayed.Event, others)
}

// dispatch puts an event on its way, with one copy of its data for all partners and one for each partition.
func (b *broker) dispatch(s *machine.Step, event *batonv1.Event, receivers []string) {
	type share struct {
		home      machine.Home
		receivers []string
	}
	var partners []string
	var hosted []share
	for _, name := range receivers {
		switch receiver := b.directory.Service(name); {
		case receiver == nil:
			drop(s, name, event, name+" is no longer registered")
		case b.callFor(receiver, event) != nil:
			// It is decided here, once, so that no change of settings makes an event both a call and a webhook's, or neither.
			b.openCall(s, event, name)
		case !receiver.Hosted:
			if err := receiver.Formats.CheckWrite(b.directory.Catalog(), event); err != nil {
				b.bounce(s, name, event, "it does not fit the format of "+name+": "+err.Error())
			} else {
				partners = append(partners, name)
			}
		default:
			home := b.directory.Route(name, event)
			at := slices.IndexFunc(hosted, func(h share) bool { return h.home.Partition(s.Partitions) == home.Partition(s.Partitions) })
			if at < 0 {
				at, hosted = len(hosted), append(hosted, share{home: home})
			}
			hosted[at].receivers = append(hosted[at].receivers, name)
		}
	}
	if partners != nil {
		s.Deliver(&recordv1.Delivery{Event: event, Receivers: partners, Time: timestamppb.New(s.Now), Id: deliveryID(event)})
	}
	for _, h := range hosted {
		sent := &recordv1.Delivery{Event: event, Receivers: h.receivers}
		b.forward(s, h.home, &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Sent{Sent: sent}})
	}
}

func (b *broker) forward(s *machine.Step, home machine.Home, input *recordv1.RuleBrokerInput) {
	input.Revision = b.directory.Revision()
	s.Send(machine.RuleBroker, home, input)
}
