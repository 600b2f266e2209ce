package check

import (
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// Inheritance copies members, so without these bounds a small source could describe a huge program.
const (
	maxAncestors = 32
	maxFields    = 1000
	maxMembers   = 1_000_000
)

func baseName(decl syntax.Decl) *syntax.Name {
	switch decl := decl.(type) {
	case *syntax.MessageDecl:
		return decl.Base
	case *syntax.ServiceDecl:
		return decl.Base
	}
	return nil
}

// link resolves what a message or a service extends, and what that does in turn.
func (c *checker) link(d *declared) {
	name := baseName(d.decl)
	if d.linked || name == nil {
		return
	}
	d.linked = true
	t := c.named(name, d.typ.Kind)
	if t == bad {
		c.skipped[d.name.Local] = true // Its members are not all known.
		return
	}
	base, _ := c.find(name.Text)
	if base == nil || base == bounce {
		c.errorf(name, "%s is Baton's own and cannot be extended; give the message a field of that type", name.Text)
		return
	}
	c.file = base.file
	c.link(base)
	c.file = d.file

	ancestors := 0
	for up := base; up != nil; up = up.base {
		if ancestors++; up == d {
			c.errorf(name, "%s would extend itself; remove this extends", d.name.Local)
			return
		}
	}
	if ancestors > maxAncestors {
		c.errorf(name, "%s extends a chain of more than %d types; flatten it", d.name.Local, maxAncestors)
		return
	}
	for up := base; up != nil; up = up.base {
		up.descendants++
	}
	if d.base = base; t.Message != nil {
		d.typ.Message.Base = t.Message
	} else {
		d.typ.Service.Base, d.typ.Service.Attributes.Base = t.Service, t.Service.Attributes
	}
}

// complete gives a type its members, after those of its base.
func (c *checker) complete(d *declared) {
	if d == nil || d.complete {
		return
	}
	d.complete = true
	c.complete(d.base)
	c.file = d.file
	switch decl := d.decl.(type) {
	case *syntax.MessageDecl:
		c.addFields(d.typ.Message, decl.Body, messageFields)
	case *syntax.ServiceDecl:
		c.addFields(d.typ.Service.Attributes, decl.Body, attributes)
		c.addAccepts(d.typ.Service, decl.Body)
	case *syntax.ActivityDecl:
		c.activityFields(d.typ.Activity, decl)
	}
}

// room reports whether the deployment can take n more members.
func (c *checker) room(at syntax.Node, n int) bool {
	before := c.members
	if c.members += n; before <= maxMembers && c.members > maxMembers {
		c.errorf(at, "the deployment has more than %d fields and accepts, counting each again for every subtype; split it", maxMembers)
	}
	return c.members <= maxMembers
}

type visit uint8

const (
	unvisited visit = iota
	visiting
	visited
)

// refuseEndlessNesting finds a message that must hold itself, and so can never be made.
func (c *checker) refuseEndlessNesting(d *declared) {
	decl, isMessage := d.decl.(*syntax.MessageDecl)
	if !isMessage || d.nesting != unvisited {
		return
	}
	d.nesting = visiting
	for _, f := range d.typ.Message.Fields {
		if f.Type.Message == nil || !f.Required() {
			continue
		}
		switch inner := c.byName[f.Type.Message.Name.String()]; {
		case inner == nil:
		case inner.nesting == visiting:
			c.file = d.file
			c.errorf(decl.Name, "%s holds itself without end through its field %s; make that field optional", d.name.Local, f.Name)
		default:
			c.refuseEndlessNesting(inner)
		}
	}
	d.nesting = visited
}

func commonMessage(x, y *types.Message) *types.Message {
	for x != nil && !y.Is(x) {
		x = x.Base
	}
	return x
}

func commonService(x, y *types.Service) *types.Service {
	for x != nil && !y.Is(x) {
		x = x.Base
	}
	return x
}
