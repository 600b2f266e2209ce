package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// party is someone at one end of an event: any instance of a role or, with self set, the hosted instance itself.
type party struct {
	role *types.Service
	self bool
}

func (p party) String() string {
	if p.self {
		return "self"
	}
	return p.role.Name.Local
}

// anyOf returns the type of a service that is one of these parties: that of their nearest common role, if any.
func (c *checker) anyOf(parties []party) *types.Type {
	seen := map[party]bool{}
	parties = slices.DeleteFunc(slices.Clone(parties), func(p party) bool {
		defer func() { seen[p] = true }()
		return seen[p]
	})
	t := serviceType(nil)
	for i, p := range parties {
		if t.Service = commonService(t.Service, p.role); i == 0 {
			t.Service = p.role
		}
	}
	c.parties[t] = parties
	return t
}

// partiesOf returns who a value of a service type may be.
func (c *checker) partiesOf(t *types.Type) []party {
	if parties, ok := c.parties[t]; ok || t.Service == nil {
		return parties
	}
	return []party{{role: t.Service}}
}

func (c *checker) addAccepts(s *types.Service, body *syntax.Members) {
	if s.Base != nil && c.room(body, len(s.Base.Accepts)) {
		s.Accepts = slices.Clone(s.Base.Accepts)
	}
	for _, member := range body.List {
		decl, ok := member.(*syntax.Accepts)
		if !ok || !c.room(decl, len(decl.Messages)*len(decl.From)) {
			continue
		}
		roles, hold := c.acceptedRoles(s, decl), c.hold(decl.Hold)
		for _, name := range decl.Messages {
			switch m := c.named(name, types.MessageKind).Message; {
			case m == nil:
				c.skipped[s.Name.Local] = true // What it accepts is not all known.
			case m.Activity != nil:
				c.errorf(name, "an activity's events need no accepts; to pass one on, put it or its fields in a message")
			default:
				for _, role := range roles {
					s.Accepts = append(s.Accepts, types.Accept{Message: m, From: role, Hold: hold})
				}
			}
		}
	}
}

func (c *checker) acceptedRoles(s *types.Service, decl *syntax.Accepts) (roles []*types.Service) {
	for _, name := range decl.From {
		if name.Text == "self" || name.Text == "this" {
			roles = append(roles, nil)
		} else if role := c.named(name, types.ServiceKind).Service; role != nil {
			roles = append(roles, role)
		} else {
			c.skipped[s.Name.Local] = true
		}
	}
	return roles
}

func (c *checker) hold(x syntax.Expr) time.Duration {
	if x == nil {
		return 0
	}
	hold, ok := c.constant(x, durationType, "a hold").(time.Duration)
	if ok && hold <= 0 {
		c.errorf(x, "a hold must be longer than zero; leave it out to bounce at once")
	}
	return hold
}

// acceptance indexes accepts by message, so that a look-up does not read them all.
type acceptance struct {
	exact   map[*types.Message][]party
	below   map[*types.Message][]party // those of its subtypes
	senders map[*types.Message]*types.Type
}

// acceptanceOf returns what s accepts or, for nil, what any service does. Only the former tells self from a role.
func (c *checker) acceptanceOf(s *types.Service) *acceptance {
	if known := c.accepted[s]; known != nil {
		return known
	}
	index := &acceptance{map[*types.Message][]party{}, map[*types.Message][]party{}, map[*types.Message]*types.Type{}}
	add := func(receiver *types.Service) {
		for _, accept := range receiver.Accepts {
			from := party{cmp.Or(accept.From, receiver), accept.From == nil && s != nil}
			index.exact[accept.Message] = append(index.exact[accept.Message], from)
			for up := accept.Message.Base; up != nil; up = up.Base {
				index.below[up] = append(index.below[up], from)
			}
		}
	}
	if s != nil {
		add(s)
	} else {
		for _, d := range c.declared {
			if d.what() == "service" {
				add(d.typ.Service)
			}
		}
	}
	c.accepted[s] = index
	return index
}

// sendersOf returns who may send s an event that a receive of m takes.
func (c *checker) sendersOf(s *types.Service, m *types.Message) *types.Type {
	index := c.acceptanceOf(s)
	if index.senders[m] == nil {
		parties := slices.Clone(index.below[m])
		for up := m; up != nil; up = up.Base {
			parties = append(parties, index.exact[up]...)
		}
		index.senders[m] = c.anyOf(parties)
	}
	return index.senders[m]
}

// accepts reports whether a target takes every m from the hosted instance.
func (c *checker) accepts(target party, m *types.Message) bool {
	for up := m; up != nil; up = up.Base {
		for _, from := range c.acceptanceOf(target.role).exact[up] {
			if from.self && target.self || !from.self && c.service.Is(from.role) {
				return true
			}
		}
	}
	return m == types.Bounce || c.partlyKnown(target.role) || c.unread(m.Name.Local)
}

// partlyKnown reports whether an error has left out some of what a service accepts.
func (c *checker) partlyKnown(s *types.Service) bool {
	return s != nil && (c.unread(s.Name.Local) || c.partlyKnown(s.Base))
}

// senderType returns the type of e.sender: that of its `from`, else whoever `accepts` allows.
func (c *checker) senderType(event *types.Type) *types.Type {
	switch m := event.Message; {
	case c.senders[event] != nil:
		return c.senders[event]
	case m == nil || m == types.Bounce:
		return serviceType(nil)
	case m.Activity != nil:
		return activityType(m.Activity)
	}
	// An event that this service never receives came inside another, or was made here.
	for _, receiver := range []*types.Service{c.service, nil} {
		if t := c.sendersOf(receiver, event.Message); len(c.parties[t]) > 0 {
			return t
		}
	}
	if c.service == nil {
		return serviceType(nil)
	}
	return c.selfType
}
