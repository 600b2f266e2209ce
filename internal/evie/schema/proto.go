package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// Proto returns the .proto file of a package. It holds a copy of each type that it uses from another package,
// since Evie's packages may refer to each other and protobuf's files may not. Numbers follow from names alone,
// so a copy has the same wire form.
func Proto(catalog *types.Catalog, pkg string) string {
	w := &protoFile{catalog: catalog, pkg: pkg, scope: newScope(protoWords...), names: map[string]string{}, imports: map[string]bool{}}
	w.findEmbedded()
	for _, m := range InPackage(catalog, pkg) {
		w.messageName(m)
	}
	// Printing a declaration may call for more of them.
	for ; len(w.pending) > 0; w.pending = w.pending[1:] {
		w.line("")
		w.pending[0]()
	}
	parts := strings.Split(pkg, ".")
	for i := range parts {
		parts[i] = identifier(parts[i])
	}
	head := "// Written by `baton schema`. Field numbers follow from the names, so they never change.\n" +
		"syntax = \"proto3\";\n\npackage " + strings.Join(parts, ".") + ";\n"
	if len(w.imports) > 0 {
		head += "\n"
	}
	var imports strings.Builder
	for _, path := range slices.Sorted(maps.Keys(w.imports)) {
		fmt.Fprintf(&imports, "import %q;\n", path)
	}
	return head + imports.String() + w.body.String()
}

type protoFile struct {
	catalog *types.Catalog
	pkg     string
	scope   scope
	// names has the protobuf name of each declaration that is printed or pending, by the identity of its type.
	names    map[string]string
	pending  []func()
	embedded map[string]bool
	imports  map[string]bool
	body     strings.Builder
}

func (w *protoFile) findEmbedded() {
	w.embedded = map[string]bool{}
	var visit func(t *types.Type)
	visit = func(t *types.Type) {
		if t == nil {
			return
		}
		if t.Message != nil {
			w.embedded[t.Message.Name.String()] = true
		}
		visit(t.Key)
		visit(t.Elem)
	}
	for _, m := range w.catalog.Messages {
		for _, f := range m.Fields {
			visit(f.Type)
		}
	}
}

func (w *protoFile) line(format string, args ...any) { fmt.Fprintf(&w.body, format+"\n", args...) }

func (w *protoFile) comment(indent, text string) {
	for line := range strings.Lines(text) {
		w.line("%s", strings.TrimRight(indent+"// "+strings.ReplaceAll(line, "\x00", ""), " \r\n"))
	}
}

// declare names a declaration, and has it printed in its turn.
func (w *protoFile) declare(identity, wanted string, write func(name string)) string {
	name, known := w.names[identity]
	if !known {
		name = w.scope.claim(wanted)
		w.names[identity] = name
		w.pending = append(w.pending, func() { write(name) })
	}
	return name
}

func (w *protoFile) messageName(m *types.Message) string {
	return w.declare(m.Name.String(), m.Name.Local, func(name string) {
		w.comment("", m.Doc)
		if m.Name.Package != w.pkg || name != m.Name.Local {
			w.line("// Its event type is %s.", m.Name)
		}
		w.line("message %s {", name)
		fields := newScope()
		for _, f := range m.Fields {
			w.comment("  ", f.Doc)
			w.line("  %s %s = %d;%s", w.labelled(f.Type), fields.claim(f.Name), f.Number, notes(f))
		}
		w.subtypes(m, fields)
		w.line("}")
	})
}

func (w *protoFile) subtypes(m *types.Message, fields scope) {
	subtypes := value.Subtypes(w.catalog, m)
	if len(subtypes) == 0 || !w.embedded[m.Name.String()] {
		return
	}
	w.line("  // Inside another message: the kind of %s that this is, with the fields that the kind adds.", m.Name.Local)
	w.line("  oneof %s {", fields.claim("subtype"))
	for _, subtype := range subtypes {
		w.line("    %s %s = %d;", w.messageName(subtype), fields.claim("as_"+snake(subtype.Name.Local)), types.Number(subtype.Name.String()))
	}
	w.line("  }")
}

