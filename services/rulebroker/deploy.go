package rulebroker

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

// changeDirectory takes in an entry. All that follows from it is done in steps of their own, so that a fault in one
// of those cannot undo the entry.
func (b *broker) changeDirectory(s *machine.Step, entry *recordv1.DirectoryEntry) {
	if !b.directory.Follow(s, entry) {
		return
	}
	if entry.Deployment != nil || len(entry.Services) > 0 || len(entry.Removed) > 0 {
		b.updateServices(s, entry)
	}
	if entry.Deployment != nil {
		b.dropVersions(s)
	}
	stored := &recordv1.EarlyInputs{}
	s.Load(earlyKey, stored)
	for _, input := range stored.Inputs {
		s.FollowUp(input)
	}
	s.State.Delete(earlyKey)
}

// updateServices follows an entry up for each service that is hosted, was until now, or may leave calls open.
func (b *broker) updateServices(s *machine.Step, entry *recordv1.DirectoryEntry) {
	names, changed := slices.AppendSeq(b.engine.Hosted(), maps.Keys(b.incidents.ofStart)), map[string]bool{}
	removed := map[string]bool{}
	for _, name := range entry.Removed {
		if changed[name], removed[name] = true, true; s.State.Len(kindCall) > 0 {
			names = append(names, name)
		}
	}
	for _, service := range entry.Services {
		if changed[service.Name] = true; b.directory.Service(service.Name).Hosted {
			names = append(names, service.Name)
		}
	}
	if entry.Deployment != nil {
		for _, service := range b.directory.Services() {
			if service.Hosted {
				names = append(names, service.Name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		update := &recordv1.UpdateService{
			Name: name, Changed: changed[name] || entry.Deployment != nil, Removed: removed[name],
			PresumedIdle: slices.Contains(entry.PresumedIdle, name),
		}
		s.FollowUp(&recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_UpdateService{UpdateService: update}})
	}
}

func (b *broker) updateService(s *machine.Step, update *recordv1.UpdateService) {
	if update.PresumedIdle {
		b.reportStranded(s, update.Name)
	}
	if update.Changed {
		if incident, failed := b.incidents.ofStart[update.Name]; failed {
			b.closeIncident(s, incident, "the service or its rules changed")
		}
		b.host(s, update.Name)
	}
	if update.Removed {
		b.bounceCallsTo(s, update.Name)
	}
	// A where may look at any service's attributes.
	b.held.markForRetry(run.ServiceTopic(update.Name))
}

// reportStranded opens an incident for each instance that started after the gateway had counted none, and before the
// change that the count allowed came here. Otherwise it might wait for ever, with nobody told.
func (b *broker) reportStranded(s *machine.Step, service string) {
	for _, failure := range b.engine.Stranded(service) {
		if _, reported := b.incidents.ofInstance[failure.Scope.Instance]; !reported {
			// The first item stands for what failed. Without one, a skip would drop the first event that queues.
			b.enqueue(s, b.openIncident(s, service, failure, nil), &recordv1.IncidentRecord_Queued{})
		}
	}
}

// dropVersions forgets the deployments that nothing here runs, or is moving to.
func (b *broker) dropVersions(s *machine.Step) { b.tellVersions(s, nil) }

// tellVersions is dropVersions, and also passes on a deployment that has been restored. The worklist needs one for as
// long as it can be sent an activity of it, so it is told by the same way as those.
func (b *broker) tellVersions(s *machine.Step, restored *recordv1.DirectoryEntry) {
	needed := b.engine.Versions()
	for _, order := range b.migrating {
		needed[order.Version] = true
	}
	if kept, dropped := b.directory.Prune(s.State, func(version uint32) bool { return needed[version] }); dropped || restored != nil {
		input := &recordv1.WorklistInput_VersionsKept{VersionsKept: &recordv1.VersionsKept{Versions: kept, Restored: restored}}
		s.SendToPartition(machine.Worklist, s.Partition, &recordv1.WorklistInput{Input: input})
	}
}

func (b *broker) host(s *machine.Step, service string) {
	outcome := b.engine.Host(s, service)
	b.openIncidents(s, outcome, nil)
	b.carryOut(s, outcome, outcome.Offers)
}

var earlyKey = machine.SharedKey(kindEarly, "")

// keepEarly sets aside an input that has overtaken a change to the directory, which reaches each partition separately.
func (b *broker) keepEarly(s *machine.Step, input *recordv1.RuleBrokerInput) {
	s.State.Append(earlyKey, machine.Pack(&recordv1.EarlyInputs{Format: format, Inputs: []*recordv1.RuleBrokerInput{input}}))
}
