package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
)

// at runs a command against one gateway with a token, and returns its standard output.
func (c crew) at(gateway *harness.Process, token string, args ...string) string {
	c.t.Helper()
	cmd := harness.Command(args...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "BATON_URL="+gateway.URL(), "BATON_TOKEN="+token), c.t.Output()
	output, err := cmd.Output()
	c.must(err)
	return strings.TrimSpace(string(output))
}

func TestKeysRotateOnEveryGateway(t *testing.T) {
	t.Parallel()
	c := crew{harness.Cluster(t, crewProject(t, "ana: {roles: [Tech]}")), t}
	other := c.Serve("gateway", "--nats-listen", "127.0.0.1:0")
	there := crew{&harness.Baton{Gateway: other}, t}
	operator, ana, flow := c.Token("operator"), c.Token("ana"), c.Token("flow")

	ended := make(chan string, 3)
	go func() {
		_, err := other.Client(flow).Inbox(t.Context(), baton.InboxQuery{Wait: 10 * time.Minute})
		ended <- fmt.Sprint("the poll: ", err)
	}()
	go func() {
		for _, err := range other.Client(ana).WatchLists(t.Context()) {
			if err != nil {
				ended <- fmt.Sprint("the stream: ", err)
				return
			}
		}
	}()
	conn, err := nats.Connect(other.Await(`NATS \w+.* connect to (\S+)\n`), nats.Token(c.Token("fleet")), nats.NoReconnect(),
		nats.Timeout(harness.Patience), nats.ClosedHandler(func(*nats.Conn) { ended <- "NATS: retired" }))
	c.must(err)
	t.Cleanup(conn.Close)

	c.Must("operator", "keys", "rotate", "--overlap", "1h")
	second := c.issue("flow")
	there.expect(second, "GET /v1/me", "", http.StatusOK, "flow")
	// What is only held open at the other gateway counts as a use.
	harness.Eventually(t, func() error {
		listed := c.Must("operator", "keys")
		for _, row := range []string{`2 +signing`, `1 +accepted`, `1 +ana +user`, `1 +flow +service`, `1 +fleet +gateway`} {
			if !regexp.MustCompile("(?m)^" + row).MatchString(listed) {
				return fmt.Errorf("no row is like %q in\n%s", row, listed)
			}
		}
		return nil
	})
	if len(ended) > 0 {
		t.Fatalf("during the overlap, %s", <-ended)
	}

	fresh := c.at(c.Gateway, operator, "keys", "rotate", "--now")
	for range cap(ended) {
		select {
		case how := <-ended:
			if !strings.Contains(how, "retired") && !strings.Contains(how, "revoked") {
				t.Error(how)
			}
		case <-time.After(harness.Patience):
			t.Fatal("something is still open")
		}
	}
	there.expect(fresh, "GET /v1/me", "", http.StatusOK, "operator")
	for _, old := range []string{operator, ana, flow, second} {
		c.expect(old, "GET /v1/me", "", http.StatusUnauthorized, "retired")
		there.expect(old, "GET /v1/me", "", http.StatusUnauthorized, "retired")
	}
	if trail := c.at(other, fresh, "audit"); !regexp.MustCompile(`(?s)RotateKeys +ok +now: true; key 3 signs.*RotateKeys +ok +overlap: 1h0m0s; key 2 signs`).MatchString(trail) {
		t.Errorf("the audit trail is\n%s", trail)
	}
}

func TestKeysReachTheDataFolderAndSurviveARestore(t *testing.T) {
	t.Parallel()
	project := crewProject(t, "ana: {}")
	c := crew{harness.Up(t, project), t}
	local := func() string { return c.at(c.Gateway, "", "token", "operator", "--data", c.Data()) }
	one := local()
	c.at(c.Gateway, one, "keys", "rotate", "--now")
	two := local()
	c.at(c.Gateway, two, "keys", "rotate")
	three := local()
	c.at(c.Gateway, three, "keys", "rotate")
	four := local()

	const retire, rotate = "POST /baton.v1.KeyService/RetireKey", "POST /baton.v1.KeyService/RotateKeys"
	c.expect(two, retire, `{"number":2}`, http.StatusBadRequest, "your own token")
	c.expect(two, retire, `{"number":4}`, http.StatusBadRequest, "the one that signs")
	c.expect(two, retire, `{"number":5}`, http.StatusNotFound, "no key 5")
	c.expect(two, rotate, `{"overlap":"0s"}`, http.StatusBadRequest, "from a second")
	c.expect(two, rotate, `{"overlap":"60s","now":true}`, http.StatusBadRequest, "not both")
	c.at(c.Gateway, four, "keys", "retire", "2")

	file, data := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	c.at(c.Gateway, four, "backup", file)
	c.at(c.Gateway, "", "restore", file, "--data", data, "--keep-tokens")
	restored := crew{harness.LaunchUp(t, project, data), t}
	restored.Gateway.Ready()
	for _, store := range []crew{c, restored} {
		store.expect(one, "GET /v1/me", "", http.StatusUnauthorized, "retired")
		store.expect(two, "GET /v1/me", "", http.StatusUnauthorized, "retired")
		store.expect(three, "GET /v1/me", "", http.StatusOK, "operator")
		store.expect(four, "GET /v1/me", "", http.StatusOK, "operator")
	}
	c.expect(restored.Token("operator"), "GET /v1/me", "", http.StatusUnauthorized, "not a token of this Baton")
}
