package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
)

// pupil follows the tutorial with a shell and an editor.
type pupil struct {
	*testing.T
	dir    string
	server *harness.Process
	// functions are those that the page has defined so far.
	functions string
}

var (
	codeBlock     = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	namedListing  = regexp.MustCompile(`^(?://|#) (\S+\.(?:evie|yaml))\n`)
	shellFunction = regexp.MustCompile(`(?m)^\w+\(\) \{.*\n`)
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	p := &pupil{T: t, dir: t.TempDir()}
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		language, text := block[1], block[2]
		switch name := namedListing.FindStringSubmatch(text); {
		case name != nil:
			if err := os.WriteFile(filepath.Join(p.dir, name[1]), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		case language != "sh":
			t.Fatalf("this is neither a file nor commands:\n%s", text)
		case strings.HasPrefix(text, "baton up"):
			flags := strings.Fields(strings.Replace(text, ".baton", filepath.Join(p.dir, ".baton"), 1))[2:]
			p.server = harness.Launch(t, append([]string{"up", p.dir, "--listen", "127.0.0.1:0"}, flags...)...)
			p.server.Ready()
		case strings.HasPrefix(text, "curl"):
			p.post(text)
			p.see("as ana work list", "teapot")
		case strings.Contains(text, " ID"):
			p.run(strings.ReplaceAll(text, " ID", " '"+p.see("as ana work list --json", `"id": *"([^"]+)"`)+"'"))
			p.see("as shop inbox", "Ready.*B7")
		default:
			p.run(text)
		}
	}

	p.see("baton test", `4 passed`)
	p.see(`as dock publish broker Parcel --id p1 --data '{"country": "BE"}' && as heron inbox`, "Parcel")
}

func (p *pupil) try(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", p.functions+script+"\npwd")
	cmd.Dir, cmd.Env = p.dir, harness.Command().Env
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(harness.Binary())+":"+os.Getenv("PATH"))
	if p.server != nil {
		cmd.Env = append(cmd.Env, "BATON_URL="+p.server.URL())
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s\n%w\n%s", script, err, output)
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	p.dir = lines[len(lines)-1]
	p.functions += strings.Join(shellFunction.FindAllString(script, -1), "")
	return strings.Join(lines[:len(lines)-1], "\n"), nil
}

func (p *pupil) run(script string) string {
	p.Helper()
	output, err := p.try(script)
	if err != nil {
		p.Fatal(err)
	}
	return output
}

// see runs a command until it prints something that matches, and returns the pattern's last group.
func (p *pupil) see(script, pattern string) string {
	p.Helper()
	var groups []string
	harness.Eventually(p, func() error {
		output, err := p.try(script)
		if groups = regexp.MustCompile(pattern).FindStringSubmatch(output); err == nil && groups == nil {
			return fmt.Errorf("%s printed no %q:\n%s", script, pattern, output)
		}
		return err
	})
	return groups[len(groups)-1]
}

// post makes the request of `curl -H HEADER --json BODY URL`, since a machine may have no curl.
func (p *pupil) post(command string) {
	args := strings.Split(p.run(`printf '%s\n'`+strings.TrimPrefix(command, "curl")), "\n")
	path, local := strings.CutPrefix(args[len(args)-1], "http://127.0.0.1:8080")
	if len(args) != 5 || args[0] != "-H" || args[2] != "--json" || !local {
		p.Fatalf("cannot stand in for curl with %q", args)
	}
	request, err := http.NewRequestWithContext(p.Context(), http.MethodPost, p.server.URL()+path, strings.NewReader(args[3]))
	if err != nil {
		p.Fatal(err)
	}
	header, value, _ := strings.Cut(args[1], ": ")
	request.Header.Set(header, value)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusAccepted {
		p.Fatal(response.Status)
	}
}
