package value_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

func sample(t testing.TB) (*types.Catalog, *types.Message) {
	catalog := evietest.Catalog(t, evietest.Sample)
	return catalog, catalog.Messages["sample.All"]
}

func TestJSONIsReadExactly(t *testing.T) {
	catalog, all := sample(t)
	for input, want := range map[string]string{
		``:                                             `All()`,
		"\ufeff{\r\n\"n\": 1\r\n}\r\n":                 `n := 1`,
		`{"n": null, "ints": null}`:                    `All()`,
		`{"n": 9007199254740993}`:                      `n := 9007199254740993`,
		`{"n": "-9223372036854775808"}`:                `n := -9223372036854775808`,
		`{"n": 9.007199254740993e15}`:                  `n := 9007199254740993`,
		`{"sum": 0.10}`:                                `sum := 0.10`,
		`{"sum": 1234567890123456789.01}`:              `sum := 1234567890123456789.01`,
		`{"sum": "1.5E3"}`:                             `sum := 1500`,
		`{"code": "é😀ß"}`:                              `code := é😀ß`,
		`{"at": "2030-01-31 09:00:00.5+0530"}`:         `at := 2030-01-31T03:30:00.5Z`,
		`{"wait": "90s"}`:                              `wait := 1m30s`,
		`{"sums": [1.0, 1.00, 2]}`:                     `sums := [1.0, 2]`,
		`{"prices": {"b": 1, "a": 2}}`:                 `prices := {b: 1, a: 2}`,
		`{"line": {"price": 2}}`:                       `line := Line(price := 2, count := 1)`,
		`{"vehicle": {"plate": "X", "@type": "Bike"}}`: `vehicle := Bike(plate := X)`,
		`{"spots": [{"key": {"lat": 1, "lon": 2}}]}`:   `spots := {point(1, 2): []}`,
	} {
		e, unknown, err := value.FromJSON(catalog, all, []byte(input), value.Options{})
		if err != nil || unknown != nil {
			t.Errorf("%s: %v, unknown %v", input, err, unknown)
			continue
		}
		got := "All()"
		for _, f := range all.Fields {
			if e.Has(f) {
				got = f.Name + " := " + value.Text(e.Get(f))
			}
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", input, got, want)
		}
	}
}

func TestJSONIsRefusedByFieldPath(t *testing.T) {
	catalog, all := sample(t)
	for _, c := range [][2]string{
		{`[]`, `data: must be an object with the fields of All, not a list`},
		{`{"flag": "true"}`, `flag: must be true or false, not a string`},
		{`{"text": 7}`, `text: must be a string, not a number`},
		{`{"ints": [1, null]}`, `ints[1]: must be a whole number, not null`},
		{`{"Flag": true}`, `flag: is written "Flag", and letter case matters; write "flag"`},
		{`{"lines": [{"PRICE": 1}]}`, `lines[0].price: is written "PRICE", and letter case matters; write "price"`},
		{`{"lines": [{"price": 1}, {"prise": 1}]}`, `lines[1].price: is required; is the unknown field "prise" meant to be "price"?`},
		{`{"line": {"price": null}}`, `line.price: must be an amount like "1234.50", not null`},
		{`{"at": "2030-01-31T09:00:00"}`, `at: "2030-01-31T09:00:00" has no offset`},
		{`{"at": "2030-02-30T09:00:00Z"}`, `at: there is no such time`},
		{`{"at": "0001-01-01T00:00:00+01:00"}`, `at: out of range`},
		{`{"day": "01/02/2030"}`, `day: "01/02/2030" is not a date; write year-month-day`},
		{`{"wait": "PT1H"}`, `wait: "PT1H" is not a duration`},
		{`{"n": 9223372036854775808}`, `n: "9223372036854775808" is out of range`},
		{`{"n": 1.5}`, `n: "1.5" is not a whole number`},
		{`{"x": 1e400}`, `x: "1e400" is out of range`},
		{`{"sum": 1e34}`, `sum: "1e34" is out of range`},
		{`{"sum": 1e999999999}`, `sum: "1e999999999" is not an amount`},
		{`{"sum": "1,234.50"}`, `sum: "1,234.50" is not an amount`},
		{`{"code": "four"}`, `code: the text is too long: it has 4 characters`},
		{`{"size": "small"}`, `size: Size has no value "small"; did you mean "SMALL"?`},
		{`{"place": {"lat": 91, "lon": 0}}`, `place: there is no point at lat 91`},
		{`{"place": {"lat": 1, "lng": 0}}`, `place.lon: is required`},
		{`{"vehicle": {"plate": "X"}}`, `vehicle.@type: is required, because Vehicle is abstract; use one of Bike, Van`},
		{`{"prices": {"a.b": true}}`, `prices["a.b"]: must be an amount`},
		{`{"next": {"n": 1, "n": 2}}`, `next.n: is given twice`},
		{`{"days": {"1": [], "1.0": []}}`, `days["1.0"]: the key "1" is given twice`},
		{`{"n": "x", "loads": [` + strings.Repeat(`{"key": {"price": 1}, "value": {"@type": "Bike", "plate": ""}},`, 2) + `1]}`, `n: "x" is not a whole`},
		{"{\"text\": \"\xff\"}", `text: is not valid JSON at line 1, column 11`},
		{"{\n\"n\": 1,\n}", `data: is not valid JSON at line 2`},
		{`{"n": 1`, `it ends too soon`},
		{`{} {}`, `more follows the end of the object`},
		{"\xff\xfe{\x00}\x00", `data: is in UTF-16`},
	} {
		if _, _, err := value.FromJSON(catalog, all, []byte(c[0]), value.Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s gives %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestEveryProblemAndUnknownFieldIsNamed(t *testing.T) {
	catalog, all := sample(t)
	_, unknown, err := value.FromJSON(catalog, all, []byte(`{"n": [], "old": {}, "line": {"vat": 1}, "shop": "gone"}`),
		value.Options{Service: func(string, *types.Service) error { return errors.New("is not registered") }})
	if want := "n: must be a whole number, not a list\nline.price: is required\nshop: is not registered"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(unknown, []string{"old", "line.vat"}) {
		t.Errorf("unknown fields are %v", unknown)
	}
}

func TestLimitsActBeforeMemoryIsSpent(t *testing.T) {
	const many = 80_000
	catalog := evietest.Catalog(t, `package p; message M { List<M> ms; List<int> ints; string terms = "`+strings.Repeat("x", 10_000)+`"; }`)
	for _, c := range [][2]string{
		{strings.Repeat(`{"ms":[`, many), "is nested more than 64 deep"},
		{`{"unknown":` + strings.Repeat(`[`, many), "is nested more than 64 deep"},
		{`{"ints":[` + strings.Repeat(`"x",`, many) + `1]}`, "has more problems, which are not listed"},
		{`{"ms":[` + strings.Repeat(`{},`, many) + `{}]}`, "once its defaults are filled in"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := value.FromJSON(catalog, catalog.Messages["p.M"], []byte(c[0]), value.Options{})
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), c[1]) || spent > 32<<20 {
			t.Errorf("%.20s… took %d bytes and gives %.200v", c[0], spent, err)
		}
	}
}

func TestADraftHoldsOnlyWhatWasGiven(t *testing.T) {
	catalog, _ := sample(t)
	draft, _, err := value.FromJSON(catalog, catalog.Messages["sample.Gift"], []byte(`{"price": 1}`), value.Options{Partial: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range draft.Type.Fields {
		if draft.Has(f) != (f.Name == "price") {
			t.Errorf("that it holds %s is %t", f.Name, draft.Has(f))
		}
	}
}
