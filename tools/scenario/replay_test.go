package scenario

import (
	"cmp"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/tools/sandbox"
)

const repairRules = `rules: |
  package p;
  message Fault { string text; optional int floor; List<money> costs; }
  message More { int n; }
  message Said { string text; time at; }
  service Plant { accepts Said from Desk; }
  service Desk { string city; accepts Fault, More from Plant; }
  activity Fix for Fitter with (places := ["hall"], skills := ["gas"], territory := "north", at := point(52.0, 5.0), maxDistance := 900) { returns { string note; } }
  service input rules Desk {
      int faults = 0;
      repeat when (receive Fault f from Plant plant) {
          faults++;
          correlate (f) {
              send new Said(text := this.city + f.text + f.costs, at := now()) to plant;
              start Fix();
              start Fix();
              repeat when (receive Fix.Completed e) { send new Said(text := performer(e) + e.note, at := now()) to plant; }
              repeat when (receive Fix.Delegated e) { send new Said(text := "lost by " + performer(e), at := now()) to plant; }
              repeat when (receive Fix.Released) { send new Said(text := "released", at := now()) to plant; }
              repeat when (receive Fix.Failed e) { send new Said(text := e.reason, at := now()) to plant; }
              repeat when (receive Fix.Aborted) { send new Said(text := "aborted", at := now()) to plant; }
              when (receive More big where big.n == -2) { start Fix() with (crew := 2); }
              repeat when (receive More m where m.n > 0) { send new Said(text := "fault " + faults, at := now()) to plant; }
              repeat when (receive Bounce b) { send new Said(text := "status " + b.status, at := now()) to plant; }
              when (delay(days(2))) { send new Said(text := "floor " + (f.floor + 1), at := now()) to plant; }
          }
      }
  }
`

// played is an Archive of what a scenario has done.
type played struct {
	*run
	stories []*batonv1.ActivityEntry
}

