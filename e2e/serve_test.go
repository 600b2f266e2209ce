package e2e

import (
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

func TestEventAcknowledgedByOneGatewayIsReadAtAnother(t *testing.T) {
	t.Parallel()
	b := harness.Cluster(t, harness.Example("tender"), "--partitions", "2")
	second := b.Serve("gateway")
	// With no rule broker, the event can only wait in the store.
	b.Services["rule-broker"].Stop()
	request := baton.Event{To: "exchange", Type: "Request", ID: "r1", Data: map[string]any{"item": "rope", "closes": time.Now().Add(time.Hour)}}
	if _, err := b.Client("shipyard").Publish(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	b.Gateway.Kill()
	b.Services["rule-broker"].Start()

	page, err := second.Client(b.Token("anvil")).Inbox(t.Context(), baton.InboxQuery{Wait: time.Minute})
	if err != nil || len(page.Events) != 1 || page.Events[0].Ref != "shipyard/r1" {
		t.Errorf("anvil's inbox has %+v, %v", page, err)
	}
}

func TestServeWaitsForNATS(t *testing.T) {
	t.Parallel()
	// The test holds the port throughout, so that no other program can take it. At first it hangs up on callers.
	door, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer door.Close()
	var nats atomic.Pointer[server.Server]
	go func() {
		for {
			caller, err := door.Accept()
			if err != nil {
				return
			}
			go connectTo(nats.Load(), caller)
		}
	}()
	args := []string{"serve", "gateway", "--nats", "nats://" + door.Addr().String(), "--listen", "127.0.0.1:0", "--scratch", t.TempDir()}
	patient, stopped := harness.Launch(t, args...), harness.Launch(t, args...)
	patient.Await("waiting for NATS")
	stopped.Await("waiting for NATS")
	stopped.Stop()

	nats.Store(harness.NATS(t))
	patient.Ready()
	response, err := http.Get(patient.URL() + "/readyz")
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("/readyz gives %s", response.Status)
	}
}

// connectTo passes bytes both ways until one side ends, or hangs up if there is no server.
func connectTo(s *server.Server, caller net.Conn) {
	defer caller.Close()
	if s == nil {
		return
	}
	inner, err := net.Dial("tcp", s.Addr().String())
	if err != nil {
		return
	}
	go func() {
		defer inner.Close()
		_, _ = io.Copy(inner, caller)
	}()
	_, _ = io.Copy(caller, inner)
}
