package e2e

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/zip"
)

// TestGoInstallWouldGetAllThatItNeeds applies Go's rules for a module's zip to the files that git would commit.
func TestGoInstallWouldGetAllThatItNeeds(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("../.git"); err != nil {
		t.Skip("this is not a checkout")
	}
	var files []zip.File
	for name := range strings.SplitSeq(atTop(t, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if _, err := moduleFile(name).Lstat(); name != "" && err == nil {
			files = append(files, moduleFile(name))
		}
	}
	zipped, err := zip.CheckFiles(files)
	if err != nil {
		t.Fatal(err)
	}
	const sources = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}{{range .EmbedFiles}}{{$.ImportPath}}/{{.}} {{end}}{{end}}`
	needed := strings.Fields(strings.ReplaceAll(atTop(t, "go", "list", "-deps", "-f", sources, "./cmd/baton"), "github.com/baton/baton/", ""))
	if !slices.Contains(needed, "web/dist/app/index.html") {
		t.Fatalf("the worker's app is not among %q", needed)
	}
	for _, name := range append(needed, "go.sum", "LICENSE") {
		if !slices.Contains(zipped.Valid, name) {
			t.Errorf("the module's zip would lack %s", name)
		}
	}

	text, err := os.ReadFile("../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if module, err := modfile.Parse("go.mod", text, nil); err != nil || len(module.Replace)+len(module.Exclude) > 0 {
		t.Errorf("go install refuses a go.mod with replace or exclude: %v", err)
	}
}

func atTop(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = "..", t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

type moduleFile string

func (f moduleFile) Path() string                 { return string(f) }
func (f moduleFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.Join("..", string(f))) }
func (f moduleFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join("..", string(f))) }
