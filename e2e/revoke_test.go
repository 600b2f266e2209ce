package e2e

import (
	"net/http"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/nats-io/nats.go"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

func TestRevocationAtOneGatewayEndsWhatIsOpenAtAnother(t *testing.T) {
	t.Parallel()
	c := crew{harness.Cluster(t, crewProject(t, "ana: {roles: [Tech]}", "ben: {roles: [Tech]}")), t}
	other := c.Serve("gateway", "--nats-listen", "127.0.0.1:0", "--mqtt-listen", "127.0.0.1:0")
	ana, ben, flow, fleet := c.issue("ana"), c.issue("ben"), c.issue("flow"), c.issue("fleet")
	ended := make(chan string, 8)
	go func() {
		_, err := other.Client(flow).Inbox(t.Context(), baton.InboxQuery{Wait: 10 * time.Minute})
		if refusedAs("unauthenticated", err) {
			ended <- "poll"
		}
	}()
	watching := make(chan struct{}, 100)
	go func() {
		for _, err := range other.Client(ana).WatchLists(t.Context()) {
			if watching <- struct{}{}; refusedAs("unauthenticated", err) {
				ended <- "stream"
				return
			}
		}
	}()
	<-watching
	dialNATS := func(token, name string) *nats.Conn {
		conn, err := nats.Connect(other.Await(`NATS \w+.* connect to (\S+)\n`), nats.Token(token), nats.NoReconnect(),
			nats.Timeout(harness.Patience), nats.ClosedHandler(func(*nats.Conn) { ended <- name }))
		c.must(err)
		t.Cleanup(conn.Close)
		return conn
	}
	dialNATS(fleet, "NATS")
	bystander := dialNATS(ben, "the bystander")
	c.must(finished(mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://" + other.Await(`MQTT devices connect to (\S+)\n`)).
		SetProtocolVersion(4).SetUsername("ana").SetPassword(ana).SetAutoReconnect(false).
		SetConnectionLostHandler(func(mqtt.Client, error) { ended <- "MQTT" })).Connect()))

	c.Must("operator", "revoke", "ana")
	c.Must("operator", "revoke", "--only", flow)
	c.Must("operator", "services", "deregister", "fleet")
	revoked := time.Now()
	for open := map[string]bool{"poll": true, "stream": true, "NATS": true, "MQTT": true}; len(open) > 0; {
		select {
		case what := <-ended:
			delete(open, what)
		case <-time.After(harness.Patience):
			t.Fatalf("still open: %v", open)
		}
	}
	t.Logf("the last ended after %s", time.Since(revoked))
	c.must(bystander.FlushTimeout(harness.Patience))
	c.expect(c.Token("ana"), "POST /v1/heartbeats", "{}", http.StatusAccepted, "")
}

func TestOperatorIsRevokedForGoodAndGetsInAgainWithTheData(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	c := crew{&harness.Baton{Gateway: harness.Launch(t, "up", crewProject(t, "ana: {}"), "--listen", "127.0.0.1:0", "--data", data)}, t}
	c.Gateway.Ready()
	token := func() string {
		output, err := harness.Command("token", "operator", "--data", data).Output()
		c.must(err)
		return string(output[:len(output)-1])
	}
	leaked := token()
	c.expect(leaked, "POST /baton.v1.AccessService/RevokeTokens", `{"name":"operator"}`, http.StatusOK, "")
	c.expect(token(), "GET /v1/me", "", http.StatusOK, "operator")
	c.Gateway.Kill()
	c.Gateway.Start()
	c.expect(leaked, "GET /v1/me", "", http.StatusUnauthorized, "revoked")
	c.expect(token(), "POST /baton.v1.AccessService/ListAudit", "{}", http.StatusOK, "RevokeTokens")
}
