package mapping

import (
	"bytes"
	"encoding/xml"
	"maps"
	"slices"
)

// xmlWriter writes with a format's own prefixes, which encoding/xml's encoder cannot.
type xmlWriter struct {
	bytes.Buffer
	namespaces map[string]string
	prefixes   []string // In order, so the empty one is first.
}

func newXMLWriter(namespaces map[string]string) *xmlWriter {
	return &xmlWriter{namespaces: namespaces, prefixes: slices.Sorted(maps.Keys(namespaces))}
}

func (w *xmlWriter) document(n *node) []byte {
	w.WriteString(xml.Header)
	w.element(n.children[0], true)
	w.WriteByte('\n')
	return w.Bytes()
}

// qualified returns a node's name with its prefix, if the format has one for its namespace.
func (w *xmlWriter) qualified(n *node) (name string, ok bool) {
	if n.name.Space == xmlNamespace {
		return "xml:" + n.name.Local, true
	}
	if n.kind == attribute && n.name.Space == "" || n.kind != attribute && n.name.Space == w.namespaces[""] {
		return n.name.Local, true
	}
	for _, prefix := range w.prefixes {
		if prefix != "" && w.namespaces[prefix] == n.name.Space {
			return prefix + ":" + n.name.Local, true
		}
	}
	return "", false
}

func (w *xmlWriter) element(n *node, outermost bool) {
	name, _ := w.qualified(n) // Compile has seen to it.
	w.WriteString("<" + name)
	if outermost {
		w.declarations()
	}
	for _, child := range n.children {
		if child.kind == attribute && !child.dropped {
			name, _ := w.qualified(child)
			w.attribute(name, child.text)
		}
	}
	w.WriteByte('>')
	w.text(n.text)
	for _, child := range n.children {
		if child.kind != attribute && !isEmptied(child) {
			w.element(child, false)
		}
	}
	w.WriteString("</" + name + ">")
}

// isEmptied reports whether an element of a template was there only for values that the event does not have.
func isEmptied(n *node) bool {
	return n.dropped || !n.filled && n.text == "" && len(n.children) > 0 &&
		!slices.ContainsFunc(n.children, func(child *node) bool { return !isEmptied(child) })
}

func (w *xmlWriter) declarations() {
	for _, prefix := range w.prefixes {
		if prefix == "" {
			w.attribute("xmlns", w.namespaces[prefix])
		} else {
			w.attribute("xmlns:"+prefix, w.namespaces[prefix])
		}
	}
}

func (w *xmlWriter) attribute(name, text string) {
	w.WriteString(" " + name + `="`)
	w.text(text)
	w.WriteByte('"')
}

func (w *xmlWriter) text(text string) {
	_ = xml.EscapeText(w, []byte(text)) // A bytes.Buffer takes anything.
}

// isIllegalInXML reports whether XML 1.0 has no way to write a character, even escaped. EscapeText would put U+FFFD in its place.
func isIllegalInXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}
