package rulebroker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/rulebroker/run"
)

func (b *broker) Query(s *machine.Step, data []byte) (proto.Message, error) {
	query := &recordv1.RuleBrokerQuery{}
	if err := proto.Unmarshal(data, query); err != nil {
		return nil, err
	}
	switch query := query.Query.(type) {
	case *recordv1.RuleBrokerQuery_ListInstances:
		limit := query.ListInstances.Limit
		instances, next := paging.Cut(b.engine.List(query.ListInstances, paging.Size(limit)+1), limit, (*batonv1.Instance).GetId)
		for _, instance := range instances {
			b.noteIncident(instance)
		}
		return &batonv1.ListInstancesResponse{Instances: instances, Next: next}, nil
	case *recordv1.RuleBrokerQuery_GetInstance:
		described := b.engine.Describe(run.InstanceKey(query.GetInstance.Id))
		if b.noteIncident(described.Instance); described.Instance.GetIncident() != "" {
			described.Incident = describeIncident(s, incidentKey(described.Instance.Incident))
		}
		return described, nil
	case *recordv1.RuleBrokerQuery_ListIncidents:
		return listIncidents(s, query.ListIncidents), nil
	case *recordv1.RuleBrokerQuery_GetIncident:
		return getIncident(s, query.GetIncident), nil
	case *recordv1.RuleBrokerQuery_GroupIncidents:
		return groupIncidents(s, query.GroupIncidents), nil
	case *recordv1.RuleBrokerQuery_MigrationPreview:
		return b.previewMigration(s, query.MigrationPreview)
	case *recordv1.RuleBrokerQuery_ListMigrations:
		return listMigrations(s.State), nil
	case *recordv1.RuleBrokerQuery_CountInstances:
		return &batonv1.CountInstancesResponse{ByService: b.engine.LiveByService(), ByVersion: b.engine.LiveByVersion()}, nil
	case *recordv1.RuleBrokerQuery_FindDuplicates:
		return b.findDuplicates(s, query.FindDuplicates.Events), nil
	case *recordv1.RuleBrokerQuery_Erasable:
		return b.findErasable(s, query.Erasable), nil
	case *recordv1.RuleBrokerQuery_ListFiles:
		return listFiles(s), nil
	}
	return nil, fmt.Errorf("the rule broker knows no query of the kind %T", query.Query)
}

func (b *broker) noteIncident(instance *batonv1.Instance) {
	if key, ok := b.incidents.ofInstance[run.InstanceKey(instance.GetId())]; ok {
		instance.Incident = incidentID(key)
	}
}

func listFiles(s *machine.Step) *recordv1.ListFilesResponse {
	files := map[string]bool{}
	for _, kind := range append(run.RecordKinds(), kindHeld, kindDelayed, kindIncident, kindEarly) {
		for _, packed := range s.State.All(kind) {
			for id := range fileid.In(packed) {
				files[id] = true
			}
		}
	}
	return &recordv1.ListFilesResponse{Ids: slices.Sorted(maps.Keys(files))}
}

// Describe implements machine.Describer.
func (*broker) Describe(data []byte) string {
	input := &recordv1.RuleBrokerInput{}
	kind := machine.KindOf(data, input)
	if event := cmp.Or(input.GetPublished().GetEvent(), input.GetSent().GetEvent()); event != nil {
		return event.Type + " " + directory.Ref(event)
	}
	return strings.TrimSpace(kind + " " + cmp.Or(input.GetUpdateService().GetName(), input.GetActivity().GetActivity()))
}
