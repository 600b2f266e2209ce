package value

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/baton/baton/internal/evie/types"
)

var (
	errIntOverflow   = errors.New("int overflow: the result does not fit in 64 bits")
	errFloatOverflow = errors.New("float overflow: the result is not a finite number")
)

func applyInt(op Op, x, y int64) (int64, error) {
	var result int64
	var fits bool
	switch {
	case op == Add:
		result = x + y
		fits = (result > x) == (y > 0)
	case op == Subtract:
		result = x - y
		fits = (result < x) == (y > 0)
	case op == Multiply:
		result = x * y
		fits = x == 0 || result/x == y && (x != -1 || y != math.MinInt64)
	case y == 0:
		return 0, errDivideByZero
	case op == Divide:
		result, fits = x/y, x != math.MinInt64 || y != -1
	default:
		result, fits = x%y, true
	}
	if !fits {
		return 0, errIntOverflow
	}
	return result, nil
}

func applyFloat(op Op, x, y float64) (float64, error) {
	switch {
	case op == Add:
		return FloatOf(x + y)
	case op == Subtract:
		return FloatOf(x - y)
	case op == Multiply:
		return FloatOf(x * y)
	case y == 0:
		return 0, errDivideByZero
	case op == Divide:
		return FloatOf(x / y)
	}
	return math.Mod(x, y), nil
}

// FloatOf returns f as a value. Infinity and NaN are none: JSON cannot carry them, and NaN would not equal itself.
func FloatOf(f float64) (float64, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return 0, errFloatOverflow
	}
	return f, nil
}

type operands struct {
	left  types.Kind
	op    Op
	right types.Kind
}

type timeRule struct {
	result types.Kind
	apply  func(op Op, x, y Value) (Value, error)
}

// timeRules is all the arithmetic of times, dates and durations.
var timeRules = map[operands]timeRule{
	{types.Time, Add, types.Duration}:           {types.Time, shiftTime},
	{types.Time, Subtract, types.Duration}:      {types.Time, shiftTime},
	{types.Duration, Add, types.Time}:           {types.Time, swapped(shiftTime)},
	{types.Time, Subtract, types.Time}:          {types.Duration, between},
	{types.Date, Add, types.Duration}:           {types.Date, shiftDate},
	{types.Date, Subtract, types.Duration}:      {types.Date, shiftDate},
	{types.Duration, Add, types.Date}:           {types.Date, swapped(shiftDate)},
	{types.Date, Subtract, types.Date}:          {types.Duration, between},
	{types.Duration, Add, types.Duration}:       {types.Duration, applyDuration},
	{types.Duration, Subtract, types.Duration}:  {types.Duration, applyDuration},
	{types.Duration, Remainder, types.Duration}: {types.Duration, applyDuration},
	{types.Duration, Divide, types.Duration}:    {types.Float, ratio},
	{types.Duration, Multiply, types.Int}:       {types.Duration, applyDuration},
	{types.Duration, Multiply, types.Float}:     {types.Duration, applyDuration},
	{types.Duration, Divide, types.Int}:         {types.Duration, applyDuration},
	{types.Duration, Divide, types.Float}:       {types.Duration, applyDuration},
	{types.Int, Multiply, types.Duration}:       {types.Duration, swapped(applyDuration)},
	{types.Float, Multiply, types.Duration}:     {types.Duration, swapped(applyDuration)},
}

func swapped(apply func(Op, Value, Value) (Value, error)) func(Op, Value, Value) (Value, error) {
	return func(op Op, x, y Value) (Value, error) { return apply(op, y, x) }
}

func shiftTime(op Op, x, y Value) (Value, error) {
	by, err := applyInt(op, 0, int64(y.(time.Duration)))
	if err != nil {
		return nil, errDurationOverflow
	}
	return TimeOf(x.(time.Time).Add(time.Duration(by)))
}

func shiftDate(op Op, x, y Value) (Value, error) {
	by := y.(time.Duration)
	if by%Day != 0 {
		return nil, fmt.Errorf("a date moves by whole days, not by %s; at(date, clock, zone) gives a time", durationText(by))
	}
	if op == Subtract {
		by = -by
	}
	return x.(Date).AddDays(int64(by / Day))
}

func between(_ Op, x, y Value) (Value, error) {
	if date, ok := x.(Date); ok {
		x, y = date.Midnight(), y.(Date).Midnight()
	}
	later, earlier := x.(time.Time), y.(time.Time)
	d := later.Sub(earlier)
	if !earlier.Add(d).Equal(later) {
		return nil, errDurationOverflow
	}
	return d, nil
}

func ratio(op Op, x, y Value) (Value, error) {
	return applyFloat(op, float64(x.(time.Duration)), float64(y.(time.Duration)))
}

func applyDuration(op Op, x, y Value) (Value, error) {
	nanos := int64(x.(time.Duration))
	var err error
	switch y := y.(type) {
	case time.Duration:
		nanos, err = applyInt(op, nanos, int64(y))
	case int64:
		nanos, err = applyInt(op, nanos, y)
	case float64:
		if y, err = applyFloat(op, float64(nanos), y); err == nil {
			nanos, err = IntOf(math.Round(y))
		}
	}
	if err != nil && !errors.Is(err, errDivideByZero) {
		err = errDurationOverflow
	}
	return time.Duration(nanos), err
}

// IntOf returns the whole part of f.
func IntOf(f float64) (int64, error) {
	if f < -(1<<63) || f >= 1<<63 {
		return 0, errIntOverflow
	}
	return int64(f), nil
}
