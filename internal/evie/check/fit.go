package check

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/evie/builtin"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

func isNumber(t *types.Type) bool {
	return t.Kind == types.Int || t.Kind == types.Float || t.Kind == types.Money
}

// fits reports whether v can be given where a want is needed.
func fits(v typed, want *types.Type) bool {
	switch {
	case v.literal && want.IsCollection():
		misfit := slices.ContainsFunc(v.elements, func(element typed) bool { return !fits(element, want.Elem) })
		return len(v.elements) == 0 || want.Kind != types.Map && !misfit
	case v.asMoney != nil && want.Kind == types.Money:
		return true
	}
	return assignable(v.typ, want)
}

func assignable(from, to *types.Type) bool {
	switch {
	case from == bad, to == bad, from.Kind == types.Null:
		return true
	case from.Kind != to.Kind:
		return from.Kind == types.Int && isNumber(to)
	case to.IsCollection():
		return assignable(from.Elem, to.Elem) && (to.Key == nil || assignable(from.Key, to.Key))
	case to.Message != nil:
		return from.Message.Is(to.Message)
	case to.Service != nil:
		return from.Service.Is(to.Service)
	}
	return (to.Enum == nil || from.Enum == to.Enum) && (to.Activity == nil || from.Activity == to.Activity)
}

// converts reports whether a value of an assignable type must be widened or measured on the way.
func converts(from, to *types.Type) bool {
	switch {
	case from == bad, to == bad, from.Kind == types.Null:
		return false
	case to.IsCollection():
		return converts(from.Elem, to.Elem) || to.Key != nil && converts(from.Key, to.Key)
	}
	return from.Kind != to.Kind || to.MaxLen > 0 && (from.MaxLen == 0 || from.MaxLen > to.MaxLen)
}

// convert returns v, which fits, as a want.
func (c *checker) convert(v typed, want *types.Type) program.Expr {
	switch {
	case v.literal && want.IsCollection():
		collection := &program.Collection{Position: c.position(v.node), Kind: want.Kind}
		for _, element := range v.elements {
			collection.Elements = append(collection.Elements, c.convert(element, want.Elem))
		}
		return collection
	case v.asMoney != nil && want.Kind == types.Money:
		return v.asMoney()
	case !converts(v.typ, want):
		return v.Expr
	}
	if constant, ok := v.Expr.(*program.Constant); ok {
		converted, err := value.Convert(constant.Value, want)
		if err != nil {
			c.errorf(v.node, "%v", err)
		}
		return &program.Constant{Position: constant.Position, Value: converted}
	}
	return &program.Convert{Position: c.position(v.node), X: v.Expr, To: want}
}

// assign returns v as a want, or reports that what needs one.
func (c *checker) assign(v typed, want *types.Type, what string) program.Expr {
	if fits(v, want) {
		return c.convert(v, want)
	}
	if v.literal && want.IsCollection() && want.Kind != types.Map {
		for _, element := range v.elements {
			c.assign(element, want.Elem, "an element of "+what)
		}
		return nil
	}
	c.errorf(v.node, "%s must be %s, and this is %s%s", what, c.describe(want), c.describe(v.typ), c.advice(v, want))
	return nil
}

// advice says how v could become a want, if there is a usual way.
func (c *checker) advice(v typed, want *types.Type) string {
	from, to, text := v.typ.Kind, want.Kind, c.text(v.node)
	switch {
	case to == types.Duration && from == types.Int:
		return fmt.Sprintf("; give it a unit, as in secs(%s) or mins(%[1]s)", text)
	case to == types.Time && from == types.Duration:
		return fmt.Sprintf("; write +%s for that long from now", text)
	case to == types.Map && v.literal:
		return "; start with [] and add entries with .put(key, value)"
	case (to == types.List || to == types.Set) && fits(v, want.Elem):
		return fmt.Sprintf("; write [%s]", text)
	case to == types.String && from == types.ServiceKind:
		return fmt.Sprintf("; write name(%s)", text)
	case to == types.String && !v.typ.IsCollection():
		return fmt.Sprintf(`; write "" + %s`, text)
	case want.Enum != nil && from == types.String && len(want.Enum.Values) > 0:
		return fmt.Sprintf("; write one of its values, as in %s.%s", want, want.Enum.Values[0])
	case to == types.ServiceKind && len(c.parties[v.typ]) > 1:
		return `; name one role after "from"`
	case to != from && len(builtin.Lookup(to.String())) > 0 && (isNumber(v.typ) && isNumber(want) || from == types.String):
		return fmt.Sprintf("; convert it with %s(…)", to)
	}
	return ""
}

// describe names a type in a message, with its article.
func (c *checker) describe(t *types.Type) string {
	switch parties := c.parties[t]; {
	case t.Kind == types.Null:
		return "null"
	case t.Kind == types.Money:
		return "money"
	case t.Kind == types.List && t.Elem.Kind == types.Null:
		return "an empty collection"
	case t.Service == nil && len(parties) > 0:
		names := make([]string, len(parties))
		for i, p := range parties {
			names[i] = a(p.role.Name.Local)
		}
		return listed(names, "or")
	}
	return a(t)
}

// join returns something of the narrowest type that both x and y fit, and that fits wherever both of them do.
func (c *checker) join(x, y typed) (typed, bool) {
	switch {
	case x.typ == bad || y.typ.Kind == types.Null:
		return x, true
	case y.typ == bad || x.typ.Kind == types.Null:
		return y, true
	case x.typ.Kind == types.Float && y.typ.Kind == types.Float && x.asMoney != nil:
		return y, true
	}
	if t := c.common(x.typ, y.typ); t != nil {
		if y.typ.Kind == types.Float && x.typ.Kind == types.Int {
			x = y
		}
		return typed{typ: t, asMoney: x.asMoney}, true
	}
	if fits(x, y.typ) {
		return y, true
	}
	return x, fits(y, x.typ)
}

// common returns the narrowest type that two are assignable to, or nil.
func (c *checker) common(x, y *types.Type) *types.Type {
	switch {
	case x == y:
		return x
	case x.Kind == y.Kind:
	case assignable(x, y):
		return y
	case assignable(y, x):
		return x
	default:
		return nil
	}
	switch x.Kind {
	case types.String:
		return stringType
	case types.MessageKind:
		return messageType(commonMessage(x.Message, y.Message))
	case types.ServiceKind:
		if len(c.partiesOf(x)) == 0 || len(c.partiesOf(y)) == 0 {
			return serviceType(nil)
		}
		return c.anyOf(slices.Concat(c.partiesOf(x), c.partiesOf(y)))
	case types.ActivityKind:
		if x.Activity != y.Activity {
			return activityType(nil)
		}
	case types.List, types.Set:
		if element := c.common(x.Elem, y.Elem); element != nil {
			return &types.Type{Kind: x.Kind, Elem: element}
		}
	}
	if assignable(y, x) {
		return x
	}
	return nil
}
