// Package scenario reads and plays the files that `baton test` runs: who takes part, what they do, and what must
// then be true. docs/scenarios.md describes the format.
package scenario

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/limits"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spelling"
	"github.com/baton/baton/internal/yamlfile"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Scenario is one file, read and ready to be played any number of times.
type Scenario struct {
	Path string

	// project is what is applied before the first step. Its files have the paths by which a reader finds them.
	project *project.Project
	// places has the position of each name that the scenario itself declares, by the path that a refusal gives it.
	places map[string]string
	steps  []step
}

// step is one action or one check.
type step struct {
	line int
	verb string
	// written is the step as the exchange shows it. It is empty for a check.
	written string
	play    move
}

// move carries out a step.
type move func(*run) error

// reader takes steps out of a file's nodes.
type reader struct {
	*yamlfile.Reader
	path  string
	lines []string
}

// Load reads a scenario and, unless it has rules of its own, the project that it lies in.
// The error gives every mistake, each as "file:line:column: message".
func Load(path string) (*Scenario, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for a file that has been read already.
func Parse(path string, text []byte) (*Scenario, error) {
	file, root := yamlfile.Parse(path, text)
	err := file.Err()
	if err != nil {
		return nil, err
	}
	r := &reader{file, path, strings.Split(string(text), "\n")}
	top := r.Fields(root, "rules", "services", "users", "steps")
	s := &Scenario{Path: path, project: &project.Project{}, places: map[string]string{}}
	services, users := project.ReadServices(file, top["services"]), project.ReadUsers(file, top["users"])
	for _, section := range []string{"services", "users"} {
		for _, e := range r.Entries(top[section]) {
			s.places[section+"."+e.Name] = fmt.Sprintf("%s:%d:%d", path, e.Key.Line, e.Key.Column)
		}
	}
	for _, node := range r.List(top["steps"]) {
		s.steps = append(s.steps, r.step(node))
	}
	if len(s.steps) == 0 && r.Err() == nil {
		r.Errorf(root, "a scenario needs a list of steps, under `steps:`")
	}

	if top["rules"] != nil {
		s.project.Files = r.source(top["rules"])
	} else if dir, ok := project.Root(path); !ok {
		r.Errorf(root, "there is no `rules:` here, and no %s in this folder or above it", project.File)
	} else if s.project, err = loadProject(dir); err != nil {
		return nil, err
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	s.project.Services = replaced(s.project.Services, services)
	s.project.Users = replaced(s.project.Users, users)
	return s, nil
}

func loadProject(dir string) (*project.Project, error) {
	p, err := project.Load(dir, limits.Default())
	if err != nil {
		return nil, err
	}
	for _, file := range p.Files {
		file.Path = filepath.ToSlash(filepath.Join(dir, file.GetPath()))
	}
	return p, nil
}

// replaced returns a project's services or users with a scenario's own, which win where a name is in both.
func replaced[T interface{ GetName() string }](shared, own []T) []T {
	named := map[string]bool{}
	for _, party := range own {
		named[party.GetName()] = true
	}
	return append(slices.DeleteFunc(shared, func(party T) bool { return named[party.GetName()] }), own...)
}

// source returns Evie that stands in the scenario, moved down and right to where it stands there. Compile errors,
// incidents and rules that never fired then all point into the scenario file.
func (r *reader) source(node *yaml.Node) []*batonv1.SourceFile {
	text := r.Text(node)
	if strings.TrimSpace(text) == "" {
		r.Errorf(node, "expected Evie source, indented under a |")
		return nil
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	above, indent := node.Line-1, ""
	if node.Style&yaml.LiteralStyle != 0 {
		above++
		first := strings.TrimLeft(text, "\n")
		if at := above + len(text) - len(first); at < len(r.lines) {
			indent = strings.Repeat(" ", max(0, margin(r.lines[at])-margin(first)))
		}
	}
	text = strings.Repeat("\n", above) + indent + strings.ReplaceAll(text, "\n", "\n"+indent)
	return []*batonv1.SourceFile{{Path: filepath.ToSlash(r.path), Text: text}}
}

func margin(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (r *reader) step(node *yaml.Node) step {
	entries := r.Entries(node)
	if len(entries) == 0 {
		r.Errorf(node, "a step is an action or a check, such as `wait: 1h`")
		return step{}
	}
	e := entries[0]
	if len(entries) > 1 {
		r.Errorf(entries[1].Key, "a step has one action or check; put %q inside %s, or start a new step with a dash", entries[1].Name, e.Name)
	}
	s := step{line: e.Key.Line, verb: e.Name}
	if read, ok := checks[e.Name]; ok {
		s.play = read(r, e.Value)
	} else if read, ok := actions[e.Name]; ok {
		s.play, s.written = read(r, e.Value), written(e)
	} else {
		known := slices.Concat(slices.Sorted(maps.Keys(actions)), slices.Sorted(maps.Keys(checks)))
		hint := spelling.Hint(e.Name, known)
		if hint == "" {
			hint = "; the steps are " + strings.Join(known, ", ")
		}
		r.Errorf(e.Key, "unknown step %q%s", e.Name, hint)
	}
	return s
}

// written returns an action on one line.
func written(e yamlfile.Entry) string {
	if e.Name == "deploy" {
		return e.Name
	}
	value := *e.Value
	value.Style |= yaml.FlowStyle
	value.HeadComment, value.LineComment, value.FootComment = "", "", ""
	text, _ := yaml.Marshal(&value) // What was parsed can be written.
	return e.Name + ": " + strings.Join(strings.Fields(string(text)), " ")
}

// fields are the keys of one step.
type fields struct {
	*reader
	node  *yaml.Node
	given map[string]*yaml.Node
}

func (r *reader) fields(node *yaml.Node, known ...string) fields {
	return fields{r, node, r.Fields(node, known...)}
}

// fieldsOr reads a step that may be shortened to the value of its first key, as in `silence: ana`.
func (r *reader) fieldsOr(node *yaml.Node, known ...string) fields {
	if node.Kind == yaml.ScalarNode || node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		return fields{r, node, map[string]*yaml.Node{known[0]: node}}
	}
	return r.fields(node, known...)
}

func (f fields) has(key string) bool { return f.given[key] != nil }

func (f fields) text(key string) string { return f.Text(f.given[key]) }

// need returns text that may not be left out.
func (f fields) need(key string) string {
	text := f.text(key)
	if text == "" {
		f.Errorf(f.node, "this step needs %q", key)
	}
	return text
}

// object returns keys and values as JSON. With none given, it is an empty object.
func (f fields) object(key string) []byte {
	if len(f.Entries(f.given[key])) == 0 {
		return []byte("{}")
	}
	return f.JSON(f.given[key])
}

// oneOf returns text that, if given, is one of a few words.
func (f fields) oneOf(key string, words ...string) string {
	text := f.text(key)
	for _, word := range words {
		if strings.EqualFold(word, text) {
			return word
		}
	}
	if f.has(key) {
		f.Errorf(f.given[key], "%s is one of %s, not %q", key, strings.Join(words, ", "), text)
	}
	return ""
}
