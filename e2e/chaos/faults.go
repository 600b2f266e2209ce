package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// fault is one entry of a schedule.
type fault struct {
	*kind
	service   string
	partition int
	// lasts is how long an outage lasts.
	lasts time.Duration
	// turn counts the earlier faults of its kind.
	turn int
}

func (f fault) String() string {
	if f.among == nil {
		return f.name
	}
	return fmt.Sprintf("%s (%s %d)", f.name, f.service, f.partition)
}

// stream is the partition's journal or else the stream that the service reads.
func (f fault) stream() string {
	switch f.service {
	case gateway, courier:
		return "BATON_DELIVERIES"
	case history:
		return "BATON_HISTORY"
	}
	return f.streamOf("JOURNAL")
}

func (f fault) streamOf(role string) string {
	return strings.ToUpper(strings.ReplaceAll(fmt.Sprintf("BATON_%s_%s_%d", role, f.service, f.partition), "-", "_"))
}

// kind is a way to break a cluster. Most must be survived as they are, and are healed only once work gets through again.
type kind struct {
	name string
	// among are the services that it can hit.
	among  []string
	inject func(*cluster, fault) (heal func())
	// outage means that no work can get through until it is healed.
	outage bool
	// setsClocks means that it needs programs whose clocks can be set, which take minutes to compile.
	setsClocks bool
}

var (
	noFault = &kind{name: "no fault", inject: func(*cluster, fault) func() { return func() {} }}

	kinds = []*kind{
		{name: "kill an owner", among: machines, inject: killOwner},
		{name: "freeze an owner", among: machines, inject: freezeOwner},
		{name: "kill a gateway", among: []string{gateway}, inject: killOwner},
		{name: "freeze a gateway", among: []string{gateway}, inject: freezeOwner},
		{name: "kill a courier", among: []string{courier}, inject: killOwner},
		{name: "freeze a courier", among: []string{courier}, inject: freezeOwner},
		{name: "kill a history replica", among: []string{history}, inject: killOwner},
		{name: "delete a history database", among: []string{history}, inject: deleteDatabase},
		{name: "cut a replica off", among: services, inject: spoilLink(cut)},
		{name: "stall a replica's link", among: services, inject: spoilLink(stalled)},
		{name: "hold back a replica's answers", among: services, inject: spoilLink(deaf)},
		{name: "kill a NATS leader", among: services, inject: killLeader},
		{name: "freeze a NATS leader", among: services, inject: freezeLeader},
		{name: "kill a NATS leader and an owner", among: services, inject: both(killLeader, killOwner)},
		{name: "cut a NATS leader's routes", among: services, inject: isolateLeader(cut)},
		{name: "stall a NATS leader's routes", among: services, inject: isolateLeader(stalled)},
		{name: "part two NATS servers", among: services, inject: partServers},
		{name: "wipe a NATS leader's disk", among: services, inject: wipeDisk},
		{name: "damage a block", among: services, inject: damageBlock},
		{name: "skew the replicas' clocks", inject: skewReplicas, setsClocks: true},
		{name: "skew a NATS leader's clock", among: machines, inject: skewLeader, setsClocks: true},
		{name: "kill an owner in a snapshot", among: []string{ruleBroker}, inject: killInSnapshot},
		{name: "leave a gap in listening", inject: stopListening},
		{name: "kill both replicas", among: services, inject: killService, outage: true},
		{name: "cut every connection", inject: cutAll, outage: true},
		{name: "kill everything", inject: killAll, outage: true},
	}

	stopReplica = &kind{name: "SIGTERM a replica", among: services, inject: func(c *cluster, f fault) func() {
		r := c.replicas[f.service][f.partition]
		r.Stop()
		return r.Start
	}}
	stopServer = &kind{name: "SIGTERM a NATS server", among: []string{"server"}, inject: func(c *cluster, f fault) func() {
		c.servers[f.partition].Stop()
		return c.servers[f.partition].start
	}}
)

// kindsNamed returns the kinds whose names match.
func kindsNamed(pattern *regexp.Regexp) []*kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return !pattern.MatchString(k.name) })
}

// schedule deals the kinds like cards, so that even a short run repeats none.
func schedule(seed uint64, count int, kinds []*kind) (faults []fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	for turn := 0; len(faults) < count; turn++ {
		for _, i := range random.Perm(len(kinds)) {
			f := fault{kind: kinds[i], partition: random.IntN(partitions), lasts: time.Duration(random.Int64N(int64(longestOutage))), turn: turn}
			if f.among != nil {
				f.service = f.among[random.IntN(len(f.among))]
			}
			faults = append(faults, f)
		}
	}
	return faults[:count]
}

// longestOutage outlasts a device's silence, so that an outage could be mistaken for one.
const longestOutage = silence * 3 / 2

// rollingRestart stops each process in turn, as an upgrade does.
func rollingRestart() (faults []fault) {
	for _, service := range services {
		faults = append(faults, fault{kind: stopReplica, service: service}, fault{kind: stopReplica, service: service, partition: 1})
	}
	for i := range 3 {
		faults = append(faults, fault{kind: stopServer, service: "server", partition: i})
	}
	return faults
}

func killOwner(c *cluster, f fault) func() {
	r := c.owner(f.service, f.partition)
	r.Kill()
	return r.Start
}

func deleteDatabase(c *cluster, f fault) func() {
	heal := killOwner(c, f)
	if err := os.RemoveAll(c.owner(f.service, f.partition).scratch); err != nil {
		c.t.Fatal(err)
	}
	return heal
}

// freezeOwner wakes it after its takeover, with whatever it had in hand.
func freezeOwner(c *cluster, f fault) func() {
	r := c.owner(f.service, f.partition)
	r.Freeze()
	return r.Thaw
}

func spoilLink(to condition) func(*cluster, fault) func() {
	return func(c *cluster, f fault) func() {
		l := c.owner(f.service, f.partition).link
		l.set(to)
		return func() { l.set(sound) }
	}
}

func killLeader(c *cluster, f fault) func() {
	server := c.leader(f.stream())
	server.Kill()
	return server.start
}

func freezeLeader(c *cluster, f fault) func() {
	server := c.leader(f.stream())
	server.Freeze()
	return server.Thaw
}

func both(first, second func(*cluster, fault) func()) func(*cluster, fault) func() {
	return func(c *cluster, f fault) func() {
		healFirst, healSecond := first(c, f), second(c, f)
		return func() { healFirst(); healSecond() }
	}
}

func killService(c *cluster, f fault) func() { return kill(c.replicas[f.service]) }

// kill returns what starts the replicas again, all at once.
func kill(replicas []*replica) func() {
	for _, r := range replicas {
		r.Kill()
	}
	return func() {
		for _, r := range replicas {
			r.Launch()
		}
		for _, r := range replicas {
			r.Ready()
		}
	}
}

func cutAll(c *cluster, _ fault) func() {
	set := func(to condition) {
		for _, r := range c.all() {
			r.link.set(to)
		}
	}
	set(cut)
	return func() { set(sound) }
}

func killAll(c *cluster, _ fault) func() {
	for _, server := range c.servers {
		server.Kill()
	}
	start := kill(c.all())
	return func() {
		for _, server := range c.servers {
			server.Launch()
		}
		start()
	}
}
