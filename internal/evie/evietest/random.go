package evietest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// Sample declares sample.All, which has a field of every type that a partner can send.
const Sample = `package sample;
enum Size { SMALL, LARGE }
service Shop { }
abstract message Vehicle { string(8) plate; }
message Van extends Vehicle { int load; }
message Bike extends Vehicle { }
message Line { money price; int count = 1; }
message Gift extends Line { string to; }
message All {
    optional bool flag; optional int n; optional float x; optional money sum; optional string text; optional string(3) code;
    optional time at; optional date day; optional duration wait; optional point place; optional file photo;
    optional Size size; optional Shop shop; optional Line line; optional Vehicle vehicle; optional All next;
    List<int> ints; List<bool> flags; List<float> xs; Set<Size> sizes; Set<money> sums; List<Line> lines; List<List<string>> rows;
    Map<string, money> prices; Map<int, Set<date>> days; Map<point, List<int>> spots; Map<Line, Vehicle> loads;
    List<Map<Size, time>> plans;
}`

// Random makes values, with a liking for the ends of each range.
type Random struct {
	*rand.Rand
	catalog *types.Catalog
}

// NewRandom returns a source of values that follows from the seed.
func NewRandom(catalog *types.Catalog, seed int) Random {
	return Random{rand.New(rand.NewPCG(uint64(seed), 0)), catalog}
}

func oneOf[T any](r Random, choices ...T) T { return choices[r.IntN(len(choices))] }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Event returns an event of exactly that type.
func (r Random) Event(m *types.Message) *value.Event {
	var fields []value.Field
	for _, f := range m.Fields {
		if f.Required() || r.IntN(2) == 0 {
			fields = append(fields, value.Field{Name: f.Name, Value: r.Value(f.Type)})
		}
	}
	return must(value.NewEvent(m, fields))
}

// Value returns a value of a type, never null.
func (r Random) Value(t *types.Type) value.Value {
	switch t.Kind {
	case types.MessageKind:
		kinds := value.Subtypes(r.catalog, t.Message)
		if !t.Message.Abstract {
			kinds = append(kinds, t.Message)
		}
		return r.Event(oneOf(r, kinds...))
	case types.Map:
		m := &value.Map{}
		for range r.IntN(3) {
			m.Put(r.Value(t.Key), r.Value(t.Elem))
		}
		return m
	case types.List, types.Set:
		elements := make([]value.Value, oneOf(r, 0, 1, 2, 3, 12))
		for i := range elements {
			elements[i] = r.Value(t.Elem)
		}
		return value.NewCollection(t.Kind, elements...)
	}
	return r.scalar(t)
}

func (r Random) scalar(t *types.Type) value.Value {
	whole := oneOf(r, 0, -1, math.MinInt64, math.MaxInt64, 1<<53+1, r.Int64N(100), int64(r.Uint64()))
	instant := oneOf(r, time.Time{}, time.Unix(0, 0), time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC), time.Unix(0, whole)).UTC()
	switch t.Kind {
	case types.Bool:
		return r.IntN(2) == 0
	case types.Int:
		return whole
	case types.Float:
		return oneOf(r, 0, 0.1, math.MaxFloat64, math.SmallestNonzeroFloat64, float64(whole), r.NormFloat64()*math.Pow10(r.IntN(60)-30))
	case types.Money:
		return must(value.ParseMoney(oneOf(r, "0", "0.10", strings.Repeat("9", 34), "-1e-64", fmt.Sprintf("%d.%02d", whole, r.IntN(100)))))
	case types.Time:
		return instant
	case types.Date:
		return must(value.DateOf(instant))
	case types.Duration:
		return time.Duration(whole)
	case types.Point:
		return value.Point{Lat: oneOf(r, 0, -90, 90*r.Float64()), Lon: oneOf(r, 0, 180, -180*r.Float64())}
	case types.File:
		return value.File("f1")
	case types.EnumKind:
		return value.Enum(oneOf(r, t.Enum.Values...))
	case types.ServiceKind:
		return value.Service("shop")
	case types.ActivityKind:
		return value.Activity("a1")
	}
	text := []rune(oneOf(r, "", "a", "{", "\"\\\n\x00", "é😀\u2028", "Europe/Berlin", "09:00", strings.Repeat("long ", 40)))
	if t.MaxLen > 0 {
		text = text[:min(len(text), t.MaxLen)]
	}
	return string(text)
}
