// Package routing decides whether a service can spread over partitions, and by which key each of its events goes.
//
// A service spreads only if nobody could tell that from one partition. Each partition then runs its own copy of
// the top level, and an event goes to exactly one of them. That is safe when the copies can never differ, and when
// every event that a process instance could take goes where the event that started the instance went.
// Whatever cannot be shown to be safe confines the service.
package routing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/evie/builtin"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
)

// Facts is what the checker knows and the program does not say.
type Facts struct {
	// Functions has every function written in Evie.
	Functions []*program.Function
	Natives   map[*builtin.Function]bool
	// ToSelf has the sends with a target that may be the sender, and the type that each sends.
	ToSelf map[*program.Send]*types.Message
	// With both of these, a handle can travel to another process instance, as the sender of an embedded event.
	EmbedsActivityEvents, ReadsActivitySender bool
}

// Assign sets the routing of every behaviour.
func Assign(p *program.Program, facts Facts) {
	w := &world{Facts: facts, family: newFamily(p.Types), functions: effectsOfFunctions(facts.Functions)}
	for _, b := range p.Behaviours {
		b.Routing = w.route(b)
	}
}

// world is what holds for the whole program.
type world struct {
	Facts
	family    family
	functions map[*program.Function]effects
}

// analysis is the work on one behaviour.
type analysis struct {
	*world
	*program.Behaviour
	variables
	confined program.Routing

	// byRef and byCorrelation have the types that must be routed so, subtypes included.
	byRef, byCorrelation []demand
	// overheard has the activities whose events some nested receive takes by correlation, and starts where each starts.
	overheard map[*types.Activity]bool
	starts    []start
	// held has the messages accepted with a hold, and heldBelow those that any of them extends.
	held, heldBelow map[*types.Message]bool
}

// demand is a reason why the events of a type must be routed in one way.
type demand struct {
	message *types.Message
	at      program.Position
}

type start struct {
	*program.Start
	instance *instance
	key      key
}

func (w *world) route(b *program.Behaviour) program.Routing {
	a := &analysis{world: w, Behaviour: b, overheard: map[*types.Activity]bool{}}
	a.held, a.heldBelow = map[*types.Message]bool{}, map[*types.Message]bool{}
	for _, accept := range b.Service.Accepts {
		if accept.Hold > 0 {
			a.held[accept.Message] = true
			for up := accept.Message.Base; up != nil; up = up.Base {
				a.heldBelow[up] = true
			}
		}
	}
	a.findWrites()
	a.topLevel(b.Body)
	for _, s := range a.starts {
		if a.overheard[s.Activity] {
			a.listenUnder(s.instance, s.key, s.Position, "the start of "+s.Activity.Name.Local+", whose events are received without its handle,")
		}
	}
	byRef := a.settleRoutes()
	if a.confined.Confined != "" {
		return a.confined
	}
	return program.Routing{ByRef: byRef}
}

// confine keeps the reason that comes first in the source.
func (a *analysis) confine(at program.Position, format string, args ...any) {
	first := a.confined.ConfinedAt
	if a.confined.Confined == "" || cmp.Or(at.Line-first.Line, at.Column-first.Column) < 0 {
		a.confined = program.Routing{Confined: fmt.Sprintf(format, args...), ConfinedAt: at}
	}
}

// settleRoutes returns the concrete messages that go by their ref. An event has one route, so none of them may
// also be needed under its correlation.
func (a *analysis) settleRoutes() (byRef []string) {
	needed := map[*types.Message]demand{}
	for _, d := range a.byRef {
		a.family.each(d.message, func(m *types.Message) bool {
			if _, seen := needed[m]; seen {
				return false
			}
			if needed[m] = d; !m.Abstract {
				byRef = append(byRef, m.Name.String())
			}
			return true
		})
	}
	seen := map[*types.Message]bool{}
	for _, d := range a.byCorrelation {
		a.family.each(d.message, func(m *types.Message) bool {
			if other, clash := needed[m]; clash && !seen[m] {
				a.confine(d.at, "%s is needed here under its correlation, and at line %d under its own ref; a key field would give it one route",
					m.Name.Local, other.at.Line)
			}
			defer func() { seen[m] = true }()
			return !seen[m]
		})
	}
	slices.Sort(byRef)
	return byRef
}

// family is the messages that extend each message.
type family struct {
	children map[*types.Message][]*types.Message
	// keyed is set for a message if it, or any subtype, has a key.
	keyed map[*types.Message]bool
}

func newFamily(catalog *types.Catalog) family {
	f := family{map[*types.Message][]*types.Message{}, map[*types.Message]bool{}}
	for _, name := range slices.Sorted(maps.Keys(catalog.Messages)) {
		m := catalog.Messages[name]
		if m.Base != nil {
			f.children[m.Base] = append(f.children[m.Base], m)
		}
		if m.KeyField() != nil {
			for up := m; up != nil; up = up.Base {
				f.keyed[up] = true
			}
		}
	}
	return f
}

// each visits m and, where visit returns true, its subtypes.
func (f family) each(m *types.Message, visit func(*types.Message) bool) {
	if visit(m) {
		for _, child := range f.children[m] {
			f.each(child, visit)
		}
	}
}
