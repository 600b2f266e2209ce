package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// receive checks one operand, and declares its variables. Those that it returns are null until its event arrives.
func (c *checker) receive(x *syntax.Receive) (*program.Receive, []*variable) {
	event := bad
	r := &program.Receive{Message: c.named(x.Message, types.MessageKind).Message, Each: x.Each}
	if r.Message != nil {
		event = messageType(r.Message) // One of its own, to carry the type of its sender.
	}
	sender := c.from(x, r)
	if sender != nil && event != bad {
		c.senders[event] = sender
	}
	c.listen(x, r, sender)

	var binds []*variable
	bind := func(n *syntax.Name, t *types.Type) *program.Local {
		v := c.local(n, t)
		v.bound, binds = true, append(binds, v)
		return c.localAt(n, v)
	}
	if x.Event != nil {
		r.Event = bind(x.Event, event)
	} else {
		r.Event = c.localAt(x, c.slot("", event))
	}
	var list *variable
	if x.Into != nil {
		list = c.local(x.Into.Name, c.intoType(x.Into, event))
		r.Into = c.localAt(x.Into.Name, list)
	}
	if x.Sender != nil {
		r.Sender = bind(x.Sender, cmp.Or(sender, bad))
	}
	c.where(x.Where, r, list)
	if list == nil {
		settle(binds, true)
		return r, binds
	}
	for _, v := range binds {
		v.hidden = fmt.Sprintf("with into, %s is visible in the where only; go over the list %s", v.name, list.name)
	}
	return r, nil
}

func (c *checker) intoType(into *syntax.Param, event *types.Type) *types.Type {
	t := c.typeOf(into.Type)
	if t == bad || event == bad {
		return t
	}
	if t.Kind != types.List || t.Elem.Message == nil || !event.Message.Is(t.Elem.Message) {
		c.errorf(into.Type, "%s events are collected into a List<%[1]s>, not %s", event, a(t))
		return listType(event)
	}
	element := messageType(t.Elem.Message)
	c.senders[element] = c.senderType(event)
	return listType(element)
}

// where splits the terms that say when a list is complete from those that filter.
func (c *checker) where(x syntax.Expr, r *program.Receive, list *variable) {
	c.arming = false
	defer func() { c.arming = true }()
	for _, term := range terms(x, nil) {
		uses := 0
		if list != nil {
			uses = list.uses
		}
		v := c.expr(term)
		test, part := c.truth(v, "a where"), &r.Where
		if list != nil && (list.uses > uses || v.typ == bad) {
			part = &r.Complete
		}
		if test == nil {
			test = c.constantAt(term, true)
		}
		if *part != nil {
			test = &program.Logical{Position: c.position(term), X: *part, Y: test}
		}
		*part = test
	}
}

// terms appends what AND and && join in x.
func terms(x syntax.Expr, found []syntax.Expr) []syntax.Expr {
	switch x := syntax.Unparen(x).(type) {
	case nil:
		return found
	case *syntax.Chain:
		if x.Op == "AND" {
			for _, part := range x.Operands {
				found = terms(part, found)
			}
			return found
		}
	case *syntax.Binary:
		if x.Op.Is("&&") {
			return terms(x.Y, terms(x.X, found))
		}
	}
	return append(found, x)
}

// from checks who the event may come from, and returns the type of the sender, or nil if there is no from.
func (c *checker) from(x *syntax.Receive, r *program.Receive) *types.Type {
	if x.From == nil {
		return nil
	}
	if x.Each && x.Into == nil {
		c.errorf(x.From, `"from each" takes several events; add "into List<%s> name" before it`, x.Message.Text)
	}
	if t := c.asType(x.From); t != bad {
		return c.fromRole(x, r, t)
	}
	if name, ok := x.From.(*syntax.Name); ok && c.variable(name.Text) == nil && !syntax.IsReserved(name.Text) {
		c.unknown(name, "role or variable", both(c.visible("service"), c.variableNames), "")
		return bad
	}
	v := c.expr(x.From)
	r.From = v.Expr
	switch service := services(v.typ); {
	case v.typ == bad:
	case x.Each && (service == nil || service == v.typ):
		c.errorf(x.From, `"from each" needs a List or a Set of services, and this is %s`, c.describe(v.typ))
	case service != nil:
		return service
	case v.typ.Kind == types.ActivityKind:
		return v.typ
	default:
		c.errorf(x.From, "an event comes from a role, self, a service, a List or Set of them, or an activity, and this is %s", c.describe(v.typ))
	}
	return bad
}

