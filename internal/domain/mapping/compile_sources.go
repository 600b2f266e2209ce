package mapping

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// HeaderPath returns the path that stands for a header of the request.
func HeaderPath(name string) string { return "{header: " + name + "}" }

var (
	headerPath = regexp.MustCompile(`^\{header: *(.*?) *\}$`)
	headerName = regexp.MustCompile(`^[\w.-]+$`)
	// These would put a credential into an event, and so into history.
	secretHeaders = []string{"authorization", "proxy-authorization", "cookie"}
)

func (c *compiler) header(key, text, name string) path {
	switch name = strings.ToLower(name); {
	case !headerName.MatchString(name):
		c.refuse(key, "%.60q is not the name of a header; write it like {header: X-Event-Type}", name)
	case slices.Contains(secretHeaders, name):
		c.refuse(key, "%s holds a credential, which must not become part of an event", name)
	case !slices.Contains(c.headerNames, name):
		c.headerNames = append(c.headerNames, name)
	}
	return path{text: text, header: true, steps: []step{{name: xml.Name{Local: name}, kind: object}}}
}

// checkHeader refuses a field that a header cannot hold.
func (c *compiler) checkHeader(at site, f *field, spec *batonv1.Format_Field) {
	switch {
	case !f.at.header && (f.clock == nil || !f.clock.header):
	case !value.IsTextual(f.t) && spec.GetSplit() == "":
		c.refuse(at.key, "a header holds one value, or a list with split, and this field is a %s", f.t)
	case c.outbound:
		c.refuse(at.key, "the service also receives %s, and a document that is written has no headers", c.message.Name.Local)
	}
}

// compileRoot reads `root` or `each`, which is a root that repeats.
func (c *compiler) compileRoot() {
	key, text := "root", c.spec.GetRoot()
	if c.each = c.spec.GetEach() != ""; c.each {
		if text != "" {
			c.refuse("each", "the other paths start from each item, so leave out root")
		}
		if key, text = "each", c.spec.GetEach(); text == "/" && c.encoding == asJSON {
			text = ""
		}
	}
	switch c.root = c.path(key, text, false); {
	case c.root.header:
		c.refuse(key, "must be a path in the document, and not a header")
	case !c.isXML() || text == "":
	case !c.root.absolute || endsInAttribute(c.root):
		c.refuse(key, "must lead from the top to an element, as in /Order")
	case c.each && (len(c.root.steps) < 2 || c.root.steps[len(c.root.steps)-1].index > 0):
		c.refuse(key, "must end in the element that repeats, as in /Orders/Order")
	}
	c.looksAround = false
}

// compileEmbedded sorts the paths into those on the way to the root, and those that start from it.
func (c *compiler) compileEmbedded() {
	for _, text := range c.spec.GetEmbedded() {
		if c.isXML() {
			c.refuse("embedded", "only JSON and forms can have embedded JSON")
			return
		}
		switch p := c.path("embedded", text, false); {
		case p.header || text == "":
			c.refuse("embedded", "takes the paths of strings in the document, as in [/Message]")
		case leadsThrough(c.root, p):
			c.outer = append(c.outer, p)
		default:
			c.inner = append(c.inner, p)
		}
	}
	for _, paths := range [][]path{c.outer, c.inner} {
		slices.SortStableFunc(paths, func(a, b path) int { return len(a.steps) - len(b.steps) })
	}
}

// leadsThrough reports whether a path begins with all the steps of another.
func leadsThrough(p, via path) bool {
	return len(p.steps) >= len(via.steps) && slices.EqualFunc(p.steps[:len(via.steps)], via.steps, func(a, b step) bool { return a.name == b.name })
}

func (c *compiler) compileID() {
	for _, text := range slices.Concat([]string{c.spec.GetId()}, c.spec.GetIdParts()) {
		if part := c.envelope("id", text); part != nil {
			c.id = append(c.id, part)
		}
	}
	ownToItem := func(part *field) bool { return !part.at.header && !part.at.absolute }
	if c.each && c.inbound && !slices.ContainsFunc(c.id, ownToItem) {
		c.refuse("each", "every item needs an id of its own; give the format an id, with a path that starts from the item")
	}
}

// split compiles a list that is written as one text.
func (c *compiler) split(at site, f *field, spec *batonv1.Format_Field) {
	switch f.separator = spec.GetSplit(); {
	case !f.t.IsCollection() || f.t.Kind == types.Map || !value.IsTextual(f.t.Elem):
		c.refuse(at.key, "only a list or a set of plain values can be split, and this is a %s", f.t)
	case f.separator == spec.GetDecimal() || strings.Contains(spec.GetLayout(), f.separator):
		c.refuse(at.key, "the values themselves have %q in them, so they cannot be split at it", f.separator)
	default:
		c.splits, f.item = true, &field{t: f.t.Elem, required: true}
		c.scalar(at, f.item, spec)
	}
}

// file compiles one whose content stands in the document.
func (c *compiler) file(at site, f *field, spec *batonv1.Format_Field) {
	if c.outbound {
		c.refuse(at.key, "the service also receives %s, and a file's content cannot be written into a document", c.message.Name.Local)
	}
	text := types.Of(types.String)
	parts := shape("a file", types.NewField(base64Part, text), types.NewField(namePart, text), types.NewField(typePart, text))
	parts.Fields[1].Optional, parts.Fields[2].Optional = true, true
	f.parts = c.composite(at, parts, spec)
	slices.SortStableFunc(f.parts, func(a, b *field) int { return strings.Compare(a.name, b.name) })
}
