package worklist

import (
	"log/slog"

	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func (t *step) startByRule(order *batonv1.StartActivity) {
	if t.find(order.Id) != nil {
		return
	}
	a := &activity{id: order.Id, ActivityRecord: batonv1.ActivityRecord{
		Type: order.Type, Version: max(order.Version, 1), Role: order.Role, Context: t.mended(order.Id, order.Context),
		Creator: order.Service, Instance: order.Instance, Correlation: order.Correlation,
	}}
	if a.Instance != "" {
		t.State.Append(recordKey(instanceKind, a.Instance), people.Pack(&batonv1.Names{Names: []string{a.id}}))
	}
	t.create(a, &batonv1.BriefRecord{TypedInputs: order.Inputs})
}

// mended returns a context from the rules with nothing impossible in it. The rule broker has checked it, so this only
// guards against one of another version.
func (t *step) mended(id string, context *batonv1.ActivityContext) *batonv1.ActivityContext {
	for _, fault := range people.Mend(context) {
		t.Log(slog.LevelWarn, "a setting of an activity was ignored",
			slog.String("activity", id), slog.String("setting", fault.Path), slog.String("reason", fault.Message))
	}
	return context
}

// inputs returns an activity's inputs as JSON. Those from rules are converted only when they are shown: a new
// deployment reaches the partitions one by one, so the worklist may learn of a type just after the first of its kind.
func (t *step) inputs(a *activity, brief *batonv1.BriefRecord) string {
	declared := t.directory.Catalog().Activities[a.Type]
	if a.external() || a.Emptied || declared == nil {
		return brief.Inputs
	}
	return string(value.AppendJSON(nil, value.DecodeEvent(t.directory.Catalog(), declared.Inputs, brief.TypedInputs)))
}

func (t *step) brief(a *activity) *batonv1.BriefRecord {
	brief := &batonv1.BriefRecord{}
	people.Load(t.Step, a.key(briefKind), brief)
	return brief
}

// create takes in a new activity, from rules or from another engine.
func (t *step) create(a *activity, brief *batonv1.BriefRecord) {
	t.forgetTrace(a.id)
	last, serialKey := &batonv1.ActivityRecord{}, machine.SharedKey(serialKind, "")
	people.Load(t.Step, serialKey, last)
	last.Serial++
	people.Store(t.Step, serialKey, last)

	a.State, a.Created, a.Serial, a.context = notActivated, t.Now.UnixNano(), last.Serial, people.WithDefaults(a.Context)
	t.open.Set(a.id, a)
	t.change(a)
	a.Trace = t.Trace()
	people.Store(t.Step, a.key(briefKind), brief)
	t.record(a, &entry{Kind: batonv1.ActivityEntry_KIND_CREATED, Role: a.Role, Context: a.Context, Data: t.inputs(a, brief)})
	t.link(a)
	t.schedule(a)
}

// schedule activates an activity now, or when its notBefore comes.
func (t *step) schedule(a *activity) {
	if from := a.context.NotBefore; from != nil && from.AsTime().After(t.Now) {
		t.State.SetTimer(a.key(openKind), from.AsTime())
		return
	}
	t.activate(a)
}

func (t *step) activate(a *activity) {
	t.move(a, activate)
	t.record(a, &entry{Kind: batonv1.ActivityEntry_KIND_ACTIVATED})
	if user := a.context.GetAssignTo(); user != "" {
		a.Assigning = true
		t.requestAssignment(a, user, "")
		return
	}
	t.offer(a)
}

func (t *step) steer(order *batonv1.SteerActivity) {
	a := t.find(order.Id)
	if a == nil {
		return
	}
	switch action := order.Action; {
	case action == batonv1.SteerActivity_ACTION_ABORT && a.can(abort):
		t.end(a, abort, ending{})
	case action == batonv1.SteerActivity_ACTION_SKIP && a.can(skip):
		t.end(a, skip, ending{})
	case action == batonv1.SteerActivity_ACTION_COMPENSATE && a.can(compensate):
		t.move(a, compensate)
		t.record(a, &entry{Kind: batonv1.ActivityEntry_KIND_COMPENSATED})
	case action == batonv1.SteerActivity_ACTION_ASSIGN && a.can(assign):
		t.requestAssignment(a, order.User, "")
	case action == batonv1.SteerActivity_ACTION_UPDATE && !people.Ended(a.State):
		t.update(a, t.mended(a.id, order.Context))
	}
}

func (t *step) update(a *activity, change *batonv1.ActivityContext) {
	t.change(a)
	linked := a.links()
	a.Context = people.Overlay(a.Context, change)
	a.context, a.moved = people.WithDefaults(a.Context), true
	t.record(a, &entry{Kind: batonv1.ActivityEntry_KIND_UPDATED, Context: change})
	t.link(a)
	t.restateLinked(linked)
	switch {
	case a.State == notActivated:
		t.schedule(a)
		return
	case a.held() && a.Tenure.Silent && !a.keeps():
		t.loseToSilence(a)
	case a.held():
		t.watch(a)
	default:
		t.restate(a)
	}
	if user := change.GetAssignTo(); user != "" && user != a.holder() {
		t.requestAssignment(a, user, "")
	}
}

func (t *step) instanceEnded(instance string) {
	ids := &batonv1.Names{}
	people.Load(t.Step, recordKey(instanceKind, instance), ids)
	t.State.Delete(recordKey(instanceKind, instance))
	for _, id := range ids.Names {
		switch a := t.find(id); {
		case a == nil:
		case a.Emptied:
			t.commit(a)
			t.finish()
			t.drop(a)
		default:
			t.change(a)
			a.Orphaned = true
			t.commit(a)
			t.finish()
		}
	}
}

func (t *step) commit(a *activity) {
	if a.can(commit) {
		t.move(a, commit)
		t.record(a, &entry{Kind: batonv1.ActivityEntry_KIND_COMMITTED})
	}
}
