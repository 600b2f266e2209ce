package check

import (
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
