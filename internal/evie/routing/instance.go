package routing

import (
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
)

// route is how an event finds its partition.
type route uint8

const (
	byRef route = iota + 1
	byCorrelation
)

// instance stands for all the process instances of one top-level rule.
type instance struct {
	// routes has, for each receive of that rule, the route that its event must take.
	routes map[*program.Operand]route
}

// inside goes through code that runs in a process instance.
func (a *analysis) inside(in *instance, block *program.Block) {
	a.walkFrames(block, func(n node) {
		switch n := n.(type) {
		case *program.Assign:
			if local, ok := n.Target.(*program.Local); ok && n.Declares {
				a.learn(local, a.meaningOf(n.Value))
			}
		case *program.Operand:
			if n.Kind == program.Receiving {
				a.receive(in, n)
			}
		case *program.Send:
			if m := a.ToSelf[n]; m != nil {
				a.sendToSelf(in, n, m)
			}
		case *program.Start:
			a.starts = append(a.starts, start{n, in, a.meaningOf(n.Correlation).key})
		}
	})
}

func (a *analysis) receive(in *instance, o *program.Operand) {
	r := o.Receive
	if r.Message.Activity != nil && r.From != nil {
		if a.EmbedsActivityEvents && a.ReadsActivitySender {
			a.confine(o.Position, "this handle may be the sender of an event inside a message, and so belong to another process instance")
		}
		return
	}
	what := "the receive of " + r.Message.Name.Local
	if r.Correlation == nil {
		a.confine(o.Position, "%s has no correlation, so it must see every event of that type", what)
		return
	}
	under := a.meaningOf(r.Correlation).key
	a.listenUnder(in, under, o.Position, what)
	a.learn(r.Event, meaning{carries: under})
	a.checkHeld(o)
	if r.Message.Activity != nil {
		a.overheard[r.Message.Activity] = true
	} else {
		a.byCorrelation = append(a.byCorrelation, demand{r.Message, o.Position})
	}
}

// sendToSelf sees that the event, which is handled where it is sent, belongs there.
func (a *analysis) sendToSelf(in *instance, s *program.Send, m *types.Message) {
	what := "the send of " + m.Name.Local + " to self"
	a.byCorrelation = append(a.byCorrelation, demand{m, s.Position})
	_, isNew := s.Event.(*program.New)
	keyed, perhapsKeyed := m.KeyField() != nil, a.family.keyed[m] && !isNew
	if keyed || perhapsKeyed {
		a.listenUnder(in, a.meaningOf(s.Event).keyField(), s.Position, what)
	}
	switch {
	case keyed:
	case s.Correlation == nil:
		a.confine(s.Position, "%s has no correlation, so it may be for any process instance", what)
	default:
		a.listenUnder(in, a.meaningOf(s.Correlation).key, s.Position, what)
	}
}

// listenUnder requires that k be the one key of the event that started the instance.
func (a *analysis) listenUnder(in *instance, k key, at program.Position, what string) {
	if k == nil {
		a.confine(at, "%s is under a second key: not the ref, key field or correlation of the event that started the instance", what)
	}
	for _, part := range k {
		m := part.starter.Receive.Message
		switch known := in.routes[part.starter]; {
		case m.Activity != nil:
			a.confine(at, "%s is under the key of an activity's event, which stays on the partition of that activity", what)
		case known == 0 && part.route == byRef:
			a.byRef = append(a.byRef, demand{m, at})
		case known == 0:
			a.byCorrelation = append(a.byCorrelation, demand{m, at})
		case known != part.route:
			a.confine(at, "%s is under a second key: the instance listens under both the ref and the correlation of its %s", what, m.Name.Local)
			continue
		}
		in.routes[part.starter] = part.route
	}
}
