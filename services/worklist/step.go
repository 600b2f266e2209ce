package worklist

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/domain/fileid"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// step is the handling of one input, timer or query.
type step struct {
	*worklist
	*machine.Step
	changed []*activity
	// slot is the collector's answer, if that is what is being handled.
	slot *recordv1.SlotAnswer
	// by and command are what brought the step about, for the story.
	by, command string
	// actor is the user whose command this is, and returned is set if a silent holder has got work back.
	actor    string
	returned bool
}

// find returns an activity, or nil. Whoever alters it calls change.
func (t *step) find(id string) *activity {
	if a, ok := t.open.Get(id); ok {
		return a
	}
	if at := slices.IndexFunc(t.changed, func(a *activity) bool { return a.id == id }); at >= 0 {
		return t.changed[at]
	}
	if record := t.State.Get(recordKey(endedKind, id)); record != nil {
		return unpack(id, record)
	}
	return nil
}

// change has an activity stored, and its watchers told, at the end of the step.
func (t *step) change(a *activity) {
	if len(t.changed) == 0 {
		t.Link(a.Trace)
	}
	if !slices.Contains(t.changed, a) {
		t.changed = append(t.changed, a)
	}
}

func (t *step) finish() {
	for _, a := range slices.Clone(t.changed) {
		if a.moved {
			t.enforce(a)
			t.restateLinked(a.links())
		}
	}
	t.settleCrews()
	for _, a := range t.changed {
		t.store(a)
		t.noteWithheld(a)
		t.file(a)
		was := a.listedOn
		users := t.relist(a)
		t.alertChanges(a, users, was)
		if a.moved || was != atHand || a.list() != atHand {
			users = append(users, a.listed...)
		}
		slices.Sort(users)
		t.notify(a, slices.Compact(users))
		a.moved = false
	}
	if len(t.changed) > 0 {
		t.Gauge("baton.activities.open", float64(t.open.Len()-t.openSeats))
	}
	t.changed = nil
}

func (t *step) store(a *activity) {
	if !people.Ended(a.State) {
		t.Store(a.key(openKind), &a.ActivityRecord)
		return
	}
	if _, wasOpen := t.open.Delete(a.id); wasOpen {
		t.State.Delete(a.key(openKind))
		t.ended.Insert(a.id)
	}
	t.Store(a.key(endedKind), &a.ActivityRecord)
}

func (t *step) notify(a *activity, users []string) {
	t.Notify(people.ActivityTopic(a.id), &recordv1.PeopleNotice{})
	if len(users) > 0 {
		t.listChanges.add(people.JobOf(a.id), users)
		t.wakeFollowers()
	}
}

type entry = batonv1.ActivityEntry

// record adds a line to an activity's story. A seat's goes into that of its job.
func (t *step) record(a *activity, e *entry) {
	if a.isSeat() && followsFromJob(e) {
		return
	}
	e.Seat, a = a.Seat, t.jobOf(a)
	e.Time, e.Activity, e.Type, e.State, e.Assignment = timestamppb.New(t.Now), a.id, a.Type, a.State, a.Assignment
	e.Creator, e.Instance, e.Correlation, e.By, e.CommandId = a.Creator, a.Instance, a.Correlation, t.by, t.command
	e.Files = slices.Compact(slices.Sorted(fileid.In([]byte(e.Data))))
	t.Record(e)
	t.Note(e.Kind, machine.About{Instance: a.Instance, Activity: a.id, Correlation: a.Correlation, Type: a.Type})
}

// tell sends an event to the rules that started an activity, if any did. They know nothing of a crew's further seats.
func (t *step) tell(a *activity, event *recordv1.ActivityEvent) {
	if a.isSeat() {
		return
	}
	t.Count("baton.activities.events", 1, "kind", strings.ToLower(event.Kind.String()[len("KIND_"):]))
	if a.external() {
		return
	}
	event.Activity, event.Type, event.Service, event.Correlation = a.id, a.Type, a.Creator, a.Correlation
	t.Send(machine.RuleBroker, people.Home(a.id), &recordv1.RuleBrokerInput{Input: &recordv1.RuleBrokerInput_Activity{Activity: event}})
}

// tellIfNamed is for the events that come in crowds, and that few rules want.
func (t *step) tellIfNamed(a *activity, kind recordv1.ActivityEvent_Kind, users ...string) {
	if a.external() || len(users) == 0 {
		return
	}
	// A deployment that has yet to reach this partition may name it. The newest may, in its top-level rules.
	name := a.Type + "." + types.ActivityEvents[kind-1]
	if rules := t.directory.Program(a.Version); rules == nil || rules.NamedEvents[name] || t.directory.Newest().NamedEvents[name] {
		for _, user := range users {
			t.tell(a, &recordv1.ActivityEvent{Kind: kind, Performer: user})
		}
	}
}

func (t *step) toRanking(a *activity, input *recordv1.RankingInput) {
	t.Send(machine.Ranking, people.Home(a.id), input)
}

func (t *step) toDelegation(a *activity, input *recordv1.DelegationInput) {
	t.Send(machine.Delegation, people.Home(a.id), input)
}

func (t *step) toCollector(user string, input *recordv1.ContextCollectorInput) {
	t.Send(machine.ContextCollector, machine.HomeOf(user), input)
}
