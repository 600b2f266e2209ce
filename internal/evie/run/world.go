package run

import (
	"fmt"

	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// Perform implements eval.World.
func (s *step) Perform(statement program.Stmt, f *eval.Frame) (ended bool, err error) {
	switch statement := statement.(type) {
	case *program.Log:
		return false, s.log(statement, f) // A function may log, even in a where, which has no thread.
	case *program.Send:
		err = s.send(statement, f)
	case *program.Steer:
		err = s.steer(statement, f)
	case *program.Jump:
		err = s.jump(statement)
	case program.Rule:
		err = s.activate(statement, s.thread, f)
	default:
		return true, fmt.Errorf("cannot run a %T", statement)
	}
	return s.thread.gone, err
}

func (s *step) log(line *program.Log, f *eval.Frame) error {
	v, err := s.cause.Value(line.Text, f)
	if err != nil {
		return err
	}
	logged := Logged{Level: line.Level, Text: value.Text(v), Position: line.Position}
	instance := s.cause.culprit.Instance
	if s.thread != nil {
		instance, logged.Ref = s.thread.in.key, s.thread.in.header.Ref
	}
	s.outcome.Effects = append(s.outcome.Effects, Effect{instance, logged})
	return s.cause.Spend(logCost, len(logged.Text))
}

// logCost, in operations, holds a step to about as many log lines as sends.
const logCost = 100

// Self implements eval.World.
func (s *step) Self() value.Service { return value.Service(s.service) }

// Attributes implements eval.World.
func (s *step) Attributes(name value.Service) (*value.Event, error) {
	service := s.engine.directory.Service(string(name))
	if service == nil {
		return nil, fmt.Errorf("%s is no longer registered, so it has no attributes", name)
	}
	return service.Attributes, nil
}

// Instances implements eval.World.
func (s *step) Instances(role *types.Service) []value.Value {
	services := s.engine.directory.Role(role)
	names := make([]value.Value, len(services))
	for i, service := range services {
		names[i] = value.Service(service.Name)
	}
	return names
}

// Identify implements eval.World.
func (s *step) Identify(event *value.Event) {
	event.Sender, event.ID, event.Arrival = s.Self(), s.newID(), s.now
}

// newID names an event or an activity. The home makes it unique across partitions, and routes an activity's events back.
func (s *step) newID() string {
	home := s.home
	if s.thread != nil {
		home = s.thread.in.key.Home()
	}
	return home.ID(serialName(s.engine.nextSerial()))
}