func (w *protoFile) enumName(enum *types.Enum) string {
	return w.declare(enum.Name.String(), enum.Name.Local, func(name string) {
		// Protobuf's enum values share the scope of their enum, hence the prefix.
		prefix := strings.ToUpper(snake(name)) + "_"
		values := make([]string, len(enum.Values))
		for i, v := range enum.Values {
			values[i] = w.scope.claim(prefix + strings.ToUpper(snake(v)))
		}
		w.comment("", enum.Doc)
		w.line("enum %s {\n  %s = 0;", name, w.scope.claim(prefix+"UNSPECIFIED"))
		for i, v := range enum.Values {
			w.line("  %s = %d;", values[i], types.Number(v))
		}
		w.line("}")
	})
}

// labelled returns the label and type of a field. Every single one is optional, so that a zero is told from a gap.
func (w *protoFile) labelled(t *types.Type) string {
	switch t.Kind {
	case types.Map:
		// A protobuf map has the same wire form, but loses the order.
		return "repeated " + w.declare("entry of "+t.Identity(), title(t)+"Entry", func(name string) {
			w.line("message %s {\n  optional %s key = 1;\n  optional %s value = 2;\n}", name, w.typeName(t.Key), w.typeName(t.Elem))
		})
	case types.List, types.Set:
		return "repeated " + w.typeName(t.Elem)
	}
	return "optional " + w.typeName(t)
}

func (w *protoFile) typeName(t *types.Type) string {
	switch t.Kind {
	case types.Bool:
		return "bool"
	case types.Int:
		return "int64"
	case types.Float:
		return "double"
	case types.Time:
		return w.wellKnown("Timestamp")
	case types.Duration:
		return w.wellKnown("Duration")
	case types.Point:
		return w.declare("point", "Point", func(name string) {
			w.line("// A place, in degrees.\nmessage %s {\n  double lat = 1;\n  double lon = 2;\n}", name)
		})
	case types.EnumKind:
		return w.enumName(t.Enum)
	case types.MessageKind:
		return w.messageName(t.Message)
	case types.List, types.Set, types.Map:
		return w.declare(t.Identity(), title(t), func(name string) {
			w.line("message %s {\n  %s elements = 1;\n}", name, w.labelled(t))
		})
	}
	return "string"
}

func (w *protoFile) wellKnown(name string) string {
	w.imports["google/protobuf/"+strings.ToLower(name)+".proto"] = true
	if strings.Contains(w.pkg, "google") {
		return ".google.protobuf." + name
	}
	return "google.protobuf." + name
}

// IsNeverEmpty reports whether a field is a collection that cannot be sent empty in protobuf. There an empty one is the
// same as one that is left out, which gets the default.
func IsNeverEmpty(f *types.Field) bool {
	given, ok := f.Default.(value.Collection)
	return ok && given.Len() > 0
}

// notes says what protobuf cannot about a field.
func notes(f *types.Field) string {
	var said []string
	if f.Required() {
		said = append(said, "Required.")
	} else if given, err := value.Convert(f.Default, f.Type); IsNeverEmpty(f) {
		said = append(said, fmt.Sprintf("If you send it empty, Baton reads %s.", value.AppendJSON(nil, given)))
	} else if err == nil && given != nil {
		said = append(said, fmt.Sprintf("%s if left out.", value.AppendJSON(nil, given)))
	}
	if f.Key {
		said = append(said, "It is the event's correlation.")
	}
	t := f.Type
	for t.Elem != nil {
		t = t.Elem
	}
	switch {
	case t.MaxLen > 0:
		said = append(said, fmt.Sprintf("At most %d characters.", t.MaxLen))
	case t.Kind == types.Money:
		said = append(said, `An exact amount, like "1234.50".`)
	case t.Kind == types.Date:
		said = append(said, `A date, like "2030-01-31".`)
	case t.Kind == types.File:
		said = append(said, "The id that an upload returned.")
	case t.Kind == types.ServiceKind:
		said = append(said, "The name of a registered "+t.String()+".")
	}
	if len(said) == 0 {
		return ""
	}
	return " // " + strings.Join(said, " ")
}
