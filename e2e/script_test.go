package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/baton/baton/e2e/harness"
)

// TestScripts runs sessions at a terminal. Besides testscript's own commands, they have:
//
//	up ARG...              starts `baton up`, and sets BATON_URL; paths must be absolute, as under $WORK or $EXAMPLES
//	await PATTERN          waits until that server has printed a match
//	down                   stops it with SIGTERM
//	as NAME                sets BATON_TOKEN
//	capture NAME PATTERN   sets a variable to the pattern's group in the last standard output
//	replace FILE OLD NEW   edits a file; \n in NEW ends a line
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(harness.Binary())+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("EXAMPLES", harness.Example(""))
			env.Values[terminal{}] = &terminal{t: env.T().(testing.TB)}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"up":      command((*terminal).up),
			"await":   command((*terminal).await),
			"down":    command((*terminal).down),
			"as":      command((*terminal).as),
			"capture": command((*terminal).capture),
			"replace": command((*terminal).replace),
		},
	})
}

type terminal struct {
	t      testing.TB
	server *harness.Process
}

func command(run func(*terminal, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts.Value(terminal{}).(*terminal), ts, args)
	}
}

func (m *terminal) up(ts *testscript.TestScript, args []string) {
	m.server = harness.Launch(m.t, append([]string{"up", "--listen", "127.0.0.1:0", "--data", ts.MkAbs("data")}, args...)...)
	ts.Defer(m.server.Kill)
	m.server.Ready()
	ts.Setenv("BATON_URL", m.server.URL())
}

func (m *terminal) await(_ *testscript.TestScript, args []string) { m.server.Await(args[0]) }

func (m *terminal) down(*testscript.TestScript, []string) { m.server.Stop() }

func (m *terminal) as(ts *testscript.TestScript, args []string) {
	token, err := harness.Command("token", args[0], "--data", ts.MkAbs("data")).CombinedOutput()
	if err != nil {
		ts.Fatalf("%v: %s", err, token)
	}
	ts.Setenv("BATON_TOKEN", strings.TrimSpace(string(token)))
}

func (m *terminal) capture(ts *testscript.TestScript, args []string) {
	groups := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(groups) != 2 {
		ts.Fatalf("%q captures nothing", args[1])
	}
	ts.Setenv(args[0], groups[1])
}

func (m *terminal) replace(ts *testscript.TestScript, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	// By way of another name, so that a watcher never sees half of the file.
	path := ts.MkAbs(args[0])
	ts.Check(os.WriteFile(path+".new", []byte(before+strings.ReplaceAll(args[2], `\n`, "\n")+after), 0o600))
	ts.Check(os.Rename(path+".new", path))
}
