package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/dev/natstest"
	"github.com/baton/baton/e2e/harness"
)

type natsServer struct {
	*harness.Process
	name, disk, monitor string
	clock               clock
	// routes has the link by which it dials each of the others.
	routes map[*natsServer]*link
}

// startServers leaves no way round the links. Clients are told of no other server, and the address that servers pass on
// for each other's routes is that of a link which stays cut.
func (c *cluster) startServers(program string) (addresses []string) {
	const settings = `
server_name: %s
listen: %s
http: %s
jetstream { store_dir: %q, sync_interval: always }
cluster { name: chaos, listen: %s, no_advertise: true, advertise: %q, routes: ["nats://%s", "nats://%s"] }
`
	var free []string
	for _, port := range natstest.FreePorts(c.t, 9) {
		free = append(free, fmt.Sprint("127.0.0.1:", port))
	}
	addresses, routes := free[:3], free[3:6]
	for i := range 3 {
		c.servers = append(c.servers, &natsServer{name: fmt.Sprint("n", i), disk: c.t.TempDir(), monitor: free[6+i], clock: newClock(c.t)})
	}
	deadEnds := newLink(c.t, routes)
	deadEnds.set(cut)
	for i, s := range c.servers {
		next, last := newLink(c.t, []string{routes[(i+1)%3]}), newLink(c.t, []string{routes[(i+2)%3]})
		s.routes = map[*natsServer]*link{c.servers[(i+1)%3]: next, c.servers[(i+2)%3]: last}
		text := fmt.Sprintf(settings, s.name, addresses[i], s.monitor, s.disk, routes[i], deadEnds.addresses[i], next.addresses[0], last.addresses[0])
		dir := harness.Project(c.t, map[string]string{"nats.conf": text})
		s.Process = harness.LaunchProgram(c.t, program, "--config", dir+"/nats.conf", s.clock.variable())
	}
	return addresses
}

func (s *natsServer) start() {
	s.Launch()
	s.Await("Server is ready")
}

// setRoute sets both links between two servers, since either may have dialled.
func (s *natsServer) setRoute(other *natsServer, to condition) {
	s.routes[other].set(to)
	other.routes[s].set(to)
}

// look reads a page of the server's monitor.
func (s *natsServer) look(page string, into any) error {
	response, err := (&http.Client{Timeout: lastTimeout}).Get("http://" + s.monitor + page)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(into)
}

// streams returns this server's own copies, by name.
func (s *natsServer) streams() (map[string]server.StreamDetail, error) {
	var info server.JSInfo
	err, streams := s.look("/jsz?accounts=true&streams=true", &info), map[string]server.StreamDetail{}
	for _, account := range info.AccountDetails {
		for _, stream := range account.Streams {
			streams[stream.Name] = stream
		}
	}
	return streams, err
}

func (c *cluster) others(s *natsServer) []*natsServer {
	return slices.DeleteFunc(slices.Clone(c.servers), func(other *natsServer) bool { return other == s })
}

// stream returns a stream as its leader describes it.
func (c *cluster) stream(name string) (stream jetstream.Stream) {
	harness.Eventually(c.t, func() (err error) {
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
		defer cancel()
		if stream, err = c.streams.Stream(ctx, name); err == nil && stream.CachedInfo().Cluster.Leader == "" {
			err = fmt.Errorf("%s has no leader", name)
		}
		return err
	})
	return stream
}

func (c *cluster) extent(name string) jetstream.StreamState { return c.stream(name).CachedInfo().State }

func (c *cluster) leader(stream string) *natsServer {
	name := c.stream(stream).CachedInfo().Cluster.Leader
	return c.servers[slices.IndexFunc(c.servers, func(s *natsServer) bool { return s.name == name })]
}

// awaitCopies returns once a server has all that another has now. Until then, the next fault would be a second one.
func (c *cluster) awaitCopies(s *natsServer) {
	var want map[string]server.StreamDetail
	harness.Eventually(c.t, func() (err error) {
		want, err = c.others(s)[0].streams()
		return err
	})
	harness.Eventually(c.t, func() error {
		got, err := s.streams()
		for name, stream := range want {
			if copied, ok := got[name]; err == nil && (!ok || copied.State.LastSeq < stream.State.LastSeq) {
				err = fmt.Errorf("%s has %s up to %d of %d", s.name, name, copied.State.LastSeq, stream.State.LastSeq)
			}
		}
		return err
	})
}
