package conformance

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/runtime/virtual"
	"github.com/baton/baton/tools/sandbox"
	"github.com/baton/baton/tools/scenario"
)

var (
	partitions = flag.Int("partitions", 2, "how many partitions the scenarios have on JetStream")
	mostStops  = flag.Int("stops", 20, "leave out the scenarios whose clock stops more often, since each stop waits for the disk; 0 plays all")
)

func TestJetStreamGivesTheSameResults(t *testing.T) {
	files, err := scenario.Find(".")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %v: %v", files, err)
	}
	// They mostly wait for the disk, so more run at once than t.Parallel would allow.
	var group errgroup.Group
	group.SetLimit(8)
	for _, file := range files {
		group.Go(func() error {
			t.Run(file, func(t *testing.T) { compare(t, file) })
			return nil
		})
	}
	_ = group.Wait() // They fail through t.
}

func compare(t *testing.T, file string) {
	var counter stopCounter
	want := play(t, file, sandbox.Options{Drive: func(machines virtual.Machines) (_ sandbox.Driver, err error) {
		counter.System, err = virtual.New(machines, virtual.Options{Partitions: *partitions})
		return &counter, err
	}})
	if *mostStops > 0 && counter.stops > *mostStops {
		t.Skipf("its clock stops %d times; -stops 0 plays it", counter.stops)
	}
	driver := &jetStream{t: t}
	got := play(t, file, sandbox.Options{Drive: func(machines virtual.Machines) (sandbox.Driver, error) {
		return driver, driver.start(machines, *partitions)
	}})
	if !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("only on JetStream:\n%q\nonly in memory:\n%q", without(got, want), without(want, got))
	}
}

type stopCounter struct {
	*virtual.System
	stops int
}

func (c *stopCounter) AdvanceTo(t time.Time) error {
	c.stops++
	return c.System.AdvanceTo(t)
}

func without(lines, others []string) []string {
	lines = slices.Clone(lines)
	for _, other := range others {
		if i := slices.Index(lines, other); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return lines
}

// play returns what each partner got, in order, and all that happened at each instant, in any order. It leaves out the
// events' ids, since those that rules make up depend on which input came first.
func play(t *testing.T, file string, options sandbox.Options) (lines []string) {
	t.Helper()
	s, err := scenario.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	result := s.Play(t.Context(), options)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	for receiver, received := range result.Received {
		counts := map[string]int{}
		for _, e := range received {
			// Calls do not go through the inbox, and are in order only within a correlation.
			queue := receiver
			if slices.Contains(result.Calls, e) {
				queue += ", calls under " + e.GetCorrelation()
			}
			counts[queue]++
			lines = append(lines, fmt.Sprintf("%s #%d: %s from %s under %s: %x",
				queue, counts[queue], e.GetType(), e.GetSender(), e.GetCorrelation(), e.GetData()))
		}
	}
	for _, line := range result.Exchange {
		lines = append(lines, fmt.Sprint("after ", line.After, ": ", line.Text))
	}
	slices.Sort(lines)
	return lines
}
