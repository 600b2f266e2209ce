package chaos

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/baton/baton/e2e/harness"
)

// run puts a new cluster under load and through the faults, and fails the test on whatever the judge finds.
func run(t *testing.T, seed uint64, lease time.Duration, faults []fault) {
	c := startCluster(t, lease, slices.ContainsFunc(faults, func(f fault) bool { return f.setsClocks }))
	l := startLoad(c, seed)
	c.load = l
	check := func() {
		if c.checkRunning(); l.ctx.Err() != nil {
			t.Fatal(context.Cause(l.ctx))
		}
	}
	l.probe() // The first also waits for the devices' first reports.
	recoveries := map[string][]time.Duration{}
	for i, f := range slices.Concat([]fault{{kind: noFault}}, faults) {
		check()
		t.Logf("%s %3d %s", time.Now().Format("15:04:05.000"), i, f)
		took := strike(c, l, f)
		recoveries[f.name] = append(recoveries[f.name], took)
		t.Logf("%s     work got through after %.1f s", time.Now().Format("15:04:05.000"), took.Seconds())
	}
	l.stop()
	l.scripts.Wait()
	check()

	l.rereadFiles()

	// What is still on its way comes in the end. A repeat could come later still, so probes then flush every path.
	for range 2 {
		l.probe()
		if findings := l.settle(); len(findings) > 0 {
			check()
			t.Fatalf("the judge has %d findings:\n%s", len(findings), strings.Join(findings, "\n"))
		}
	}
	check()
	l.note(func(r *record) { t.Log(summary(r)) })
	t.Logf("seconds until work got through again, with a lease of %v\n%s", lease, table(recoveries))
}

// strike returns how long work took to get through: from the fault or, after an outage, from the start of its repair.
func strike(c *cluster, l *load, f fault) time.Duration {
	heal := f.inject(c, f)
	if !f.outage {
		defer heal()
	} else {
		pause(l.ctx, f.lasts)
	}
	began, done := time.Now(), make(chan time.Duration, 1)
	l.background.Go(func() {
		if l.probe(); f.service == courier {
			l.demand(l.probeWebhook)
		}
		done <- time.Since(began)
	})
	if f.outage {
		heal()
	}
	return <-done
}

// settle returns the judge's findings, once there are none or they have outlasted all patience.
func (l *load) settle() (findings []string) {
	for deadline := time.Now().Add(harness.Patience); ; {
		l.readStories()
		l.demand(l.reread)
		l.note(func(r *record) { findings = judge(r) })
		if len(findings) == 0 || time.Now().After(deadline) || !pause(l.ctx, time.Second) {
			return findings
		}
	}
}

func summary(r *record) string {
	events, died, moved := 0, 0, 0
	for _, inbox := range r.inboxes {
		events += len(inbox)
	}
	for _, job := range r.repairs {
		if !job.died.IsZero() {
			died++
		}
	}
	for _, d := range r.deployments {
		moved += d.moved
	}
	return fmt.Sprintf("judged %d ledgers, %d tenders, %d repairs (%d with a dead device), %d events in inboxes, %d posts of %d events, "+
		"%d deployments that migrated %d instances, %d uploads, and %d calls in %d requests",
		len(r.ledgers), len(r.tenders), len(r.repairs), died, events, len(r.webhook), len(r.inboxes[clerk]),
		len(r.deployments), moved, len(r.uploads), len(r.calls), len(r.requests))
}

func table(recoveries map[string][]time.Duration) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "fault\ttimes\tmedian\tworst")
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		times := slices.Sorted(slices.Values(recoveries[name]))
		fmt.Fprintf(w, "%s\t%d\t%.1f\t%.1f\n", name, len(times), times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
	}
	w.Flush()
	return text.String()
}
