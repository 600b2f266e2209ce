//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/services/gateway/edge"
)

// prometheusOperator is the Go module that has the real definition of a PodMonitor.
const prometheusOperator = "github.com/prometheus-operator/prometheus-operator@v0.92.1"

// admitsComponents applies the cluster's overlay with the lines that its comments offer.
func (k controlPlane) admitsComponents(t *testing.T) {
	module, err := run(t.TempDir(), nil, "go", "mod", "download", "-json", prometheusOperator)
	must(t, err)
	definition := filepath.Join(only(decode(t, module)).text("Dir"), "example/prometheus-operator-crd/monitoring.coreos.com_podmonitors.yaml")
	_, err = k.kubectl("create", "--filename", definition)
	must(t, err)
	_, err = k.kubectl("wait", "--for=condition=established", "crd/podmonitors.monitoring.coreos.com")
	must(t, err)

	const dir = "deploy/k8s/whole/cluster"
	text, err := os.ReadFile(filepath.Join(checkout, "deploy/k8s/overlays/cluster/kustomization.yaml"))
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(checkout, dir), 0o700))
	text = regexp.MustCompile(`(?m)^# (components:|  - )`).ReplaceAll(text, []byte("$1"))
	must(t, os.WriteFile(filepath.Join(checkout, dir, "kustomization.yaml"), text, 0o600))
	applied, err := k.apply(t, dir, "whole", "")
	must(t, err)
	checkIngress(t, applied)
	checkPodMonitor(t, applied)

	_, err = k.kubectl("patch", "podmonitor/baton", "--namespace=whole", "--type=merge", `--patch={"spec":{"podMetricsEndpoints":[{"interval":"often"}]}}`)
	if err == nil || !strings.Contains(err.Error(), "interval") {
		t.Errorf("a PodMonitor with a wrong interval gave %v", err)
	}
}

func checkIngress(t *testing.T, applied manifests) {
	ingress := only(applied.ofKind("Ingress"))
	rule := only(ingress.list("spec.rules"))
	backend := only(rule.list("http.paths")).at("backend.service")
	if service, _ := applied.named("Service", backend.text("name")); !hasPort(service.list("spec.ports"), backend.text("port.name")) {
		t.Errorf("the Ingress leads to %s, which is not there", backend)
	}
	setting := func(name, unit string) int {
		n, _ := strconv.Atoi(strings.TrimSuffix(ingress.at("metadata.annotations").fields()["nginx.ingress.kubernetes.io/"+name].String(), unit))
		return n
	}
	if body, silence := setting("proxy-body-size", "m")<<20, setting("proxy-read-timeout", ""); body <= limits.Default().File || silence <= 600 {
		t.Errorf("the Ingress allows %d bytes and %d s of silence: too little for the largest file or the longest poll", body, silence)
	}

	gateway, _ := applied.named("Deployment", "gateway")
	settings, _ := applied.named("ConfigMap", specOf(gateway.at("spec.template")).list("envFrom")[0].text("configMapRef.name"))
	var proxies edge.Proxies
	must(t, proxies.UnmarshalText([]byte(settings.text("data.BATON_TRUSTED_PROXIES"))))
	if len(proxies) == 0 || settings.text("data.BATON_PUBLIC_URL") != "https://"+rule.text("host") {
		t.Errorf("the gateway does not know of the Ingress: %s", settings.at("data"))
	}
	own := gateway.at("spec.template.metadata.labels")
	if job := only(applied.ofKind("Job")).at("spec.template.metadata.labels"); !applied.admits("ingress", "from", own, job, "8080") || applied.admits("ingress", "from", own, node{}, "8080") {
		t.Error("the network policy must let the Job reach the gateway, and not just any pod")
	}
}

func checkPodMonitor(t *testing.T, applied manifests) {
	monitor := only(applied.ofKind("PodMonitor"))
	port := only(monitor.list("spec.podMetricsEndpoints")).text("port")
	for _, deployment := range applied.ofKind("Deployment") {
		pod := deployment.at("spec.template")
		if !monitor.at("spec.selector.matchLabels").within(pod.at("metadata.labels")) || !hasPort(specOf(pod).list("ports"), port) {
			t.Errorf("%s would not be scraped", deployment.text("metadata.name"))
		}
	}
}

func hasPort(ports []node, name string) bool {
	return slices.ContainsFunc(ports, func(port node) bool { return port.text("name") == name })
}
