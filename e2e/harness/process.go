package harness

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/baton/baton"
)

// Process is a server that can be ended and started again. Its output is shown if its test fails.
type Process struct {
	t testing.TB
	// name is the start of the command line, for messages.
	name    string
	program string
	args    []string
	cmd     *exec.Cmd
	ended   chan struct{}
	output  transcript
	// since is where the output of the latest start begins.
	since int
	host  atomic.Value
}

// Launch starts the binary with any arguments, and does not wait for it to be ready.
func Launch(t testing.TB, args ...string) *Process {
	t.Helper()
	return LaunchProgram(t, binary, args...)
}

// LaunchProgram is Launch for another program than baton.
func LaunchProgram(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, name: filepath.Base(program) + " " + strings.Join(args[:min(len(args), 2)], " "), program: program, args: args}
	p.Launch()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Logf("%s %s\n%s", filepath.Base(program), strings.Join(args, " "), p.output.String())
		}
	})
	return p
}

// Launch starts a process that has ended, and does not wait for it to be ready.
func (p *Process) Launch() {
	p.t.Helper()
	cmd, ended := CommandOf(p.program, p.args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr, p.since = &p.output, &p.output, len(p.output.String())
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.cmd, p.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // Stop reads the status.
		p.host.Store("")
		close(ended)
	}()
}

// Ready waits until the process says that it is.
func (p *Process) Ready() {
	p.t.Helper()
	p.host.Store(p.Await(`is ready at http://(\S+)\n|is running\n`))
}

// Start starts a process that has ended, and waits until it is ready. Its clients follow it to its new port.
func (p *Process) Start() {
	p.t.Helper()
	p.Launch()
	p.Ready()
}

// Await waits until the output since the latest start matches a pattern, and returns the pattern's last group.
func (p *Process) Await(pattern string) string {
	p.t.Helper()
	var groups []string
	compiled := regexp.MustCompile(pattern)
	Eventually(p.t, func() error {
		running := p.Running()
		if groups = compiled.FindStringSubmatch(p.Output()); groups != nil {
			return nil
		} else if !running {
			p.t.Fatalf("%s ended (%v) without printing %q", p.name, p.cmd.ProcessState, pattern)
		}
		return fmt.Errorf("%s has not printed %q", p.name, pattern)
	})
	return groups[len(groups)-1]
}

// Running reports whether the process has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Output returns what has been printed since the latest start.
func (p *Process) Output() string { return p.output.String()[p.since:] }

// Kill sends SIGKILL, and waits for the end.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	<-p.ended
}

// Stop sends SIGTERM, and fails the test unless the process ends with status 0.
func (p *Process) Stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	Eventually(p.t, func() error {
		if p.Running() {
			return fmt.Errorf("%s has not stopped", p.name)
		}
		return nil
	})
	if !p.cmd.ProcessState.Success() {
		p.t.Fatalf("%s stopped with %v", p.name, p.cmd.ProcessState)
	}
}

// PID is that of the latest start.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Freeze sends SIGSTOP.
func (p *Process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw sends SIGCONT.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

func (p *Process) signal(s syscall.Signal) {
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatalf("%s: %v", p.name, err)
	}
}

// URL returns where a gateway listens now.
func (p *Process) URL() string { return "http://" + p.host.Load().(string) }

// Client calls this gateway, wherever it listens at the time.
func (p *Process) Client(token string) *baton.Client {
	client := baton.NewClient(p.URL(), token)
	client.HTTP = &http.Client{Transport: follower{p, client.HTTP.Transport}}
	return client
}

type follower struct {
	*Process
	transport http.RoundTripper
}

func (f follower) RoundTrip(r *http.Request) (*http.Response, error) {
	// Once the process has let go of its port, another program may have it.
	host := f.host.Load().(string)
	if host == "" {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, syscall.ECONNREFUSED
	}
	r = r.Clone(r.Context())
	r.URL.Host, r.Host = host, host
	return f.transport.RoundTrip(r)
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
