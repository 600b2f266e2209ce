package value

import (
	"cmp"
	"fmt"
	"time"

	"github.com/baton/baton/internal/evie/types"
)

// Op is a binary operator.
type Op uint8

// The operators.
const (
	Add Op = iota
	Subtract
	Multiply
	Divide
	Remainder
	Equals
	NotEquals
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

func (op Op) String() string {
	return [...]string{"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="}[op]
}

// IsOrdered reports whether values of a kind can be compared with <.
func IsOrdered(kind types.Kind) bool {
	switch kind {
	case types.Int, types.Float, types.Money, types.String, types.Time, types.Date, types.Duration:
		return true
	}
	return false
}

// ResultOf returns the kind that Apply gives for operands of two kinds, or false if it does not take them.
// Equals and NotEquals take any two.
func ResultOf(op Op, x, y types.Kind) (types.Kind, bool) {
	if x == types.Int && (y == types.Float || y == types.Money) {
		x = y
	} else if y == types.Int && (x == types.Float || x == types.Money) {
		y = x
	}
	switch {
	case op == Equals || op == NotEquals:
		return types.Bool, true
	case op >= Less:
		return types.Bool, x == y && IsOrdered(x)
	case op == Add && (x == types.String || y == types.String):
		return types.String, true
	case x == y && (x == types.Int || x == types.Float || x == types.Money):
		return x, true
	}
	rule, ok := timeRules[operands{x, op, y}]
	return rule.result, ok
}

// Apply computes x op y.
func Apply(op Op, x, y Value) (Value, error) {
	switch op {
	case Equals, NotEquals:
		return Equal(x, y) == (op == Equals), nil
	case Less, LessOrEqual, Greater, GreaterOrEqual:
		order, err := Compare(x, y)
		if err != nil {
			return nil, err
		}
		return order < 0 && op <= LessOrEqual || order > 0 && op >= Greater ||
			order == 0 && (op == LessOrEqual || op == GreaterOrEqual), nil
	}
	x, y = alike(x, y)
	left, right := KindOf(x), KindOf(y)
	switch {
	case op == Add && (left == types.String || right == types.String):
		return Text(x) + Text(y), nil
	case x == nil || y == nil:
		return nil, fmt.Errorf("cannot compute %s %s %s: %w", left, op, right, ErrNull)
	case left == types.Int && right == left:
		return applyInt(op, x.(int64), y.(int64))
	case left == types.Float && right == left:
		return applyFloat(op, x.(float64), y.(float64))
	case left == types.Money && right == left:
		return x.(Money).apply(op, y.(Money))
	}
	if rule, ok := timeRules[operands{left, op, right}]; ok {
		return rule.apply(op, x, y)
	}
	return nil, fmt.Errorf("cannot compute %s %s %s", left, op, right)
}

// Compare orders two values of one ordered kind. Strings are ordered by code point.
func Compare(x, y Value) (int, error) {
	x, y = alike(x, y)
	if x == nil || y == nil {
		return 0, fmt.Errorf("cannot compare %s with %s: %w", KindOf(x), KindOf(y), ErrNull)
	}
	if KindOf(x) == KindOf(y) {
		switch x := x.(type) {
		case int64:
			return cmp.Compare(x, y.(int64)), nil
		case float64:
			return cmp.Compare(x, y.(float64)), nil
		case Money:
			return x.Compare(y.(Money)), nil
		case string:
			return cmp.Compare(x, y.(string)), nil
		case time.Time:
			return x.Compare(y.(time.Time)), nil
		case Date:
			return cmp.Compare(x, y.(Date)), nil
		case time.Duration:
			return cmp.Compare(x, y.(time.Duration)), nil
		}
	}
	return 0, fmt.Errorf("cannot compare %s with %s", KindOf(x), KindOf(y))
}

// Negate returns -v, for a number or a duration.
func Negate(v Value) (Value, error) {
	switch v.(type) {
	case nil:
		return nil, ErrNull
	case time.Duration:
		return Apply(Subtract, time.Duration(0), v)
	}
	return Apply(Subtract, int64(0), v)
}
