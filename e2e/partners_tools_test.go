//go:build partners

package e2e

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestManualsTenderWithCurl(t *testing.T) {
	t.Parallel()
	script := listings(t, "partners.md", "A tender with curl")
	// The test's Baton has its own port and data folder, so its address and tokens stand in for the manual's.
	script = regexp.MustCompile(`(?m)^export .*$`).ReplaceAllString(script, "")
	playTender(t, t.TempDir(), "tender.sh", script, "sh", "-e")
}

func TestManualsTenderWithJavaScript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "cloudevents@10.0.0").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	program := listings(t, "cloudevents.md", "JavaScript")
	playTender(t, dir, "tender.mjs", program, "node")
	playTender(t, dir, "tender.mjs", strings.ReplaceAll(program, "HTTP.structured", "HTTP.binary"), "node")
}
