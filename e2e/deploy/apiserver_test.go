//go:build deploy

package deploy

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
)

// controlPlane is etcd, an API server and the controllers that make pods. With no node, nothing is scheduled.
type controlPlane struct{ dir string }

func startControlPlane(t *testing.T) controlPlane {
	k := controlPlane{t.TempDir()}
	write := func(name, text string) string {
		must(t, os.WriteFile(filepath.Join(k.dir, name), []byte(text), 0o600))
		return filepath.Join(k.dir, name)
	}
	launch := func(program string, args ...string) { harness.LaunchProgram(t, program, args...) }
	signer, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	key := write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(signer)})))
	etcd, peer, port, token := fmt.Sprint("http://127.0.0.1:", freePort(t)), fmt.Sprint("http://127.0.0.1:", freePort(t)), freePort(t), rand.Text()
	config := write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}],
users: [{name: test, user: {token: %q}}], contexts: [{name: test, context: {cluster: test, user: test}}]}`, port, token))

	launch("etcd", "--data-dir", k.dir+"/etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	launch("kube-apiserver", "--etcd-servers", etcd, "--cert-dir", k.dir, "--secure-port", fmt.Sprint(port),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24", "--token-auth-file", write("tokens", token+",test,test,system:masters\n"),
		"--service-account-issuer=test", "--service-account-key-file", key, "--service-account-signing-key-file", key)
	harness.Eventually(t, func() error { _, err := k.kubectl("get", "--raw", "/readyz"); return err })
	launch("kube-controller-manager", "--kubeconfig", config, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=200",
		"--controllers=deployment,replicaset,statefulset,job,serviceaccount,disruption")
	return k
}

func (k controlPlane) kubectl(args ...string) (string, error) {
	return run(k.dir, nil, "kubectl", append([]string{"--kubeconfig", k.dir + "/kubeconfig", "--cache-dir", k.dir + "/cache"}, args...)...)
}

// apply puts a kustomization into a namespace of its own, with an operation of a JSON patch on the worklist if one is given.
func (k controlPlane) apply(t *testing.T, dir, namespace, change string) (manifests, error) {
	wrapper := filepath.Join(checkout, namespace)
	text := fmt.Sprintf("namespace: %s\nresources: [../%s]\n", namespace, dir)
	if change != "" {
		text += fmt.Sprintf("patches: [{target: {kind: Deployment, name: worklist}, patch: '- %s'}]\n", change)
	}
	must(t, os.MkdirAll(wrapper, 0o700))
	must(t, os.WriteFile(filepath.Join(wrapper, "kustomization.yaml"), []byte(text), 0o600))
	_, err := k.kubectl("apply", "--kustomize", wrapper, "--validate=strict", "--warnings-as-errors")
	return render(t, wrapper), err
}

func (k controlPlane) get(t *testing.T, namespace, kind string) []node {
	text, err := k.kubectl("get", kind, "--namespace", namespace, "--output=json")
	must(t, err)
	return only(decode(t, text)).list("items")
}

func TestAPIServerAdmitsTheManifests(t *testing.T) {
	t.Parallel()
	k := startControlPlane(t)
	overlays, _ := filepath.Glob(filepath.Join(checkout, "deploy/k8s/overlays/*"))
	if len(overlays) < 3 {
		t.Fatalf("found only %v", overlays)
	}
	for _, dir := range append(overlays, filepath.Join(checkout, "deploy/k8s/base")) {
		name := filepath.Base(dir)
		t.Run(name, func(t *testing.T) {
			applied, err := k.apply(t, strings.TrimPrefix(dir, checkout+"/"), name, "")
			must(t, err)
			k.awaitPods(t, name, applied)
		})
	}
	t.Run("with an Ingress and a PodMonitor", k.admitsComponents)

	const laptop, first = "deploy/k8s/overlays/laptop", "/spec/template/spec/containers/0/"
	t.Run("but not a misspelt field", func(t *testing.T) {
		_, err := k.apply(t, laptop, "misspelt", "{op: add, path: "+first+"comand, value: [baton]}")
		if err == nil || !strings.Contains(err.Error(), `unknown field "spec.template.spec.containers[0].comand"`) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("nor a pod that keeps its capabilities", func(t *testing.T) {
		_, err := k.apply(t, laptop, "capable", "{op: remove, path: "+first+"securityContext/capabilities}")
		if err == nil || !strings.Contains(err.Error(), "would violate PodSecurity") {
			t.Fatalf("got %v", err)
		}
		harness.Eventually(t, func() error {
			if sets := fmt.Sprint(k.get(t, "capable", "replicasets")); !strings.Contains(sets, "violates PodSecurity") {
				return fmt.Errorf("no pod was refused: %s", sets)
			}
			return nil
		})
	})
}

// awaitPods waits until the controllers have made every pod, and each but the Jobs' counts in a disruption budget.
func (k controlPlane) awaitPods(t *testing.T, namespace string, applied manifests) {
	pods := 0
	for _, workload := range applied.workloads() {
		pods += replicas(workload)
		checkImage(t, specOf(workload.at("spec.template")).text("image"))
	}
	for _, cronJob := range applied.ofKind("CronJob") {
		name, pod := cronJob.text("metadata.name"), cronJob.at("spec.jobTemplate.spec.template")
		_, err := k.kubectl("create", "job", name, "--namespace", namespace, "--from", "cronjob/"+name)
		must(t, err)
		pods++
		checkImage(t, specOf(pod).text("image"))
		for _, volume := range pod.list("spec.volumes") {
			if _, found := applied.named("PersistentVolumeClaim", volume.text("persistentVolumeClaim.claimName")); !found && volume.text("name") == "backups" {
				t.Errorf("%s has its backups on no claim: %s", name, volume)
			}
		}
	}
	harness.Eventually(t, func() error {
		made, budgeted := len(k.get(t, namespace, "pods")), len(applied.ofKind("Job", "CronJob"))
		for _, budget := range k.get(t, namespace, "poddisruptionbudgets") {
			count, _ := budget.at("status.expectedPods").value.(int)
			budgeted += count
		}
		if made != pods || budgeted != pods {
			return fmt.Errorf("of %d pods, %d are made and %d accounted for by budgets", pods, made, budgeted)
		}
		return nil
	})
}
