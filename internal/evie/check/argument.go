package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

// field returns a field of a complete message, or nil.
func (c *checker) field(m *types.Message, name string) *types.Field {
	const few = 16
	if len(m.Fields) <= few {
		return m.Field(name)
	}
	if len(c.fields[m]) != len(m.Fields) {
		c.fields[m] = map[string]*types.Field{}
		for _, f := range m.Fields {
			c.fields[m][f.Name] = f
		}
	}
	return c.fields[m][name]
}

func fieldNames(fields []*types.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// useField is field for a name that is written in the source. The word is what the holder calls its fields.
func (c *checker) useField(m *types.Message, n *syntax.Name, word string) *types.Field {
	if f := c.field(m, n.Text); f != nil {
		c.index.useField(n, f)
		return f
	}
	if c.varying++; c.unread(n.Text) || c.unread(m.Name.Local) || c.reporter.Full() {
		return nil
	}
	names := fieldNames(m.Fields)
	advice := fmt.Sprintf("it has %s, so add it there or use one of those", listed(names, "and"))
	switch {
	case m == types.Context:
		advice = "it has " + strings.Join(names, ", ")
	case word == "field" && slices.Contains([]string{"id", "ref", "correlation", "arrival", "performer"}, n.Text):
		names, advice = nil, fmt.Sprintf("for the event's own, write %s(…)", n.Text)
	case word == "attribute" && n.Text == "name":
		names, advice = nil, "for the instance's own, write name(…)"
	case len(names) == 0:
		advice = "add it to the declaration"
	}
	c.errorf(n, "%s has no %s %q%s", holderName(m), word, n.Text, c.hint(n.Text, slices.Values(names), advice))
	return nil
}

func holderName(m *types.Message) string {
	if m == types.Context {
		return "an activity's context"
	}
	return m.Name.Local
}

// arguments checks `(name := value, …)` against the fields of m, and calls each, if there is one, on the constants.
func (c *checker) arguments(m *types.Message, list *syntax.Arguments, word string, each func(*syntax.Argument, program.Argument)) []program.Argument {
	var arguments []program.Argument
	given := map[*types.Field]bool{}
	for _, argument := range list.List {
		var f *types.Field
		if m != nil {
			f = c.useField(m, argument.Name, word)
		}
		if f == nil {
			c.expr(argument.Value)
			continue
		}
		if given[f] {
			c.errorf(argument.Name, "%s is given twice; remove one", f.Name)
		}
		given[f] = true
		before := c.varying
		v := c.expr(argument.Value)
		if v.typ.Kind == types.Null && f.Required() {
			c.errorf(argument.Value, "%s is required, so it cannot be null; give it a value, or declare it optional", f.Name)
		}
		checked := program.Argument{Field: f, Value: c.assign(v, f.Type, f.Name)}
		if arguments = append(arguments, checked); each != nil && c.varying == before {
			each(argument, checked)
		}
	}
	return arguments
}

// allFields is arguments for making an event, which needs every required field.
func (c *checker) allFields(m *types.Message, at *syntax.Name, list *syntax.Arguments, word string) []program.Argument {
	arguments := c.arguments(m, list, word, nil)
	if m == nil || len(arguments) < len(list.List) || c.reporter.Full() {
		return arguments
	}
	given := map[*types.Field]bool{}
	for _, argument := range arguments {
		given[argument.Field] = true
	}
	var missing []string
	for _, f := range m.Fields {
		if f.Required() && !given[f] && f.Type != bad {
			missing = append(missing, f.Name)
		}
	}
	if len(missing) > 0 {
		c.errorf(at, `%s needs %s; add "%s := …"`, m.Name.Local, listed(missing, "and"), missing[0])
	}
	return arguments
}
