package rulebroker

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// waitingBytes counts, for each sender, its events that are held or queued behind incidents.
type waitingBytes map[string]int

// add counts an event in or, with a sign of -1, out. A timer has no event, and an activity has few.
func (w waitingBytes) add(waiting *recordv1.WaitingEvent, sign int) {
	const overhead = 128 // its key, its times and its place in the indexes
	if waiting == nil || waiting.FromActivity {
		return
	}
	sender := waiting.Event.Sender
	if w[sender] += sign * (proto.Size(waiting.Event) + overhead); w[sender] == 0 {
		delete(w, sender)
	}
}

// mayWait reports whether an event's sender is within its share.
func (b *broker) mayWait(event *value.Event) bool {
	return b.waiting[value.Text(event.Sender)] < b.Limits.Waiting
}

// turnDown tells a sender that there is no room for its event to wait in.
func (b *broker) turnDown(s *machine.Step, service string, event *value.Event, why string) {
	s.Count("baton.events.overflowed", 1)
	b.refuse(s, service, event, why+"; send it again later, under a new id")
}

func (b *broker) tooManyWait(service string) string {
	return fmt.Sprintf("%s cannot take it yet, and your events that wait there have reached the limit of %d bytes", service, b.Limits.Waiting)
}

// place queues an event behind each incident that has a claim on it, and reports whether it is dealt with: taken,
// queued, or turned down for want of room. An event that comes out of one queue has already been put in all the others.
func (b *broker) place(s *machine.Step, service string, offered run.Offered, opened map[run.FailureScope]machine.Key, queuedBefore bool) bool {
	var claims []machine.Key
	failedOnIt := map[machine.Key]bool{}
	for _, scope := range offered.Waiting {
		if key, ok := opened[scope]; ok {
			claims, failedOnIt[key] = append(claims, key), key != ""
		} else if key, ok := b.incidents.ofInstance[scope.Instance]; ok {
			claims = append(claims, key)
		}
	}
	if !queuedBefore {
		claims = append(claims, b.incidents.ofConversation[conversation{service, offered.Event.Correlation}]...)
	}
	slices.Sort(claims)
	claims = slices.Compact(claims)
	var noRoom string
	for _, key := range claims {
		// What failed is always queued, since the incident is about it.
		if why := b.whyNoRoom(s, service, key, offered.Event); why != "" && !failedOnIt[key] {
			noRoom = why
			continue
		}
		waiting := forWaiting(s, offered.Event, service)
		b.enqueue(s, key, &recordv1.IncidentRecord_Queued{Event: waiting, Shared: queuedBefore || offered.Taken || len(claims) > 1})
		if !failedOnIt[key] {
			recordQueued(s, key, b.incidents.instance[key], waiting)
		}
	}
	if noRoom != "" {
		b.turnDown(s, service, offered.Event, noRoom)
	}
	return offered.Taken || claims != nil
}

// whyNoRoom is empty if an event may queue behind an incident. An activity's event always may: nobody could send it again.
func (b *broker) whyNoRoom(s *machine.Step, service string, incident machine.Key, event *value.Event) string {
	if _, ok := event.Sender.(value.Activity); ok {
		return ""
	}
	if incident == "" || !b.mayWait(event) {
		return b.tooManyWait(service)
	}
	if len(s.State.Get(incident)) >= b.Limits.IncidentQueue {
		return fmt.Sprintf("a process at %s that it was meant for waits for an operator, and its queue has reached the limit of %d bytes",
			service, b.Limits.IncidentQueue)
	}
	return ""
}

func (b *broker) enqueue(s *machine.Step, incident machine.Key, items ...*recordv1.IncidentRecord_Queued) {
	for _, item := range items {
		b.waiting.add(item.Event, 1)
	}
	s.State.Append(incident, machine.Pack(&recordv1.IncidentRecord{Queue: items}))
}

// recordQueued lets an event be found by its ref while it waits. What failed has the incident's own entry.
func recordQueued(s *machine.Step, incident machine.Key, instance string, waiting *recordv1.WaitingEvent) {
	record(s, &batonv1.InstanceEntry{
		Kind: batonv1.InstanceEntry_KIND_QUEUED, Service: waiting.Receivers[0], Instance: instance, Event: waiting.Event, Incident: incidentID(incident),
	})
}
