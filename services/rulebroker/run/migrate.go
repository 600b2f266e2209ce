package run

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/evie"
	"github.com/baton/baton/internal/evie/eval"
	"github.com/baton/baton/internal/evie/match"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Migration moves instances to one version of the rules. An instance is rebuilt against the new rules, node by node
// and with the same ids, and then takes the place of the old one or is dropped. No block runs.
//
// It remembers what it has worked out about versions, and so must not outlive the step or the query that made it.
type Migration struct {
	engine  *Engine
	version uint32
	rules   *program.Program
	// DryRun leaves every instance as it is.
	DryRun bool

	crossings map[machine.Key]*crossing // by the top level that instances leave
}

// crossing is what all the instances of one top level have in common.
type crossing struct {
	*match.Versions
	behaviour *program.Behaviour
	// obstacle, if set, keeps them all from moving.
	obstacle           error
	sites, formerSites map[program.Rule]*match.Site
	// standby is a top level for the older version, if that is where they go. It is stored with the first that does.
	standby *instance
	// armings are those of the top level that they move under.
	armings map[armingKey][]*recordv1.InstanceRecord_Arming
	// unseated has why the standby lacks a rule.
	unseated map[program.Rule]error
}

// Finding is something that an operator should know about the move of an instance. As an error, it is an obstacle.
type Finding struct {
	Kind batonv1.MigrationFinding_Kind
	// From is a place in the instance's version and To in the other. Either may be zero.
	From, To program.Position
	Text     string
}

func (f *Finding) Error() string { return f.Text }

func obstacle(from, to program.Position, format string, args ...any) error {
	return &Finding{batonv1.MigrationFinding_KIND_OBSTACLE, from, to, fmt.Sprintf(format, args...)}
}

// Move is what became of one instance.
type Move struct {
	Moved bool
	// Findings has no two alike. If the instance has not moved, it has only the obstacle.
	Findings []Finding
	// Outcome is nil unless something was stored.
	Outcome *Outcome
}

// Migrate begins to move instances. Only for a dry run may the rules be of a version that is not deployed yet.
func (e *Engine) Migrate(version uint32, rules *program.Program) *Migration {
	return &Migration{engine: e, version: version, rules: rules, crossings: map[machine.Key]*crossing{}}
}

func (m *Migration) isDeployed() bool { return m.version <= m.engine.directory.Version() }

// Move moves a live instance whole, or not at all.
func (m *Migration) Move(at *machine.Step, key machine.Key) Move {
	e := m.engine
	old := e.find(key)
	s := &step{engine: e, now: at.Now, service: old.header.Service, outcome: &Outcome{Service: old.header.Service}, causes: map[FailureScope]*cause{}}
	s.cause, e.step = s.newCause(FailureScope{Instance: key}, m.version), s
	s.triggerByCommand(ID(key))
	defer func() {
		s.sweep()
		e.awake.turn()
		e.step = nil
	}()

	t := &translation{crossing: m.crossingFrom(at, old.top), step: s, old: old, evaluates: m.isDeployed()}
	err := t.obstacle
	if err == nil {
		err = t.instance()
	}
	if err == nil && !m.DryRun {
		err = s.replace(old, t.new)
	}
	if placed, ok := errors.AsType[*eval.Error](err); ok {
		err = obstacle(program.Position{}, placed.Position, "%s", placed.Message)
	}
	if found, ok := errors.AsType[*Finding](err); ok {
		return Move{Findings: []Finding{*found}}
	} else if err != nil {
		return Move{Findings: []Finding{{Kind: batonv1.MigrationFinding_KIND_OBSTACLE, Text: err.Error()}}}
	}
	move := Move{Moved: true, Findings: distinct(t.findings)}
	if !m.DryRun {
		move.Outcome = s.outcome
	}
	return move
}

