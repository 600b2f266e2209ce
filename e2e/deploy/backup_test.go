//go:build deploy

package deploy

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/baton/baton/e2e/harness"
)

// job returns the container that a CronJob would make, with its volumes mounted.
func (p *pods) job(name string) *container {
	cronJob, found := p.named("CronJob", name)
	if !found {
		p.Fatalf("there is no CronJob %s", name)
	}
	p.add(cronJob.at("spec.jobTemplate"), name)
	c := p.containers[len(p.containers)-1]
	p.mount(c)
	return c
}

// backUp runs the CronJob on a volume that has many old backups, and returns the volume's folder.
func (p *pods) backUp() string {
	c := p.job("backup")
	volume := c.root + "/backups"
	for day := 10; day < 20; day++ {
		must(p.T, os.WriteFile(fmt.Sprintf("%s/baton-202001%dT000000Z.backup", volume, day), nil, 0o600))
	}
	began := time.Now()
	if c.process = p.command(c, c.args...); !c.process.Wait() {
		p.Fatal("the backup failed")
	}
	if kept, _ := filepath.Glob(volume + "/*"); len(kept) != 7 || filepath.Base(kept[0]) != "baton-20200114T000000Z.backup" {
		p.Errorf("the volume has %v", kept)
	}
	metrics := "http://" + p.address(p.port(p.behind("gateway", "8080")[0].container, "metrics")) + "/metrics"
	harness.Eventually(p.T, func() error {
		response, err := http.Get(metrics)
		must(p.T, err)
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		line := regexp.MustCompile(`(?m)^baton_backup_last_success_seconds\S* (\S+)$`).FindSubmatch(text)
		if line == nil {
			return fmt.Errorf("%s does not report on backups", metrics)
		}
		if at, _ := strconv.ParseFloat(string(line[1]), 64); at < float64(began.UnixMilli())/1000 {
			return fmt.Errorf("the last success is still %s", line[1])
		}
		return nil
	})
	return volume
}

// restore empties the volumes of NATS, and runs the other CronJob on the backups. The services must have stopped.
func (p *pods) restore(volume string) {
	servers := p.behind("nats", "4222")
	for _, server := range servers {
		server.process.Kill()
		must(p.T, os.RemoveAll(server.root+"/data/jetstream"))
	}
	for _, server := range servers {
		server.process.Launch()
	}
	for _, server := range servers {
		harness.Eventually(p.T, func() error { return p.get(server.container, "8222", "/healthz") })
	}
	key, err := os.ReadFile(filepath.Join(checkout, "deploy/k8s/secrets/keys/admin.nk"))
	must(p.T, err)
	p.manifests = append(p.manifests, decode(p.T, "{kind: Secret, metadata: {name: admin-key}, data: {key: "+base64.StdEncoding.EncodeToString(key)+"}}")...)
	c := p.job("restore")
	must(p.T, os.CopyFS(c.root+"/backups", os.DirFS(volume)))
	p.command(c, c.args...).Await(`Restored the backup of .* Partitions: 4`)
}
