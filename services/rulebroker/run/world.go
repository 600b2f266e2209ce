package run

import (
	"cmp"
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
		if s.handover == nil || !s.handover.sent[statement] {
			err = s.send(statement, f)
		}
	case *program.Steer:
		err = s.steer(statement, f)
	case *program.Jump:
		err = s.jump(statement)
	case program.Rule:
		if s.thread.in.isTop() {
			err = s.activateAtTop(statement, f)
		} else {
			err = s.activate(statement, s.thread, f)
		}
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
	if line.Correlation != nil {
		if logged.Correlation, err = eval.As[string](&s.cause.Evaluator, line.Correlation, f); err != nil {
			return err
		}
	} else if s.event != nil {
		logged.Correlation = s.event.Correlation
	}
	instance := s.cause.scope.Instance
	if s.thread != nil {
		in := s.thread.in
		instance, logged.Correlation = in.key, cmp.Or(logged.Correlation, in.header.Correlation, in.header.Ref)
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
func (s *step) Identify(event *value.Event, at program.Position) {
	event.Sender, event.ID, event.Arrival = s.Self(), s.newID(at), s.now
}
