package work

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/domain/story"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/edge"
)

type activityService struct{ *Work }

func (s activityService) CreateActivity(ctx context.Context, request *batonv1.CreateActivityRequest) (*batonv1.CreateActivityResponse, error) {
	// New work can wait for a backlog to clear. Commands on work under way cannot.
	if err := s.Pressure.Check(machine.Worklist); err != nil {
		return nil, err
	}
	// Any part of the request may be shown again to its creator, so none may name someone else's file.
	whole, err := proto.Marshal(request)
	if err == nil {
		err = s.checkFiles(ctx, "", string(whole))
	}
	if err != nil {
		return nil, err
	}
	id := people.ActivityID(edge.CallerOf(ctx).Name, request)
	answer, err := s.change(ctx, id, &recordv1.ActivityCommand{Command: &recordv1.ActivityCommand_Create{Create: request}})
	return &batonv1.CreateActivityResponse{Activity: answer.GetActivity()}, err
}

func (s activityService) AbortActivity(ctx context.Context, request *batonv1.AbortActivityRequest) (*batonv1.AbortActivityResponse, error) {
	if err := s.checkFiles(ctx, "", request.Reason); err != nil { // It comes back in the outcome.
		return nil, err
	}
	answer, err := s.change(ctx, request.Id, &recordv1.ActivityCommand{Command: &recordv1.ActivityCommand_Abort{Abort: request}})
	return &batonv1.AbortActivityResponse{Activity: answer.GetActivity()}, err
}

func (s activityService) AssignActivity(ctx context.Context, request *batonv1.AssignActivityRequest) (*batonv1.AssignActivityResponse, error) {
	// The worklist would say which requirement someone from elsewhere fails, and so that they exist.
	if caller := edge.CallerOf(ctx); caller.Supervises() && request.User != "" && s.isOutside(caller.Scope, request.User) {
		return nil, noSuchUser(request.User)
	}
	crewWarnings, err := s.crewWarnings(urgentForOperators(ctx), request)
	if err != nil {
		return nil, err
	}
	answer, err := s.change(ctx, request.Id, &recordv1.ActivityCommand{Command: &recordv1.ActivityCommand_Assign{Assign: request}})
	if err != nil {
		return nil, err
	}
	hideOtherWork(edge.CallerOf(ctx), answer.Warnings)
	return &batonv1.AssignActivityResponse{Activity: answer.Activity, Warnings: append(answer.Warnings, crewWarnings...)}, nil
}

// crewWarnings foretells what a move does to the rest of a crew. Their calendars are checked only after the move has
// been answered, which is too late to tell the dispatcher.
func (s activityService) crewWarnings(ctx context.Context, request *batonv1.AssignActivityRequest) ([]*batonv1.Conflict, error) {
	if !request.StartAfter.IsValid() {
		return nil, nil
	}
	home, query := people.Home(request.Id), &recordv1.CandidatesQuery{}
	trial := &batonv1.ListCandidatesRequest{Id: request.Id, StartAfter: request.StartAfter}
	err := s.Store.Ask(ctx, machine.Worklist, home, &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Candidates{Candidates: trial}}, query)
	if err != nil || len(query.Mates) == 0 {
		return nil, err
	}
	query.User = query.Mates[0].Holder // No candidate is wanted, and one costs less than all.
	answer := &batonv1.ListCandidatesResponse{}
	err = s.Store.Ask(ctx, machine.Ranking, home, query, answer)
	return answer.CrewWarnings, err
}

func (s activityService) ReleaseActivity(ctx context.Context, request *batonv1.ReleaseActivityRequest) (*batonv1.ReleaseActivityResponse, error) {
	answer, err := s.change(ctx, request.Id, &recordv1.ActivityCommand{Command: &recordv1.ActivityCommand_Release{Release: request}})
	return &batonv1.ReleaseActivityResponse{Activity: answer.GetActivity()}, err
}

func urgentForOperators(ctx context.Context) context.Context {
	if edge.CallerOf(ctx).Oversees() {
		return store.Urgently(ctx)
	}
	return ctx
}

func (s activityService) change(ctx context.Context, id string, command *recordv1.ActivityCommand) (*recordv1.WorklistAnswer, error) {
	caller := edge.CallerOf(ctx)
	command.Caller, command.Operator, command.Territories = caller.Name, caller.MaySteer(), caller.Scope.Territories
	answer, err := s.command(urgentForOperators(ctx), id, &recordv1.WorklistInput{Input: &recordv1.WorklistInput_ActivityCommand{ActivityCommand: command}})
	if err != nil {
		return nil, err
	}
	a := answer.Activity
	edge.NoteSubject(ctx, &batonv1.AuditSubject{Activity: a.Id, ActivityType: a.Type, Instance: a.Instance, Correlation: a.Correlation})
	answer.Activity = s.shownTo(caller, a)
	return answer, nil
}

func (s activityService) GetActivity(ctx context.Context, request *batonv1.GetActivityRequest) (*batonv1.GetActivityResponse, error) {
	answer := &batonv1.GetActivityResponse{}
	query := &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_GetActivity{GetActivity: request}}
	if err := s.Store.Ask(urgentForOperators(ctx), machine.Worklist, people.Home(request.Id), query, answer); err != nil {
		return nil, err
	}
	caller := edge.CallerOf(ctx)
	if answer.Activity == nil || !maySee(caller, answer.Activity) {
		return nil, noSuchActivity(request.Id)
	}
	if answer.Activity = s.shownTo(caller, answer.Activity); caller.Scope.All || !s.isOutside(caller.Scope, answer.Activity.Holder) {
		answer.Activity.Patience = s.patience(ctx, answer.Activity)
	}
	return answer, nil
}

