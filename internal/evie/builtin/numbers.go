package builtin

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

var numberFunctions = []*Function{
	quick("money round(money x, int places)", "To that many decimal places, a half away from zero. Negative places round to tens, hundreds and so on.",
		roundMoney(apd.RoundHalfUp)),
	quick("float round(float x, int places)", "The same for a float, as it is written: `round(2.675, 2)` is 2.68.", roundFloat),
	quick("int round(float x)", "The nearest int, a half away from zero.", toInt(math.Round)),
	quick("money roundEven(money x, int places)", "Like `round`, but a half goes to the even digit.", roundMoney(apd.RoundHalfEven)),
	quick("money floor(money x, int places)", "Down, to that many places.", roundMoney(apd.RoundFloor)),
	quick("int floor(float x)", "The greatest int not above `x`.", toInt(math.Floor)),
	quick("money ceil(money x, int places)", "Up, to that many places.", roundMoney(apd.RoundCeiling)),
	quick("int ceil(float x)", "The least int not below `x`.", toInt(math.Ceil)),
	quick("Signed abs(Signed x)", "`x` without its sign.", try1(abs)),
	define("Ordered min(Ordered a, Ordered b)", "The lesser; `a` if they are equal.", func(c call) (value.Value, error) { return extreme(c.args, -1) }),
	define("Ordered max(Ordered a, Ordered b)", "The greater; `a` if they are equal.", func(c call) (value.Value, error) { return extreme(c.args, 1) }),
	quick("float sqrt(float x)", "The square root.", try1(func(x float64) (float64, error) {
		if x < 0 {
			return 0, fmt.Errorf("%v is negative", x)
		}
		return math.Sqrt(x), nil
	})),
	quick("float pow(float x, float y)", "`x` to the power `y`.",
		func(c call) (value.Value, error) { return value.FloatOf(math.Pow(c.float(0), c.float(1))) }),
	quick("int int(money x)", "The whole part.", try1(value.Money.Int)),
	quick("int int(float x)", "The whole part.", toInt(math.Trunc)),
	define("int int(string s)", "Reads a whole number.", parsing(types.Int)),
	quick("float float(money x)", "The nearest float.", of1(value.Money.Float)),
	quick("float float(float x)", "Widens an int, as in `float(a) / b`.", of1(func(x float64) float64 { return x })),
	define("float float(string s)", "Reads a number.", parsing(types.Float)),
	quick("money money(money x)", "Widens an int, as in `money(a) / b`.", of1(func(x value.Money) value.Money { return x })),
	quick("money money(float x)", "The amount that the float is written as: `money(0.1)` is exactly 0.1.", try1(floatMoney)),
	define("money money(string s)", "Reads an amount exactly.", parsing(types.Money)),
	define("bool isNumber(string s)", "Whether `money(s)` would succeed.", of1(func(s string) bool {
		_, err := value.ParseMoney(s)
		return err == nil
	})),
	define("List<money> allocate(money total, List<int> shares)",
		"Divides an amount by shares at its own scale, losing nothing: `allocate(100.00, [1, 1, 1])` is `[33.34, 33.33, 33.33]`.", allocate),
}

func roundMoney(mode apd.Rounder) body {
	return func(c call) (value.Value, error) { return c.args[0].(value.Money).Round(c.int(1), mode) }
}

func floatMoney(x float64) (value.Money, error) {
	return value.ParseMoney(strconv.FormatFloat(x, 'e', -1, 64))
}

func roundFloat(c call) (value.Value, error) {
	m, err := floatMoney(c.float(0))
	if err != nil && math.Abs(c.float(0)) < 1 {
		return 0.0, nil // Too small for money, as the remainder of a cancellation may be.
	}
	if err != nil && c.int(1) >= 0 {
		return c.float(0), nil // Too large for money, and so a whole number.
	}
	if err == nil {
		m, err = m.Round(c.int(1), apd.RoundHalfUp)
	}
	return m.Float(), err
}

func toInt(round func(float64) float64) body {
	return try1(func(x float64) (int64, error) { return value.IntOf(round(x)) })
}

func abs(x value.Value) (value.Value, error) {
	var zero value.Value = int64(0)
	if _, ok := x.(time.Duration); ok {
		zero = time.Duration(0)
	}
	if order, err := value.Compare(x, zero); err != nil || order >= 0 {
		return x, err
	}
	return value.Negate(x)
}

// extreme returns the first of the least values, for sign -1, or of the greatest, for 1. Of none it returns null.
func extreme(values []value.Value, sign int) (best value.Value, _ error) {
	for i, v := range values {
		if i == 0 {
			best = v
		}
		order, err := value.Compare(v, best)
		if err != nil {
			return nil, err
		}
		if order == sign {
			best = v
		}
	}
	return best, nil
}

// allocate gives each share what is left times its part of the shares left, rounded away from zero.
// So the last share takes exactly the rest, and odd cents go to the first.
func allocate(c call) (value.Value, error) {
	left, shares := c.args[0].(value.Money), elements(c.collection(1))
	sharesLeft, err := sum(int64(0), shares)
	if err != nil {
		return nil, err
	}
	if least, _ := extreme(shares, -1); sharesLeft.(int64) == 0 || least.(int64) < 0 {
		return nil, errors.New("no share may be negative, and one must be above zero")
	}
	if err := c.Spend(8*len(shares), 0); err != nil {
		return nil, err
	}
	parts, whole := &value.List{}, sharesLeft.(int64)
	for _, share := range shares {
		var part value.Money
		if part, left, err = left.Share(share.(int64), max(whole, 1)); err != nil {
			return nil, err
		}
		parts.Add(part)
		whole -= share.(int64)
	}
	return parts, nil
}
