//go:build upgrade

package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
)

// These tests follow the changelog's steps from the last release, whose binary `make test-upgrade` builds.

const tooNew = `written by a newer version of Baton \(format \d+; this binary reads up to \d+\): upgrade this binary`

// says runs a command that must succeed, and returns all that it prints.
func says(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := harness.CommandOf(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("baton %s: %v: %s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

func failsWith(t *testing.T, p *harness.Process, pattern string) {
	t.Helper()
	if p.Await(pattern); p.Wait() {
		t.Errorf("the status is 0 after %q", pattern)
	}
}

func (d *depot) backUp() string {
	file := filepath.Join(d.t.TempDir(), "backup")
	d.operate("backup", file)
	return file
}

// finishAs finishes another depot's work, and is owed these answers besides.
func (d *depot) finishAs(was *depot, more ...string) {
	d.storeFacts = was.storeFacts
	d.checkThePast()
	d.checkAnswers(append(d.finishWork(), more...))
}

func TestUpgradeOfOneProcess(t *testing.T) {
	t.Parallel()
	released, hook, data, project := harness.ReleasedBinary(t), newEndpoint(t, http.StatusOK), t.TempDir(), copyDepotProject(t)
	old := openDepotWith(t, released, data, append([]string{project}, lastingStore...)...)
	old.leaveWork(project, hook, "secretFile: '"+hook.secretFile+"'", "--data", data)
	backup := old.backUp()
	failsWith(t, harness.Launch(t, "up", "--data", data, "--listen", "127.0.0.1:0"), "in use")
	old.server.Stop()

	// The next start applies the whole project, so the webhook that a command set goes into it.
	settings := filepath.Join(project, "baton.yaml")
	text, err := os.ReadFile(settings)
	old.must(err)
	const carrier = "type: Carrier, deliver: {giveUpAfter: 438000h, secretEnv: BATON_NO_SECRET, webhook: 'https://carrier.invalid/'}"
	old.must(os.WriteFile(settings, bytes.Replace(text, []byte("type: Carrier"), []byte(carrier), 1), 0o600))

	// Until it serves, the new binary leaves the store to the old one.
	says(t, harness.Binary(), "store", "verify", "--data", data)
	tooLate := filepath.Join(t.TempDir(), "backup")
	if said := says(t, harness.Binary(), "backup", tooLate, "--data", data); !strings.Contains(said, "to be able to go back") {
		t.Errorf("a backup that the old binary cannot restore came with no warning: %s", said)
	}
	failsWith(t, harness.LaunchProgram(t, released, "restore", tooLate, "--check"), tooNew)
	old.server.Start()
	old.server.Stop()

	t.Run("the data folder", func(t *testing.T) {
		t.Parallel()
		d := openDepot(t, data, project)
		d.server.Stop()
		for _, args := range [][]string{{"up", project, "--listen", "127.0.0.1:0"}, {"backup", filepath.Join(t.TempDir(), "backup")}} {
			failsWith(t, harness.LaunchProgram(t, released, append(args, "--data", data)...), "this store was "+tooNew)
		}
		d.server.Start()
		d.finishAs(old)
	})
	t.Run("the backup", func(t *testing.T) {
		t.Parallel()
		data := t.TempDir()
		says(t, harness.Binary(), "restore", backup, "--data", data, "--keep-tokens")
		openDepot(t, data).finishAs(old)
	})
	t.Run("going back", func(t *testing.T) {
		t.Parallel()
		data := t.TempDir()
		says(t, released, "restore", backup, "--data", data)
		openDepotWith(t, released, data).finishAs(old)
	})
}

func TestUpgradeOfACluster(t *testing.T) {
	t.Parallel()
	c, old := releasedCluster(t)
	backup := old.backUp()
	for _, p := range c.old {
		p.Stop()
	}
	says(t, harness.Binary(), "credentials", c.keys)
	c.restartNATS()
	c.serveAll().finishAs(old)

	restored := newCluster(t, harness.Binary())
	says(t, harness.Binary(), restored.as("admin", "restore", backup, "--keep-tokens")...)
	restored.serveAll().finishAs(old)
}

// Kubernetes starts new replicas beside the old ones, and in any order.
func TestUpgradeOfAClusterAsItRuns(t *testing.T) {
	t.Parallel()
	c, old := releasedCluster(t)
	shop := newEndpoint(t, http.StatusOK)
	old.operate("services", "register", "shop", "Shop", "--deliver", "{"+shop.settings()+"}")

	says(t, harness.Binary(), "credentials", c.keys)
	failsWith(t, c.serve(harness.Binary(), "courier"), "Authorization Violation.*newest accounts.conf")
	c.restartNATS()
	orders := keepOrdering(t, old)

	// Neither the new commands nor the new services disturb the old ones, until a new gateway starts.
	says(t, harness.Binary(), c.as("gateway", "token", "operator")...)
	says(t, harness.Binary(), c.as("gateway", "backup", filepath.Join(t.TempDir(), "backup"))...)
	var waiting []*harness.Process
	for _, service := range slices.Concat(releasedServices[1:], addedServices) {
		waiting = append(waiting, c.serve(harness.Binary(), service))
	}
	for _, p := range waiting {
		p.Await("the first gateway of this release upgrades it")
	}
	orders.awaitMore()
	if i := slices.IndexFunc(c.old, func(p *harness.Process) bool { return !p.Running() }); i >= 0 {
		t.Fatalf("the old %s has ended", releasedServices[i])
	}

	d := c.depot(harness.Binary(), c.serve(harness.Binary(), "gateway"))
	orders.moveTo(d.server.Client(old.Tokens["shop"]))
	for _, p := range c.old {
		failsWith(t, p, tooNew)
		p.Launch()
		failsWith(t, p, "this store was "+tooNew)
	}
	orders.awaitMore()
	d.finishAs(old, orders.stop()...)

	// The old gateway sent the shop's webhook at first, and then the courier.
	for _, event := range awaitInbox(t, d.as("shop"), old.Inbox.Cursor, 1).Events {
		if strings.HasPrefix(event.Correlation, "shop/rolling") {
			shop.await(event.ID, func(c call) bool { return c.ID == event.ID })
		}
	}
}
