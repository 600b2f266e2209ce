package check

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/value"
)

func (c *checker) assignment(s *syntax.Assign) program.Stmt {
	if name, ok := s.Target.(*syntax.Name); ok && s.Op.Text == "=" {
		if v := c.variable(name.Text); v != nil {
			v.setLater = false // To overwrite it is not to read it.
		}
	}
	target := c.expr(s.Target)
	var v typed
	if s.Value == nil {
		v = typed{Expr: c.constantAt(s, int64(1)), typ: intType, node: s}
		if target.typ != bad && !isNumber(target.typ) {
			c.errorf(s.Op, "%s needs a number, and %s is %s", s.Op.Text, c.text(s.Target), c.describe(target.typ))
			return nil
		}
	} else {
		v = c.expr(s.Value)
	}
	if op := s.Op; op.Text != "=" {
		if op.Text = op.Text[:1]; target.typ.IsCollection() {
			c.errorf(op, "%s does not work on a collection; use .add(…) or .remove(…)", s.Op.Text)
			return nil
		}
		v = c.operate(target, op, v)
		v.node = s
	}
	assigned := c.assign(v, target.typ, c.text(s.Target))

	root, path, ok := c.changeable(target)
	switch {
	case !ok:
		return nil
	case len(path) == 0:
		return &program.Assign{Position: c.position(s), Target: root, Value: assigned}
	}
	last := len(path) - 1
	return &program.Mutate{
		Position: c.position(s), Target: root, Path: path[:last],
		Mutation: value.Put, Arguments: []program.Expr{path[last], assigned},
	}
}

// changeable returns the variable that target is, or lies in, and the indexes that lead from one to the other.
func (c *checker) changeable(target typed) (root program.Expr, path []program.Expr, ok bool) {
	for root = target.Expr; target.typ != bad; {
		switch x := root.(type) {
		case *program.Index:
			root, path = x.Of, append(path, x.Index)
			continue
		case *program.Local:
			if v := c.variable(x.Name); v != nil && v.bound {
				c.errorf(target.node, "%s is what a receive took, and cannot be changed; declare another variable", x.Name)
			} else if v != nil {
				c.noteWrite(v)
			}
		case *program.Global:
		case *program.Field, *program.Sender:
			c.errorf(target.node, "events cannot be changed; copy the field into a variable, or make a new message")
		case *program.Attribute:
			c.errorf(target.node, "an attribute is set when its service is registered; copy it into a variable to change it")
		default:
			c.errorf(target.node, "only a variable, or an element of one, can be changed; put this in a variable first")
		}
		slices.Reverse(path)
		return root, path, true
	}
	return nil, nil, false
}
