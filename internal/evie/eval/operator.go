package eval

import (
	"errors"
	"fmt"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/value"
)

func (e *Evaluator) negate(x *program.Negate, f *Frame) (value.Value, error) {
	v, err := e.Present(x.X, f)
	if err != nil {
		return nil, err
	}
	return value.Negate(v)
}

func (e *Evaluator) binary(x *program.Binary, f *Frame) (value.Value, error) {
	left, err := e.Value(x.X, f)
	if err != nil {
		return nil, err
	}
	right, err := e.Value(x.Y, f)
	if err != nil {
		return nil, err
	}
	if err := e.Spend(weight(left)+weight(right), 0); err != nil {
		return nil, err
	}
	result, err := value.Apply(x.Op, left, right)
	switch {
	case err != nil && left == nil:
		return nil, Errorf(x.X, "%s is null", describe(x.X))
	case err != nil && right == nil:
		return nil, Errorf(x.Y, "%s is null", describe(x.Y))
	case err != nil:
		return nil, err
	}
	if text, ok := result.(string); ok {
		err = e.Spend(0, len(text))
	}
	return result, err
}

// weight is the operations that it takes to read through a value, beyond the first.
func weight(v value.Value) int {
	switch v := v.(type) {
	case string:
		return len(v) / 256 // Comparing or hashing bytes is far quicker than visiting elements.
	case *value.Event, value.Collection:
		return value.DeepSize(v) / slotSize
	}
	return 0
}

func (e *Evaluator) logical(x *program.Logical, f *Frame) (value.Value, error) {
	left, err := e.Holds(x.X, f)
	if err != nil || left == x.Or {
		return left, err
	}
	return e.Holds(x.Y, f)
}

func (e *Evaluator) choice(x *program.Choice, f *Frame) (value.Value, error) {
	holds, err := e.Holds(x.If, f)
	if err != nil {
		return nil, err
	}
	if holds {
		return e.Value(x.Then, f)
	}
	return e.Value(x.Else, f)
}

func (e *Evaluator) convert(x *program.Convert, f *Frame) (value.Value, error) {
	v, err := e.Value(x.X, f)
	if err != nil {
		return nil, err
	}
	if err := e.Spend(weight(v), 0); err != nil {
		return nil, err
	}
	return value.Convert(v, x.To)
}

func (e *Evaluator) correlation(x *program.Correlation, f *Frame) (value.Value, error) {
	v, err := e.Present(x.X, f)
	if err != nil {
		return nil, err
	}
	event, isEvent := v.(*value.Event)
	if isEvent {
		if event.ID == "" {
			return nil, fmt.Errorf("%s has no ref to correlate on: it came as data, inside another event or from a native function", describe(x.X))
		}
		return event.Ref(), nil
	}
	if err := e.Spend(weight(v), 0); err != nil {
		return nil, err
	}
	text := value.Text(v)
	return text, e.CheckCorrelation(text)
}

// CheckCorrelation refuses text that no partner could send back as a correlation.
func (e *Evaluator) CheckCorrelation(text string) error {
	switch {
	case text == "":
		return errors.New("a correlation cannot be empty")
	case len(text) > e.limits.Correlation():
		return fmt.Errorf("a correlation of %d bytes is past the limit of %d", len(text), e.limits.Correlation())
	}
	return nil
}
