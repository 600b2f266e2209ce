package worklist

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/setting"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// createByAPI starts an activity for another engine, or finds the one that the same request started before.
func (t *step) createByAPI(creator string, request *batonv1.CreateActivityRequest) *answer {
	inputs, refused := t.object("inputs", request.Inputs)
	if refused != nil {
		return refused
	}
	schema, refused := t.object("resultSchema", request.ResultSchema)
	if refused != nil {
		return refused
	}
	brief := &recordv1.BriefRecord{Inputs: inputs, ResultSchema: schema, Digest: digest(request.Type, request.Role, inputs, schema)}
	a := &activity{id: people.ActivityID(creator, request), ActivityRecord: recordv1.ActivityRecord{
		Type: request.Type, Role: request.Role, Creator: creator,
		Correlation: cmp.Or(request.Correlation, request.IdempotencyKey), Context: request.Context,
	}}
	// The context is not compared: an engine that tries again may well work out a new due time.
	if first := t.find(a.id); first != nil {
		if !bytes.Equal(t.brief(first).Digest, brief.Digest) {
			return refuse(refusal.IDReused, "the idempotency key %q was used for a different activity: give each its own", request.IdempotencyKey)
		}
		return &answer{Activity: t.showAll(first)}
	}
	if bytes.Equal(t.State.Get(a.key(erasedKind)), brief.Digest) {
		return refuse(refusal.IDReused, "the activity that this request created has been erased")
	}
	if size := proto.Size(request.Context); size > t.Limits.Data {
		return refuse(refusal.TooLarge, "the context is %d bytes long, and the limit is %d", size, t.Limits.Data)
	}
	if faults := t.checkRequest(a, request, schema); len(faults) > 0 {
		return refuseFields(refusal.Invalid, "the activity was not created", faults)
	}
	t.create(a, brief)
	return &answer{Activity: t.showAll(a)}
}

func (t *step) checkRequest(a *activity, request *batonv1.CreateActivityRequest, schema string) (faults []*batonv1.FieldError) {
	add := func(path, format string, args ...any) {
		faults = append(faults, &batonv1.FieldError{Path: strings.TrimSuffix(path, "."), Message: fmt.Sprintf(format, args...)})
	}
	for _, field := range []struct{ path, text string }{
		{"idempotencyKey", request.IdempotencyKey}, {"type", request.Type}, {"role", request.Role}, {"correlation", request.Correlation},
	} {
		if field.text == "" && field.path != "correlation" {
			add(field.path, "is required")
		} else if len(field.text) > t.Limits.Name {
			add(field.path, "may be at most %d bytes long", t.Limits.Name)
		}
	}
	_, err := compileSchema(schema)
	for _, fault := range schemaFaults(err) {
		add("resultSchema."+fault.Path, "%s", fault.Message)
	}
	for _, fault := range setting.Check(request.Context) {
		add("context."+fault.Path, "%s", fault.Message)
	}
	checkLinks := func(path string, ids *batonv1.Names) {
		for _, id := range ids.GetNames() {
			if other := t.find(id); other == nil || other.isSeat() || !other.createdBy(a.Creator) || other.Correlation != a.Correlation {
				add(path, "%.80q is not an activity of yours with the same correlation", id)
				return
			}
		}
	}
	checkLinks("context.sameAs", request.Context.GetSameAs())
	checkLinks("context.notSameAs", request.Context.GetNotSameAs())
	return faults
}
