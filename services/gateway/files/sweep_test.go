package files

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/admit"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/partition"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services"
	"github.com/baton/baton/services/gateway/history"
	historyservice "github.com/baton/baton/services/history"
)

func TestSweepTakesOnlyOldFilesThatNothingRefersTo(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, log := t.Context(), slog.New(slog.DiscardHandler)
	s, err := store.Open(ctx, store.Options{Dir: t.TempDir(), Logger: log})
	must(err)
	t.Cleanup(s.Close)
	machines := services.Machines(services.Options{Compiler: directory.NewCompiler(nil, limits.Default()), Limits: limits.Default()})
	start := func(name machine.Service) {
		service := partition.Start(s, name, machines[name], partition.Options{Logger: log})
		t.Cleanup(func() { must(service.Stop(context.WithoutCancel(ctx))) })
		<-service.Ready()
	}
	start(machine.Worklist)
	past, err := historyservice.New(historyservice.Config{Store: s, Dir: t.TempDir(), Log: log})
	must(err)
	stopped := make(chan error)
	go func() { stopped <- past.Run(ctx) }()
	t.Cleanup(func() { must(<-stopped) })
	f, err := Open(ctx, Config{Store: s, History: &history.Client{Store: s}, Log: log})
	must(err)

	put := func() (string, time.Time) {
		info, err := f.objects.Put(ctx, newID(), nil, strings.NewReader("content"))
		must(err)
		info, err = f.objects.Info(ctx, info.Name)
		must(err)
		return info.Name, info.ModTime
	}
	stray, _ := put()
	input, _ := put()
	attached, _ := put()
	recent, cutoff := put()
	request := &batonv1.CreateActivityRequest{IdempotencyKey: "1", Type: "Job", Role: "Tech", Inputs: `{"plan":"` + input + `"}`}
	must(s.Call(ctx, machine.Worklist, people.Home(people.ActivityID("flow", request)), &recordv1.WorklistInput{
		Input: &recordv1.WorklistInput_ActivityCommand{ActivityCommand: &recordv1.ActivityCommand{
			Caller: "flow", Command: &recordv1.ActivityCommand_Create{Create: request},
		}},
	}, &recordv1.WorklistAnswer{}))

	// An event between two partners waits for the rule broker. Once that has passed it on, only history knows of it.
	view := directory.New(directory.NewCompiler(nil, limits.Default()))
	plan, err := view.Plan(directory.Change{
		Files:    []*batonv1.SourceFile{{Path: "p.evie", Text: "package p; message Scan { file page; } service Office { accepts Scan from Office; }"}},
		Services: []*batonv1.ServiceInstance{{Name: "a", Type: "Office"}, {Name: "b", Type: "Office"}},
	}, directory.Conditions{Limits: limits.Default()})
	must(err)
	must(view.Apply(plan.Entry))
	must(s.Broadcast(ctx, machine.RuleBroker, directory.Input(machine.RuleBroker, plan.Entry)))
	event, err := admit.Check(view, limits.Default(), admit.Event{From: "a", To: "b", Type: "Scan", ID: "1", Data: []byte(`{"page":"` + attached + `"}`)})
	must(err)
	must(s.Submit(ctx, machine.RuleBroker, event.Home, event.Input))
	must(f.History.CatchUp(ctx))
	deletion := make(chan error, 1)
	go func() { deletion <- f.checkUnused(ctx, attached) }()

	// A sleeping instance might hold any of them, so nothing goes while the rule broker cannot say.
	soon, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if deleted, err := f.sweep(soon, cutoff, 0); deleted > 0 || err == nil {
		t.Errorf("with no rule broker, the sweep deleted %d: %v", deleted, err)
	}

	start(machine.RuleBroker)
	if err := <-deletion; err == nil || !strings.Contains(err.Error(), "only an operator can delete it") {
		t.Errorf("deleting a file that an accepted event names gave %v", err)
	}
	deleted, err := f.sweep(ctx, cutoff, 0)
	must(err)
	left, err := f.mend(ctx, time.Time{}, cutoff.Add(time.Hour))
	must(err)
	if deleted != 1 || !slices.Equal(left, []string{input, attached, recent}) {
		t.Errorf("the sweep deleted %d and left %v; only %s should have gone", deleted, left, stray)
	}

	// The files were stored uncounted, as in format 1. Now a crash comes in the middle of a deletion.
	_, err = f.objects.Delete(ctx, recent, time.Time{})
	must(err)
	_, err = f.objects.Delete(ctx, attached, time.Time{})
	must(err)
	must(f.mendAtStart(ctx))
	must(f.usage.catchUp(ctx))
	if counted := f.usage.ids("", ""); !slices.Equal(counted, []string{input}) || f.usage.total != int64(len("content")+overhead) {
		t.Errorf("%v are counted, as %d bytes; only %s is left", counted, f.usage.total, input)
	}
}
