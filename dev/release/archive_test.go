package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestArchiveIsInstalledAsTheManualSays(t *testing.T) {
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip("there is no sha256sum")
	}
	dir := t.TempDir()
	for _, target := range []string{"linux_amd64", "darwin_arm64"} {
		a := archive{name: "baton_v1_" + target, files: []file{{"baton", 0o755, []byte("#!/bin/sh\necho it runs\n")}}}
		if _, err := a.save(dir); err != nil {
			t.Fatal(err)
		}
	}
	if err := writeChecksums(dir, "baton_v1"); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", `rm *darwin*
		sha256sum --check --ignore-missing baton_v1.sha256
		tar -xzf baton_v1_linux_amd64.tar.gz
		baton_v1_linux_amd64/baton`)
	shell.Dir = dir
	if output, err := shell.CombinedOutput(); err != nil || !strings.HasSuffix(string(output), "OK\nit runs\n") {
		t.Errorf("%v: %s", err, output)
	}
}
