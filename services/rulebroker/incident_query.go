package rulebroker

import (
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/incident"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

func listIncidents(s *machine.Step, request *batonv1.ListIncidentsRequest) *batonv1.ListIncidentsResponse {
	lowest := s.State.Lowest(kindIncident, incidentKey(request.After), paging.Size(request.Limit)+1, func(packed []byte) bool {
		return request.Filter == nil || incident.Passes(unpackPart(packed, 0, 0).Incident, request.Filter)
	})
	keys, next := paging.Cut(lowest, request.Limit, incidentID)
	page := &batonv1.ListIncidentsResponse{Next: next}
	for _, key := range keys {
		page.Incidents = append(page.Incidents, describeIncident(s, key))
	}
	return page
}

func groupIncidents(s *machine.Step, request *batonv1.GroupIncidentsRequest) *batonv1.GroupIncidentsResponse {
	groups := incident.Groups{}
	for _, packed := range s.State.All(kindIncident) {
		if open := unpackPart(packed, 0, 0).Incident; incident.Passes(open, request.Filter) {
			groups.Add(open, 1)
		}
	}
	return &batonv1.GroupIncidentsResponse{Groups: groups.Largest()}
}

func describeIncident(s *machine.Step, key machine.Key) *batonv1.Incident {
	return readPart(s, key, 0, 0).Incident
}

// getIncident leaves each event's data in the event, for the gateway to turn into JSON.
func getIncident(s *machine.Step, request *batonv1.GetIncidentRequest) *batonv1.GetIncidentResponse {
	key := incidentKey(request.Id)
	if s.State.Get(key) == nil {
		return &batonv1.GetIncidentResponse{}
	}
	skipped, _ := strconv.Atoi(request.After) // The gateway has checked it.
	stored := readPart(s, key, skipped, paging.Size(request.Limit))
	page := &batonv1.GetIncidentResponse{Incident: stored.Incident}
	for i, queued := range stored.Queue {
		item := &batonv1.QueueItem{Position: uint32(skipped + i + 1), Shared: queued.Shared}
		if waiting := queued.Event; waiting != nil {
			item.Event, item.Service, item.Arrival = waiting.Event, waiting.Receivers[0], waiting.Arrival
		} else if len(queued.Timer) == 0 {
			continue // It only keeps the place of what failed.
		} else if owner := run.TimerOwner(machine.Key(queued.Timer)); run.IsInstance(owner) {
			item.Instance = run.ID(owner)
		}
		page.Queue = append(page.Queue, item)
	}
	if last := skipped + len(stored.Queue); len(stored.Queue) > 0 && last <= int(stored.Incident.Queued) {
		page.Next = strconv.Itoa(last)
	}
	return page
}

// subjectOf names an incident for the audit trail.
func subjectOf(s *machine.Step, key machine.Key) *batonv1.AuditSubject {
	stored := readPart(s, key, 0, 1)
	subject := &batonv1.AuditSubject{Instance: stored.Incident.Instance}
	if len(stored.Queue) > 0 && stored.Queue[0].Event != nil {
		subject.Ref = directory.Ref(stored.Queue[0].Event.Event)
	}
	return subject
}

var queueField = (&recordv1.IncidentRecord{}).ProtoReflect().Descriptor().Fields().ByName("queue").Number()

// readPart reads an incident with only some items of its queue: after those skipped, as many as fit in a page.
// The console asks every few seconds and a queue may hold tens of thousands, so the others are only counted.
func readPart(s *machine.Step, key machine.Key, skip, most int) *recordv1.IncidentRecord {
	return unpackPart(s.State.Get(key), skip, most)
}

func unpackPart(packed []byte, skip, most int) *recordv1.IncidentRecord {
	const pageBytes = 256 << 10
	var part []byte
	items, size := 0, 0
	for rest := packed; len(rest) > 0; {
		number, _, length := protowire.ConsumeField(rest)
		if number != queueField {
			part = append(part, rest[:length]...)
		} else if items++; items > skip && items-skip <= most && size < pageBytes {
			part, size = append(part, rest[:length]...), size+length
		}
		rest = rest[length:]
	}
	stored := &recordv1.IncidentRecord{}
	if err := proto.Unmarshal(part, stored); err != nil {
		panic(err) // Start has read the whole of it.
	}
	stored.Incident.Queued, stored.Incident.Runaway = uint32(max(items-1, 0)), stored.Chain != 0
	return stored
}
