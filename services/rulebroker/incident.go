package rulebroker

import (
	"log/slog"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/evie/run"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// incidents indexes the open incidents that hold up more than the one event or timer that failed.
type incidents struct {
	ofInstance map[machine.Key]machine.Key
	ofTalk     map[talk][]machine.Key
	ofStart    map[string]machine.Key // by the service whose top level failed to start
	// latest is the last one opened, by which an operator learns that a retry has failed.
	latest machine.Key
}

// talk is a correlation at one service.
type talk struct{ service, correlation string }

func (b *broker) loadIncidents(state *machine.State) error {
	b.incidents = incidents{ofInstance: map[machine.Key]machine.Key{}, ofTalk: map[talk][]machine.Key{}, ofStart: map[string]machine.Key{}}
	for key, packed := range state.All(kindIncident) {
		incident := &batonv1.IncidentRecord{}
		if err := unpack(packed, incident); err != nil {
			return err
		}
		b.index(key, incident)
	}
	return nil
}

func culpritOf(incident *batonv1.IncidentRecord) run.Culprit {
	return run.Culprit{Instance: machine.Key(incident.Culprit), Rule: incident.Rule}
}

func (b *broker) index(key machine.Key, incident *batonv1.IncidentRecord) {
	service, instance := incident.Incident.Service, culpritOf(incident).Instance
	if instance == "" {
		b.incidents.ofStart[service] = key
	}
	if !run.IsInstance(instance) {
		return
	}
	b.engine.Suspend(instance)
	b.incidents.ofInstance[instance] = key
	for _, correlation := range incident.Correlations {
		t := talk{service, correlation}
		b.incidents.ofTalk[t] = append(b.incidents.ofTalk[t], key)
	}
}

// openIncidents opens one for each failure of a step. The event is nil unless the step had one.
func (b *broker) openIncidents(s *machine.Step, outcome *run.Outcome, event *value.Event) map[run.Culprit]machine.Key {
	if outcome.Failures == nil {
		return nil
	}
	opened := map[run.Culprit]machine.Key{}
	for _, failure := range outcome.Failures {
		opened[failure.Culprit] = b.openIncident(s, outcome.Service, failure, event)
	}
	return opened
}

func (b *broker) openIncident(s *machine.Step, service string, failure run.Failure, event *value.Event) machine.Key {
	culprit := failure.Culprit
	incident := &batonv1.Incident{
		Service: service, Version: failure.Version, Opened: timestamppb.New(s.Now),
		Position: run.SourcePosition(failure.Err.Position), Message: failure.Err.Message, Trigger: "a timer",
	}
	stored := &batonv1.IncidentRecord{Format: format, Incident: incident, Culprit: []byte(culprit.Instance), Rule: culprit.Rule}
	home := machine.HomeOf(service)
	switch {
	case event != nil:
		home, incident.Correlation = b.home(service, event), event.Correlation
		incident.Trigger = event.Type.Name.String() + " " + event.Ref()
	case culprit.Instance == "":
		incident.Trigger = "the start of the rules"
	}
	if run.IsInstance(culprit.Instance) {
		home, incident.Instance = culprit.Instance.Home(), run.ID(culprit.Instance)
		stored.Correlations = b.engine.Correlations(culprit.Instance)
		if c := incident.Correlation; c != "" && !slices.Contains(stored.Correlations, c) {
			stored.Correlations = append(stored.Correlations, c)
		}
	}
	if !isHere(s, home) {
		home = machine.Home(s.Partition) // Rules that spread start, and can fail to, on every partition.
	}
	key := b.newKey(kindIncident, home)
	incident.Id = home.ID(key.Name())
	s.State.Put(key, pack(stored))
	b.index(key, stored)
	b.incidents.latest = key

	s.Count("baton.incidents", 1)
	s.Log(slog.LevelError, "a rule failed, and waits for an operator", slog.String("incident", incident.Id), slog.String("instance", incident.Instance),
		slog.String("hosted", service), slog.String("correlation", incident.Correlation), slog.String("error", failure.Err.Error()))
	record(s, &batonv1.InstanceEntry{
		Kind: batonv1.InstanceEntry_KIND_INCIDENT, Service: service, Instance: incident.Instance, Event: forWire(event), Detail: failure.Err.Error(),
	})
	return key
}

// closeIncident lets the instance run again, and returns the incident with its queue.
func (b *broker) closeIncident(s *machine.Step, key machine.Key, how string) *batonv1.IncidentRecord {
	stored := read(s, key, &batonv1.IncidentRecord{})
	service, instance := stored.Incident.Service, culpritOf(stored).Instance
	s.State.Delete(key)
	b.engine.Resume(instance)
	delete(b.incidents.ofInstance, instance)
	if instance == "" {
		delete(b.incidents.ofStart, service)
	}
	for _, correlation := range stored.Correlations {
		t := talk{service, correlation}
		if b.incidents.ofTalk[t] = slices.DeleteFunc(b.incidents.ofTalk[t], func(k machine.Key) bool { return k == key }); len(b.incidents.ofTalk[t]) == 0 {
			delete(b.incidents.ofTalk, t)
		}
	}
	record(s, &batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_RESOLVED, Service: service, Instance: stored.Incident.Instance, Detail: how})
	return stored
}

// place queues an event behind each incident that has a claim on it, and reports whether it was queued or taken.
// An event that comes out of one queue has already been put in all the others.
func (b *broker) place(s *machine.Step, service string, offered run.Offered, opened map[run.Culprit]machine.Key, queuedBefore bool) bool {
	var claims []machine.Key
	for _, culprit := range offered.Waiting {
		if key, ok := opened[culprit]; ok {
			claims = append(claims, key)
		} else if key, ok := b.incidents.ofInstance[culprit.Instance]; ok {
			claims = append(claims, key)
		}
	}
	if !queuedBefore {
		claims = append(claims, b.incidents.ofTalk[talk{service, offered.Event.Correlation}]...)
	}
	slices.Sort(claims)
	claims = slices.Compact(claims)
	for _, key := range claims {
		enqueue(s, key, &batonv1.IncidentRecord_Queued{
			Event: forWaiting(s, offered.Event, service), Shared: queuedBefore || offered.Taken || len(claims) > 1,
		})
	}
	return offered.Taken || claims != nil
}

func enqueue(s *machine.Step, incident machine.Key, items ...*batonv1.IncidentRecord_Queued) {
	s.State.Append(incident, pack(&batonv1.IncidentRecord{Queue: items}))
}
