package mapping

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Write returns an event as the partner's own document, if it has a format for the message or for one that it extends.
// If it has none, contentType is empty. An error means that the format cannot hold the data; it quotes none of the data.
func (formats Formats) Write(event *batonv1.Event, data *value.Event) (document []byte, contentType string, err error) {
	f := formats.forWriting(data.Type)
	if f == nil {
		return nil, "", nil
	}
	if document, err = f.write(event, data); err != nil {
		return nil, "", err
	}
	return document, contentTypes[f.encoding], nil
}

func (formats Formats) forWriting(message *types.Message) *format {
	for m := message; m != nil; m = m.Base {
		if i := slices.IndexFunc(formats, func(f *format) bool { return f.message.Name == m.Name }); i >= 0 {
			return formats[i]
		}
	}
	return nil
}

// CheckWrite returns the error that Write would. Only XML or a split list can cause one, so other events are not decoded.
func (formats Formats) CheckWrite(catalog *types.Catalog, event *batonv1.Event) error {
	message := catalog.Messages[event.GetType()]
	f := formats.forWriting(message)
	if f == nil || !f.splits && !f.isXML() {
		return nil
	}
	_, err := f.write(event, value.DecodeEvent(catalog, message, event.GetData()))
	return err
}

type writer struct {
	*format
	scope
	failure *error
	// subject is what an error calls the value that is being written.
	subject string
}

func (f *format) write(event *batonv1.Event, data *value.Event) (document []byte, err error) {
	// What is written to a header is dropped. Compile allows that only for what the delivery itself says, such as the id.
	w, toRoot := writer{f, scope{f.template.clone(), &node{}}, &err, "a value of match"}, f.root.steps
	if f.each && !f.isXML() {
		toRoot = append(slices.Clone(toRoot), step{kind: object, index: 1})
	}
	root := reach(w.document, toRoot)
	for _, m := range f.match {
		w.set(root, m.at, m.value)
	}
	if f.id != nil {
		w.envelope(root, f.id[0], "the id", event.GetId())
	}
	w.envelope(root, f.correlation, "the correlation", event.GetCorrelation())
	if w.parts(root, f.fields, data); err != nil {
		return nil, err
	}
	*root = *quote(root, f.inner)
	switch w.document = quote(w.document, f.outer); f.encoding {
	case asXML:
		return newXMLWriter(f.namespaces).document(w.document), nil
	case asForm:
		return appendForm([]byte{}, "", w.document), nil
	}
	return appendJSON(nil, w.document), nil
}

func (w writer) envelope(root *node, f *field, subject, text string) {
	if w.subject = subject; f != nil && text == "" {
		w.drop(root, f)
	} else if f != nil {
		w.value(root, f, text)
	}
}

// entry is a map's, for writing as a message is.
type entry map[string]value.Value

func (w writer) parts(at *node, parts []*field, whole value.Value) {
	if !w.isXML() && at.kind == null && !slices.ContainsFunc(parts, func(f *field) bool { return f.at.steps != nil && f.at.steps[0].index > 0 }) {
		at.kind = object // It may stay empty.
	}
	for _, f := range parts {
		var v value.Value
		switch whole := whole.(type) {
		case *value.Event:
			if declared := whole.Type.Field(f.name); declared != nil {
				v, w.subject = whole.Get(declared), f.name
			}
		case value.Point:
			v = entry{latPart: whole.Lat, lonPart: whole.Lon}[f.name]
		case entry:
			v = whole[f.name]
		}
		w.value(at, f, v)
	}
}

func (w writer) value(from *node, f *field, v value.Value) {
	switch {
	case v == nil:
		w.drop(from, f)
	case f.separator != "":
		text, err := f.joinItems(v.(value.Collection))
		if err != nil {
			*w.failure = err
		}
		w.set(from, f.at, &batonv1.Format_Text{Text: text})
	case f.item != nil:
		w.collection(w.start(f.at, from), f, v.(value.Collection))
	case f.parts != nil:
		w.parts(reach(w.start(f.at, from), f.at.steps), f.parts, v)
	case f.clock != nil:
		date, clock := f.layout.split(f.spell(v).GetText())
		w.set(from, f.at, &batonv1.Format_Text{Text: date})
		w.set(from, *f.clock, &batonv1.Format_Text{Text: clock})
	default:
		w.set(from, f.at, f.spell(v))
	}
}

