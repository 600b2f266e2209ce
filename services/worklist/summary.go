package worklist

import (
	"cmp"

	"github.com/baton/baton/internal/domain/indexed"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/value"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// summary has what a search needs to know of an activity, beyond what its entries and its outline say anyway.
func (t *step) summary(a *activity) *batonv1.ActivitySummary {
	return &batonv1.ActivitySummary{
		Version: a.Version, Performer: cmp.Or(a.Performer, a.holder(), a.LastHolder), Values: t.values(a), Territory: a.context.GetTerritory(),
		Created: people.Instant(a.Created), Claimed: people.Instant(a.Claimed), Due: a.context.Due, Ended: people.Instant(a.Ended),
		Mates: t.lastMates(a),
	}
}

// lastMates returns those who had a job's further seats when it ended.
func (t *step) lastMates(job *activity) (mates []string) {
	for _, seat := range t.crew(job)[1:] {
		if seat.Performer != "" {
			mates = append(mates, seat.Performer)
		}
	}
	return mates
}

// values returns an activity's own indexed values, and its instance's for the fields in which it has none.
func (t *step) values(a *activity) []*batonv1.IndexedValue {
	stored := t.storedValues(a)
	values, hasOwn := stored.Own, map[string]bool{}
	for _, v := range stored.Own {
		hasOwn[v.Field] = true
	}
	for _, v := range stored.Inherited {
		if !hasOwn[v.Field] {
			values = append(values, v)
		}
	}
	return indexed.Sorted(values)
}

func (t *step) storedValues(a *activity) *recordv1.ActivityValues {
	stored := &recordv1.ActivityValues{}
	t.Load(a.jobKey(valuesKind), stored)
	return stored
}

// indexResult adds the indexed values of a result that has passed checkResult.
func (t *step) indexResult(a *activity, typed []byte) {
	if a.external() {
		return
	}
	own := t.directory.Program(a.Version).Types
	if values := indexed.Values(value.DecodeEvent(own, t.form(a).Result(), typed)); len(values) > 0 {
		stored := t.storedValues(a)
		stored.Own = append(stored.Own, values...)
		t.Store(a.key(valuesKind), stored)
	}
}
