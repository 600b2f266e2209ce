package worklist

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func (w *worklist) Query(s *machine.Step, data []byte) (proto.Message, error) {
	var query recordv1.WorklistQuery
	if err := proto.Unmarshal(data, &query); err != nil {
		return nil, err
	}
	t, one := &step{worklist: w, Step: s}, &batonv1.GetActivityResponse{}
	switch q := query.Query.(type) {
	case *recordv1.WorklistQuery_Lists:
		return t.answerLists(q.Lists), nil
	case *recordv1.WorklistQuery_GetActivity:
		if a := t.find(q.GetActivity.Id); a != nil {
			one.Activity = t.showAll(a)
		}
		return one, nil
	case *recordv1.WorklistQuery_UserActivity:
		if job := t.find(people.JobOf(q.UserActivity.Activity)); job != nil {
			if a := t.listedSeat(job, q.UserActivity.User); a != nil {
				one.Activity = t.showTo(a, q.UserActivity.User)
			}
		}
		return one, nil
	case *recordv1.WorklistQuery_Standing:
		return t.standing(t.find(q.Standing.Activity), q.Standing.User), nil
	case *recordv1.WorklistQuery_ListActivities:
		return t.listActivities(q.ListActivities), nil
	case *recordv1.WorklistQuery_FileReferences:
		return t.fileReferences(q.FileReferences), nil
	case *recordv1.WorklistQuery_InTerritories:
		return &batonv1.Names{Names: slices.DeleteFunc(q.InTerritories.Activities, func(id string) bool {
			a := t.find(id)
			return a == nil || !a.isIn(q.InTerritories.Territories)
		})}, nil
	case *recordv1.WorklistQuery_Erasable:
		return t.findErasable(q.Erasable), nil
	case *recordv1.WorklistQuery_OpenByRole:
		return t.openByRole(), nil
	case *recordv1.WorklistQuery_Board:
		return t.board(q.Board), nil
	case *recordv1.WorklistQuery_Candidates:
		return t.candidatesQuery(q.Candidates), nil
	default:
		return nil, fmt.Errorf("unknown query %T", q)
	}
}

func (t *step) listActivities(request *batonv1.ListActivitiesRequest) *batonv1.ListActivitiesResponse {
	// One more than a page tells whether there is another.
	gather := func(into *batonv1.ListActivitiesResponse, a *activity) (more bool) {
		if a.id != request.After && t.passes(a, request) {
			into.Activities = append(into.Activities, t.listLine(a))
		}
		return len(into.Activities) <= paging.Size(request.Limit)
	}
	open, ended := &batonv1.ListActivitiesResponse{}, &batonv1.ListActivitiesResponse{}
	if shelves, narrowed := t.shelvesFor(request); narrowed {
		for _, shelf := range shelves {
			part := &batonv1.ListActivitiesResponse{}
			shelf.Ascend(request.After, func(id string) bool { return gather(part, t.find(id)) })
			open.Activities = append(open.Activities, part.Activities...)
		}
		// One activity can need attention for several reasons.
		slices.SortFunc(open.Activities, func(a, b *batonv1.Activity) int { return strings.Compare(a.Id, b.Id) })
		open.Activities = slices.CompactFunc(open.Activities, func(a, b *batonv1.Activity) bool { return a.Id == b.Id })
	} else {
		t.open.Ascend(request.After, func(_ string, a *activity) bool { return gather(open, a) })
	}
	onlyOpen := request.Open || request.Within != nil || request.NeedsAttention || len(request.Attention) > 0 || request.Holder != "" ||
		len(request.States) > 0 && !slices.ContainsFunc(request.States, people.Ended)
	if !onlyOpen {
		t.ended.Ascend(request.After, func(id string) bool { return gather(ended, t.find(id)) })
	}
	page, next := paging.Merge([]*batonv1.ListActivitiesResponse{open, ended}, (*batonv1.ListActivitiesResponse).GetActivities, request.Limit, (*batonv1.Activity).GetId)
	return &batonv1.ListActivitiesResponse{Activities: page, Next: next}
}

func (t *step) passes(a *activity, filter *batonv1.ListActivitiesRequest) bool {
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	if a.isSeat() || !people.Within(filter.Within, a.context.At) || !a.isIn(filter.Territories) {
		return false
	}
	attention := t.attention(a)
	return (len(filter.States) == 0 || slices.Contains(filter.States, a.State)) &&
		(!filter.NeedsAttention || len(attention) > 0) &&
		(len(filter.Attention) == 0 || slices.ContainsFunc(attention, func(x batonv1.Attention) bool { return slices.Contains(filter.Attention, x) })) &&
		(is(filter.Type, a.Type) || strings.HasSuffix(a.Type, "."+filter.Type)) &&
		(filter.Holder == "" || t.heldBy(a, filter.Holder)) && is(filter.Creator, a.Creator) && is(filter.Instance, a.Instance) && is(filter.Correlation, a.Correlation)
}
