package value_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

func TestIntsAreExactOrOverflow(t *testing.T) {
	random := evietest.NewRandom(nil, 1)
	for op, exact := range []func(z, x, y *big.Int) *big.Int{
		value.Add: (*big.Int).Add, value.Subtract: (*big.Int).Sub, value.Multiply: (*big.Int).Mul,
		value.Divide: (*big.Int).Quo, value.Remainder: (*big.Int).Rem,
	} {
		for range 2000 {
			x, y := random.Value(types.Of(types.Int)).(int64), random.Value(types.Of(types.Int)).(int64)
			var want value.Value
			if y != 0 || value.Op(op) < value.Divide {
				if z := exact(new(big.Int), big.NewInt(x), big.NewInt(y)); z.IsInt64() {
					want = z.Int64()
				}
			}
			if got, err := value.Apply(value.Op(op), x, y); (err != nil) != (want == nil) || err == nil && got != want {
				t.Fatalf("%d %s %d gives %v, %v; want %v", x, value.Op(op), y, got, err, want)
			}
		}
	}
}

func TestMoneyIsExactOrOverflows(t *testing.T) {
	random := evietest.NewRandom(nil, 1)
	fraction := func(v value.Value) *big.Rat {
		r, _ := new(big.Rat).SetString(value.Text(v))
		return r
	}
	for op, exact := range []func(z, x, y *big.Rat) *big.Rat{value.Add: (*big.Rat).Add, value.Subtract: (*big.Rat).Sub, value.Multiply: (*big.Rat).Mul} {
		for range 1000 {
			x, y := random.Value(types.Of(types.Money)), random.Value(types.Of(types.Money))
			want := exact(new(big.Rat), fraction(x), fraction(y))
			places, _ := want.FloatPrec()
			_, tooLong := value.ParseMoney(want.FloatString(places))
			if got, err := value.Apply(value.Op(op), x, y); (err != nil) != (tooLong != nil) || err == nil && fraction(got).Cmp(want) != 0 {
				t.Fatalf("%v %s %v gives %v, %v; want %s", x, value.Op(op), y, got, err, want.FloatString(places))
			}
		}
	}
}

func TestASetKeepsItsOrderThroughAnyChanges(t *testing.T) {
	random, set := evietest.NewRandom(nil, 1), &value.Set{}
	var want []value.Value
	for round := range 5000 {
		var x value.Value = random.Int64N(30)
		mutation := value.Insert
		// The set grows and shrinks by turns, past the size at which it gets an index.
		if random.IntN(10) < 1+8*(round/200%2) {
			mutation, want = value.Delete, slices.DeleteFunc(want, func(y value.Value) bool { return x == y })
		} else if !slices.Contains(want, x) {
			want = append(want, x)
		}
		if err := value.Mutate(set, mutation, []value.Value{x}); err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(set.All()); !slices.Equal(got, want) || set.Len() != len(want) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}
