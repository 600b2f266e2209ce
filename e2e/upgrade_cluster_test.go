//go:build upgrade

package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/baton/baton/dev/natstest"
	"github.com/baton/baton/e2e/harness"
)

var (
	releasedServices = []string{"gateway", "rule-broker", "worklist", "delegation", "ranking", "context-collector"}
	addedServices    = []string{"courier", "history"}
)

// cluster is three NATS servers with the accounts of `baton credentials`, and a process for each service.
type cluster struct {
	guarded
	nats *natstest.Cluster
	// old has the processes of releasedServices.
	old []*harness.Process
}

func newCluster(t *testing.T, program string) *cluster {
	c := &cluster{guarded: guarded{T: t, keys: filepath.Join(t.TempDir(), "keys")}}
	says(t, program, "credentials", c.keys)
	c.nats = natstest.Start(t, 3, c.readAccounts)
	c.url = c.nats.URL()
	return c
}

// releasedCluster runs the last release, with the depot's work half done.
func releasedCluster(t *testing.T) (*cluster, *depot) {
	released, hook, project := harness.ReleasedBinary(t), newEndpoint(t, http.StatusOK), copyDepotProject(t)
	c := newCluster(t, released)
	for _, service := range releasedServices {
		c.old = append(c.old, c.serve(released, service))
	}
	d := c.depot(released, c.old...)
	says(t, released, c.as("gateway", "apply", project, "--url", d.server.URL())...)
	d.leaveWork(project, hook, "secretFile: '"+hook.secretFile+"'", c.as("gateway")...)
	return c, d
}

func (c *cluster) readAccounts(o *server.Options) {
	o.Accounts, o.Nkeys = nil, nil
	if err := o.ProcessConfigFile(filepath.Join(c.keys, "accounts.conf")); err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) restartNATS() {
	for i := range 3 {
		c.nats.Restart(i, c.readAccounts)
	}
}

func (c *cluster) serve(program, service string) *harness.Process {
	args := append([]string{"serve", service, "--listen", "127.0.0.1:0", "--max-id-age", century}, lastingStore...)
	return harness.LaunchProgram(c.T, program, c.as(service, args...)...)
}

// serveAll starts every service of the new binary.
func (c *cluster) serveAll() *depot {
	var all []*harness.Process
	for _, service := range slices.Concat(releasedServices, addedServices) {
		all = append(all, c.serve(harness.Binary(), service))
	}
	return c.depot(harness.Binary(), all...)
}

// depot waits until the processes are ready. The first is the gateway.
func (c *cluster) depot(program string, all ...*harness.Process) *depot {
	for _, p := range all {
		p.Ready()
	}
	return &depot{t: c.T, server: all[0], program: program}
}
