package check

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// correlation is the one in force.
type correlation struct {
	text  program.Expr // nil if there is none
	ofRef bool
}

func (c *checker) correlationOf(x syntax.Expr) correlation {
	v := c.expr(x)
	if v.typ.IsCollection() || v.typ.Kind == types.Null {
		c.errorf(x, "a correlation is an event or one value, and this is %s", c.describe(v.typ))
	}
	return correlation{&program.Correlation{Position: c.position(x), X: v.Expr}, v.ofRef || v.typ.Kind == types.MessageKind}
}

// clause returns the correlation of a send or a receive whose own clause, which may be nil, is x.
func (c *checker) clause(x syntax.Expr) correlation {
	if x == nil {
		return c.correlation
	}
	return c.correlationOf(x)
}

func (c *checker) correlate(s *syntax.Correlate) program.Stmt {
	c.onlyInRules(s, "set a correlation")
	set := c.correlationOf(s.X)
	defer c.enter(s)()
	hidden := c.localAt(s.X, c.slot("", stringType))
	c.correlation = correlation{hidden, set.ofRef}
	block := c.statements(s.Body)
	assign := &program.Assign{Position: c.position(s), Target: hidden, Value: set.text, Declares: true}
	block.Statements = slices.Insert(block.Statements, 0, program.Stmt(assign))
	return block
}

func (c *checker) send(s *syntax.Send) program.Stmt {
	if !c.onlyInRules(s, "send") {
		return nil
	}
	event := c.expr(s.Event)
	m := event.typ.Message
	switch {
	case m != nil && m.Activity != nil:
		c.errorf(s.Event, "an activity's event cannot be sent on; put it or its fields in a message")
		m = nil
	case m == nil && event.typ != bad:
		c.errorf(s.Event, `only an event of a known type can be sent, and this is %s; make one with "new"`, c.describe(event.typ))
	}
	send := &program.Send{Position: c.position(s), Event: event.Expr}
	for _, x := range s.Targets {
		target, parties := c.target(x)
		send.Targets = append(send.Targets, target)
		if m != nil && c.service != nil && len(parties) > 0 && c.checkAccepted(x, m, parties) {
			c.facts.ToSelf[send] = m
			c.weigh(x, m)
		}
	}
	if s.Delay != nil {
		send.Delay = c.delay(s.Delay)
	}
	send.Correlation = c.clause(s.Correlation).text
	if s.Correlation != nil && m != nil && m.KeyField() != nil {
		c.warnf(s.Correlation, "the correlation of %s is always its key, %s; remove this clause", a(m.Name.Local), m.KeyField().Name)
	}
	return send
}

// delivery is a message on its way from a service to one of a list of parties, which its first element identifies.
type delivery struct {
	from    *types.Service
	message *types.Message
	to      *party
}

type verdict struct {
	refusing []party
	toSelf   bool
}

// checkAccepted reports each party that does not accept m, and returns whether one of them may be the sender.
// Many sends may share one long list of parties, so it is judged once.
func (c *checker) checkAccepted(at syntax.Node, m *types.Message, parties []party) (toSelf bool) {
	const mostShown = 8
	key := delivery{c.service, m, &parties[0]}
	v, known := c.verdicts[key]
	if !known {
		for _, to := range parties {
			v.toSelf = v.toSelf || c.service.Is(to.role)
			if len(v.refusing) < mostShown && !c.accepts(to, m) {
				v.refusing = append(v.refusing, to)
			}
		}
		c.verdicts[key] = v
	}
	for _, to := range v.refusing {
		c.errorf(at, `%s does not accept %s from %s; add "accepts %[2]s from %[3]s;" to the service %[1]s`,
			to.role.Name.Local, m.Name.Local, party{c.service, to.self})
	}
	return v.toSelf
}

func (c *checker) target(x syntax.Expr) (program.Expr, []party) {
	if role, ok := x.(*syntax.RoleTarget); ok {
		return c.roleTarget(role)
	}
	if t := c.asType(x); t.Service != nil {
		c.errorf(x, `%s is a role; write "role %[1]s" to send to all of its instances`, c.text(x))
		return nil, nil
	}
	v := c.expr(x)
	service := services(v.typ)
	switch {
	case v.typ == bad:
	case service == nil:
		c.errorf(x, `an event is sent to a service, a List or Set of them, "role R" or self, and this is %s`, c.describe(v.typ))
	case len(c.partiesOf(service)) == 0:
		c.errorf(x, `the role of this service is not known, so what it accepts cannot be checked; name the role after "from"`)
	default:
		return v.Expr, c.partiesOf(service)
	}
	return nil, nil
}

// services returns the service type that t is or holds, or nil.
func services(t *types.Type) *types.Type {
	if t.Kind == types.List || t.Kind == types.Set {
		t = t.Elem
	}
	if t.Kind != types.ServiceKind {
		return nil
	}
	return t
}

func (c *checker) roleTarget(x *syntax.RoleTarget) (program.Expr, []party) {
	t := c.named(x.Role, types.ServiceKind)
	all := &program.Instances{Position: c.position(x), Role: t.Service}
	defer c.enter(x)()
	switch {
	case x.Each != nil:
		each := c.local(x.Each, t)
		if x.Where != nil {
			c.waiting = true
			all.Each, all.Where = c.localAt(x.Each, each), c.test(x.Where, "a where")
		}
	case x.Where != nil:
		c.errorf(x.Role, `name the instance that the where tests, as in "role %s r where r.…"`, x.Role.Text)
	}
	if t == bad {
		return all, nil
	}
	return all, []party{{role: t.Service}}
}

func (c *checker) delay(x syntax.Expr) program.Expr {
	v := c.expr(x)
	if kind := v.typ.Kind; v.typ != bad && kind != types.Duration && kind != types.Time {
		c.errorf(x, "a delay is a duration or a time, and this is %s%s", c.describe(v.typ), c.advice(v, durationType))
	}
	return v.Expr
}
