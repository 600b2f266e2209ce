package rulebroker

import (
	"log/slog"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// incidents indexes the open incidents that hold up more than the one event or timer that failed.
type incidents struct {
	ofInstance     map[machine.Key]machine.Key
	ofConversation map[conversation][]machine.Key
	ofStart        map[string]machine.Key // by the service whose top level failed to start
	ofChain        map[uint64]machine.Key // of those that have multiplied
	// instance is the inverse of ofInstance, and gives the id.
	instance map[machine.Key]string
	// latest is the last one opened, by which an operator learns that a retry has failed.
	latest machine.Key
}

// conversation is a correlation at one service.
type conversation struct{ service, correlation string }

func (b *broker) loadIncidents(state *machine.State) error {
	b.incidents = incidents{
		ofInstance: map[machine.Key]machine.Key{}, ofConversation: map[conversation][]machine.Key{},
		ofStart: map[string]machine.Key{}, ofChain: map[uint64]machine.Key{}, instance: map[machine.Key]string{},
	}
	for key, packed := range state.All(kindIncident) {
		incident := &recordv1.IncidentRecord{}
		if err := machine.TryUnpack(packed, incident); err != nil {
			return err
		}
		b.index(key, incident)
		for _, item := range incident.Queue {
			b.waiting.add(item.Event, 1)
		}
	}
	return nil
}

func scopeOf(incident *recordv1.IncidentRecord) run.FailureScope {
	return run.FailureScope{Instance: machine.Key(incident.FailedInstance), Rule: incident.Rule}
}

func (b *broker) index(key machine.Key, incident *recordv1.IncidentRecord) {
	service, instance := incident.Incident.Service, scopeOf(incident).Instance
	if incident.Chain != 0 {
		b.incidents.ofChain[incident.Chain] = key
	}
	if instance == "" {
		b.incidents.ofStart[service] = key
	}
	if !run.IsInstance(instance) {
		return
	}
	b.engine.Suspend(instance)
	b.incidents.ofInstance[instance], b.incidents.instance[key] = key, incident.Incident.Instance
	for _, correlation := range incident.Correlations {
		t := conversation{service, correlation}
		b.incidents.ofConversation[t] = append(b.incidents.ofConversation[t], key)
	}
}

// openIncidents opens one for each failure of a step. The event is nil unless the step had one.
// Each event that a top-level rule fails on has an incident to itself, so past its sender's share it gets none: "".
func (b *broker) openIncidents(s *machine.Step, outcome *run.Outcome, event *value.Event) map[run.FailureScope]machine.Key {
	if outcome.Failures == nil {
		return nil
	}
	opened := map[run.FailureScope]machine.Key{}
	for _, failure := range outcome.Failures {
		opened[failure.Scope] = ""
		if event == nil || run.IsInstance(failure.Scope.Instance) || b.mayWait(event) {
			opened[failure.Scope] = b.openIncident(s, outcome.Service, failure, event)
		}
	}
	return opened
}

func (b *broker) openIncident(s *machine.Step, service string, failure run.Failure, event *value.Event) machine.Key {
	scope := failure.Scope
	incident := &batonv1.Incident{
		Service: service, Version: failure.Version, Opened: timestamppb.New(s.Now),
		Position: run.SourcePosition(failure.Err.Position), Message: failure.Err.Message, Trigger: "a timer",
	}
	stored := &recordv1.IncidentRecord{Format: format, Incident: incident, FailedInstance: []byte(scope.Instance), Rule: scope.Rule}
	if _, stopped := b.stoppedChain(s); failure.Runaway && !stopped && b.engine.HasMultiplied(s.Chain) {
		stored.Chain, stored.ChainRoot = s.Chain.Id, s.Chain.Root
	}
	home := machine.HomeOf(service)
	switch {
	case event != nil:
		home, incident.Correlation = b.home(service, event), event.Correlation
		incident.Trigger = event.Type.Name.String() + " " + event.Ref()
	case failure.Stranded:
		incident.Trigger = "a change of the service"
	case scope.Instance == "":
		incident.Trigger = "the start of the rules"
	}
	if run.IsInstance(scope.Instance) {
		home, incident.Instance = scope.Instance.Home(), run.ID(scope.Instance)
		stored.Correlations = b.engine.Correlations(scope.Instance)
		if c := incident.Correlation; c != "" && !slices.Contains(stored.Correlations, c) {
			stored.Correlations = append(stored.Correlations, c)
		}
	}
	if !isHere(s, home) {
		home = machine.Home(s.Partition) // Rules that spread start, and can fail to, on every partition.
	}
	key := b.newKey(kindIncident, home)
	incident.Id = incidentID(key)
	s.Store(key, stored)
	b.index(key, stored)
	b.incidents.latest = key

	s.Count("baton.incidents", 1)
	s.Log(slog.LevelError, "a rule failed, and waits for an operator", slog.String("incident", incident.Id), slog.String("instance", incident.Instance),
		slog.String("hosted", service), slog.String("correlation", incident.Correlation), slog.String("error", failure.Err.Error()))
	record(s, &batonv1.InstanceEntry{
		Kind: batonv1.InstanceEntry_KIND_INCIDENT, Service: service, Instance: incident.Instance, Event: forWire(event), Detail: failure.Err.Error(),
		Incident: incident.Id,
	})
	return key
}

// stoppedChain returns the incident behind which all further steps of this step's chain queue, so that a runaway
// among thousands of instances is one incident. That queue needs no limit: the chain's own bounds it.
func (b *broker) stoppedChain(s *machine.Step) (incident machine.Key, stopped bool) {
	incident, stopped = b.incidents.ofChain[s.Chain.GetId()]
	return incident, stopped
}

// closeIncident lets the instance run again, and returns the incident with its queue.
func (b *broker) closeIncident(s *machine.Step, key machine.Key, how string) *recordv1.IncidentRecord {
	stored := &recordv1.IncidentRecord{}
	s.Load(key, stored)
	service, instance := stored.Incident.Service, scopeOf(stored).Instance
	s.State.Delete(key)
	b.engine.Resume(instance)
	delete(b.incidents.ofInstance, instance)
	delete(b.incidents.instance, key)
	delete(b.incidents.ofChain, stored.Chain)
	for _, item := range stored.Queue {
		b.waiting.add(item.Event, -1)
	}
	if instance == "" {
		delete(b.incidents.ofStart, service)
	}
	for _, correlation := range stored.Correlations {
		t := conversation{service, correlation}
		if b.incidents.ofConversation[t] = slices.DeleteFunc(b.incidents.ofConversation[t], func(k machine.Key) bool { return k == key }); len(b.incidents.ofConversation[t]) == 0 {
			delete(b.incidents.ofConversation, t)
		}
	}
	record(s, &batonv1.InstanceEntry{
		Kind: batonv1.InstanceEntry_KIND_RESOLVED, Service: service, Instance: stored.Incident.Instance, Detail: how, Incident: stored.Incident.Id,
	})
	return stored
}
