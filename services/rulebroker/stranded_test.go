package rulebroker_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/domain/directory"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/tools/sandbox"
)

func TestAnInstanceThatStartsAfterTheCountGetsAnIncident(t *testing.T) {
	const rules = header + `service Other extends Hub { }
		service input rules Hub { repeat when (receive Open open from Peer peer) { correlate (open) {
			when (receive Go AND NOT delay(hours(1))) { } else { send new Out(text := "late") to peer; } } } }`
	confined := strings.Replace(rules, "rules Hub {", "rules Hub { int n = 0; repeat when (receive Open) { n++; }", 1)
	for name, change := range map[string]directory.Change{
		"deregistered": {Remove: []string{"hub"}},
		"retyped":      {Services: []*batonv1.ServiceInstance{{Name: "hub", Type: "Other"}}},
		"external":     {Services: []*batonv1.ServiceInstance{{Name: "hub", Type: "Hub", External: true}}},
		"rerouted":     {Files: []*batonv1.SourceFile{{Path: "hub.evie", Text: confined}}},
	} {
		for action, want := range map[batonv1.ResolveIncidentRequest_Action][]string{
			batonv1.ResolveIncidentRequest_ACTION_CANCEL: nil,
			batonv1.ResolveIncidentRequest_ACTION_RETRY:  {`Out{"text":"late"}`},
			batonv1.ResolveIncidentRequest_ACTION_SKIP:   {`Out{"text":"late"}`},
		} {
			t.Run(name+"/"+action.String(), func(t *testing.T) {
				h := host(t, rules, sandbox.Options{Reload: true, Partitions: 3})
				plan, err := h.Directory().Plan(change, directory.Conditions{Limits: limits.Default(), Partitions: 3, Instances: h.Instances})
				h.must(err)
				h.publish("Open", "", "{}")
				h.must(h.Directory().Apply(plan.Entry))
				for _, service := range directory.Keepers() {
					h.system.Broadcast(service, directory.Input(service, plan.Entry))
				}
				h.must(h.Settle())
				h.must(h.Wait(2 * time.Hour))

				open := h.incidents()
				if len(open) != 1 || open[0].Instance == "" || open[0].Trigger != "a change of the service" || open[0].Queued != 1 {
					t.Fatalf("the incidents are %v, want one with the instance's timer behind it", open)
				}
				h.must(h.Resolve(open[0].Id, action))
				if got := h.delivered(); !slices.Equal(got, want) || h.live() != 0 || len(h.incidents()) != 0 {
					t.Errorf("got %v, want %v; left are %d instances and %v", got, want, h.live(), h.incidents())
				}
			})
		}
	}
}
