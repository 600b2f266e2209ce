package run

import (
	"slices"
	"strconv"

	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/runtime/machine"
)

// Want is what a receive could take now: those events of its topic whose Field has Value, or with no Field any.
// It spares offering every held event to a rule that waits for the next in a sequence.
type Want struct {
	Field *types.Field
	Value value.Value
}

// Dependency says that a where on a topic looked at a top-level variable, so that its answer may change with that.
type Dependency struct {
	Topic    Topic
	Variable Variable
}

// Variable is a top-level variable of a service.
type Variable struct {
	Service string
	Slot    int
}

// AnyVariable stands for all of a service's top-level variables.
func AnyVariable(service string) Variable { return Variable{service, -1} }

// Narrowed returns the topic of those events of t whose field has a value.
func (t Topic) Narrowed(field *types.Field, v value.Value) Topic {
	return ServiceTopic(strconv.FormatUint(uint64(t), 36) + "/" + strconv.Itoa(int(field.Number)) + "/" + value.Text(v))
}

// Wants returns what the receives on a topic could take now, and which variables that rests on. It changes nothing.
func (e *Engine) Wants(at *machine.Step, service string, topic Topic) (wants []Want, dependencies []Dependency) {
	s := &step{engine: e, now: at.Now, service: service, outcome: &Outcome{}, causes: map[FailureScope]*cause{}}
	for _, m := range s.listeners([]Topic{topic}, nil) {
		field, wanted := equality(m.Receive, m.Receive.Where)
		if field == nil {
			return []Want{{}}, nil
		}
		s.reads = nil
		v, err := m.cause.Value(wanted, m.node.bindings)
		// A whole number can also be joined to a text, which no subtraction undoes.
		if _, isInt := v.(int64); err != nil || v != nil && isInt != (field.Type.Kind == types.Int) {
			return []Want{{}}, nil
		}
		wants, dependencies = append(wants, Want{field, v}), append(dependencies, s.dependencies(topic)...)
	}
	return wants, dependencies
}

// dependencies returns the variables that have been read since s.reads was emptied.
func (s *step) dependencies(topic Topic) (all []Dependency) {
	for _, slot := range s.reads {
		all = append(all, Dependency{topic, Variable{s.service, slot}})
	}
	return all
}

// equality finds a term `event.field == other` that must hold for a where to be true.
func equality(r *program.Receive, where program.Expr) (field *types.Field, other program.Expr) {
	switch x := where.(type) {
	case *program.Logical:
		if x.Or {
			return nil, nil
		}
		if field, other = equality(r, x.X); field != nil {
			return field, other
		}
		return equality(r, x.Y)
	case *program.Binary:
		if x.Op == value.Equals && isFixed(r, x.Y) {
			return solve(r, x.X, x.Y)
		} else if x.Op == value.Equals && isFixed(r, x.X) {
			return solve(r, x.Y, x.X)
		}
	}
	return nil, nil
}

// solve turns `x == fixed` into `event.field == other`, moving what is added to or taken from a whole number.
func solve(r *program.Receive, x, fixed program.Expr) (field *types.Field, other program.Expr) {
	switch x := x.(type) {
	case *program.Field:
		if isLocal(x.Of, r.Event) && isEqualAsText(x.Field.Type) {
			return x.Field, fixed
		}
	case *program.Binary:
		apply := func(a program.Expr, op value.Op, b program.Expr) program.Expr {
			return &program.Binary{Position: x.Position, Op: op, X: a, Y: b}
		}
		switch {
		case x.Op == value.Add && isFixed(r, x.Y):
			field, other = solve(r, x.X, apply(fixed, value.Subtract, x.Y))
		case x.Op == value.Add && isFixed(r, x.X):
			field, other = solve(r, x.Y, apply(fixed, value.Subtract, x.X))
		case x.Op == value.Subtract && isFixed(r, x.Y):
			field, other = solve(r, x.X, apply(fixed, value.Add, x.Y))
		case x.Op == value.Subtract && isFixed(r, x.X):
			field, other = solve(r, x.Y, apply(x.X, value.Subtract, fixed))
		}
		if field != nil && field.Type.Kind == types.Int {
			return field, other
		}
	}
	return nil, nil
}

// isEqualAsText reports whether equal values of a type always read the same. Those of money, for one, need not.
func isEqualAsText(t *types.Type) bool {
	return slices.Contains([]types.Kind{types.Int, types.String, types.Bool, types.EnumKind}, t.Kind)
}

// isFixed reports whether an expression is sure to have the same value for every event.
func isFixed(r *program.Receive, x program.Expr) bool {
	switch x := x.(type) {
	case *program.Constant, *program.Global:
		return true
	case *program.Local:
		return !isLocal(x, r.Event) && !isLocal(x, r.Sender)
	case *program.Field:
		return isFixed(r, x.Of)
	case *program.Binary:
		return isFixed(r, x.X) && isFixed(r, x.Y)
	}
	return false
}

func isLocal(x program.Expr, local *program.Local) bool {
	l, ok := x.(*program.Local)
	return ok && local != nil && l.Level == local.Level && l.Slot == local.Slot
}

// noteWritten tells the outcome which variables the step has changed that other instances can see.
func (s *step) noteWritten(in *instance) {
	note := func(frame uint32, slot int) {
		if in.key.Kind() == kindShared {
			s.outcome.Written = append(s.outcome.Written, Variable{s.service, slot})
		} else if slices.ContainsFunc(in.pinned, func(f *eval.Frame) bool { return f.ID == frame }) {
			s.outcome.WroteOuter = true
		}
	}
	for _, v := range in.changes.assigned {
		note(v.frame.ID, v.slot)
	}
	for _, write := range in.changes.mutations {
		note(write.Frame, int(write.Slot))
	}
}
