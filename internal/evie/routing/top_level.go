package routing

import "github.com/baton/baton/internal/evie/program"

// topLevel sees that every partition's copy of the top level is the same, for ever.
func (a *analysis) topLevel(s program.Stmt) {
	switch s := s.(type) {
	case *program.Block:
		for _, inner := range s.Statements {
			a.topLevel(inner)
		}
	case *program.Assign:
		// Attributes may be read: each partition does so at the same revision of the directory.
		if e := a.effects(s.Value) &^ readsAttributes; s.Declares && e != 0 {
			a.confine(s.Position, "the first value of a top-level variable %s, and could differ between partitions", e)
		}
	case *program.Mutate: // findWrites has confined it.
	case *program.When:
		if !s.Repeat {
			a.confine(s.Position, `a top-level "when" without "repeat" must remember whether it has fired`)
		}
		a.starter(s)
	case *program.Exclusive:
		a.confine(s.Position, `a top-level "exclusive" must remember which of its rules has fired`)
	case *program.Phases:
		a.confine(s.Then[0].Position, `a top-level "then" must remember which phase is running`)
	case *program.Until:
		a.confine(s.Guard.Position, `a top-level "until" must remember whether it has fired`)
	default:
		a.confine(s.Pos(), `this statement must run once; only variables and "repeat when (receive …)" can be copied to each partition`)
	}
}

func (a *analysis) starter(w *program.When) {
	in := &instance{routes: map[*program.Operand]route{}}
	a.frames = []*program.Scope{a.Scope, w.Scope}
	for _, o := range w.Operands {
		switch r := o.Receive; {
		case o.Kind == program.Or:
		case o.Kind == program.Delay:
			a.confine(o.Position, "a top-level rule has a timer, which would fire on each partition")
		case o.Kind != program.Receiving || r.Into != nil:
			a.confine(o.Position, "a top-level rule must remember a part of its condition from one event to the next")
		default:
			// These are evaluated anew after each firing, which only one partition has.
			if e := a.effects(r.From) | a.effects(r.Correlation); e != 0 {
				a.confine(o.Position, "what a top-level receive listens for %s, and could differ between partitions", e)
			}
			a.checkHeld(o)
			a.learn(r.Event, meaning{starter: o, carries: key{{o, byCorrelation}}})
		}
	}
	a.inside(in, w.Body)
	a.inside(in, w.Else)
}

// checkHeld is about events that wait under a hold. They are offered again after each step of their partition,
// so a where whose answer changes by itself would see fewer steps than it does on one partition.
func (a *analysis) checkHeld(o *program.Operand) {
	e := a.effects(o.Receive.Where) &^ makesEvents
	if e == 0 || len(a.held) == 0 {
		return
	}
	m, held := o.Receive.Message, false
	for up := m; up != nil; up = up.Base {
		held = held || a.held[up]
	}
	if held || a.heldBelow[m] {
		a.confine(o.Position, "%s may be held, and this where %s, so any other event may change its answer", m.Name.Local, e)
	}
}
