// Package natstest runs real NATS servers on loopback, inside a test's own process.
package natstest

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Cluster is one server, or several with routes between them.
type Cluster struct {
	t       testing.TB
	options []*server.Options
	servers []*server.Server // nil while stopped
}

// New prepares servers that sync every write, and starts none. Their addresses are already known.
func New(t testing.TB, size int, adjust ...func(*server.Options)) *Cluster {
	t.Helper()
	c := &Cluster{t: t, servers: make([]*server.Server, size)}
	ports := FreePorts(t, 2*size)
	var routes []*url.URL
	for _, port := range ports[size:] {
		routes = append(routes, &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", port)})
	}
	for i := range size {
		o := &server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: ports[i],
			JetStream: true, StoreDir: t.TempDir(), SyncAlways: true, NoSigs: true,
		}
		if size > 1 {
			o.Cluster, o.Routes = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: ports[size+i]}, routes
		}
		for _, f := range adjust {
			f(o)
		}
		c.options = append(c.options, o)
	}
	t.Cleanup(func() {
		for i := range size {
			c.Stop(i)
		}
	})
	return c
}

// Start is New with every server started.
func Start(t testing.TB, size int, adjust ...func(*server.Options)) *Cluster {
	t.Helper()
	c := New(t, size, adjust...)
	for i := range size {
		c.Start(i)
	}
	return c
}

// FreePorts keeps below the ports that the system hands out, so that no connection takes one while its server is down.
func FreePorts(t testing.TB, count int) (ports []int) {
	const lowest, span = 12000, 18000
	for n := time.Now().Nanosecond(); len(ports) < count; n++ {
		port := lowest + n%span
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			ports = append(ports, port)
			listener.Close()
		}
	}
	return ports
}

// URL names all the servers.
func (c *Cluster) URL() string {
	var urls []string
	for _, o := range c.options {
		urls = append(urls, fmt.Sprint("nats://127.0.0.1:", o.Port))
	}
	return strings.Join(urls, ",")
}

// Start starts a server, with whatever it has stored.
func (c *Cluster) Start(i int) {
	c.t.Helper()
	s, err := server.NewServer(c.options[i].Clone())
	if err != nil {
		c.t.Fatal(err)
	}
	c.servers[i] = s
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		c.t.Fatal("NATS did not start")
	}
}

// Stop stops a server, if it is running.
func (c *Cluster) Stop(i int) {
	if s := c.servers[i]; s != nil {
		s.Shutdown()
		s.WaitForShutdown()
		c.servers[i] = nil
	}
}

// Restart stops a server, changes its options, and starts it again.
func (c *Cluster) Restart(i int, adjust func(*server.Options)) {
	c.t.Helper()
	c.Stop(i)
	adjust(c.options[i])
	c.Start(i)
}

// Dir is where a server keeps its streams.
func (c *Cluster) Dir(i int) string { return c.options[i].StoreDir }

// Leader returns the server that leads a stream, or -1.
func (c *Cluster) Leader(stream string) int {
	for i, s := range c.servers {
		if s != nil && s.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
			return i
		}
	}
	return -1
}