// joinItems writes a list as one text. There is no way to escape a separator, so it refuses a list that the partner
// would split into other items.
func (f *field) joinItems(list value.Collection) (string, error) {
	var items []string
	for item := range list.All() {
		items = append(items, f.item.spell(item).GetText())
	}
	text := strings.Join(items, f.separator)
	pieces := strings.Split(text, f.separator)
	if f.separator == " " {
		pieces = strings.Fields(text)
	}
	for i, item := range items {
		intact := i < len(pieces) && pieces[i] == item
		switch {
		case item == "" && (!intact || i == len(items)-1): // A separator at the end of a text begins no item.
			return "", fmt.Errorf("%s[%d] is empty, and would be lost from a list that is split at %q", f.name, i, f.separator)
		case !intact:
			return "", fmt.Errorf("%s[%d] would be cut apart, because the list is split at %q", f.name, i, f.separator)
		}
	}
	return text, nil
}

func (w writer) set(from *node, p path, v *batonv1.Format_Text) {
	n := reach(w.start(p, from), p.steps)
	n.text, n.filled = v.GetText(), true
	// What a JSON template has in this place decides between "12.50" and 12.50.
	switch {
	case w.isXML():
		if at := strings.IndexFunc(n.text, isIllegalInXML); at >= 0 {
			illegal, _ := utf8.DecodeRuneInString(n.text[at:])
			*w.failure = fmt.Errorf("%s has the character %U, which XML cannot hold", w.subject, illegal)
		}
	case n.kind != quoted && (n.kind == bare || v.GetBare()) && IsBare(n.text):
		n.kind = bare
	default:
		n.kind = quoted
	}
}

// drop takes out what the template has in the place of a field that has no value.
func (w writer) drop(from *node, f *field) {
	if f.at.steps == nil && f.parts != nil {
		for _, part := range f.parts {
			w.drop(from, part)
		}
		return
	}
	for _, p := range []*path{&f.at, f.clock} {
		if p == nil {
			continue
		}
		for _, n := range find(w.start(*p, from), p.steps) {
			if n.dropped = !n.filled && n != from; !n.filled {
				n.text = ""
			}
		}
	}
}

// collection writes each item into a copy of the template's first, if it has one, and where that stood.
func (w writer) collection(from *node, f *field, c value.Collection) {
	var parent *node
	var models []*node
	model := &node{}
	if w.isXML() {
		last := len(f.at.steps) - 1
		if c.Len() == 0 {
			w.drop(from, f)
			return
		}
		parent = reach(from, f.at.steps[:last])
		models, model = f.at.steps[last].among(parent), f.at.steps[last].newNode()
	} else {
		parent = reach(from, f.at.steps)
		if models, parent.kind, parent.list = parent.children, array, true; f.keys != nil {
			parent.kind = object
		}
	}
	position := len(parent.children)
	if len(models) > 0 {
		model, position = models[0], slices.Index(parent.children, models[0])
	}

	var items []*node
	write := func(v value.Value) *node {
		item := model.clone()
		w.value(item, f.item, v)
		items = append(items, item)
		return item
	}
	if pairs, isMap := c.(*value.Map); !isMap {
		for v := range c.All() {
			write(v)
		}
	} else {
		for key, v := range pairs.Pairs() {
			if f.keys != nil {
				write(v).name.Local = value.Text(key)
			} else {
				write(entry{keyPart: key, valuePart: v})
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(parent.children), func(n *node) bool { return slices.Contains(models, n) })
	parent.children = slices.Insert(others, position, items...)
}
