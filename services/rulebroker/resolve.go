package rulebroker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

func incidentKey(id string) machine.Key {
	home, _ := machine.HomeOfID(id)
	_, name, _ := strings.Cut(id, "-")
	return machine.NewKey(kindIncident, home, name)
}

func incidentID(key machine.Key) string { return key.Home().ID(key.Name()) }

// resolve carries out an operator's retry, skip or cancel.
func (b *broker) resolve(s *machine.Step, request *batonv1.ResolveIncidentRequest) *recordv1.Resolution {
	key := incidentKey(request.Id)
	if s.State.Get(key) == nil {
		return &recordv1.Resolution{}
	}
	b.incidents.latest = ""
	response := &recordv1.Resolution{Found: true, Subject: subjectOf(s, key)}
	switch request.Action {
	case batonv1.ResolveIncidentRequest_ACTION_SKIP:
		b.resume(s, b.closeIncident(s, key, "skipped"), true)
	case batonv1.ResolveIncidentRequest_ACTION_CANCEL:
		b.cancelIncident(s, b.closeIncident(s, key, "cancelled"))
	default:
		b.resume(s, b.closeIncident(s, key, "retried"), false)
	}
	if next := b.incidents.latest; next != "" && s.State.Get(next) != nil {
		response.Next = describeIncident(s, next)
	}
	return response
}

func (b *broker) resolveAll(s *machine.Step, request *batonv1.ResolveIncidentsRequest) *batonv1.ResolveIncidentsResponse {
	response := &batonv1.ResolveIncidentsResponse{}
	for _, id := range request.Ids {
		resolution := b.resolve(s, &batonv1.ResolveIncidentRequest{Id: id, Action: request.Action})
		if b.offerHeld(s); resolution.Found {
			response.Resolved++
		}
		if resolution.Next != nil {
			response.FailedAgain++
		}
	}
	return response
}

func (b *broker) cancelAll(s *machine.Step, request *batonv1.CancelInstancesRequest) *batonv1.CancelInstancesResponse {
	response := &batonv1.CancelInstancesResponse{}
	for _, id := range request.Ids {
		if b.cancelInstance(s, run.InstanceKey(id)).Found {
			response.Cancelled++
		}
		b.offerHeld(s)
	}
	return response
}

// resume works through an incident's queue. With skip, the first item, which is the one that failed, runs no block.
func (b *broker) resume(s *machine.Step, incident *recordv1.IncidentRecord, skip bool) {
	service, scope := incident.Incident.Service, scopeOf(incident)
	if scope.Instance == "" && !skip {
		b.host(s, service)
	}
	fresh := run.NewChain(s)
	for i, item := range incident.Queue {
		// Each chain gets a new budget, and those that were apart stay apart.
		was := item.Event.GetChain()
		s.Chain = &recordv1.Chain{Id: fresh.Id ^ was.GetId(), Root: cmp.Or(was.GetRoot(), incident.ChainRoot, fresh.Root), Length: 1, Minute: fresh.Minute}
		// A chain's queue has other instances' events too, which need not wait for this one.
		if again, suspended := b.incidents.ofInstance[scope.Instance]; suspended && incident.Chain == 0 {
			b.enqueue(s, again, incident.Queue[i:]...)
			return
		}
		if item.Event != nil {
			b.offerQueued(s, item, scope, skip && i == 0)
		} else if len(item.Timer) > 0 {
			b.wake(s, machine.Key(item.Timer), skip && i == 0)
		}
		b.offerHeld(s)
	}
}

func (b *broker) offerQueued(s *machine.Step, item *recordv1.IncidentRecord_Queued, scope run.FailureScope, skip bool) {
	s.Link(item.Event.Trace)
	service, event := item.Event.Receivers[0], b.afterWaiting(item.Event)
	offer := run.Offer{Event: event, Home: b.home(service, event), Pass: skip}
	if !item.Shared && !skip {
		// Nobody has had it, so all may: a top-level rule that failed gets its retry on the newest deployment.
		b.arrive(s, service, offer)
		return
	}
	offer.Only = &scope
	switch _, placed := b.offer(s, service, offer); {
	case skip:
		drop(s, service, item.Event.Event, "an operator skipped it")
	case !placed:
		drop(s, service, item.Event.Event, "the rules that it was queued for no longer wait for it")
	}
}

