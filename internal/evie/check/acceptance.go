package check

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// acceptance indexes accepts by message, so that a look-up does not read them all.
type acceptance struct {
	exact   map[*types.Message][]party
	below   map[*types.Message][]party // those of its subtypes
	senders map[*types.Message]*types.Type
	pairs   map[permit]bool
	weighed map[*types.Message]bool
}

type permit struct {
	message *types.Message
	from    party
}

// allows reports whether every m is accepted from every instance that the party may be.
func (index *acceptance) allows(m *types.Message, from party) bool {
	for ; m != nil; m = m.Base {
		if from.self && index.pairs[permit{m, from}] {
			return true
		}
		for role := from.role; role != nil; role = role.Base {
			if index.pairs[permit{m, party{role: role}}] {
				return true
			}
		}
	}
	return false
}

// weigh counts what the service at hand inherits by listening for m: each subtype to route, and each sender.
// It reports whether the deployment has room for that.
func (c *checker) weigh(at syntax.Node, m *types.Message) bool {
	index, d := c.acceptanceOf(c.service), c.byName[m.Name.String()]
	if c.members <= maxMembers && d != nil && !index.weighed[m] {
		index.weighed[m] = true
		c.room(at, d.descendants+len(c.parties[c.sendersOf(c.service, m)]))
	}
	return c.members <= maxMembers
}

// acceptanceOf returns what s accepts or, for nil, what any service does. Only the former tells self from a role.
func (c *checker) acceptanceOf(s *types.Service) *acceptance {
	if known := c.accepted[s]; known != nil {
		return known
	}
	index := &acceptance{
		exact: map[*types.Message][]party{}, below: map[*types.Message][]party{},
		senders: map[*types.Message]*types.Type{}, pairs: map[permit]bool{}, weighed: map[*types.Message]bool{},
	}
	add := func(receiver *types.Service) {
		for _, accept := range receiver.Accepts {
			from := party{cmp.Or(accept.From, receiver), accept.From == nil && s != nil}
			index.pairs[permit{accept.Message, from}] = true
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
	self := target.self && target.role == c.service
	return c.acceptanceOf(target.role).allows(m, party{c.service, self}) ||
		m == types.Bounce || c.partlyKnown(target.role) || c.unread(m.Name.Local)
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
	case c.members > maxMembers:
		return bad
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
