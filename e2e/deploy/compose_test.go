//go:build deploy

package deploy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// compose returns the services as docker-compose understands them. That needs no engine.
func compose(t *testing.T, flags ...string) map[string]node {
	text, err := run(checkout, nil, "docker-compose", append(flags, "config")...)
	must(t, err)
	return only(decode(t, text)).at("services").fields()
}

// composeHost returns a host with a container for each service, and those by name.
func composeHost(t *testing.T, services map[string]node) (*host, map[string]*container) {
	h, byName := newHost(t), map[string]*container{}
	for name, service := range services {
		byName[name] = containerOf(t, name, service)
		h.containers = append(h.containers, byName[name])
	}
	h.resolve = func(from *container, name, port string) []endpoint {
		if byName[name] == nil {
			t.Fatalf("%s connects to %s, which is no service", from.name, name)
		}
		return []endpoint{{byName[name], port}}
	}
	return h, byName
}

func TestComposeRunsTheStory(t *testing.T) {
	t.Parallel()
	services := compose(t)
	h, byName := composeHost(t, services)
	h.startAll()
	for target := range strings.SplitSeq(only(find("deploy/compose/prometheus.yml", `targets: \[(.*)\]`)), ", ") {
		name, port, _ := strings.Cut(target, ":")
		must(t, h.get(byName[name], port, "/metrics"))
	}
	h.play(endpoint{byName["gateway"], only(services["gateway"].list("ports")).text("target")})
}

func containerOf(t *testing.T, name string, service node) *container {
	c := &container{
		name: name, image: service.text("image"), args: service.texts("command"), once: strings.HasPrefix(service.text("restart"), "on-failure"),
		env: map[string]string{}, files: map[string]string{},
	}
	for variable, value := range service.at("environment").fields() {
		c.env[variable] = value.String()
	}
	for _, tmpfs := range service.texts("tmpfs") {
		dir, _, _ := strings.Cut(tmpfs, ":")
		c.mounts = append(c.mounts, dir)
	}
	for _, volume := range service.list("volumes") {
		source, target := volume.text("source"), volume.text("target")
		files, _ := filepath.Glob(source + "/*")
		if volume.text("type") != "bind" {
			files = nil
		} else if files == nil {
			files, target = []string{source}, path.Dir(target)
		}
		c.mounts = append(c.mounts, target)
		for _, file := range files {
			text, err := os.ReadFile(file)
			must(t, err)
			c.files[target+"/"+filepath.Base(file)] = string(text)
		}
	}
	return c
}

func TestComposeProfileAddsTracesAndMetrics(t *testing.T) {
	t.Parallel()
	services := compose(t, "--env-file", "deploy/compose/observe.env")
	if got := services["worklist"].text("environment.OTEL_EXPORTER_OTLP_ENDPOINT"); got != "http://jaeger:4318" || !services["jaeger"].has("image") {
		t.Errorf("traces go to %q", got)
	}
	rules := only(find("deploy/compose/prometheus.yml", `rule_files: \[(.*)\]`))
	if _, mounted := containerOf(t, "prometheus", services["prometheus"]).files["/etc/prometheus/"+rules]; !mounted {
		t.Errorf("Prometheus does not have %s", rules)
	}
	for name, service := range services {
		checkImage(t, service.text("image"))
		if slices.ContainsFunc(service.list("ports"), func(port node) bool { return port.text("host_ip") != "127.0.0.1" }) {
			t.Errorf("%s is open to other machines", name)
		}
	}
}

// checkImage leaves the registry to whoever deploys, and the version to no one.
func checkImage(t *testing.T, image string) {
	t.Helper()
	if first, _, nested := strings.Cut(image, "/"); nested && strings.ContainsAny(first, ".:") || !strings.Contains(image, ":") {
		t.Errorf("the image %q should have a tag, and no registry", image)
	}
}
