package run

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// step is one attempt at handling an event or a timer, with the sends to self that follow from it.
//
// A run-time error must undo all that its instance did, and leave what the others did. So an attempt that meets
// an error is dropped whole, and made again without the instances that failed.
type step struct {
	engine *Engine
	now    time.Time
	trace  string
	chain  *recordv1.Chain
	// runaway, if set, is the error of any rule that the step would give its event or its timer to.
	runaway error
	service string
	outcome *Outcome
	barred  map[FailureScope]bool // by earlier attempts
	// cancelled is the instance that an operator is ending, if that is what the step is for.
	cancelled machine.Key

	causes map[FailureScope]*cause
	cause  *cause
	thread *node
	event  *value.Event // the one being offered
	home   machine.Home // for instances that begin
	toSelf []selfSend
	// trigger is the seed of the event or timer being handled, and derived counts the seeds made from it.
	trigger  seed
	derived  map[origin]int
	handover *handover // if the step starts a top level
	catchUp  *catchUp  // if the step is for the timer of a schedule, or an overdue one that follows from it
	// resume, if set, is asked before each operand is armed, and reports whether it has carried that one over instead.
	resume func(*operand) bool
	// passBlock leaves out the first block that would run.
	passBlock bool
	shared    *instance // the service's variables, once looked up
	carried   int       // how many of them were there before this step started a top level
	reads     []int     // the slots of those that the latest where has looked at

	failures      []Failure
	touched       []*instance
	subscriptions []subscription
	refs          []subscription
	timers        []timerChange
	owners        map[string]machine.Key // changes to Engine.owners; "" closes an activity
}

// cause is the share of a step that one failure scope answers for. Its sends to self are part of it.
type cause struct {
	eval.Evaluator
	scope     FailureScope
	version   uint32
	own       *instance
	sends     int
	sentBytes int

	failed bool
	// reachedOthers means that the others may have seen its work, so that their errors may be its doing.
	reachedOthers bool
}

type selfSend struct {
	event *value.Event
	home  machine.Home
	cause *cause
}

// errSpoiled stops an attempt at once, because a failure has made the rest of it meaningless.
var errSpoiled = errors.New("the attempt is spoiled")

// attempt runs work until it goes through with no failure, and saves the result.
func (e *Engine) attempt(at *machine.Step, service string, work func(*step) error) *Outcome {
	var failures []Failure
	var barred map[FailureScope]bool
	for {
		s := &step{
			engine: e, now: at.Now, trace: at.Trace(), chain: at.Chain, runaway: e.checkChain(at.Chain), service: service, barred: barred,
			outcome: &Outcome{Service: service}, causes: map[FailureScope]*cause{},
		}
		e.step = s
		if s.run(at, work) == nil && len(s.failures) == 0 && s.save() {
			s.sweep()
			s.chargeChain()
			e.awake.turn()
			e.step = nil
			s.outcome.Failures, s.outcome.changed = failures, s.touched
			return s.outcome
		}
		for _, in := range s.touched {
			e.forget(in)
		}
		s.sweep()
		if barred == nil {
			barred = map[FailureScope]bool{}
		}
		for _, failure := range s.failures {
			barred[failure.Scope] = true
		}
		failures = append(failures, s.failures...)
	}
}

// run does an attempt's work. A panic is a fault of Baton's own, but it is blamed on whatever was running, so that it
// stops that instance alone and costs no more than any other incident.
func (s *step) run(at *machine.Step, work func(*step) error) (err error) {
	defer func() {
		if s.cause == nil || s.cause.failed {
			return // Nothing is left to blame, so a panic goes on to the loop.
		}
		if cause := recover(); cause != nil {
			at.Fault("panic", fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			// An unpacked instance may have been changed, and not yet enlisted.
			s.engine.awake, s.engine.resident = cache{}, map[machine.Key]*instance{}
			s.cause.reachedOthers = true
			err = s.fail(s.cause, fmt.Errorf("this is a fault in Baton, and its log has the details: %+.200q", fmt.Sprint(cause)))
		}
	}()
	if err := work(s); err != nil {
		return err
	}
	return s.offerToSelf()
}

// causeOf returns the cause that answers for what a rule does. A nil rule stands for the instance itself.
func (s *step) causeOf(in *instance, rule *node) *cause {
	scope := FailureScope{Instance: in.key}
	if in.isTop() && rule != nil {
		scope.Rule = rule.id
	}
	c := s.causes[scope]
	if c == nil {
		c = s.newCause(scope, in.top.header.Version)
		if !in.isTop() {
			c.own = in
		}
	}
	return c
}

func (s *step) newCause(scope FailureScope, version uint32) *cause {
	c := &cause{
		Evaluator: eval.New(s, s.engine.directory.Catalog(), &s.engine.limits, s.now),
		scope:     scope,
		version:   version,
		failed:    s.barred[scope] || s.engine.suspended[scope.Instance],
	}
	s.causes[scope] = c
	return c
}

// do runs work on behalf of a cause, unless that has failed. It returns only errSpoiled.
func (s *step) do(c *cause, work func() error) error {
	if c.failed {
		return nil
	}
	s.cause = c
	if err := work(); err != nil {
		return s.fail(c, err)
	}
	return nil
}

func (s *step) fail(c *cause, err error) error {
	placed, ok := errors.AsType[*eval.Error](err)
	if !ok {
		placed = &eval.Error{Message: err.Error()}
	}
	c.failed = true
	failure := Failure{Scope: c.scope, Version: c.version, Err: placed, Runaway: s.runaway != nil}
	if c.reachedOthers {
		s.failures = []Failure{failure}
		return errSpoiled
	}
	// Going on finds the other failures in this attempt, not in one attempt each.
	s.failures = append(s.failures, failure)
	return nil
}

func (s *step) offerToSelf() error {
	// Handling one may add more.
	for len(s.toSelf) > 0 {
		send := s.toSelf[0]
		if s.toSelf = s.toSelf[1:]; !send.cause.failed {
			if err := s.offer(Offer{Event: send.event, Home: send.home}, send.cause); err != nil {
				return err
			}
		}
	}
	return nil
}
