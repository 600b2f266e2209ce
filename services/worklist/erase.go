package worklist

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/domain/erasure"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// findErasable returns the activities that belong to an erasure, those included of which only a trace is left.
func (t *step) findErasable(q *recordv1.ErasureQuery) *recordv1.ErasureAnswer {
	subject, instances, ids := erasure.SubjectOf(q), erasure.Set(q.Instances), erasure.Set(q.Activities)
	answer := &recordv1.ErasureAnswer{}
	for _, kind := range []byte{openKind, endedKind, droppedKind} {
		for key, record := range t.State.All(kind) {
			a := &activity{id: key.Name()}
			if machine.Unpack(record, &a.ActivityRecord); a.isSeat() {
				continue
			}
			var values []*batonv1.IndexedValue
			if subject.Where != nil && bytes.Contains(t.State.Get(a.key(valuesKind)), []byte(subject.Text())) {
				values = t.values(a)
			}
			if ids[a.id] || instances[a.Instance] || subject.Is(subject.LabelsOf(a.Correlation, values)) {
				found := &recordv1.ErasureAnswer_Activity{Id: a.id, Instance: a.Instance, Correlation: a.Correlation, Open: kind == openKind}
				answer.Activities, answer.Files = append(answer.Activities, found), append(answer.Files, t.filesIn(a.dataKeys())...)
			}
		}
	}
	return answer
}

func (t *step) erase(order *recordv1.ErasureOrder) {
	for _, id := range order.Abort {
		if a := t.find(id); a != nil && a.can(abort) {
			t.end(a, abort, ending{})
			t.finish()
		}
	}
	for _, id := range order.Forget {
		t.forget(id)
	}
	if order.User != "" {
		t.forgetRanks(order.User)
	}
	t.Reply(t.ReplyTo, &recordv1.ErasureOrder{})
}

// forget drops an ended activity ahead of its time, and leaves nothing to which late data could be added.
func (t *step) forget(id string) {
	if a := t.find(id); a != nil && people.Ended(a.State) {
		if digest := t.brief(a).Digest; a.external() {
			t.State.Put(a.key(erasedKind), digest)
			t.State.SetTimer(a.key(erasedKind), t.Now.Add(erasure.IgnoreRepeatsFor))
		}
		t.State.CancelTimer(a.key(endedKind))
		t.drop(a)
	}
	t.forgetTrace(id)
	for key, input := range t.SetAside() {
		if bytes.Contains(input, protowire.AppendString(nil, id)) {
			t.State.Delete(key)
		}
	}
}

// forgetRanks leaves the user's name in its place, as the history does.
func (t *step) forgetRanks(user string) {
	for key, record := range t.State.All(ranksKind) {
		if !bytes.Contains(record, []byte(user)) {
			continue
		}
		kept := &recordv1.RanksRecord{}
		machine.Unpack(record, kept)
		for i, rank := range kept.Ranks {
			if rank.User == user {
				kept.Ranks[i] = &batonv1.Rank{User: user}
			}
		}
		t.Store(key, kept)
	}
}
