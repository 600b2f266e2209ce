package builtin_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/evie/builtin"
	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// purse is a budget in bytes, of which an operation takes 16.
type purse struct{ left int }

func (*purse) Now() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

func (p *purse) Spend(operations, bytes int) error {
	if p.left -= 16*operations + bytes; p.left < 0 {
		return errors.New("spent")
	}
	return nil
}

// Arguments are at the ends of their ranges, and some are far larger than the budget.
func TestEveryFunctionStaysWithinASmallBudget(t *testing.T) {
	catalog := evietest.Catalog(t, evietest.Sample)
	random, long := evietest.NewRandom(catalog, 1), strings.Repeat("a", 2<<20)
	argument := func(of *types.Type) value.Value {
		switch v := random.Value(of); {
		case of.Kind == types.String && random.IntN(6) == 0:
			return long
		case of.Kind == types.List && random.IntN(6) == 0:
			return value.NewCollection(types.List, slices.Repeat([]value.Value{random.Value(of.Elem)}, 100_000)...)
		default:
			return v
		}
	}
	for _, name := range builtin.Names() {
		for _, f := range builtin.Lookup(name) {
			for i := 0; f.Call != nil && i < 20; i++ {
				var args []value.Value
				for _, p := range f.Params {
					args = append(args, argument(concrete(catalog, p.Type)))
				}
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				_, err := f.Call(&purse{16 << 10}, args)
				runtime.ReadMemStats(&after)
				if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<20 {
					t.Errorf("%s took %d bytes, and gave the error %.100v", f, spent, err)
					break
				}
			}
		}
	}
}

// concrete puts a type in the place of each type variable.
func concrete(catalog *types.Catalog, t *types.Type) *types.Type {
	switch {
	case t == nil:
		return nil
	case t.Kind == types.EnumKind && t.Enum == nil:
		return &types.Type{Kind: t.Kind, Enum: catalog.Enums["sample.Size"]}
	case t.Kind == types.EnumKind:
		return types.Of(types.Int)
	case t.Kind == types.MessageKind:
		return &types.Type{Kind: t.Kind, Message: catalog.Messages["sample.Line"]}
	case t.Kind == types.Invalid:
		return &types.Type{Kind: types.List, Elem: concrete(catalog, t.Elem)}
	}
	return &types.Type{Kind: t.Kind, Key: concrete(catalog, t.Key), Elem: concrete(catalog, t.Elem)}
}
