package chaos

import (
	"fmt"
	"slices"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/baton/baton/e2e/harness"
)

// isolateLeader parts a server from both others. Its clients still reach it, and it answers their pings.
func isolateLeader(to condition) func(*cluster, fault) func() {
	return func(c *cluster, f fault) func() {
		alone := c.leader(f.stream())
		others := c.others(alone)
		for _, other := range others {
			alone.setRoute(other, to)
		}
		return func() {
			harness.Eventually(c.t, func() error {
				streams, err := others[0].streams()
				if info := streams[f.stream()].Cluster; err == nil && (info == nil || info.Leader == alone.name) {
					err = fmt.Errorf("%s still leads %s, so it was not parted from the others", alone.name, f.stream())
				}
				return err
			})
			for _, other := range others {
				alone.setRoute(other, sound)
			}
			c.awaitRoutes()
		}
	}
}

// partServers leaves a third server that reaches both. NATS passes nothing on through it, and no stream loses its leader.
func partServers(c *cluster, f fault) func() {
	one := c.leader(f.stream())
	other := c.others(one)[f.turn%2]
	one.setRoute(other, cut)
	return func() {
		if routed, err := one.reaches(other); routed || err != nil {
			c.t.Fatalf("%s was not parted from %s: %v", one.name, other.name, err)
		}
		one.setRoute(other, sound)
		c.awaitRoutes()
	}
}

func (s *natsServer) reaches(other *natsServer) (bool, error) {
	var list server.Routez
	err := s.look("/routez", &list)
	return slices.ContainsFunc(list.Routes, func(r *server.RouteInfo) bool { return r.RemoteName == other.name }), err
}

func (c *cluster) awaitRoutes() {
	harness.Eventually(c.t, func() error {
		for i, s := range c.servers {
			if routed, err := s.reaches(c.servers[(i+1)%3]); !routed {
				return fmt.Errorf("%s lacks a route: %w", s.name, err)
			}
		}
		return nil
	})
}
