package work

import (
	"cmp"
	"context"
	"time"

	"github.com/baton/baton/internal/base/paging"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

type presenceService struct{ *Work }

func (s presenceService) GetPresence(ctx context.Context, request *batonv1.GetPresenceRequest) (*batonv1.GetPresenceResponse, error) {
	scope := edge.CallerOf(ctx).Scope
	presence, err := s.presence(ctx, request.User)
	if err != nil {
		return nil, err
	} else if presence == nil || !scope.All && s.isOutside(scope, request.User) {
		return nil, noSuchUser(request.User)
	}
	return &batonv1.GetPresenceResponse{Presence: presence}, s.trimPresences(ctx, scope, presence)
}

func (s presenceService) ListPresence(ctx context.Context, request *batonv1.ListPresenceRequest) (*batonv1.ListPresenceResponse, error) {
	scope := edge.CallerOf(ctx).Scope
	territories, err := scope.Filter(request.Territories)
	if err != nil {
		return nil, err
	}
	request.Territories = territories
	page, err := s.Work.ListPresence(ctx, request)
	if err != nil {
		return nil, err
	}
	return page, s.trimPresences(ctx, scope, page.Presences...)
}

// ListPresence is the RPC with no regard to who asks.
func (w *Work) ListPresence(ctx context.Context, request *batonv1.ListPresenceRequest) (*batonv1.ListPresenceResponse, error) {
	if err := people.CheckBounds(request.Within); err != nil {
		return nil, err
	}
	parts, err := store.AskAll[batonv1.ListPresenceResponse](ctx, w.Store, machine.ContextCollector, &recordv1.ContextCollectorQuery{
		Query: &recordv1.ContextCollectorQuery_ListPresence{ListPresence: request},
	})
	if err != nil {
		return nil, err
	}
	page, next := paging.Merge(parts, (*batonv1.ListPresenceResponse).GetPresences, request.Limit, (*batonv1.Presence).GetUser)
	return &batonv1.ListPresenceResponse{Presences: page, Next: next}, nil
}

func (s presenceService) ErasePresence(ctx context.Context, request *batonv1.ErasePresenceRequest) (*batonv1.ErasePresenceResponse, error) {
	_, err := s.Erase(ctx, &batonv1.EraseRequest{Subject: &batonv1.EraseRequest_User{User: request.User}})
	return &batonv1.ErasePresenceResponse{}, err
}

// longestDuty bounds how far ahead the shifts can be overridden.
const longestDuty = 366 * 24 * time.Hour

func (s presenceService) SetUserDuty(ctx context.Context, request *batonv1.SetUserDutyRequest) (*batonv1.SetUserDutyResponse, error) {
	scope := edge.CallerOf(ctx).Scope
	if !scope.All && s.isOutside(scope, request.User) {
		return nil, noSuchUser(request.User)
	}
	command := &recordv1.PresenceCommand{
		User: request.User, By: edge.CallerOf(ctx).Name, Command: &recordv1.PresenceCommand_OnDuty{OnDuty: request.OnDuty},
	}
	if request.Until != nil {
		if left := time.Until(request.Until.AsTime()); left <= 0 || left > longestDuty {
			return nil, refusal.At(refusal.Invalid, "until", "must be in the future, and within a year")
		}
		command.Until = request.Until.AsTime().UnixNano()
	}
	if err := s.changePresence(ctx, command); err != nil {
		return nil, err
	}
	now, err := s.GetPresence(ctx, &batonv1.GetPresenceRequest{User: request.User})
	return &batonv1.SetUserDutyResponse{Presence: now.GetPresence()}, err
}

// presence returns nil if there is no such user.
func (w *Work) presence(ctx context.Context, user string) (*batonv1.Presence, error) {
	answer := &batonv1.GetPresenceResponse{}
	err := w.Store.Ask(ctx, machine.ContextCollector, machine.HomeOf(user), &recordv1.ContextCollectorQuery{
		Query: &recordv1.ContextCollectorQuery_GetPresence{GetPresence: &batonv1.GetPresenceRequest{User: user}},
	}, answer)
	return answer.Presence, err
}

func (w *Work) changePresence(ctx context.Context, command *recordv1.PresenceCommand) error {
	answer := &recordv1.PresenceAnswer{}
	input := &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Command{Command: command}}
	if err := w.Store.Call(ctx, machine.ContextCollector, machine.HomeOf(command.User), input, answer); err != nil {
		return err
	}
	if !answer.Found {
		return noSuchUser(command.User)
	}
	return nil
}

func noSuchUser(name string) error {
	return refusal.New(refusal.NotFound, "no user is called %.80q", name)
}

// Context is what Baton knows of a user's situation. A value that is unknown is left out.
type Context struct {
	Battery    *float64 `json:"battery,omitempty"`
	Lat        *float64 `json:"lat,omitempty"`
	Lon        *float64 `json:"lon,omitempty"`
	Network    string   `json:"network,omitempty"`
	FormFactor string   `json:"formFactor,omitempty"`
	Places     []string `json:"places"`
	OnDuty     bool     `json:"onDuty"`
	// Duty is "on_call", "off_shift" or "absent", if the shifts say so.
	Duty string `json:"duty,omitempty"`
}

var scheduledDuties = map[batonv1.Duty]string{
	batonv1.Duty_DUTY_ON_CALL: "on_call", batonv1.Duty_DUTY_OFF_SHIFT: "off_shift", batonv1.Duty_DUTY_ABSENT: "absent",
}

// ContextOf returns a user's context. Each value is from the device last heard of those that know it.
func (w *Work) ContextOf(ctx context.Context, user string) (*Context, error) {
	presence, err := w.presence(ctx, user)
	if err != nil {
		return nil, err
	}
	c := &Context{Places: append([]string{}, presence.GetPlaces()...), OnDuty: presence.GetOnDuty(), Duty: scheduledDuties[presence.GetDuty()]}
	if at := presence.GetPosition(); at != nil {
		c.Lat, c.Lon = &at.Lat, &at.Lon
	}
	for _, device := range presence.GetDevices() {
		c.Battery, c.Network, c.FormFactor = cmp.Or(c.Battery, device.Battery), cmp.Or(c.Network, device.Network), cmp.Or(c.FormFactor, device.FormFactor)
	}
	return c, nil
}