func (c *checker) fromRole(x *syntax.Receive, r *program.Receive, t *types.Type) *types.Type {
	switch r.Role = t.Service; {
	case t.Activity != nil:
		c.errorf(x.From, `"from" needs the handle of one activity; keep it, as in "%s job = start %[1]s(…);", and write "from job"`, t)
	case t.Service == nil:
		c.errorf(x.From, "%s is %s, and a service is needed here", t, a(t.Kind))
	case x.Each:
		c.errorf(x.From, `"from each" needs a List or a Set of services; write "from each instances(%s)"`, t)
	default:
		return t
	}
	return bad
}

// listen sets the correlation of a receive, and reports one that can never happen or would take too much.
func (c *checker) listen(x *syntax.Receive, r *program.Receive, sender *types.Type) {
	under, m := c.clause(x.Correlation), r.Message
	if m == nil || sender == bad || c.service == nil || !c.weigh(x.Message, m) {
		return
	}
	if sender != nil && sender.Kind == types.ActivityKind {
		if m.Activity == nil || sender.Activity != nil && m.Activity != sender.Activity {
			c.errorf(x.Message, "this can never happen: %s is %s, which sends only its own events, such as %s.Completed",
				c.text(x.From), c.describe(sender), sender)
		}
		if x.Correlation != nil {
			c.warnf(x.Correlation, "a receive from an activity takes its events whatever their correlation; remove this clause")
		}
		return
	}
	r.Correlation = under.text
	switch key := m.KeyField(); {
	case !c.canArrive(x, m, sender):
	case under.text == nil && c.nested && m.Activity != nil:
		c.warnf(x.Message, `this takes the %s of other conversations too; add "from" and the activity's handle`, m.Name.Local)
	case under.text == nil && c.nested:
		c.warnf(x.Message, `this receive has no correlation, so it takes the %s of other conversations too; `+
			`put it inside "correlate (…) { … }", or add a correlate clause`, m.Name.Local)
	case under.ofRef && key != nil:
		c.warnf(x.Message, `the correlation of %s is always its key, %s, but this listens under an event's ref; `+
			`add "correlate" and the value of that key`, a(m.Name.Local), key.Name)
	}
}

func (c *checker) canArrive(x *syntax.Receive, m *types.Message, sender *types.Type) bool {
	if m.Activity != nil && sender != nil {
		c.errorf(x.From, `this can never happen: %s comes from an activity; write "from" and its handle`, m.Name.Local)
		return false
	}
	if m.Activity != nil || m == types.Bounce || c.partlyKnown(c.service) || c.unread(m.Name.Local) {
		return true
	}
	allowed := c.parties[c.sendersOf(c.service, m)]
	var named []party
	if sender != nil {
		named = c.partiesOf(sender)
	}
	for _, from := range named {
		if c.acceptanceOf(c.service).allows(m, from) || slices.ContainsFunc(allowed, func(p party) bool { return overlap(p, from) }) {
			return true
		}
	}
	if len(named) > 0 {
		c.errorf(x.From, `this can never happen: %s does not accept %s from %s; add "accepts %[2]s from %[3]s;" to the service %[1]s`,
			c.service.Name.Local, m.Name.Local, named[0])
	} else if len(allowed) == 0 {
		c.errorf(x.Message, `this can never happen: %s does not accept %s; add "accepts %[2]s from …;" to the service %[1]s`,
			c.service.Name.Local, m.Name.Local)
	}
	return len(named) == 0 && len(allowed) > 0
}

// overlap reports whether one instance can be both.
func overlap(p, q party) bool {
	return p.role.Is(q.role) && (!q.self || p.role == q.role) || q.role.Is(p.role) && !p.self
}
