package e2e

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// An outage runs on the real clock, since it is the processes' own sense of time that is under test.
const (
	outageHeartbeat = 4 * time.Second
	outageLength    = outageHeartbeat + 2*time.Second
)

func TestBatonsOwnDowntimeIsNobodysSilence(t *testing.T) {
	t.Parallel()
	project := crewProject(t, "alive: {roles: [Job]}", "dead: {roles: [Job]}")
	// Each starts a Baton, and says how to take it down and bring it back.
	outages := map[string]func(t *testing.T) (b *harness.Baton, down, up func()){
		"the collector is stopped": func(t *testing.T) (*harness.Baton, func(), func()) {
			b := harness.Cluster(t, project, "--partitions", "2")
			return b, b.Services["context-collector"].Stop, b.Services["context-collector"].Start
		},
		"every gateway is killed": func(t *testing.T) (*harness.Baton, func(), func()) {
			b := harness.Cluster(t, project, "--partitions", "2")
			second := b.Serve("gateway")
			return b, func() { second.Kill(); b.Gateway.Kill() }, func() { b.Gateway.Start(); second.Start() }
		},
		"everything is killed": func(t *testing.T) (*harness.Baton, func(), func()) {
			b := harness.Up(t, project)
			return b, b.Gateway.Kill, b.Gateway.Start
		},
		"everything is frozen": func(t *testing.T) (*harness.Baton, func(), func()) {
			b := harness.Up(t, project)
			return b, b.Gateway.Freeze, b.Gateway.Thaw
		},
	}
	// They mostly wait, so all run at once, however few cores there are.
	var group sync.WaitGroup
	for name, start := range outages {
		group.Go(func() {
			t.Run(name, func(t *testing.T) {
				b, down, up := start(t)
				crew{b, t}.sitOutOutage(down, up)
			})
		})
	}
	group.Wait()
}

func (c crew) sitOutOutage(down, up func()) {
	keptTrying, stopTrying := c.holdWork("alive")
	defer stopTrying()
	died, die := c.holdWork("dead")
	die()
	down()
	<-time.After(outageLength)
	up()

	c.awaitEntry(died, batonv1.ActivityEntry_KIND_DELEGATED)
	// The next report would bring withdrawn work back, so only the story can tell. It is whole once it has this command.
	c.act("alive", keptTrying, batonv1.Action_ACTION_SUSPEND, "")
	if tells(c.awaitEntry(keptTrying, batonv1.ActivityEntry_KIND_SUSPENDED), batonv1.ActivityEntry_KIND_DELEGATED) {
		c.t.Errorf("a device that kept trying lost its work:\n%s", c.Must("operator", "activities", "show", keptTrying))
	}
}

// holdWork has a user start an activity, and keeps their device reporting until stop is called.
func (c crew) holdWork(user string) (id string, stop func()) {
	client := c.Client(user)
	ctx, cancel := context.WithCancel(c.t.Context())
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			_ = client.Report(ctx) // A device just tries again.
		}
	})
	id = c.create(user, "Job", fmt.Sprintf(`{"assignTo":%q,"heartbeat":"%gs","grace":"3600s"}`, user, outageHeartbeat.Seconds()))
	c.awaitOn("mine", client, id)
	c.act(user, id, batonv1.Action_ACTION_START, "")
	return id, func() { cancel(); reporting.Wait() }
}
