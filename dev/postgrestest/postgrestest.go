//go:build unix

// Package postgrestest runs a real PostgreSQL server on loopback, for the tests that `make test-postgres` runs.
package postgrestest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/baton/baton/dev/natstest"
)

// Programs is the folder with initdb and pg_ctl. It is empty unless the tests are to use PostgreSQL.
var Programs = os.Getenv("BATON_TEST_POSTGRES")

// Server is one with an empty database.
type Server struct {
	URL string

	t    testing.TB
	dir  string
	port int
}

// nobody runs the server when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

// New starts a server, which ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // Another user could not enter the test's own folder.
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, dir: dir, port: natstest.FreePorts(t, 1)[0]}
	s.URL = fmt.Sprintf("postgres://baton@127.0.0.1:%d/postgres", s.port)
	t.Cleanup(func() {
		_ = s.command("pg_ctl", "stop", "--mode=immediate").Run() // The test may have left it stopped.
		_ = os.RemoveAll(dir)
	})
	s.run("initdb", "--username=baton", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
	s.Start()
	return s
}

// Start returns once the server takes connections.
func (s *Server) Start() {
	s.t.Helper()
	s.run("pg_ctl", "start", "--log=server.log", "--options=-h 127.0.0.1 -k '' -F -p "+strconv.Itoa(s.port))
}

// Dir returns the folder that has the server's files.
func (s *Server) Dir() string { return s.dir }

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	s.t.Helper()
	s.run("pg_ctl", "stop", "--mode=immediate")
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v: %s", program, err, output)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(Programs, program), append(args, "--pgdata="+filepath.Join(s.dir, "data"))...)
	if cmd.Dir = s.dir; os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}
