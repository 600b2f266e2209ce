package worklist

import (
	"encoding/json"
	"strings"
	"testing"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestTheLogTellsOfAGapWhereItHasDroppedChanges(t *testing.T) {
	var log changeLog
	read := func(after *recordv1.ListsCursor) *recordv1.ListsAnswer {
		answer := &recordv1.ListsAnswer{}
		log.read(&recordv1.ListsQuery{After: after, NewEpoch: 7}, answer)
		return answer
	}
	crowd, start := make([]string, mostLogged*2/3), read(nil).Cursor
	log.add("first", crowd)
	middle := read(start).Cursor
	log.add("second", crowd)
	if !read(start).Gap {
		t.Error("the first change is missing, and no gap says so")
	}
	if rest := read(middle); rest.Gap || len(rest.Changes) != 1 || rest.Changes[0].Job != "second" {
		t.Errorf("after the first change come %d, and a gap is %v", len(rest.Changes), rest.Gap)
	}
}

func TestAbridge(t *testing.T) {
	long := strings.Repeat("x", largestWholeOffer)
	for _, c := range []struct{ inputs, schema, want string }{
		{`{"list":["` + long[:300] + `"]}`, "", `{"list":["` + long[:300] + `"]}`},
		{`{"n":9223372036854775807,"parts":["` + long + `"],"at":{"lat":1.50}}`, "", `{"n":9223372036854775807,"at":{"lat":1.50}}`},
		{`{"a\"b":"\n` + strings.Repeat("é", largestWholeOffer) + `"}`, "", `{"a\"b":"\n` + strings.Repeat("é", 99) + `…"}`},
		{`{"` + long + `":1,"n":2}`, "", `{"n":2}`},
		{`{"n":1}`, long, `{"n":1}`},
		{"", long + "x", `{}`},
	} {
		a := &batonv1.Activity{Inputs: c.inputs, ResultSchema: c.schema}
		if abridge(a); a.Inputs != c.want || a.ResultSchema != "" || a.Abridged != (c.inputs != c.want || c.schema != "") {
			t.Errorf("%.60s becomes %v, and not %s", c.inputs, a, c.want)
		}
	}
	many := &batonv1.Activity{Inputs: "{" + strings.Repeat(`"field":12345,`, 1000) + `"last":0}`}
	if abridge(many); len(many.Inputs) > abridgedInputs+2 || !json.Valid([]byte(many.Inputs)) {
		t.Errorf("many short values become %s", many.Inputs)
	}
}
