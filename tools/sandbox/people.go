package sandbox

import (
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/lists"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Act carries out a user's command.
func (b *Baton) Act(user string, request *batonv1.ActRequest) (*batonv1.ActResponse, error) {
	input := &recordv1.WorklistInput{Input: &recordv1.WorklistInput_UserCommand{UserCommand: &recordv1.UserCommand{User: user, Request: request}}}
	answer, err := b.callWorklist(request.GetActivity(), input)
	return answer.GetAct(), err
}

// Operate carries out the command of an operator or another engine.
func (b *Baton) Operate(c *recordv1.ActivityCommand) (*batonv1.Activity, error) {
	id := c.GetAbort().GetId() + c.GetAssign().GetId() + c.GetRelease().GetId()
	if create := c.GetCreate(); create != nil {
		id = people.ActivityID(c.GetCaller(), create)
	}
	answer, err := b.callWorklist(id, &recordv1.WorklistInput{Input: &recordv1.WorklistInput_ActivityCommand{ActivityCommand: c}})
	return answer.GetActivity(), err
}

func (b *Baton) callWorklist(activity string, input *recordv1.WorklistInput) (*recordv1.WorklistAnswer, error) {
	answer := &recordv1.WorklistAnswer{}
	if err := b.call(machine.Worklist, people.Home(activity), input, answer); err != nil {
		return nil, err
	}
	if no := answer.GetRefusal(); no != nil {
		refused := &refusal.Error{Code: refusal.Code(no.GetCode()), Message: no.GetMessage()}
		for _, field := range no.GetFields() {
			refused.Fields = append(refused.Fields, refusal.Field{Path: field.GetPath(), Message: field.GetMessage()})
		}
		return nil, refused
	}
	return answer, nil
}

// Lists returns what a user has at hand, holds, and is asked to take over.
func (b *Baton) Lists(user string) (*batonv1.Lists, error) {
	query := &recordv1.ListsQuery{Wanted: []*recordv1.ListsWanted{{User: user}}}
	parts, err := askAll[recordv1.ListsAnswer](b, machine.Worklist, &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Lists{Lists: query}})
	if err != nil {
		return nil, err
	}
	return lists.MirrorOf(parts...).Page(lists.Window{}).Lists()
}

// Activity returns an activity as an operator sees it.
func (b *Baton) Activity(id string) (*batonv1.Activity, error) {
	query := &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_GetActivity{GetActivity: &batonv1.GetActivityRequest{Id: id}}}
	var answer batonv1.GetActivityResponse
	if err := b.driver.AskPartition(machine.Worklist, people.Home(id).Partition(b.driver.Partitions()), query, &answer); err != nil {
		return nil, err
	}
	if answer.GetActivity() == nil {
		return nil, refusal.New(refusal.NotFound, "there is no activity %q", id)
	}
	return answer.GetActivity(), nil
}

// SetDuty puts a user on or off duty.
func (b *Baton) SetDuty(user string, on bool) error {
	return b.command(&recordv1.PresenceCommand{User: user, Command: &recordv1.PresenceCommand_OnDuty{OnDuty: on}})
}

// SetDutyFor puts a user on or off duty for a while, as an operator does.
func (b *Baton) SetDutyFor(user string, on bool, length time.Duration) error {
	return b.command(&recordv1.PresenceCommand{
		User: user, By: "operator", Until: b.Now().Add(length).UnixNano(), Command: &recordv1.PresenceCommand_OnDuty{OnDuty: on},
	})
}

// SignOff says that all of a user's devices go quiet on purpose.
func (b *Baton) SignOff(user string) error {
	b.StopReporting(user)
	return b.command(&recordv1.PresenceCommand{User: user, Command: &recordv1.PresenceCommand_SignOff{}})
}

func (b *Baton) command(command *recordv1.PresenceCommand) error {
	input := &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Command{Command: command}}
	var answer recordv1.PresenceAnswer
	if err := b.call(machine.ContextCollector, machine.HomeOf(command.GetUser()), input, &answer); err != nil {
		return err
	}
	if !answer.GetFound() {
		return refusal.New(refusal.NotFound, "there is no user %q", command.GetUser())
	}
	return nil
}
