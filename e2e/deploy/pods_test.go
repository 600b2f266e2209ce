//go:build deploy

package deploy

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/baton/baton/e2e/harness"
)

// pods does for one overlay what the controllers, the kubelet and the cluster's network would.
type pods struct {
	*host
	manifests
	templates map[*container]node
}

func newPods(t *testing.T, overlay string) *pods {
	p := &pods{newHost(t), render(t, overlay), map[*container]node{}}
	p.resolve = p.connect
	for _, workload := range p.workloads() {
		for i := range replicas(workload) {
			p.add(workload, fmt.Sprintf("%s-%d", workload.text("metadata.name"), i))
		}
	}
	return p
}

func TestOverlayRunsTheStory(t *testing.T) {
	t.Parallel()
	for overlay, servers := range map[string]int{"cluster": 3, "laptop": 1} {
		t.Run(overlay, func(t *testing.T) {
			t.Parallel()
			p := newPods(t, "deploy/k8s/overlays/"+overlay)
			if got := len(p.behind("nats", "4222")); got != servers {
				t.Fatalf("%d NATS servers, want %d", got, servers)
			}
			p.checkHeadroom()
			p.startAll()
			p.probe()
			var backups string
			if overlay == "cluster" {
				backups = p.backUp()
			}
			if p.play(p.behind("gateway", "8080")[0]); backups != "" {
				p.restore(backups)
			}
		})
	}
}

// checkHeadroom demands that Go collects harder well before the kernel would kill a server.
func (p *pods) checkHeadroom() {
	for _, c := range p.containers {
		soft, _ := humanize.ParseBytes(c.env["GOMEMLIMIT"])
		hard, _ := humanize.ParseBytes(specOf(p.templates[c]).text("resources.limits.memory"))
		if !c.once && (soft == 0 || soft > hard/100*85) {
			p.Errorf("%s has GOMEMLIMIT=%s, which is not below 85%% of its limit of %s", c.name, c.env["GOMEMLIMIT"], humanize.IBytes(hard))
		}
	}
}

func specOf(template node) node { return only(template.list("spec.containers")) }

func (p *pods) add(workload node, name string) {
	template := workload.at("spec.template")
	spec := specOf(template)
	c := &container{
		name: name, image: spec.text("image"), args: spec.texts("args"), once: workload.text("kind") == "Job",
		env: map[string]string{}, files: map[string]string{},
	}
	for _, source := range spec.list("envFrom") {
		maps.Copy(c.env, p.data("ConfigMap", source.at("configMapRef"), "name"))
		maps.Copy(c.env, p.data("Secret", source.at("secretRef"), "name"))
	}
	for _, variable := range spec.list("env") {
		c.env[variable.text("name")] = p.value(c, spec, variable)
	}
	volumes := slices.Concat(template.list("spec.volumes"), workload.list("spec.volumeClaimTemplates"))
	for _, mount := range spec.list("volumeMounts") {
		volume := only(slices.DeleteFunc(slices.Clone(volumes), func(v node) bool { return v.text("name")+v.text("metadata.name") != mount.text("name") }))
		files := p.data("Secret", volume.at("secret"), "secretName")
		maps.Copy(files, p.data("ConfigMap", volume.at("configMap"), "name"))
		for _, source := range volume.list("projected.sources") {
			maps.Copy(files, p.data("ConfigMap", source.at("configMap"), "name"))
			maps.Copy(files, p.data("Secret", source.at("secret"), "name"))
		}
		c.mounts = append(c.mounts, mount.text("mountPath"))
		for name, text := range files {
			c.files[mount.text("mountPath")+"/"+name] = text
		}
	}
	p.containers, p.templates[c] = append(p.containers, c), template
}

// data is what a reference to a ConfigMap or a Secret gives.
func (p *pods) data(kind string, reference node, key string) map[string]string {
	source, found := p.named(kind, reference.text(key))
	if !found && reference.has(key) && !reference.has("optional") {
		p.Fatalf("there is no %s %s", kind, reference.text(key))
	}
	data := map[string]string{}
	for name, value := range source.at("data").fields() {
		if data[name] = value.String(); kind == "Secret" {
			plain, err := base64.StdEncoding.DecodeString(data[name])
			must(p.T, err)
			data[name] = string(plain)
		}
	}
	return data
}

var reference = regexp.MustCompile(`\$\((\w+)\)`)

func (p *pods) value(c *container, spec, variable node) string {
	switch from := variable.at("valueFrom"); {
	case variable.has("value"):
		return replace(variable.text("value"), reference, func(g []string) string { return c.env[g[1]] })
	case from.text("fieldRef.fieldPath") == "metadata.name":
		return c.name
	case from.has("secretKeyRef"):
		return p.data("Secret", from.at("secretKeyRef"), "name")[from.text("secretKeyRef.key")]
	case from.has("resourceFieldRef"):
		return spec.text("resources."+from.text("resourceFieldRef.resource")) + "B" // Go reads 2GiB as it would the bytes.
	}
	p.Fatalf("%s has a variable of a kind that this test does not know: %s", c.name, variable)
	return ""
}

func (p *pods) port(c *container, name string) endpoint {
	ports := slices.DeleteFunc(specOf(p.templates[c]).list("ports"), func(port node) bool { return port.text("name") != name })
	return endpoint{c, only(ports).text("containerPort")}
}

// behind returns where the port of SERVICE, or of POD.SERVICE, leads.
func (p *pods) behind(name, port string) (all []endpoint) {
	pod, service, single := strings.Cut(name, ".")
	if !single {
		service = name
	}
	found, _ := p.named("Service", service)
	for _, offered := range found.list("spec.ports") {
		for _, c := range p.containers {
			if offered.text("port") == port && found.at("spec.selector").within(p.labels(c)) && (!single || c.name == pod) {
				all = append(all, p.port(c, offered.text("targetPort")))
			}
		}
	}
	return all
}

func (p *pods) labels(c *container) node { return p.templates[c].at("metadata.labels") }

func (p *pods) connect(from *container, name, port string) []endpoint {
	all := p.behind(name, port)
	if len(all) == 0 {
		p.Fatalf("%s connects to %s:%s, where nothing is", from.name, name, port)
	}
	for _, to := range all {
		if !p.admits("egress", "to", p.labels(from), p.labels(to.container), to.port) ||
			!p.admits("ingress", "from", p.labels(to.container), p.labels(from), to.port) {
			p.Fatalf("the network policies keep %s from %s:%s", from.name, to.name, to.port)
		}
	}
	return all
}

func (p *pods) probe() {
	for c, template := range p.templates {
		spec := specOf(template)
		if !c.once && (!spec.has("livenessProbe") || !spec.has("readinessProbe")) {
			p.Errorf("%s lacks a probe", c.name)
		}
		for _, kind := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
			if get := spec.at(kind + ".httpGet"); spec.has(kind) {
				harness.Eventually(p.T, func() error { return p.get(c, p.port(c, get.text("port")).port, get.text("path")) })
			}
		}
	}
}
