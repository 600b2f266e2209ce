package builtin_test

import (
	"errors"
	"math"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/evie/evietest"
)

func same[T any](x T) T { return x }

type parcel struct {
	Code   string `evie:"label"`
	Weight *int
	Inner  *parcel
	Note   string `evie:"-"`
}

// callNative declares f with a signature such as "int f(int x)", and returns the text of a call.
func callNative(signature string, f any, call string) (string, error) {
	return evietest.Snippet{
		Declarations: "native function " + signature + `;
			enum Size { SMALL, LARGE }
			abstract message Any { }
			message Parcel { string(5) label; optional int weight; optional Parcel inner; Size size = SMALL; }`,
		Body:    "return text(" + call + ");",
		Natives: map[string]any{"f": f},
	}.Run()
}

func TestValuesCrossToGoAndBack(t *testing.T) {
	type place struct{ Lat, Lon float64 }
	for _, c := range []struct {
		typ         string
		f           any
		given, want string
	}{
		{"bool", same[bool], "true", "true"},
		{"int", same[int8], "-128", "-128"},
		{"int", same[*int], "null", "null"},
		{"float", same[float64], "0.1", "0.1"},
		{"money", same[string], "19.90", "19.90"},
		{"money", func(x *big.Int) *big.Int { return x.Mul(x, x) }, "10000000000", "100000000000000000000"},
		{"string", netip.Addr.Next, `"192.0.2.1"`, "192.0.2.2"},
		{"Size", strings.ToUpper, "LARGE", "LARGE"},
		{"time", func(t time.Time) time.Time { return t.In(time.FixedZone("", 3600)) }, `time("2030-01-31T09:00:00Z")`, "2030-01-31T09:00:00Z"},
		{"date", func(time.Time) time.Time { return time.Date(2030, 2, 1, 0, 30, 0, 0, time.FixedZone("", 3600)) }, `date("2030-01-31")`, "2030-02-01"},
		{"duration", same[time.Duration], "secs(90)", "1m30s"},
		{"point", same[place], "point(52.5, 13.4)", "point(52.5, 13.4)"},
		{"List<int>", func(xs []int) []int { return append(xs, 1) }, "[1]", "[1, 1]"},
		{"Set<int>", func(xs []int) []int { return append(xs, 1, 2) }, "[1]", "[1, 2]"},
		{"List<int>", func([]int) []int { return nil }, "[1]", "[]"},
		{"Map<int, string>", func(m map[int]string) map[int]string { m[10], m[9], m[-1] = "a", "b", "c"; return m }, "[]", "{-1: c, 9: b, 10: a}"},
		{"Parcel", func(p parcel) parcel { return *p.Inner }, `new Parcel(label := "a", inner := new Parcel(label := "b", weight := 2))`, "Parcel(label := b, weight := 2, size := SMALL)"},
	} {
		if got, err := callNative(c.typ+" f("+c.typ+" x)", c.f, "f("+c.given+")"); got != c.want || err != nil {
			t.Errorf("%s as %T: got %s, %v; want %s", c.given, c.f, got, err, c.want)
		}
	}
}

func TestNativeFaultsSayWhatIsWrong(t *testing.T) {
	endless := &parcel{}
	endless.Inner = endless
	for _, c := range []struct {
		signature  string
		f          any
		call, want string
	}{
		// When the rules are compiled.
		{"int f()", 7, "f()", "it must be a function"},
		{"int f(int x)", func(...int) int { return 0 }, "f(1)", "a fixed number of parameters"},
		{"int f()", same[int], "f()", "it takes 1 arguments, and the declaration 0"},
		{"int f()", func() error { return nil }, "f()", "it must return int"},
		{"int f(int x)", same[time.Duration], "f(1)", "time.Duration cannot carry int; use int64"},
		{"money f(money x)", same[float64], "f(1)", "float64 cannot carry money"},
		{"Parcel f()", func() (p struct{ Colour string }) { return p }, "f()", "Parcel has no field for"},
		// When they run.
		{"int f()", func() (int, error) { return 0, errors.New("out of stock") }, "f()", "f: out of stock"},
		{"int f()", func() int { panic("boom") }, "f()", "the Go function panicked: boom"},
		{"int f(int x)", same[int8], "f(128)", "128 does not fit in int8"},
		{"int f(int x)", same[int], "f(null)", "a pointer in Go would take it"},
		{"float f()", math.NaN, "f()", "f: result:"},
		{"string f()", func() string { return "\xff" }, "f()", "not valid UTF-8"},
		{"string(2) f()", func() string { return "abc" }, "f()", "f: result:"},
		{"money f()", func() string { return "1,50" }, "f()", "is not an amount"},
		{"Size f()", func() string { return "HUGE" }, "f()", `no value "HUGE"`},
		{"Any f()", func() struct{} { return struct{}{} }, "f()", "Any is abstract"},
		{"Parcel f()", func() struct{} { return struct{}{} }, "f()", "label"},
		{"Parcel f()", func() *parcel { return endless }, "f()", "nested more than 200 deep"},
		{"string f()", func() *fragile { return &fragile{} }, "f()", "panicked"},
		{"int f(string x)", func(fragile) int { return 0 }, `f("x")`, "panicked"},
	} {
		if got, err := callNative(c.signature, c.f, c.call); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %T: got %s, %v; want %s", c.signature, c.f, got, err, c.want)
		}
	}
}

// fragile is the program's code too, though the bridge is what calls it.
type fragile struct{}

func (fragile) MarshalText() ([]byte, error) { panic("writing") }
func (*fragile) UnmarshalText([]byte) error  { panic("reading") }