// cancelIncident spares an instance that only happened to be the first to get an event of a runaway.
func (b *broker) cancelIncident(s *machine.Step, incident *recordv1.IncidentRecord) {
	scope := scopeOf(incident).Instance
	if incident.Chain == 0 || !run.IsInstance(scope) || incident.Queue[0].Event == nil || b.engine.BegunBy(scope, incident.ChainRoot) {
		b.cancel(s, incident)
		return
	}
	spared := b.cancelChain(s, incident)
	incident.Queue = append(spared, incident.Queue...)
	b.resume(s, incident, false)
}

func (b *broker) cancel(s *machine.Step, incident *recordv1.IncidentRecord) {
	var spared []*recordv1.IncidentRecord_Queued
	if incident.Chain != 0 {
		spared = b.cancelChain(s, incident)
	}
	switch scope := scopeOf(incident); {
	case run.IsInstance(scope.Instance):
		b.end(s, scope.Instance)
	case len(incident.Queue) > 0 && incident.Queue[0].Event == nil:
		// A top-level rule is left with no timer unless it goes on.
		b.resume(s, incident, true)
	}
	b.turnAway(s, incident)
	if incident.Queue = spared; spared != nil {
		b.resume(s, incident, false)
	}
}

// cancelChain takes out of the queue what a runaway had under way. It ends the instances that the runaway began, and
// returns the timers and activities' events of any others. A bounce might set the runaway off again, so its events are
// only recorded.
func (b *broker) cancelChain(s *machine.Step, incident *recordv1.IncidentRecord) (spared []*recordv1.IncidentRecord_Queued) {
	incident.Queue = slices.DeleteFunc(incident.Queue, func(item *recordv1.IncidentRecord_Queued) bool {
		waiting := item.Event
		var owner machine.Key
		switch {
		case waiting == nil:
			owner = run.TimerOwner(machine.Key(item.Timer))
		case waiting.FromActivity:
			owner = b.engine.Owner(waiting.Event.Sender)
		case waiting.Chain.GetId() != incident.Chain:
			return false
		default:
			drop(s, waiting.Receivers[0], waiting.Event, "an operator cancelled the runaway that it was part of")
			return true
		}
		if !run.IsInstance(owner) || !b.engine.BegunBy(owner, incident.ChainRoot) {
			spared = append(spared, item)
		} else if owner != scopeOf(incident).Instance {
			b.cancelInstance(s, owner)
		}
		return true
	})
	return spared
}

func (b *broker) cancelInstance(s *machine.Step, instance machine.Key) *recordv1.Resolution {
	live := b.engine.Describe(instance).Instance
	if incident, suspended := b.incidents.ofInstance[instance]; suspended {
		b.cancel(s, b.closeIncident(s, incident, "cancelled"))
	} else if live != nil {
		record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_CANCELLED, Service: live.Service, Instance: live.Id})
		b.end(s, instance)
	} else {
		return &recordv1.Resolution{}
	}
	return &recordv1.Resolution{Found: true, Subject: &batonv1.AuditSubject{Instance: run.ID(instance), Ref: live.GetRef()}}
}

func (b *broker) end(s *machine.Step, instance machine.Key) {
	outcome := b.engine.Cancel(s, instance)
	b.openIncidents(s, outcome, nil)
	b.carryOut(s, outcome, outcome.Offers)
}

// turnAway bounces the events that waited for nothing but an instance that has now ended.
func (b *broker) turnAway(s *machine.Step, incident *recordv1.IncidentRecord) {
	for _, item := range incident.Queue {
		if item.Event != nil && !item.Shared {
			b.refuse(s, incident.Incident.Service, b.afterWaiting(item.Event), "the process that it was meant for has been cancelled")
		}
	}
}