// replace stores an instance in the place of its former self.
func (s *step) replace(old, moved *instance) error {
	e, top := s.engine, moved.top
	isNewTop := top.storedID == 0
	if isNewTop {
		top.touch()
	}
	e.live[top.key]++ // Before the save, which would clear away a retired top level that has no instance.
	if !s.save() {
		if e.live[top.key]--; isNewTop {
			delete(e.live, top.key)
			top.changes.by = nil
		}
		return s.failures[0].Err
	}
	e.remember(top, 0)
	e.awake.drop(old.key)
	e.remember(moved, len(e.state.Get(moved.key)))
	for topic := range old.listeners {
		s.subscriptions = append(s.subscriptions, subscription{topic, old.key})
	}
	e.live[old.top.key]--
	s.outcome.TopEnded, s.outcome.changed = e.clearAway(old.top), []*instance{moved}
	s.emit(moved, Migrated{old.top.header.Version, top.header.Version})
	return nil
}

func (m *Migration) crossingFrom(at *machine.Step, top *instance) *crossing {
	c := m.crossings[top.key]
	if c != nil {
		return c
	}
	c = &crossing{behaviour: m.rules.Behaviours[top.header.ServiceType]}
	m.crossings[top.key] = c
	if c.obstacle = m.checkService(at, top, c.behaviour); c.obstacle != nil {
		return c
	}
	c.Versions = match.Compare(top.behaviour, c.behaviour)
	c.formerSites, c.sites = match.Sites(top.behaviour.Body, top.behaviour.Scope), match.Sites(c.behaviour.Body, c.behaviour.Scope)
	if current := m.engine.find(m.engine.current[top.header.Service]); current == nil || current.header.Version != m.version {
		c.makeStandby(m, top)
	}
	return c
}

// checkService returns what keeps every instance of a top level from the new rules, which may be nil.
func (m *Migration) checkService(at *machine.Step, top *instance, to *program.Behaviour) error {
	e, name, nowhere := m.engine, top.header.Service, program.Position{}
	if to == nil {
		return obstacle(top.behaviour.Position, nowhere, "version %d has no rules for %s", m.version, top.header.ServiceType)
	}
	if !m.isDeployed() {
		return nil // The rest is settled by the deployment.
	}
	if current := e.find(e.current[name]); current == nil || current.header.Version < m.version {
		return obstacle(nowhere, to.Position, "version %d of the rules of %s has failed to start; see its incident", m.version, name)
	}
	if at.Partitions > 1 && slices.Contains(evie.Rerouted(m.rules, e.directory.Newest()), top.header.ServiceType) {
		return obstacle(nowhere, to.Position, "version %d waits for events on other partitions than they now go to", m.version)
	}
	shared := e.find(sharedKey(name))
	for _, global := range to.Globals {
		if shared == nil || !slices.Contains(shared.sharedKeys, global.Key) {
			return obstacle(nowhere, global.Position, "%s has never had the top-level variable %s", name, global.Name)
		}
	}
	return nil
}

// under returns an instance as it is under another top level, with no nodes yet.
func (in *instance) under(top *instance) *instance {
	header := proto.CloneOf(in.header)
	header.Format, header.Revision, header.MovedTo = format, top.header.Revision, top.header.MovedTo
	moved := in.engine.newInstance(in.key, header)
	moved.top, moved.behaviour = top, top.behaviour
	moved.lastID, moved.storedID, moved.changes.reshaped = in.lastID, in.storedID, true
	return moved
}

// VersionOf returns the service of a process instance and the version that it runs, or 0 if it has ended.
func (e *Engine) VersionOf(key machine.Key) (service string, version uint32) {
	defer e.awake.turn()
	if in := e.find(key); in != nil {
		return in.header.Service, in.top.header.Version
	}
	return "", 0
}

// Page returns, in order, the first n process instances after a key: of one service or, with no name, of all.
func (e *Engine) Page(service string, after machine.Key, n int) []machine.Key {
	return e.roster.page(service, after, n)
}

// Count returns how many process instances are of a service and a version that pass a test.
func (e *Engine) Count(passes func(service string, version uint32) bool) (count uint64) {
	for key, live := range e.live {
		if header := e.find(key).header; passes(header.Service, header.Version) {
			count += uint64(live)
		}
	}
	return count
}
