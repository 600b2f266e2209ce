package schema_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/baton/baton/internal/evie/evietest"
	"github.com/baton/baton/internal/evie/schema"
	"github.com/baton/baton/internal/evie/value"
)

func validator(t *testing.T, document []byte, fragment string) func([]byte) error {
	t.Helper()
	parse := func(text []byte) any {
		v, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		return v
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", parse(document)); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("schema.json" + fragment)
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error { return compiled.Validate(parse(text)) }
}

func TestTheSchemaAcceptsWhatBatonSends(t *testing.T) {
	catalog := evietest.Catalog(t, evietest.Sample)
	validate := validator(t, schema.JSONBundle(catalog, schema.Messages(catalog)), "#/$defs/sample.All")
	for seed := range 100 {
		text := value.AppendJSON(nil, evietest.NewRandom(catalog, seed).Event(catalog.Messages["sample.All"]))
		if err := validate(text); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
	}
}

func TestTheSchemaAndBatonAgreeOnEveryValueInEveryField(t *testing.T) {
	catalog := evietest.Catalog(t, evietest.Sample)
	all := catalog.Messages["sample.All"]
	validate := validator(t, schema.JSON(catalog, all), "")
	for _, given := range []string{
		`null`, `true`, `0`, `-7`, `3.0`, `1.5`, `1e3`, `9223372036854775807`, `9223372036854775808`, `1e33`, `1e34`,
		`""`, `"7"`, `"-7.25"`, `"1,5"`, `"true"`, `"é😀ß"`, `"four"`, `"SMALL"`, `"small"`, `"90s"`, `"1h30m"`, `"2d"`, `"PT1H"`,
		`"2030-01-31"`, `"2030-02-30"`, `"2030-01-31T09:00:00"`, `"2030-01-31T09:00:00.5+01:00"`, `"2030-01-31T25:00:00Z"`,
		`[]`, `[null]`, `[1, 1]`, `[true]`, `["SMALL"]`, `[["a"], []]`, `[{"price": 1}]`, `[{}]`, `[{"SMALL": "2030-01-31T09:00:00Z"}]`, `[{"TINY": 1}]`,
		`{}`, `{"lat": 1, "lon": 2}`, `{"lat": 91, "lon": 2}`, `{"lat": 1}`, `{"a": "1.50"}`, `{"1": ["2030-01-31"]}`, `{"a": null}`,
		`{"price": 1, "count": null}`, `{"price": null}`, `{"price": 1, "@type": "Gift"}`, `{"price": 1, "to": "ana", "@type": "sample.Gift"}`,
		`{"plate": "X"}`, `{"plate": "X", "@type": "Bike"}`, `{"plate": "X", "@type": "Van"}`, `{"plate": "X", "@type": "Vehicle"}`,
		`[{"key": {"lat": 1, "lon": 2}, "value": [1]}]`, `[{"key": {"lat": 1, "lon": 2}}]`, `[{"value": [1]}]`,
	} {
		for _, f := range all.Fields {
			text := fmt.Appendf(nil, `{%q: %s}`, f.Name, given)
			_, _, baton := value.FromJSON(catalog, all, text, value.Options{})
			if described := validate(text); (baton == nil) != (described == nil) {
				t.Errorf("%s\nBaton: %v\nthe schema: %v", text, baton, described)
			}
		}
	}
}
