package run

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/indexed"
	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Start implements eval.World.
func (s *step) Start(start *program.Start, f *eval.Frame) (value.Value, error) {
	if s.thread == nil {
		return nil, errors.New("an activity cannot be started in a condition")
	}
	inputs, err := s.cause.Build(start.Activity.Inputs, start.Inputs, f)
	if err != nil {
		return nil, err
	}
	if err := s.chargeSend(inputs, 1); err != nil {
		return nil, err
	}
	// The home makes the id unique across partitions, and routes the activity's events back.
	in := s.thread.in
	started := &recordv1.StartActivity{
		Id: in.key.Home().ID(serialName(s.engine.nextSerial())), Type: start.Activity.Name.String(),
		Version: in.top.header.Version, Role: start.Activity.Role, Inputs: inputs.Data(), Service: s.service, Instance: ID(in.key),
	}
	if own := indexed.Values(inputs); len(own)+len(in.header.Values) > 0 {
		started.Values = &recordv1.ActivityValues{Own: own, Inherited: in.header.Values}
		if err := s.cause.Spend(0, proto.Size(started.Values)); err != nil {
			return nil, err
		}
	}
	if started.Context, err = s.context(start.Context, f); err != nil {
		return nil, err
	}
	if start.Correlation != nil {
		if started.Correlation, err = eval.As[string](&s.cause.Evaluator, start.Correlation, f); err != nil {
			return nil, err
		}
	}

	n := in.add(activityNode, s.thread)
	n.link = started.Id
	in.own(n)
	s.setOwner(started.Id, in.key)
	if !in.header.StartedActivities {
		in.header.StartedActivities, in.changes.header = true, true
	}
	s.emit(in, started)
	return value.Activity(started.Id), nil
}

func (s *step) steer(steer *program.Steer, f *eval.Frame) error {
	id, err := eval.As[value.Activity](&s.cause.Evaluator, steer.Activity, f)
	if err != nil {
		return err
	}
	steered := &recordv1.SteerActivity{Id: string(id), Action: recordv1.SteerActivity_Action(steer.Action)}
	switch steer.Action {
	case program.AssignTo:
		steered.User, err = eval.As[string](&s.cause.Evaluator, steer.User, f)
	case program.Update:
		steered.Context, err = s.context(steer.Context, f)
	}
	if err != nil {
		return err
	}
	s.emit(s.thread.in, steered)
	return s.chargeSend(nil, 1)
}

// abort ends an activity with its phase. It keeps no thread alive any more, but stays open until its last event
// has come, for which a rule outside the phase may be waiting.
func (s *step) abort(n *node) {
	n.touch()
	n.detach()
	if s.owner(n.link) != "" {
		s.emit(n.in, &recordv1.SteerActivity{Id: n.link, Action: recordv1.SteerActivity_ACTION_ABORT})
	}
}

func (in *instance) own(activity *node) {
	if in.activities == nil {
		in.activities = map[string]*node{}
	}
	in.activities[activity.link] = activity
}

// owner returns the instance of an open activity, or "".
func (s *step) owner(activity string) machine.Key {
	if owner, changed := s.owners[activity]; changed {
		return owner
	}
	return s.engine.owners[activity]
}

func (s *step) setOwner(activity string, owner machine.Key) {
	if s.owners == nil {
		s.owners = map[string]machine.Key{}
	}
	s.owners[activity] = owner
}

func isLast(event *value.Event) bool {
	events := event.Type.Activity.Events
	return event.Type == events["Completed"] || event.Type == events["Skipped"] || event.Type == events["Failed"] || event.Type == events["Aborted"]
}

// closeActivity returns the node of the open activity that sent an event, if one did. After a last event the activity
// counts as ended, so that a rule which the event arms does not wait for it. For a suspended instance, it has yet to end.
func (s *step) closeActivity(offer Offer) *node {
	id, ok := offer.Event.Sender.(value.Activity)
	owner := s.owner(string(id))
	if !ok || owner == "" || offer.Only != nil && offer.Only.Instance != owner {
		return nil
	}
	in := s.engine.find(owner)
	if isLast(offer.Event) && !s.causeOf(in, nil).failed {
		s.setOwner(string(id), "")
	}
	return in.activities[string(id)]
}

// followActivity queues an activity's event for a suspended owner. After a last event, it fails the receives that
// still wait for the activity, and lets go of its thread.
func (s *step) followActivity(offer Offer, activity *node, result *Offered) error {
	id, ok := offer.Event.Sender.(value.Activity)
	if !ok {
		return nil
	}
	do := func(c *cause, work func() error) error {
		if c.failed {
			result.Waiting = append(result.Waiting, c.scope)
		}
		if !isLast(offer.Event) {
			return nil
		}
		return s.do(c, work)
	}
	if isLast(offer.Event) {
		for _, m := range s.listeners([]Topic{topicOf(s.service, nil, "", string(id))}, offer.Only) {
			if err := do(m.cause, func() error { return s.giveUp(m.operand, string(id)) }); err != nil {
				return err
			}
		}
	}
	if activity == nil {
		return nil
	}
	return do(s.causeOf(activity.in, nil), func() error {
		delete(activity.in.activities, activity.link)
		return s.release(activity)
	})
}

func (s *step) giveUp(o *operand, activity string) error {
	switch {
	case !o.listening || o.activity != activity:
		return nil
	case o.endless():
		o.node.touch()
		s.silence(o)
		return nil
	case s.runaway != nil:
		return eval.At(o, s.runaway)
	}
	return s.settle(o, failed)
}

// Owner returns the instance that started an open activity, or "".
func (e *Engine) Owner(activity string) machine.Key { return e.owners[activity] }
