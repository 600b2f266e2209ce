// Package peers runs the tender on Restate, DBOS and Temporal, each in its fastest ordinary way and with fsync on.
// Restate's server comes from npm and the others' from conda-forge, so npm and micromamba must be on the PATH.
package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/baton/baton/bench/process"
)

// Setting is where a peer runs.
type Setting struct {
	// Cache keeps the servers between runs. Dir, for its data, must be on a real disk.
	Cache, Dir string
	// OneStep makes each fan-out one durable step, and not one for each effect.
	OneStep bool
}

// steps splits the recipients of an effect into durable steps.
func (s Setting) steps(to ...string) [][]string {
	if s.OneStep {
		return [][]string{to}
	}
	steps := make([][]string, len(to))
	for i := range to {
		steps[i] = to[i : i+1]
	}
	return steps
}

// conda returns the path of a program from conda-forge.
func (s Setting) conda(ctx context.Context, name, version, program string) (string, error) {
	prefix := filepath.Join(s.Cache, name+"-"+version)
	return install(filepath.Join(prefix, "bin", program),
		exec.CommandContext(ctx, "micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", name+"="+version))
}

// install runs a command unless a file matches the pattern already, and returns that file.
func install(pattern string, cmd *exec.Cmd) (string, error) {
	if found, _ := filepath.Glob(pattern); found != nil {
		return found[0], nil
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	if found, _ := filepath.Glob(pattern); found != nil {
		return found[0], nil
	}
	return "", fmt.Errorf("%s did not install %s", cmd, pattern)
}

// server is a peer's own process.
type server struct {
	*process.Process
	stop syscall.Signal
}

func (s Setting) serve(cmd *exec.Cmd, stop syscall.Signal, variables ...string) (server, error) {
	cmd.Dir, cmd.Env = s.Dir, append(append(os.Environ(), "DO_NOT_TRACK=1", "GOGC=400"), variables...)
	p, err := process.Start(cmd, filepath.Join(s.Dir, "server.log"))
	return server{p, stop}, err
}

func (s server) end() { s.End(s.stop) }

// patience bounds one call to a peer.
const patience = time.Minute
