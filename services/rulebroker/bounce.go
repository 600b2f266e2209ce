package rulebroker

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/eventid"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// untaken holds or bounces an event that no rule took.
func (b *broker) untaken(s *machine.Step, service string, offered run.Offered) {
	switch event, until := offered.Event, b.holdUntil(service, offered.Event); {
	case offered.RefInUse || !until.After(s.Now):
		b.refuse(s, service, event, whyUntaken(service, offered), offered.Misses...)
	case !b.mayWait(event):
		b.turnDown(s, service, event, b.tooManyWait(service))
	default:
		b.hold(s, service, offered, until)
	}
}

// whyUntaken is for the sender, who may be another company, so it shows nothing of the rules.
func whyUntaken(service string, offered run.Offered) string {
	name, correlation := offered.Event.Type.Name.Local, offered.Event.Correlation
	switch {
	case offered.RefInUse:
		return fmt.Sprintf("a process that %s started at %s is still running; give each event an id of its own", offered.Event.Ref(), service)
	case len(offered.Misses) > 0:
		return fmt.Sprintf("%s waits for %s, but not for this one", service, name)
	case correlation == "":
		return fmt.Sprintf("nothing at %s waits for %s with no correlation", service, name)
	}
	return fmt.Sprintf("nothing at %s waits for %s with the correlation %q", service, name, correlation)
}

// explain is for operators.
func explain(entry *batonv1.InstanceEntry, misses []run.Miss) *batonv1.InstanceEntry {
	for _, miss := range misses {
		what := "its where is false"
		if miss.BySender {
			what = "it waits for another sender"
		}
		entry.Detail += fmt.Sprintf("; %s: %s", miss.Position, what)
		entry.Misses = append(entry.Misses, &batonv1.Miss{Version: miss.Version, Position: run.SourcePosition(miss.Position), BySender: miss.BySender})
	}
	return entry
}

// refuse bounces an event that was offered to the rules. An activity's event is only recorded.
func (b *broker) refuse(s *machine.Step, service string, event *value.Event, reason string, misses ...run.Miss) {
	if _, ok := event.Sender.(value.Activity); ok {
		drop(s, service, forWire(event), reason, misses...)
		return
	}
	b.bounce(s, service, forWire(event), reason, misses...)
}

// bounce tells an event's sender that the receiver did not take it. Only the history gets the misses.
func (b *broker) bounce(s *machine.Step, receiver string, event *batonv1.Event, reason string, misses ...run.Miss) {
	b.bounceWithStatus(s, receiver, event, reason, 0, misses...)
}

// bounceWithStatus is bounce for a receiver that has answered with an HTTP status, unless that is 0.
func (b *broker) bounceWithStatus(s *machine.Step, receiver string, event *batonv1.Event, reason string, status uint32, misses ...run.Miss) {
	// Nobody reads the inbox of an API, so an answer that no rule takes is only recorded.
	if b.isAnswer(event) || event.Sender == receiver || event.Type == types.Bounce.Name.String() {
		drop(s, receiver, event, reason, misses...)
		return
	}
	s.Count("baton.bounces", 1)
	record(s, explain(&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_BOUNCED, Service: receiver, Event: event, Detail: reason}, misses))

	ref := directory.Ref(event)
	fields := []value.Field{{Name: "type", Value: b.forRules(event, s.Now).Type.Name.Local}, {Name: "ref", Value: ref}, {Name: "reason", Value: reason}}
	if status != 0 {
		fields = append(fields, value.Field{Name: "status", Value: int64(status)})
	}
	bounce, err := value.NewEvent(types.Bounce, fields)
	if err != nil {
		panic(err) // The fields are Bounce's own.
	}
	bounce.Sender, bounce.Correlation = value.Service(receiver), cmp.Or(event.Correlation, ref)
	bounce.ID = eventid.Of(event.Data, receiver, event.Sender, ref, event.Type, event.Correlation, event.Send, reason)
	b.dispatch(s, forWire(bounce), []string{event.Sender})
}

func drop(s *machine.Step, service string, event *batonv1.Event, why string, misses ...run.Miss) {
	record(s, explain(&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_DROPPED, Service: service, Event: event, Detail: why}, misses))
}

// undeliverable bounces an event that a courier has given up on. One that crashes meanwhile says so twice.
func (b *broker) undeliverable(s *machine.Step, u *recordv1.Undeliverable) {
	if closeCall(s, callKey(u.Event, u.Receiver)); b.endDelivery(s, u.Event, u.Receiver) {
		b.bounceWithStatus(s, u.Receiver, u.Event, u.Reason, u.Status)
	}
}

// endDelivery reports whether this is the first word that one send to one receiver has come to an end.
func (b *broker) endDelivery(s *machine.Step, event *batonv1.Event, receiver string) bool {
	// No name has a slash, so this is never taken for the event's publication. An event that a rule forwards twice
	// has the same id each time.
	again, _ := b.noteID(s, event, "/"+receiver+"/"+event.Send)
	return !again
}
