package work

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

type worklistService struct{ *Work }

func (s worklistService) Act(ctx context.Context, request *batonv1.ActRequest) (*batonv1.ActResponse, error) {
	caller := edge.CallerOf(ctx)
	if caller.Activity != "" && caller.Activity != request.Activity {
		return nil, refusal.New(refusal.Forbidden, "this token is good for the activity %s alone", caller.Activity)
	}
	if caller.Finishing() {
		if err := s.checkFinishing(ctx, request); err != nil {
			return nil, err
		}
	}
	// A reason reaches the rules, which may pass it on to someone who would then see the files it names.
	if err := s.checkFiles(ctx, request.Activity, request.Data+"\n"+request.Reason); err != nil {
		return nil, err
	}
	answer, err := s.command(ctx, request.Activity, &recordv1.WorklistInput{
		Input: &recordv1.WorklistInput_UserCommand{UserCommand: &recordv1.UserCommand{User: caller.Name, Request: request}},
	})
	if err == nil && request.WithActivity {
		// The command has taken effect, so a failure here must not look like its own. The lists will bring the activity.
		if own, err := s.listsWith(ctx, request.Activity); err == nil && len(own.Mine) > 0 {
			answer.Act.Activity = own.Mine[0]
		}
	}
	return answer.GetAct(), err
}

// checkFinishing refuses the commands that would take or decide work which the user does not hold.
func (s worklistService) checkFinishing(ctx context.Context, request *batonv1.ActRequest) error {
	switch request.Action {
	case batonv1.Action_ACTION_CLAIM, batonv1.Action_ACTION_ACCEPT:
		return edge.ErrFinishing
	case batonv1.Action_ACTION_SKIP: // Work on offer can be skipped too.
		standing, err := s.GetStanding(ctx, &batonv1.GetStandingRequest{Activity: request.Activity})
		if refused, ok := errors.AsType[*refusal.Error](err); err != nil && (!ok || refused.Code != refusal.NotFound) {
			return err
		} else if !standing.GetOwn() && !standing.GetAwaited() {
			return edge.ErrFinishing
		}
	}
	return nil
}

func (s worklistService) GetStanding(ctx context.Context, request *batonv1.GetStandingRequest) (*batonv1.GetStandingResponse, error) {
	answer := &batonv1.GetStandingResponse{}
	asked := &recordv1.UserActivity{User: edge.CallerOf(ctx).Name, Activity: request.Activity}
	query := &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Standing{Standing: asked}}
	if err := s.Store.Ask(ctx, machine.Worklist, people.Home(request.Activity), query, answer); err != nil {
		return nil, err
	}
	if answer.State == batonv1.ActivityState_ACTIVITY_STATE_UNSPECIFIED {
		return nil, refusal.New(refusal.NotFound, "you have held no activity %.80q, or it ended long ago", request.Activity)
	}
	return answer, nil
}

func (s worklistService) SetDuty(ctx context.Context, request *batonv1.SetDutyRequest) (*batonv1.SetDutyResponse, error) {
	if request.OnDuty && edge.CallerOf(ctx).Finishing() {
		return nil, edge.ErrFinishing
	}
	return &batonv1.SetDutyResponse{}, s.changePresence(ctx, &recordv1.PresenceCommand{
		User: edge.CallerOf(ctx).Name, Command: &recordv1.PresenceCommand_OnDuty{OnDuty: request.OnDuty},
	})
}

func (s worklistService) SignOff(ctx context.Context, request *batonv1.SignOffRequest) (*batonv1.SignOffResponse, error) {
	return &batonv1.SignOffResponse{}, s.changePresence(ctx, &recordv1.PresenceCommand{
		User: edge.CallerOf(ctx).Name, Command: &recordv1.PresenceCommand_SignOff{SignOff: request.Device},
	})
}
