package check

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
)

// These warn of code that is written as if a rule held up what follows it, as a wait does in most languages.

func isTest(o *program.Operand) bool { return o.Kind == program.Test }

// noteWrite remembers that a variable is set by a rule that the variable's own block arms, and that fires once, later.
func (c *checker) noteWrite(v *variable) {
	frame := c.frame
	for frame != nil && frame.Level > v.level+1 {
		frame = frame.Outer
	}
	if !v.global && frame != nil && frame.Level > v.level && c.firesLater[frame] {
		v.setLater = true
	}
}

func (c *checker) warnOfEarlyRead(n *syntax.Name, v *variable) {
	if v.setLater && !c.betweenRounds && c.frame.Level == v.level {
		v.setLater = false
		c.warnf(n, `this runs before the rule above can set %s, since a "when" does not hold up what follows it; move this into the rule's block`, v.name)
	}
}

// warnOfOutcome finds an else that cannot run, and a failure that nothing would notice.
func (c *checker) warnOfOutcome(s *syntax.When, root *program.Operand, isChoice bool) {
	_, constant := root.Value.(*program.Constant)
	switch {
	case s.Else != nil && !canFail(root):
		c.warnf(s.Condition, `this cannot fail, so its "else" never runs; for a deadline, write "receive … AND NOT delay(…)"`)
	case s.Else == nil && isTest(root) && !constant && !isChoice:
		c.warnf(s.Condition, `this is tested once, when the rule is armed, and not again when it changes; write "if", or wait for an event that you send to self`)
	}
}

func canFail(o *program.Operand) bool {
	switch o.Kind {
	case program.Receiving:
		return o.Receive.Message == nil || o.Receive.Message.Activity != nil
	case program.Delay:
		return false
	case program.Or:
		return !slices.ContainsFunc(o.Children, func(child *program.Operand) bool { return !canFail(child) })
	case program.And, program.Seq:
		return slices.ContainsFunc(o.Children, canFail)
	}
	return true
}

// warnOfSpinning is for a plain while that has a rule in it.
func (c *checker) warnOfSpinning(s *syntax.While) {
	tested := map[string]bool{}
	syntax.Walk(s.Test, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			tested[name.Text] = true
		}
		return true
	})
	ends := false
	mayChange := func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && tested[name.Text] {
			ends = true
		}
		return !ends
	}
	syntax.Walk(s.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Jump:
			ends = ends || !n.Continue
		case *syntax.Assign:
			syntax.Walk(n.Target, mayChange)
		case *syntax.Evaluate:
			syntax.Walk(n.X, mayChange)
		}
		return !ends && !isRule(n)
	})
	if !ends {
		c.warnf(c.keyword(s), `a plain loop does not wait for the rules in it, so this one would never end; write "repeat while"`)
	}
}
