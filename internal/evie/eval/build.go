package eval

import (
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// Owned evaluates an expression for keeping: a collection in the result belongs to nothing else.
func (e *Evaluator) Owned(x program.Expr, f *Frame) (value.Value, error) {
	v, err := e.Value(x, f)
	if err != nil {
		return nil, err
	}
	switch x.(type) {
	case *program.Collection, *program.Instances, *program.Call:
		return v, nil
	}
	v, err = e.Copy(v)
	return v, At(x, err)
}

// Copy returns v or, if it is a collection, a copy paid for from the budget.
func (e *Evaluator) Copy(v value.Value) (value.Value, error) {
	if _, ok := v.(value.Collection); !ok {
		return v, nil
	}
	if err := e.spendOnCopy(v); err != nil {
		return nil, err
	}
	return value.Clone(v), nil
}

// slotSize is what one element of a collection takes, beyond the value that it shares.
const slotSize = 16

func (e *Evaluator) spendOnCopy(v value.Value) error {
	collection, ok := v.(value.Collection)
	if !ok {
		return nil
	}
	if err := e.Spend(1, slotSize*collection.Len()); err != nil {
		return err
	}
	_, isMap := v.(*value.Map)
	for element := range collection.All() {
		if isMap {
			element, _ = value.Index(v, element)
		}
		if err := e.spendOnCopy(element); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluator) each(xs []program.Expr, f *Frame, evaluate func(program.Expr, *Frame) (value.Value, error)) ([]value.Value, error) {
	values := make([]value.Value, len(xs))
	for i, x := range xs {
		var err error
		if values[i], err = evaluate(x, f); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// element evaluates what is about to go into a collection, which holds no nulls.
func (e *Evaluator) element(x program.Expr, f *Frame) (value.Value, error) {
	v, err := e.Owned(x, f)
	if err != nil {
		return nil, err
	}
	if v == nil {
		return nil, Errorf(x, "%s is null, and a collection cannot hold null", describe(x))
	}
	return v, At(x, e.Spend(0, slotSize+value.Size(v)))
}

func (e *Evaluator) collection(x *program.Collection, f *Frame) (value.Value, error) {
	elements, err := e.each(x.Elements, f, e.element)
	if err != nil {
		return nil, err
	}
	return value.NewCollection(x.Kind, elements...), nil
}

func (e *Evaluator) newEvent(x *program.New, f *Frame) (value.Value, error) {
	event, err := e.Build(x.Message, x.Arguments, f)
	if err != nil {
		return nil, err
	}
	e.world.Identify(event)
	return event, nil
}

// Build makes an event, with no sender, from its arguments.
func (e *Evaluator) Build(m *types.Message, arguments []program.Argument, f *Frame) (*value.Event, error) {
	fields := make([]value.Field, len(arguments))
	for i, argument := range arguments {
		v, err := e.Owned(argument.Value, f)
		if err != nil {
			return nil, err
		}
		fields[i] = value.Field{Name: argument.Field.Name, Value: v}
	}
	event, err := value.NewEvent(e.catalog.Newest(m), fields)
	if err != nil {
		return nil, err
	}
	// Events can embed each other, so their size can double with each one made.
	return event, e.Spend(len(fields), len(event.Data()))
}
