package chaos

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/e2e/harness"
)

const (
	partitions = 2
	gateway    = "gateway"
	courier    = "courier"
	history    = "history"
	ruleBroker = "rule-broker"
)

var (
	machines = []string{ruleBroker, "worklist", "delegation", "ranking", "context-collector"}
	services = append([]string{gateway, courier, history}, machines...)
)

// cluster is three NATS servers and two replicas of each service. Only the test's own goroutine may call it.
type cluster struct {
	t        *testing.T
	servers  []*natsServer
	replicas map[string][]*replica
	// url reaches the servers by no link.
	url     string
	conn    *nats.Conn
	streams jetstream.JetStream
	// load is set once it has started.
	load *load
}

type replica struct {
	*harness.Process
	link    *link
	scratch string
	clock   clock
}

func startCluster(t *testing.T, lease time.Duration, settableClocks bool) *cluster {
	c := &cluster{t: t, replicas: map[string][]*replica{}}
	program, flags := harness.Binary(), []string(nil)
	if settableClocks {
		flags = []string{"-overlay", clockOverlay(t)}
		program = harness.Build(t, "baton", "./cmd/baton", flags...)
	}
	addresses := c.startServers(harness.Build(t, "nats-server", "github.com/nats-io/nats-server/v2", flags...))
	c.url = natsURL(addresses)
	for _, service := range services {
		for range 2 {
			l, scratch, clock := newLink(t, addresses), t.TempDir(), newClock(t)
			// Those of a crew must be asked first, however many silences count against them.
			p := harness.LaunchProgram(t, program, "serve", service, "--nats", natsURL(l.addresses), "--listen", "127.0.0.1:0", "--scratch", scratch,
				"--lease", lease.String(), "--partitions", fmt.Sprint(partitions), "--location-values", "0,1e6,1e6", "--log-level", "debug", clock.variable())
			c.replicas[service] = append(c.replicas[service], &replica{p, l, scratch, clock})
		}
	}
	for _, r := range c.all() {
		r.Ready()
	}
	conn, err := nats.Connect(c.url, nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.PingInterval(time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err == nil {
		t.Cleanup(conn.Close)
		c.conn = conn
		c.streams, err = jetstream.New(conn)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func natsURL(addresses []string) string { return "nats://" + strings.Join(addresses, ",nats://") }

func (c *cluster) all() (all []*replica) {
	for _, service := range services {
		all = append(all, c.replicas[service]...)
	}
	return all
}

// owner returns the replica that last took a partition, by what they have logged. For the courier, it is the one that
// last began to send the webhook. Replicas of the gateway and of history own nothing, and are chosen by number.
func (c *cluster) owner(service string, partition int) *replica {
	took := regexp.MustCompile(fmt.Sprintf(`time=(\S+) level=DEBUG msg="took the partition".* partition=%d`, partition))
	if service == courier {
		took = regexp.MustCompile(`time=(\S+) level=DEBUG msg="sending to a webhook"`)
	}
	owner, latest := c.replicas[service][partition%2], ""
	for _, r := range c.replicas[service] {
		for _, line := range took.FindAllStringSubmatch(r.Output(), -1) {
			if line[1] > latest {
				owner, latest = r, line[1]
			}
		}
	}
	return owner
}

// checkRunning fails the test if a process has ended by itself.
func (c *cluster) checkRunning() {
	var processes []*harness.Process
	for _, s := range c.servers {
		processes = append(processes, s.Process)
	}
	for _, r := range c.all() {
		processes = append(processes, r.Process)
	}
	for _, p := range processes {
		if !p.Running() {
			output := p.Output()
			c.t.Fatalf("a process has ended by itself:\n%s", output[max(len(output)-4000, 0):])
		}
	}
}

// watch returns a channel that is closed once a message on a subject has passed a test.
func (c *cluster) watch(subject string, test func(data []byte) bool) <-chan struct{} {
	seen := make(chan struct{})
	done := sync.OnceFunc(func() { close(seen) })
	_, err := c.conn.Subscribe(subject, func(m *nats.Msg) {
		if test(m.Data) {
			_ = m.Sub.Unsubscribe() // Failing that, it ends with the connection.
			done()
		}
	})
	if err == nil {
		err = c.conn.Flush()
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return seen
}

// await fails the test unless something happens in time.
func (c *cluster) await(what string, happened <-chan struct{}) {
	select {
	case <-happened:
	case <-c.load.ctx.Done():
		c.t.Fatal(context.Cause(c.load.ctx))
	case <-time.After(harness.Patience):
		c.t.Fatalf("waited in vain for %s", what)
	}
}