// patience asks the collector how long it would wait for the holder. The activity is shown even if it does not answer.
func (s activityService) patience(ctx context.Context, activity *batonv1.Activity) *batonv1.Patience {
	if activity.Holder == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	holding, patience := &recordv1.Holding{User: activity.Holder, Activity: activity.Id}, &batonv1.Patience{}
	query := &recordv1.ContextCollectorQuery{Query: &recordv1.ContextCollectorQuery_Patience{Patience: holding}}
	if err := s.Store.Ask(ctx, machine.ContextCollector, machine.HomeOf(activity.Holder), query, patience); err != nil || patience.Limit == nil {
		return nil
	}
	return patience
}

func (s activityService) WatchActivity(ctx context.Context, request *batonv1.WatchActivityRequest, stream batonv1connect.ActivityServiceWatchActivityServerStream) error {
	return s.watch(ctx, people.ActivityTopic(request.Id), func() (bool, error) {
		found, err := s.GetActivity(ctx, &batonv1.GetActivityRequest{Id: request.Id})
		if err != nil {
			return false, err
		}
		return people.Ended(found.Activity.State), stream.Send(&batonv1.WatchActivityResponse{Activity: found.Activity})
	})
}

func (s activityService) ListActivities(ctx context.Context, request *batonv1.ListActivitiesRequest) (*batonv1.ListActivitiesResponse, error) {
	caller := edge.CallerOf(ctx)
	var err error
	if caller.Oversees() {
		request.Territories, err = caller.Scope.Filter(request.Territories)
	} else {
		request.Creator = caller.Name
	}
	if err := cmp.Or(err, people.CheckBounds(request.Within)); err != nil {
		return nil, err
	}
	parts, err := store.AskAll[batonv1.ListActivitiesResponse](urgentForOperators(ctx), s.Store, machine.Worklist, &recordv1.WorklistQuery{
		Query: &recordv1.WorklistQuery_ListActivities{ListActivities: request},
	})
	if err != nil {
		return nil, err
	}
	activities, next := paging.Merge(parts, (*batonv1.ListActivitiesResponse).GetActivities, request.Limit, (*batonv1.Activity).GetId)
	page := &batonv1.ListActivitiesResponse{Next: next}
	for _, activity := range activities {
		if maySee(caller, activity) {
			page.Activities = append(page.Activities, s.shownTo(caller, activity))
		}
	}
	return page, nil
}

func (s activityService) GetStory(ctx context.Context, request *batonv1.GetStoryRequest) (*batonv1.GetStoryResponse, error) {
	caller := edge.CallerOf(ctx)
	request.Id = people.JobOf(request.Id) // A crew has one story.
	if may, err := s.maySeeStory(ctx, caller, request.Id); err != nil || !may {
		return nil, cmp.Or(err, noSuchActivity(request.Id))
	}
	entries, next, err := s.History.Story(ctx, request.Id, request.After, paging.Size(request.Limit), func(e *batonv1.ActivityEntry) bool {
		if caller.Supervises() {
			return s.trimEntry(caller.Scope, e)
		}
		return caller.Scope.All || len(e.Ranks)+len(e.PassedOver) == 0 // As in shownTo.
	})
	page := &batonv1.GetStoryResponse{Entries: entries, Next: next}
	for _, entry := range entries {
		sentence, _ := story.Tell(entry)
		page.Tellings = append(page.Tellings, &batonv1.Telling{Sentence: sentence, Notes: story.Notes(entry)})
	}
	return page, err
}

func (s activityService) maySeeStory(ctx context.Context, caller edge.Caller, id string) (bool, error) {
	first, _, err := s.History.Story(ctx, id, "", 1, func(*batonv1.ActivityEntry) bool { return true })
	switch {
	case err != nil || len(first) == 0:
		return false, err
	case caller.Supervises():
		return s.History.InScope(ctx, caller.Scope, id)
	}
	return caller.Scope.All || createdBy(caller, first[0]), nil
}

func maySee(caller edge.Caller, activity *batonv1.Activity) bool {
	return caller.Scope.SeesActivity(activity) || createdBy(caller, activity)
}

// createdBy reports whether the caller is an engine that created an activity through the API.
func createdBy(caller edge.Caller, activity interface {
	GetCreator() string
	GetInstance() string
}) bool {
	return caller.Kind == edge.Service && activity.GetCreator() == caller.Name && activity.GetInstance() == ""
}

// shownTo keeps people's counters, and their distances from a point of its choosing, from an engine.
func (s activityService) shownTo(caller edge.Caller, activity *batonv1.Activity) *batonv1.Activity {
	if caller.Supervises() {
		s.trimActivity(caller.Scope, activity)
	} else if !caller.Scope.All {
		activity.Ranks = nil
	}
	hideOtherWork(caller, activity.Conflicts)
	return activity
}

// hideOtherWork leaves a conflict only its times, unless the caller sees all: the other work may not be theirs to see.
func hideOtherWork(caller edge.Caller, conflicts []*batonv1.Conflict) {
	for _, conflict := range conflicts {
		if !caller.Scope.All {
			conflict.Activity = ""
		}
	}
}

func noSuchActivity(id string) error {
	return refusal.New(refusal.NotFound, "there is no activity %.80q that you may see", id)
}
