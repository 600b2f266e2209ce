package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/builtin"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// dotted returns the text of x if it is words joined by dots, and no more of them than a name can have.
func dotted(x syntax.Expr) (string, bool) {
	const most = 32
	var words []string
	for len(words) < most {
		switch part := x.(type) {
		case *syntax.Selector:
			x, words = part.X, append(words, part.Name.Text)
		case *syntax.Name:
			words = append(words, part.Text)
			slices.Reverse(words)
			return strings.Join(words, "."), true
		default:
			return "", false
		}
	}
	return "", false
}

// asDeclared returns the declaration that x names, or nil. A variable hides a package or a type of its name.
func (c *checker) asDeclared(x syntax.Expr) *declared {
	path, ok := dotted(x)
	if root, _, _ := strings.Cut(path, "."); !ok || c.variable(root) != nil {
		return nil
	}
	return c.lookUp(&syntax.Name{Span: x.Range(), Text: path})
}

// asType returns the type that x names, or bad.
func (c *checker) asType(x syntax.Expr) *types.Type {
	if d := c.asDeclared(x); d != nil && d.typ != nil {
		return d.typ
	}
	return bad
}

func (c *checker) selector(x *syntax.Selector) typed {
	if t := c.asType(x.X); t.Enum != nil {
		c.index.typed(x.X, t)
		return c.enumValue(t, x.Name)
	}
	of, at := c.expr(x.X), c.position(x.Name)
	switch t := of.typ; {
	case t == bad || x.Name.Text == "":
	case t.Kind == types.MessageKind && x.Name.Text == "sender":
		if t.Message == nil || t.Message.Activity != nil {
			c.facts.ReadsActivitySender = true
		}
		return typed{Expr: &program.Sender{Position: at, Of: of.Expr}, typ: c.senderType(t)}
	case t.Message != nil:
		if f := c.useField(t.Message, x.Name, "field"); f != nil {
			return typed{Expr: &program.Field{Position: at, Of: of.Expr, Field: f}, typ: f.Type}
		}
	case t.Kind == types.ServiceKind:
		return c.attribute(of, x)
	case t.Activity != nil && c.field(t.Activity.Result(), x.Name.Text) != nil:
		c.errorf(x.Name, `a handle has no fields; the result comes with "receive %s.Completed result from %s"`, t, c.text(x.X))
	default:
		advice := ""
		if name := cmp.Or(javaNames[x.Name.Text], x.Name.Text); builtin.Lookup(name) != nil {
			advice = fmt.Sprintf("; write %s(%s)", name, c.text(x.X))
		}
		c.errorf(x.Name, "%s has no field %q%s", c.describe(t), x.Name.Text, advice)
	}
	return typed{typ: bad}
}

func (c *checker) attribute(of typed, x *syntax.Selector) typed {
	if c.requiring != nil {
		return c.fail(x.Name, "a require cannot read a service's attributes; pass the value as an input")
	}
	role := of.typ.Service
	if role == nil {
		return c.fail(x.X, `this may be %s, so its attributes are not known; name one role after "from"`, c.describe(of.typ))
	}
	f := c.useField(role.Attributes, x.Name, "attribute")
	if f == nil {
		return typed{typ: bad}
	}
	return typed{Expr: &program.Attribute{Position: c.position(x.Name), Of: of.Expr, Field: f}, typ: f.Type}
}

func (c *checker) enumValue(t *types.Type, n *syntax.Name) typed {
	if slices.ContainsFunc(c.byValue[n.Text], func(d *declared) bool { return d.typ == t }) {
		c.index.useValue(n, t.Enum)
		return typed{Expr: c.constantAt(n, value.Enum(n.Text)), typ: t}
	}
	if !c.unread(n.Text) {
		values := t.Enum.Values
		c.errorf(n, "%s has no value %q%s", t, n.Text, c.hint(n.Text, slices.Values(values), "it has "+listed(values, "and")))
	}
	return typed{typ: bad}
}

// bareEnumValue resolves a value written without its enum.
func (c *checker) bareEnumValue(n *syntax.Name) (typed, bool) {
	var owner *declared
	for _, d := range c.byValue[n.Text] {
		if found, _ := c.find(d.name.Local); found != d {
			continue
		}
		if owner != nil {
			return c.fail(n, "%s is a value of several enums; write %s.%[1]s or %[3]s.%[1]s", n.Text, owner.name.Local, d.name.Local), true
		}
		owner = d
	}
	if owner == nil {
		return typed{}, false
	}
	return c.enumValue(owner.typ, n), true
}

func (c *checker) element(x *syntax.Index) typed {
	of, index := c.expr(x.X), c.expr(x.Index)
	switch t := of.typ; {
	case t == bad:
	case t.Kind == types.List, t.Kind == types.Map:
		key, what := intType, "an index"
		if t.Kind == types.Map {
			key, what = unbounded(t.Key), "a key of "+c.text(x.X)
		}
		return typed{Expr: &program.Index{Position: c.position(x), Of: of.Expr, Index: c.assign(index, key, what)}, typ: t.Elem}
	case t.Kind == types.Set:
		c.errorf(x, "a Set has no index; use .contains(…), or go over it with for")
	default:
		c.errorf(x, "only a List or a Map takes […], and this is %s", c.describe(t))
	}
	return typed{typ: bad}
}

// unbounded drops the length of a string, for looking one up: a text that is too long is just not there.
func unbounded(t *types.Type) *types.Type {
	if t.MaxLen > 0 {
		return stringType
	}
	return t
}
