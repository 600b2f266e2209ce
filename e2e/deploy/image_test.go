//go:build deploy

// Package deploy proves what can be proved of the Dockerfile, the compose file and the manifests with no container engine.
// `make test-deploy` runs it.
package deploy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/baton/baton/e2e/harness"
)

const repository = "../.."

var (
	// checkout has a copy of what an operator uses, with keys made as the manual says.
	checkout string
	// programs has what each image starts.
	programs = map[string]string{}
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "baton-deploy")
	if err == nil {
		err = prepare(dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(dir)
	os.Exit(status)
}

func prepare(dir string) error {
	baton, err := buildImage(dir)
	if err != nil {
		return err
	}
	// An image of another NATS than the one that Baton is tested with has no program here, and fails.
	nats := filepath.Join(dir, "nats-server")
	programs["baton:dev"], programs["nats:"+server.VERSION] = baton, nats
	if _, err := run(repository, nil, "go", "build", "-ldflags=-s -w", "-o", nats, "github.com/nats-io/nats-server/v2"); err != nil {
		return err
	}
	checkout = filepath.Join(dir, "checkout")
	if err := copyInto(checkout, "deploy", "examples/field-service", "docker-compose.yml", "Dockerfile"); err != nil {
		return err
	}
	const keys = "deploy/k8s/secrets/keys"
	if err := os.RemoveAll(filepath.Join(checkout, keys)); err != nil {
		return err
	}
	_, err = run(checkout, nil, baton, "credentials", keys)
	return err
}

// buildImage runs the Dockerfile's lines that fill /out on the files that .dockerignore lets through, and returns the binary.
// It gives them only what a builder without BuildKit would.
func buildImage(dir string) (string, error) {
	var context []string
	for _, pattern := range find(".dockerignore", `(?m)^!(.+)$`) {
		matches, _ := filepath.Glob(filepath.Join(repository, pattern))
		for _, match := range matches {
			context = append(context, strings.TrimPrefix(match, repository+"/"))
		}
	}
	source, out := filepath.Join(dir, "src"), filepath.Join(dir, "out")
	if err := copyInto(source, context...); err != nil {
		return "", err
	}
	lines := strings.ReplaceAll(strings.Join(find("Dockerfile", `(?m)^RUN (.* /out/.*)$`), " && "), " /out/", " "+out+"/")
	arguments := []string{"TARGETOS=", "TARGETARCH=", "VERSION=v1.2.3", "COMMIT=c0ffee"}
	_, err := run(source, arguments, "sh", "-c", lines)
	path, entrypoint := only(find("Dockerfile", `(?m)^ENV PATH=(\S+)`)), only(find("Dockerfile", `(?m)^ENTRYPOINT \["(.+)"\]$`))
	return filepath.Join(out, path, entrypoint), err
}

func copyInto(dir string, paths ...string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	const script = `to=$1; shift; tar -cf - "$@" | tar -xf - -C "$to"`
	_, err := run(repository, nil, "sh", append([]string{"-c", script, "copy", dir}, paths...)...)
	return err
}

// find returns the group of each match in a file of the repository.
func find(file, pattern string) (groups []string) {
	text, err := os.ReadFile(filepath.Join(repository, file))
	if err != nil {
		panic(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func only[T any](all []T) T {
	if len(all) != 1 {
		panic(fmt.Sprintf("got %v, want exactly one", all))
	}
	return all[0]
}

// run returns a program's standard output. An error includes its standard error.
func run(dir string, env []string, program string, args ...string) (string, error) {
	var complaint strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &complaint
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, &complaint)
	}
	return string(output), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestImageSaysWhatItHolds(t *testing.T) {
	t.Parallel()
	printed, err := run(".", nil, programs["baton:dev"], "version", "--json")
	if want := `{"version":"v1.2.3","commit":"c0ffee",`; err != nil || !strings.HasPrefix(printed, want) {
		t.Errorf("the version is %s, want %s…: %v", printed, want, err)
	}
	for name, want := range map[string]string{"LICENSE": "Apache License", "THIRD-PARTY-NOTICES.txt": "nats-server/v2 v" + server.VERSION} {
		text, err := os.ReadFile(filepath.Join(programs["baton:dev"], "../../../share/doc/baton", name))
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
}

// The old builder has no variables of its own, refuses an empty platform, and knows few flags and no here-documents.
func TestDockerfileNeedsNoBuildKit(t *testing.T) {
	t.Parallel()
	for _, written := range find("Dockerfile", `(?m)^FROM --platform=(\S+)`) {
		for given, want := range map[string]string{"": "linux", "linux/arm64": "linux/arm64"} {
			if got, err := run(".", []string{"BUILDPLATFORM=" + given}, "sh", "-c", "printf %s "+written); got != want {
				t.Errorf("with BUILDPLATFORM=%s, the platform %s is %q, want %s: %v", given, written, got, want, err)
			}
		}
	}
	known := regexp.MustCompile(`^FROM --platform=\S+$|^COPY( --(from|chown)=\S+)+$`)
	for _, flagged := range find("Dockerfile", `(?m)^([A-Z]+(?: --\S+)+|[A-Z].*<<.*|# *syntax=.*)`) {
		if !known.MatchString(flagged) {
			t.Errorf("only BuildKit understands %s", flagged)
		}
	}
}

func TestImageRunsByItself(t *testing.T) {
	t.Parallel()
	if user := only(find("Dockerfile", `(?m)^USER (\d+):\d+$`)); user == "0" {
		t.Error("the image runs as root")
	}
	if builder, needed := only(find("Dockerfile", `golang:(\S+)`)), only(find("go.mod", `(?m)^go (\d+\.\d+)`)); builder != needed {
		t.Errorf("the image is built with Go %s, and go.mod says %s", builder, needed)
	}
	c := &container{name: "baton", image: "baton:dev", env: map[string]string{}, files: map[string]string{}}
	c.args = strings.Split(only(find("Dockerfile", `(?m)^CMD \["(.+)"\]$`)), `", "`)
	c.mounts = find("Dockerfile", `(?m)^COPY .*--chown=\S+ \S+ (\S+)$`)
	h := newHost(t, c)
	h.start(c).Ready()
	harness.Eventually(t, func() error { return h.get(c, only(find("Dockerfile", `(?m)^EXPOSE (\d+)$`)), "/app/") })
}
