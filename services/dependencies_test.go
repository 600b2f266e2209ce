package services_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/baton/baton/"

// imports gives the direct imports of each package of the module, all without the module's prefix.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"services/...", module+"internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listed), module, "")) {
		fields := strings.Fields(line)
		all[fields[0]] = fields[1:]
	}
	return all
}

var machines = []string{"services/rulebroker", "services/worklist", "services/delegation", "services/ranking", "services/contextcollector"}

func serviceOf(path string) string {
	rest, found := strings.CutPrefix(path, "services/")
	if !found {
		return ""
	}
	service, _, _ := strings.Cut(rest, "/")
	return service
}

// reach returns a package, and those of the module that it imports at any remove.
func reach(all map[string][]string, from string) []string {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, next := range all[reached[i]] {
			if _, ours := all[next]; ours && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

func TestNoServiceImportsAnother(t *testing.T) {
	all := imports(t)
	for path := range all {
		for _, reached := range reach(all, path) {
			if from, to := serviceOf(path), serviceOf(reached); from != "" && to != "" && from != to {
				t.Errorf("%s depends on %s", path, reached)
			}
		}
	}
}

func TestMachinesHaveNoWayOut(t *testing.T) {
	all := imports(t)
	for _, path := range machineCode(t, all) {
		for _, imported := range all[path] {
			if slices.Contains([]string{"net", "net/http", "os", "os/exec", "crypto/rand", "math/rand", "math/rand/v2"}, imported) ||
				strings.HasPrefix(imported, "github.com/nats-io/") || strings.HasPrefix(imported, "go.opentelemetry.io/") {
				t.Errorf("%s is part of a state machine, and imports %s", path, imported)
			}
		}
	}
}

// The package time also holds the types of times, so the clock is told by its functions.
func TestMachinesHaveNoClockOrGoroutine(t *testing.T) {
	clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	for _, path := range machineCode(t, imports(t)) {
		files, _ := filepath.Glob(filepath.Join("..", path, "*.go"))
		for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.GoStmt:
					t.Errorf("%s starts a goroutine", name)
				case *ast.SelectorExpr:
					if from, named := node.X.(*ast.Ident); named && from.Name == "time" && slices.Contains(clock, node.Sel.Name) {
						t.Errorf("%s calls time.%s", name, node.Sel.Name)
					}
				}
			}
		}
	}
}

func machineCode(t *testing.T, all map[string][]string) (paths []string) {
	t.Helper()
	for _, machine := range machines {
		if all[machine] == nil {
			t.Fatalf("there is no package %s", machine)
		}
		paths = append(paths, reach(all, machine)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
