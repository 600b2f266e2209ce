//go:build deploy

package deploy

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// node is any part of a manifest. What is not there is an empty node.
type node struct{ value any }

func (n node) at(path string) node {
	for key := range strings.SplitSeq(path, ".") {
		n = n.fields()[key]
	}
	return n
}

func (n node) fields() map[string]node {
	object, _ := n.value.(map[string]any)
	fields := map[string]node{}
	for key, value := range object {
		fields[key] = node{value}
	}
	return fields
}

func (n node) list(path string) (items []node) {
	values, _ := n.at(path).value.([]any)
	for _, value := range values {
		items = append(items, node{value})
	}
	return items
}

func (n node) has(path string) bool { return n.at(path).value != nil }

func (n node) text(path string) string { return n.at(path).String() }

func (n node) String() string {
	if text, ok := n.value.(string); ok || n.value == nil {
		return text
	}
	text, _ := yaml.Marshal(n.value) // It was decoded from YAML.
	return strings.TrimSpace(string(text))
}

func (n node) texts(path string) (texts []string) {
	for _, item := range n.list(path) {
		texts = append(texts, item.String())
	}
	return texts
}

// within reports whether labels has all of n's.
func (n node) within(labels node) bool {
	for key, value := range n.fields() {
		if labels.fields()[key].String() != value.String() {
			return false
		}
	}
	return true
}

type manifests []node

func decode(t *testing.T, text string) (all manifests) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var n node
		err := decoder.Decode(&n.value)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		all = append(all, n)
	}
}

func render(t *testing.T, dir string) manifests {
	text, err := run(checkout, nil, "kubectl", "kustomize", dir)
	must(t, err)
	return decode(t, text)
}

func (m manifests) ofKind(kinds ...string) manifests {
	return slices.DeleteFunc(slices.Clone(m), func(n node) bool { return !slices.Contains(kinds, n.text("kind")) })
}

func (m manifests) named(kind, name string) (node, bool) {
	for _, n := range m.ofKind(kind) {
		if n.text("metadata.name") == name {
			return n, true
		}
	}
	return node{}, false
}

func (m manifests) workloads() manifests { return m.ofKind("Deployment", "StatefulSet", "Job") }

func replicas(workload node) int {
	count, set := workload.at("spec.replicas").value.(int)
	if !set {
		return 1
	}
	return count
}

// admits reports whether the network policies let a pod exchange with another in its namespace, in one direction.
func (m manifests) admits(direction, peers string, own, other node, port string) bool {
	for _, policy := range m.ofKind("NetworkPolicy") {
		if !policy.at("spec.podSelector.matchLabels").within(own) {
			continue
		}
		for _, rule := range policy.list("spec." + direction) {
			isPort := func(p node) bool { return p.text("port") == port }
			isOther := func(p node) bool { return !p.has("namespaceSelector") && p.at("podSelector.matchLabels").within(other) }
			if slices.ContainsFunc(rule.list("ports"), isPort) && (!rule.has(peers) || slices.ContainsFunc(rule.list(peers), isOther)) {
				return true
			}
		}
	}
	return false
}
