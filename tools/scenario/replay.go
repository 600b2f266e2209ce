package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/base/yamlfile"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/project"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/tools/sandbox"
)

// replay writes a scenario while it plays it. The actions come from history and the checks from what they lead to,
// so the scenario passes whatever history lacks. Where the two differ, it says so.
type replay struct {
	*run
	past *past
	text strings.Builder
	// incidents is the count that the last such check has.
	incidents   int
	differences []string
	// named has the scenario's name for each activity of the past.
	named map[string]string
	// err is the first that is not a step's failure. Nothing is played after it.
	err error
}

// Replay returns a scenario that brings about again what happened under a key: an instance's id, a ref or a
// correlation. It passes on the rules that ran. The differences say where it goes otherwise than the past did.
func Replay(ctx context.Context, archive Archive, key string) (text string, differences []string, err error) {
	p, err := readPast(archive, key)
	if err != nil {
		return "", nil, err
	}
	deployment, err := archive.Deployment(p.version)
	if err != nil {
		return "", nil, err
	}
	services, err := archive.Services()
	if err != nil {
		return "", nil, err
	}
	w := &replay{past: p, named: map[string]string{}}
	s := &Scenario{project: &project.Project{Files: deployment.GetFiles()}, clock: p.lines[0].Entry.Time.AsTime()}
	if w.run, err = s.newRun(ctx, sandbox.Options{}); err != nil {
		return "", nil, err
	}
	if err := w.setUp(); err != nil {
		return "", nil, fmt.Errorf("version %d cannot be played in a scenario: %w", deployment.GetVersion(), err)
	}
	w.comment("", fmt.Sprintf("What happened to %s in %s, on version %d of the rules.", key, p.service, deployment.GetVersion()))
	fmt.Fprintf(&w.text, "clock: %s\n", value.Text(s.clock))
	if err := w.register(services); err != nil {
		return "", nil, err
	}
	w.playPast()
	return w.text.String(), w.differences, w.err
}

// register lists every service, since rules can ask for the instances of a role. Only the one in question is hosted.
func (w *replay) register(services []*batonv1.ListedService) error {
	var change directory.Change
	w.text.WriteString("services:\n")
	rules := w.baton.Directory().Newest()
	for _, listed := range services {
		s := listed.GetService()
		if rules.Types.Services[s.GetType()] == nil {
			continue // It is an engine, or of a later version.
		}
		external := s.GetName() != w.past.service && (listed.GetHosted() || rules.Behaviours[s.GetType()] != nil)
		change.Services = append(change.Services, &batonv1.ServiceInstance{Name: s.GetName(), Type: s.GetType(), Attributes: s.GetAttributes(), External: external})
		fmt.Fprintf(&w.text, "  %s: %s\n", scalar(s.GetName()), flow("type", s.GetType(), "attributes", jsonText(s.GetAttributes()), "external", external))
	}
	users := w.past.users()
	if len(users) > 0 {
		w.text.WriteString("users:\n")
	}
	for _, u := range users {
		user := &batonv1.User{Name: u.Name, Roles: u.Roles, Territories: u.Territories}
		for _, skill := range u.Skills {
			user.Skills = append(user.Skills, &batonv1.Skill{Name: skill})
		}
		change.Users = append(change.Users, user)
		fmt.Fprintf(&w.text, "  %s: %s\n", scalar(u.Name), flow("roles", u.Roles, "skills", u.Skills, "territories", u.Territories))
	}
	if err := w.baton.Change(change); err != nil {
		return fmt.Errorf("today's services do not fit the rules that ran: %w", err)
	}
	w.text.WriteString("steps:\n")
	w.check()
	for _, user := range change.Users {
		w.must("device", flow("user", user.Name))
	}
	return nil
}

func (w *replay) playPast() {
	end := len(w.past.lines)
	for _, m := range w.past.moments {
		if m.entry != nil {
			w.replayWork(m)
		} else if !w.replayLine(m) {
			end = slices.Index(w.past.lines, m.line)
			break
		}
	}
	w.compareWith(w.past.lines[:end])
	live, err := w.baton.Instances()
	if w.err == nil {
		w.err = err
	}
	fmt.Fprintf(&w.text, "  - instances: %d\n", live[w.past.service])
}

var resolutionOf = map[string]string{"retried": "retry", "skipped": "skip", "cancelled": "cancel"}

// replayLine reports whether a scenario can go on after the line.
func (w *replay) replayLine(m moment) bool {
	switch e := m.line.Entry; {
	case e.Event.GetType() == types.Bounce.Name.String():
		w.waitUntil(m.at)
		w.replayBounce(e.Event, m.line.Data)
	case e.Event != nil:
		w.waitUntil(m.at)
		event := e.Event
		w.must("publish", flow("from", event.Sender, "to", w.past.service, "type", w.shortName(event.Type), "id", event.Id,
			"correlation", event.Correlation, "data", jsonText(m.line.Data)))
	case e.Kind == batonv1.InstanceEntry_KIND_TIMER, e.Kind == batonv1.InstanceEntry_KIND_INCIDENT:
		w.waitUntil(m.at)
	case e.Kind == batonv1.InstanceEntry_KIND_RESOLVED && resolutionOf[e.Detail] != "":
		w.waitUntil(m.at)
		w.must("resolve", resolutionOf[e.Detail])
	case e.Kind == batonv1.InstanceEntry_KIND_CANCELLED:
		w.comment("  ", "An operator cancelled the instance here.")
		return false
	case e.Kind == batonv1.InstanceEntry_KIND_MIGRATED:
		w.comment("  ", fmt.Sprintf("The instance moved to version %d here.", e.Summary.GetVersion()))
		return false
	}
	return true
}

