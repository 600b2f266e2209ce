package worklist

import "testing"

func TestSchemaFaultsAreInPlainWords(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`{"type":"boolean"}`, `"yes"`, "must be true or false, not a string"},
		{`{"type":["integer","null"]}`, `[]`, "must be null or a whole number, not a list"},
		{`{"minimum":0.25}`, `0`, "must be at least 0.25"},
		{`{"maximum":9007199254740993}`, `9007199254740994`, "must be at most 9007199254740993"},
		{`{"exclusiveMinimum":0}`, `0`, "must be more than 0"},
		{`{"exclusiveMaximum":1}`, `1`, "must be less than 1"},
		{`{"multipleOf":0.01}`, `0.005`, "must be a multiple of 0.01"},
		{`{"minLength":1}`, `""`, "must have 1 or more characters"},
		{`{"maxLength":1}`, `"ab"`, "must have 1 or fewer characters"},
		{`{"minItems":2}`, `[1]`, "must have 2 or more items"},
		{`{"maxItems":0}`, `[1]`, "must have 0 or fewer items"},
		{`{"format":"date"}`, `"4 March"`, "must be a valid date, such as 2030-03-04"},
	} {
		faults := validate(`{"properties":{"x":`+c.schema+`}}`, `{"x":`+c.value+`}`)
		if len(faults) != 1 || faults[0].GetPath() != "x" || faults[0].GetMessage() != c.want {
			t.Errorf("%s against %s gives %v, want %q", c.value, c.schema, faults, c.want)
		}
	}
}
