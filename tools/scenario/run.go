package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie"
	"github.com/baton/baton/internal/evie/program"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/tools/sandbox"
)

// Result is what came of playing a scenario.
type Result struct {
	// Err is nil if it passed, and a *Failure if a step went otherwise. Any other error kept it from being played.
	Err error
	// Exchange tells what happened up to the end, or up to the failure.
	Exchange []Line
	// Warnings point at what passed and was probably not meant.
	Warnings []string
	// Received has what each partner got, in order.
	Received map[string][]*batonv1.Event
	// Calls has those of them that were calls.
	Calls []*batonv1.Event
	// Programs has each version of the rules that was deployed.
	Programs []*program.Program
}

// run is one playing of a scenario.
type run struct {
	Result
	scenario *Scenario
	baton    *sandbox.Baton
	began    time.Time
	// played counts the steps that are done, and line is that of the one in hand.
	played, line int

	// unexpected has, for each partner, the events that no step has expected yet.
	unexpected map[string][]*batonv1.Event
	// ended has the deliveries that a step has answered or bounced.
	ended map[delivery]bool
	// linked has the canned native functions that rules have declared.
	linked map[string]bool
	// devices has each user's last report.
	devices map[string]*device
	// Activities have names such as Inspect#2. started counts them by type.
	ids, names map[string]string
	started    map[string]int
	// versions has that of the rules that started each activity, whose form it keeps.
	versions map[string]uint32
	// history has the rule broker's.
	history []*batonv1.InstanceEntry
}

// Play plays the scenario on a fresh Baton.
func (s *Scenario) Play(ctx context.Context, options sandbox.Options) Result {
	r, err := s.newRun(ctx, options)
	if err != nil {
		return Result{Err: err}
	}
	if r.Err = r.setUp(); r.Err == nil {
		r.Err = r.playSteps()
	}
	if failure, ok := errors.AsType[*Failure](r.Err); ok {
		failure.Path, failure.Line = s.Path, r.line
	}
	for version := range r.baton.Directory().Version() {
		r.Programs = append(r.Programs, r.baton.Directory().Program(version+1))
	}
	return r.Result
}

func (s *Scenario) newRun(ctx context.Context, options sandbox.Options) (*run, error) {
	linked := map[string]bool{}
	options.Folder, options.Start, options.Natives = s.folder, s.clock, s.withNatives(options.Natives, linked)
	baton, err := sandbox.New(ctx, options)
	if err != nil {
		return nil, err
	}
	return &run{
		Result: Result{Received: map[string][]*batonv1.Event{}}, scenario: s, baton: baton, began: baton.Now(),
		unexpected: map[string][]*batonv1.Event{}, devices: map[string]*device{}, ended: map[delivery]bool{}, linked: linked,
		ids: map[string]string{}, names: map[string]string{}, started: map[string]int{}, versions: map[string]uint32{},
	}, nil
}

func (r *run) setUp() error {
	s := r.scenario
	if err := r.compile(s.project.Files); err != nil {
		return err
	}
	err := r.baton.Change(s.project.Change())
	if refused, ok := errors.AsType[*refusal.Error](err); ok && len(refused.Fields) > 0 {
		var reasons []error
		for _, field := range refused.Fields {
			if place, own := s.places[field.Path]; own {
				reasons = append(reasons, fmt.Errorf("%s: %v", place, field))
			} else {
				_, reason, _ := strings.Cut(s.project.Explain(&refusal.Error{Fields: []refusal.Field{field}}).Error(), "\n")
				reasons = append(reasons, errors.New(reason))
			}
		}
		return errors.Join(reasons...)
	}
	r.observe()
	return err
}

// compile reports mistakes as `baton check` does, which shows more than the directory's refusal.
func (r *run) compile(files []*batonv1.SourceFile) error {
	sources := make([]evie.File, len(files))
	for i, file := range files {
		sources[i] = evie.File{Path: filepath.Join(r.scenario.folder, file.GetPath()), Text: file.GetText()}
	}
	options := r.baton.Options()
	_, diagnostics := evie.Compile(sources, evie.Options{Natives: options.Natives, Limits: options.Limits})
	return diagnostics.Err()
}

func (r *run) playSteps() error {
	for i, s := range r.scenario.steps {
		r.played, r.line = i, s.line
		if s.written != "" {
			if err := r.allExpected("the next action"); err != nil && !slices.Contains(endsDelivery, s.verb) {
				return err
			}
			r.Exchange = append(r.Exchange, Line{Step: s.line, After: r.baton.Now().Sub(r.began), Text: s.written})
		}
		err := s.play(r)
		r.observe()
		if failure, ok := errors.AsType[*Failure](err); ok {
			failure.Message = s.verb + ": " + failure.Message
		}
		if err != nil {
			return err
		}
	}
	if err := r.allExpected("the end"); err != nil {
		return err
	}
	r.warnOfNatives()
	return r.warnOfIncidents()
}

// warnOfIncidents points out a rule that failed in a scenario that never looks for one.
func (r *run) warnOfIncidents() error {
	if slices.ContainsFunc(r.scenario.steps, func(s step) bool { return s.verb == "incidents" }) {
		return nil
	}
	open, err := r.baton.Incidents()
	for _, incident := range open {
		r.warn("it ends with an open incident: %s", describeIncident(incident))
	}
	return err
}

func (r *run) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: warning: %s", r.scenario.Path, r.line, fmt.Sprintf(format, args...)))
}

// nameActivity gives a new activity the name by which steps know it.
func (r *run) nameActivity(id, fullType string) {
	local := localName(fullType)
	r.started[local]++
	name := usualName(fmt.Sprintf("%s#%d", local, r.started[local]))
	r.ids[name], r.names[id] = id, name
}

// usualName leaves out the number of the first activity of a type.
func usualName(name string) string { return strings.TrimSuffix(name, "#1") }

func (r *run) activityID(name string) (string, error) {
	id, ok := r.ids[usualName(name)]
	if !ok {
		return "", differs("no such activity has been started", name, bracketed(slices.Sorted(maps.Keys(r.ids))))
	}
	return id, nil
}

func (r *run) activity(name string) (*batonv1.Activity, error) { return r.seat(name, people.LeadSeat) }

func (r *run) seat(name string, number uint32) (*batonv1.Activity, error) {
	id, err := r.activityID(name)
	if err != nil {
		return nil, err
	}
	return r.baton.Activity(people.SeatID(id, number))
}
