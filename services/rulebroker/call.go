package rulebroker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/domain/call"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// callFor returns the call that an event to a partner is, or nil.
func (b *broker) callFor(receiver *directory.Service, event *batonv1.Event) *call.Call {
	if len(receiver.Calls) == 0 {
		return nil
	}
	return receiver.Calls.For(b.directory.Catalog().Messages[event.Type])
}

// callKey is that of an open call's record and timer. Its home is the one that couriers report to.
func callKey(event *batonv1.Event, receiver string) machine.Key {
	id := identify(event, receiver+"/"+event.Send)
	return machine.NewKey(kindCall, machine.HomeOf(cmp.Or(event.Correlation, directory.Ref(event))), string(id[:]))
}

// openCall queues a call for the couriers, and keeps a record of it until it ends. By that record the sender still gets
// a bounce if no courier ever reports, as when retention has removed the call or its service is gone.
func (b *broker) openCall(s *machine.Step, event *batonv1.Event, name string) {
	key, receiver := callKey(event, name), b.directory.Service(name)
	switch {
	case !isHere(s, key.Home()):
		addressed := &recordv1.AddressedEvent{Event: event, Receiver: name}
		b.forward(s, key.Home(), &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Call{Call: addressed}})
	case receiver == nil:
		b.bounce(s, name, event, name+" is no longer registered")
	default:
		s.Deliver(&recordv1.Delivery{Event: event, Receivers: []string{call.Queue(name)}, Time: timestamppb.New(s.Now), Id: deliveryID(event)})
		s.Store(key, &recordv1.WaitingEvent{
			Format: format, Event: withoutData(event), Receivers: []string{name}, Arrival: timestamppb.New(s.Now), Trace: s.Trace(),
		})
		s.State.SetTimer(key, s.Now.Add(b.callFor(receiver, event).Expiry()))
	}
}

// closeCall reports whether the call was open until now.
func closeCall(s *machine.Step, key machine.Key) bool {
	wasOpen := s.State.Get(key) != nil
	s.State.Delete(key)
	s.State.CancelTimer(key)
	return wasOpen
}

func (b *broker) expireCall(s *machine.Step, key machine.Key) {
	open := &recordv1.WaitingEvent{}
	s.Load(key, open)
	closeCall(s, key)
	s.Link(open.Trace)
	s.Chain = run.NewChain(s)
	b.bounce(s, open.Receivers[0], open.Event, whyCallFailed(open.Receivers[0], 0))
}

// bounceCallsTo ends the open calls of a service that has been deregistered, oldest first.
func (b *broker) bounceCallsTo(s *machine.Step, name string) {
	calls := map[machine.Key]*recordv1.WaitingEvent{}
	for key, stored := range s.State.All(kindCall) {
		open := &recordv1.WaitingEvent{}
		if machine.Unpack(stored, open); open.Receivers[0] == name {
			calls[key] = open
		}
	}
	byAge := func(x, y machine.Key) int {
		return cmp.Or(calls[x].Arrival.AsTime().Compare(calls[y].Arrival.AsTime()), cmp.Compare(x, y))
	}
	for _, key := range slices.SortedFunc(maps.Keys(calls), byAge) {
		closeCall(s, key)
		b.bounce(s, name, calls[key].Event, name+" is no longer registered")
	}
}

func withoutData(event *batonv1.Event) *batonv1.Event {
	envelope := proto.CloneOf(event)
	envelope.Data = nil
	return envelope
}

// called records an attempt at a call. A courier that crashes makes its last attempts again, and they may end otherwise,
// so only the first report that ends a call leads to an answer or a bounce.
func (b *broker) called(s *machine.Step, report *recordv1.CallReport) {
	attempt, repeat := report.Attempt, report.Last && !closeCall(s, callKey(report.Event, report.Receiver))
	detail := fmt.Sprintf("attempt %d took %v: %s", attempt.Number, attempt.Took.AsDuration().Round(time.Millisecond),
		cmp.Or(attempt.Failure, fmt.Sprintf("it answered %d", attempt.Status)))
	if repeat {
		detail += "; the call had ended already, so this has no effect"
	}
	envelope := withoutData(report.Event)
	record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_CALLED, Service: report.Receiver, Event: envelope, Attempt: attempt, Detail: detail})

	switch {
	case repeat || !report.Last:
	case attempt.Failure != "":
		b.bounceWithStatus(s, report.Receiver, report.Event, whyCallFailed(report.Receiver, attempt.Status), attempt.Status)
	case report.Answer != nil:
		report.Answer.Send = report.Answer.Id
		b.published(s, &recordv1.AddressedEvent{Event: report.Answer, Receiver: report.Event.Sender})
	}
}

// whyCallFailed gives no detail, since rules may pass the reason on to another company. The attempt's entry has it.
func whyCallFailed(service string, status uint32) string {
	if status == 0 {
		return "the call to " + service + " could not be made, or got no response"
	}
	return fmt.Sprintf("the call to %s got no usable answer: its status was %d", service, status)
}

// isAnswer tells the answer to a call from what the same service publishes, which has no Send that equals its id.
func (b *broker) isAnswer(event *batonv1.Event) bool {
	sender := b.directory.Service(event.Sender)
	return sender != nil && !sender.Hosted && sender.Record.CallsSince != nil && event.Send == event.Id
}
