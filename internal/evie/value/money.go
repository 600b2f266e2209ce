package value

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/cockroachdb/apd/v3"
)

// Money holds at most MoneyDigits digits, none further than MoneyScale places behind the point.
// Both bounds keep every operation, and the text of every amount, short.
const (
	MoneyDigits = 34
	MoneyScale  = 64
)

// DecimalPattern matches the text of a number. Its bounds refuse 1e999999999 before any arithmetic.
const DecimalPattern = `^[-+]?([0-9]{1,100}(\.[0-9]{1,100})?|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?$`

var (
	decimalText = regexp.MustCompile(DecimalPattern)
	// exact has no precision, so it never rounds.
	exact    = &apd.BaseContext
	dividing = &apd.Context{
		Precision: MoneyDigits, Rounding: apd.RoundHalfEven,
		MaxExponent: apd.MaxExponent, MinExponent: MoneyDigits - 1 - MoneyScale,
	}

	errMoneyOverflow = fmt.Errorf("money overflow: the exact result needs more than %d digits; round(x, places) a quotient before using it", MoneyDigits)
	errDivideByZero  = errors.New("division by zero")
)

// Money is an exact decimal that remembers its scale. The zero Money is 0.
type Money struct{ d apd.Decimal }

// ParseMoney reads a decimal exactly.
func ParseMoney(text string) (Money, error) {
	var d apd.Decimal
	if !decimalText.MatchString(text) {
		return Money{}, fmt.Errorf("%s is not an amount; write it like 1234.50, with no separators or currency", quote(text))
	}
	if _, _, err := d.SetString(text); err != nil {
		return Money{}, fmt.Errorf("%s is not an amount: %w", quote(text), err)
	}
	m, err := fit(&d)
	if err != nil {
		return Money{}, fmt.Errorf("%s is out of range: money has %d digits, and at most %d decimal places", quote(text), MoneyDigits, MoneyScale)
	}
	return m, nil
}

// MoneyOf returns a whole amount.
func MoneyOf(n int64) Money {
	var m Money
	m.d.SetInt64(n)
	return m
}

// fit brings d within the bounds by adding or dropping zeros alone.
func fit(d *apd.Decimal) (Money, error) {
	if d.IsZero() {
		return Money{apd.Decimal{Exponent: min(0, max(d.Exponent, -MoneyScale))}}, nil
	}
	exponent := max(min(d.Exponent, 0), -MoneyScale, d.Exponent+int32(d.NumDigits())-MoneyDigits)
	if exponent > 0 {
		return Money{}, errMoneyOverflow
	}
	if exponent == d.Exponent {
		return Money{*d}, nil
	}
	var m Money
	if flags, err := exact.WithPrecision(MoneyDigits).Quantize(&m.d, d, exponent); err != nil || flags.Inexact() {
		return Money{}, errMoneyOverflow
	}
	return m, nil
}

// String writes m with its scale, and never with an exponent.
func (m Money) String() string { return m.d.Text('f') }

// Compare returns -1, 0 or 1. The scale does not count.
func (m Money) Compare(other Money) int { return m.d.Cmp(&other.d) }

// Float returns the nearest float.
func (m Money) Float() float64 {
	f, _ := m.d.Float64() // The bounds of Money lie within those of a float.
	return f
}

// Int returns the whole part of m.
func (m Money) Int() (int64, error) {
	var whole apd.Decimal
	m.d.Modf(&whole, nil)
	n, err := whole.Int64()
	if err != nil {
		return 0, errIntOverflow
	}
	return n, nil
}

// Round returns m with that many decimal places. A negative number rounds to tens, hundreds and so on.
func (m Money) Round(places int64, mode apd.Rounder) (Money, error) {
	if places < -MoneyDigits || places > MoneyScale {
		return Money{}, fmt.Errorf("cannot round to %d places; use %d to %d", places, -MoneyDigits, MoneyScale)
	}
	// Adding a large number of the same sign leaves no rounding to zero digits, where apd ignores the mode.
	offset := apd.New(1, MoneyDigits+1)
	offset.Negative = m.d.Negative
	context := exact.WithPrecision(2*MoneyDigits + MoneyScale)
	context.Rounding = mode
	var d apd.Decimal
	steps := apd.MakeErrDecimal(context)
	steps.Sub(&d, steps.Quantize(&d, steps.Add(&d, &m.d, offset), int32(-places)), offset)
	if steps.Err() != nil {
		return Money{}, errMoneyOverflow
	}
	return fit(&d)
}

func (m Money) apply(op Op, other Money) (Money, error) {
	if (op == Divide || op == Remainder) && other.d.IsZero() {
		return Money{}, errDivideByZero
	}
	var d apd.Decimal
	var err error
	switch op {
	case Add:
		_, err = exact.Add(&d, &m.d, &other.d)
	case Subtract:
		_, err = exact.Sub(&d, &m.d, &other.d)
	case Multiply:
		_, err = exact.Mul(&d, &m.d, &other.d)
	case Remainder:
		_, err = exact.WithPrecision(MoneyDigits+MoneyScale).Rem(&d, &m.d, &other.d)
	default:
		err = divide(&d, &m.d, &other.d)
	}
	if err != nil {
		return Money{}, errMoneyOverflow
	}
	return fit(&d)
}

// divide gives the quotient the scale that people expect: 10.00 / 4 is 2.50, and 1 / 8 is 0.125.
func divide(d, x, y *apd.Decimal) error {
	if _, err := dividing.Quo(d, x, y); err != nil {
		return err
	}
	d.Reduce(d)
	// Adding a zero of the preferred scale pads the digits out to it.
	_, err := exact.Add(d, d, apd.New(0, x.Exponent-y.Exponent))
	return err
}

// amount is equal for equal amounts, whatever their scale.
func (m Money) amount() string {
	var d apd.Decimal
	d.Reduce(&m.d)
	return d.Text('f')
}

// Share takes part/whole of m, rounded away from zero at m's own scale, and also returns what is left.
func (m Money) Share(part, whole int64) (share, rest Money, err error) {
	units := new(apd.BigInt).Mul(&m.d.Coeff, apd.NewBigInt(part))
	units.Quo(units.Add(units, apd.NewBigInt(whole-1)), apd.NewBigInt(whole))
	d := apd.NewWithBigInt(units, m.d.Exponent)
	d.Negative = m.d.Negative
	if share, err = fit(d); err == nil {
		rest, err = m.apply(Subtract, share)
	}
	return share, rest, err
}
