// Package harness runs the real baton binary for tests: as one process, or as one for each service.
// Everything listens on free ports of the loopback address, and ends with its test.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Patience bounds every wait. It is only ever used up by a test that fails.
const Patience = 2 * time.Minute

// binary and root are set by Main.
var binary, root string

// Main builds the binary, runs the tests and exits. Call it from TestMain.
func Main(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "baton-e2e")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building baton:", err)
		return 1
	}
	return m.Run()
}

func build(dir string) error {
	found, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/baton/baton").Output()
	if err != nil {
		return err
	}
	root, binary = strings.TrimSpace(string(found)), filepath.Join(dir, "baton")
	return compile("./cmd/baton", binary)
}

func compile(pkg, program string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-o", program}, flags, []string{pkg})...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	return cmd.Run()
}

// Build compiles another program at the version that Baton's module names, and returns its path.
func Build(t testing.TB, name, pkg string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	if err := compile(pkg, program, flags...); err != nil {
		t.Fatalf("building %s: %v", pkg, err)
	}
	return program
}

// Binary returns the path of the program under test.
func Binary() string { return binary }

// Example returns the folder of a project in examples/.
func Example(name string) string { return filepath.Join(root, "examples", name) }

// Project writes files, given by name, into a new folder, and returns it.
func Project(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Command prepares a run of the binary that no BATON_ or OTEL_ variable of the developer's shell can reach.
// An argument such as OTEL_SDK_DISABLED=true or CHAOS_CLOCK=path becomes a variable, since those have no flags.
func Command(args ...string) *exec.Cmd { return CommandOf(binary, args...) }

// CommandOf is Command for another program.
func CommandOf(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "BATON_") && !strings.HasPrefix(variable, "OTEL_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, "OTEL_") || strings.HasPrefix(arg, "CHAOS_") {
			cmd.Env = append(cmd.Env, arg)
		} else {
			cmd.Args = append(cmd.Args, arg)
		}
	}
	endWithParent(cmd)
	return cmd
}

// Eventually polls until check returns nil, and fails the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", Patience, err)
		}
	}
}