// live plays steps with no regard to what reaches partners.
func live(t *testing.T, steps string) *played {
	t.Helper()
	s, err := Parse("past.test.yaml", []byte(repairRules+`clock: 2031-05-06T07:08:09.123456789Z
services: {desk: {type: Desk, attributes: {city: "Köln, "}}, plant: {type: Plant}}
users: {ana: {roles: [Fitter], skills: [gas], territories: [north], places: [hall]}, ben: {roles: [Fitter], skills: [gas], territories: [north], places: [hall]}}
steps:
  - device: {lat: 52, lon: 5, user: ana}
  - device: {lat: 52, lon: 5, user: ben}
`+steps))
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.newRun(t.Context(), sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := r.setUp(); err != nil {
		t.Fatal(err)
	}
	p := &played{run: r}
	for _, step := range s.steps {
		if err := step.play(r); err != nil {
			t.Fatalf("%s: %v", step.written, err)
		}
		out := r.baton.Drain()
		r.takeIn(out)
		for _, entry := range out.History {
			if entry, ok := entry.(*batonv1.ActivityEntry); ok {
				p.stories = append(p.stories, entry)
			}
		}
	}
	return p
}

func (p *played) History(key string) (lines []*batonv1.HistoryLine, _ error) {
	for _, e := range p.history {
		if e.Instance != key && (e.Event == nil || e.Event.Correlation != key && directory.Ref(e.Event) != key) {
			continue
		}
		line := &batonv1.HistoryLine{Entry: proto.CloneOf(e)}
		if len(e.Event.GetData()) > 0 {
			line.Data, line.Entry.Event.Data = string(value.AppendJSON(nil, p.decode(e.Event))), nil
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func (p *played) Story(activity string) (story []*batonv1.ActivityEntry, _ error) {
	for _, entry := range p.stories {
		if entry.Activity == activity {
			story = append(story, entry)
		}
	}
	return story, nil
}

func (p *played) Deployment(version uint32) (*batonv1.Deployment, error) {
	return p.baton.Directory().Deployment(cmp.Or(version, p.baton.Directory().Version())), nil
}

func (p *played) Services() (listed []*batonv1.ListedService, _ error) {
	for _, s := range p.baton.Directory().Services() {
		listed = append(listed, &batonv1.ListedService{Service: s.Record, Hosted: s.Hosted})
	}
	return listed, nil
}

func TestThePastIsReplayed(t *testing.T) {
	const fault = "  - publish: {from: plant, to: desk, type: Fault, id: f1, data: {text: x, floor: 1}}\n"
	for name, c := range map[string]struct{ steps, has, differs string }{
		"a timer that fails, is retried and is skipped": {steps: `
  - publish: {from: plant, to: desk, type: Fault, id: f1, data: {text: x}}
  - wait: 50h
  - resolve: retry
  - wait: 1us
  - resolve: skip`, has: "  - incidents: 1\n"},
		"texts that YAML would take for something else": {steps: `
  - publish: {from: plant, to: desk, type: Fault, id: f1, data: {text: "a, b: [c] #d\n\t\"e\" \u2028\u0085\x7f😀 ", costs: [0.10, 1e3]}}
  - publish: {from: plant, to: desk, type: More, id: "007", correlation: plant/f1, data: {n: 9007199254740993}}
  - publish: {from: plant, to: desk, type: More, id: "null", correlation: plant/f1, data: {n: -1}}`, has: "type: Bounce"},
		"work that is lost to silence": {steps: fault + `
  - claim: {user: ana, activity: "Fix#2"}
  - start: {user: ana, activity: "Fix#2"}
  - silence: ana
  - wait: 110s
  - accept: {user: ben, activity: "Fix#2"}
  - wait: 1h
  - complete: {user: ben, activity: "Fix#2", data: {note: "no"}}`, has: "lost by ana"},
		"what holders and operators do": {steps: fault + `
  - claim: {user: ana, activity: Fix}
  - release: {user: ana, activity: Fix}
  - assign: {user: ben, activity: Fix}
  - start: {user: ben, activity: Fix}
  - wait: 1m
  - takeBack: Fix
  - claim: {user: ben, activity: Fix}
  - start: {user: ben, activity: Fix}
  - fail: {user: ben, activity: Fix, reason: no parts}
  - abort: "Fix#2"`, has: "text: aborted"},
		"a crew whose seats are filled out of order": {steps: fault + `
  - publish: {from: plant, to: desk, type: More, correlation: plant/f1, data: {n: -2}}
  - assign: {user: ana, activity: "Fix#3", seat: 2}
  - takeBack: {activity: "Fix#3", seat: 2}
  - assign: {user: ben, activity: "Fix#3", seat: 2}
  - claim: {user: ana, activity: "Fix#3"}
  - start: {user: ana, activity: "Fix#3"}
  - complete: {user: ana, activity: "Fix#3", data: {note: led}}`, has: "text: analed"},
		"deliveries that were given up": {steps: fault + `
  - wait: 1h
  - bounce: {to: plant, status: 503, reason: closed}
  - bounce: plant`, has: "bounce: {to: plant, type: Said, correlation: plant/f1, status: 503, reason: closed}"},
		"a variable that other instances have changed": {steps: fault + `
  - publish: {from: plant, to: desk, type: Fault, id: f2, data: {text: y}}
  - publish: {from: plant, to: desk, type: More, correlation: plant/f1, data: {n: 1}}`, has: "text: fault 1", differs: `only history has the send of Said {"text":"fault 2"`},
	} {
		t.Run(name, func(t *testing.T) {
			text, differences, err := Replay(t.Context(), live(t, c.steps), "plant/f1")
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(differences, "\n"); !strings.Contains(got, c.differs) || c.differs == "" && got != "" || !strings.Contains(text, c.has) {
				t.Errorf("want %q, and the difference %q, in\n%s", c.has, c.differs, text)
			}
			s, err := Parse("replay.test.yaml", []byte(repairRules+text))
			if err == nil {
				err = s.Play(t.Context(), sandbox.Options{}).Err
			}
			if err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		})
	}
	if _, _, err := Replay(t.Context(), live(t, fault), "f1"); err == nil || !strings.Contains(err.Error(), "sender/id") {
		t.Errorf("a key with no instance gave %v", err)
	}
}
