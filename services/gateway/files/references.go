package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// visible reports whether the caller may see something that refers to a file.
func (f *Files) visible(ctx context.Context, caller edge.Caller, id string) (bool, error) {
	if caller.Activity != "" {
		return f.visibleIn(ctx, caller.Name, caller.Activity, id)
	}
	if caller.Kind == edge.Service {
		if delivered, err := f.History.Delivered(ctx, caller.Name, id); delivered || err != nil {
			return delivered, err
		}
	}
	referred, err := f.inActivities(ctx, caller.Name, nil, []string{id})
	if len(referred) > 0 || err != nil || !caller.Supervises() {
		return len(referred) > 0, err
	}
	// History has an index. The worklist has none, but answers while history is down, and for work that is older than it.
	told, historyErr := f.History.FileInScope(ctx, caller.Scope, id)
	if told {
		return true, nil
	}
	if referred, err = f.inActivities(ctx, "", caller.Scope.Territories, []string{id}); len(referred) > 0 {
		return true, nil
	}
	return false, cmp.Or(err, historyErr)
}

func (f *Files) visibleIn(ctx context.Context, user, activity, id string) (bool, error) {
	answer := &batonv1.GetActivityResponse{}
	err := f.Store.Ask(ctx, machine.Worklist, people.Home(activity), &recordv1.WorklistQuery{
		Query: &recordv1.WorklistQuery_UserActivity{UserActivity: &recordv1.UserActivity{User: user, Activity: activity}},
	}, answer)
	cached := slices.ContainsFunc(answer.Activity.GetCached(), func(c *batonv1.CachedData) bool { return strings.Contains(c.Data, id) })
	return cached || strings.Contains(answer.Activity.GetInputs(), id) || strings.Contains(answer.Activity.GetDraft(), id), err
}

// inActivities returns those of ids that an activity refers to, as far as viewer sees it or it is in the territories.
// With neither, all counts.
func (f *Files) inActivities(ctx context.Context, viewer string, territories, ids []string) (referred []string, err error) {
	const perQuery = 5000 // Well within the size of one message.
	for chunk := range slices.Chunk(ids, perQuery) {
		parts, err := store.AskAll[batonv1.Names](ctx, f.Store, machine.Worklist, &recordv1.WorklistQuery{
			Query: &recordv1.WorklistQuery_FileReferences{FileReferences: &recordv1.FileReferences{Files: chunk, Viewer: viewer, Territories: territories}},
		})
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			referred = append(referred, part.Names...)
		}
	}
	return referred, nil
}

// unused returns those of ids that nothing refers to. It reuses the slice.
func (f *Files) unused(ctx context.Context, ids []string) ([]string, error) {
	// What has been accepted is nowhere to be found until it has been handled, and history has been told. That takes two
	// rounds for an event that is passed on to another partition.
	for range 2 {
		if err := f.Store.Settle(ctx, machine.RuleBroker, machine.Worklist); err != nil {
			return nil, err
		}
	}
	// History comes first because it has most of them, and asking it holds up no partition.
	ids, err := f.History.Unmentioned(ctx, ids)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return f.notInPartitions(ctx, ids)
}

// notInPartitions returns those of ids that no instance, waiting event or activity refers to. It reuses the slice.
func (f *Files) notInPartitions(ctx context.Context, ids []string) ([]string, error) {
	used, err := f.inActivities(ctx, "", nil, ids)
	if err != nil {
		return nil, err
	}
	parts, err := store.AskAll[recordv1.ListFilesResponse](ctx, f.Store, machine.RuleBroker, &recordv1.RuleBrokerQuery{
		Query: &recordv1.RuleBrokerQuery_ListFiles{ListFiles: &recordv1.ListFilesRequest{}},
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		used = append(used, part.Ids...)
	}
	slices.Sort(used)
	return slices.DeleteFunc(ids, func(id string) bool {
		_, found := slices.BinarySearch(used, id)
		return found
	}), nil
}
