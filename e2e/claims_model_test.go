package e2e

import (
	"fmt"
	"testing"

	"github.com/anishathalye/porcupine"
)

// A move is a user's claim, start, release, completion, or look at their lists.
type move struct {
	user int // From 1 to 63.
	verb string
}

type effect struct {
	done       bool
	assignment uint64
	// list is where a look found the activity.
	list string
}

type holding struct {
	holder         int
	started, ended bool
	assignment     uint64
	// offered has a bit for each user who has been shown the activity at hand since it was last claimed. Offers take
	// time, so only these users are owed a successful claim.
	offered uint64
}

// activityModel is one activity, if its commands took effect one at a time.
var activityModel = porcupine.Model{
	Init: func() any { return holding{} },
	Step: func(state, input, output any) (bool, any) {
		s, m, e := state.(holding), input.(move), output.(effect)
		free, holds, wasOffered := s.holder == 0 && !s.ended, s.holder == m.user, s.offered&(1<<m.user) != 0
		switch {
		case m.verb == "look" && e.list == "at hand":
			s.offered |= 1 << m.user
			return free, s
		case m.verb == "look":
			return holds == (e.list == "mine") && !wasOffered, s
		case m.verb == "claim" && e.done:
			return free && e.assignment == s.assignment+1, holding{holder: m.user, assignment: e.assignment}
		case m.verb == "claim":
			return !wasOffered, s
		case !e.done:
			return !holds || m.verb == "start" && s.started || m.verb == "complete" && !s.started, s
		case m.verb == "start":
			return holds && !s.started, holding{holder: m.user, started: true, assignment: s.assignment}
		case m.verb == "release":
			return holds, holding{assignment: s.assignment}
		}
		return holds && s.started, holding{ended: true, assignment: s.assignment}
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%+v: %+v", input, output) },
}

func TestActivityModelRejectsWhatMustNotHappen(t *testing.T) {
	type step struct {
		move
		effect
	}
	claimed := step{move{1, "claim"}, effect{done: true, assignment: 1}}
	started, completed := step{move{1, "start"}, effect{done: true}}, step{move{1, "complete"}, effect{done: true}}
	for name, steps := range map[string][]step{
		"two holders":              {claimed, {move{2, "claim"}, effect{done: true, assignment: 2}}},
		"a number used twice":      {claimed, {move{1, "release"}, effect{done: true}}, claimed},
		"another's release":        {claimed, {move{2, "release"}, effect{done: true}}},
		"two completions":          {claimed, started, completed, completed},
		"a lost claim":             {claimed, {move{1, "look"}, effect{}}},
		"a stale offer":            {claimed, {move{2, "look"}, effect{list: "at hand"}}},
		"an offer that nobody won": {{move{1, "look"}, effect{list: "at hand"}}, {move{1, "claim"}, effect{}}},
	} {
		var history []porcupine.Operation
		for i, s := range steps {
			history = append(history, porcupine.Operation{Input: s.move, Output: s.effect, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		if !porcupine.CheckOperations(activityModel, history[:len(history)-1]) || porcupine.CheckOperations(activityModel, history) {
			t.Errorf("%s is not rejected at its last step", name)
		}
	}
}