// replayBounce gives up the delivery that a Bounce tells of.
func (w *replay) replayBounce(event *batonv1.Event, data string) {
	var bounce struct {
		Type   string         `json:"type"`
		Ref    string         `json:"ref"`
		Reason string         `json:"reason"`
		Status jsontext.Value `json:"status"`
	}
	if err := json.Unmarshal([]byte(data), &bounce); err != nil {
		w.differ("a bounce from %s cannot be replayed: %v", event.Sender, err)
		return
	}
	correlation := event.Correlation
	if correlation == bounce.Ref {
		correlation = "" // The event itself had none.
	}
	w.must("bounce", flow("to", event.Sender, "type", bounce.Type, "correlation", correlation, "status", jsonText(bounce.Status), "reason", bounce.Reason))
}

func (w *replay) waitUntil(t time.Time) {
	if d := t.Sub(w.baton.Now()); d > 0 {
		// A scenario's units begin at ms.
		text := d.String()
		if d < time.Millisecond {
			text = fmt.Sprintf("0.%06dms", d.Nanoseconds())
		}
		w.must("wait", text)
	}
}

// try plays an action, and writes it with its checks unless it fails.
func (w *replay) try(verb, argument string) error {
	if w.err != nil {
		return nil
	}
	line := verb + ": " + argument
	file, root := yamlfile.Parse("", []byte(line))
	if w.err = file.Err(); w.err != nil {
		return nil
	}
	s := (&reader{Reader: file}).step(root)
	if w.err = file.Err(); w.err != nil {
		return nil
	}
	if err := s.play(w.run); err != nil {
		return err
	}
	fmt.Fprintf(&w.text, "  - %s\n", line)
	w.check()
	return nil
}

func (w *replay) must(verb, argument string) {
	if err := w.try(verb, argument); err != nil {
		if failure, ok := errors.AsType[*Failure](err); ok {
			err = fmt.Errorf("%s: %s", failure.Message, failure.Actual)
		}
		w.differ("%s: %s cannot be replayed: %v", verb, argument, err)
	}
}

// check expects all that has reached partners, and the incidents if their count has changed.
func (w *replay) check() {
	w.observe()
	for _, to := range slices.Sorted(maps.Keys(w.unexpected)) {
		for _, event := range w.unexpected[to] {
			fmt.Fprintf(&w.text, "  - expect: %s\n",
				flow("to", to, "type", w.shortName(event.Type), "correlation", event.Correlation, "data", jsonText(w.dataOf(event))))
		}
	}
	clear(w.unexpected)
	open, err := w.baton.Incidents()
	if err != nil {
		w.err = err
	} else if len(open) != w.incidents {
		for _, incident := range open[min(w.incidents, len(open)):] {
			w.comment("  ", describeIncident(incident))
		}
		w.incidents = len(open)
		fmt.Fprintf(&w.text, "  - incidents: %d\n", len(open))
	}
}

func (w *replay) dataOf(event *batonv1.Event) string {
	if len(event.Data) == 0 {
		return "" // as in history
	}
	return string(value.AppendJSON(nil, w.decode(event)))
}

// shortName leaves out a message's package, if no other has one of its name.
func (w *replay) shortName(full string) string {
	if m, err := w.baton.Directory().Message(localName(full)); err == nil && m.Name.String() == full {
		return m.Name.Local
	}
	return full
}

// compareWith notes the sends and the incidents that only the past, or only the replay, has.
func (w *replay) compareWith(lines []*batonv1.HistoryLine) {
	tell := func(e *batonv1.InstanceEntry, data string) string {
		switch {
		case e.Kind == batonv1.InstanceEntry_KIND_INCIDENT:
			return "the incident " + e.Detail
		case e.Kind == batonv1.InstanceEntry_KIND_SENT && e.Instance != "":
			return fmt.Sprintf("the send of %s to %s", strings.TrimSpace(w.shortName(e.Event.Type)+" "+data), strings.Join(e.Receivers, ", "))
		}
		return ""
	}
	surplus := map[string]int{}
	for _, line := range lines {
		surplus[tell(line.Entry, line.Data)]++
	}
	for _, e := range w.history {
		data := ""
		if e.Event != nil {
			data = w.dataOf(e.Event)
		}
		surplus[tell(e, data)]--
	}
	delete(surplus, "")
	for _, what := range slices.Sorted(maps.Keys(surplus)) {
		if surplus[what] > 0 {
			w.differ("only history has %s", what)
		} else if surplus[what] < 0 {
			w.differ("only the scenario has %s", what)
		}
	}
}

func (w *replay) differ(format string, args ...any) {
	difference := fmt.Sprintf(format, args...)
	w.differences = append(w.differences, printable(difference))
	w.comment("  ", "Unlike the past: "+difference)
}

func (w *replay) comment(indent, text string) {
	fmt.Fprintf(&w.text, "%s# %s\n", indent, printable(text))
}

// printable keeps a partner's text within its line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
