package value

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/evie/types"
)

// AppendJSON appends v as JSON. An event is its data, without the fields that are null; money is a string.
func AppendJSON(buf []byte, v Value) []byte { return appendValue(buf, nil, v) }

// appendValue appends v. Its declared type is nil if it is in no message.
func appendValue(buf []byte, t *types.Type, v Value) []byte {
	if t == nil {
		t = &types.Type{}
	}
	switch v := v.(type) {
	case nil, bool, int64, float64:
		return append(buf, Text(v)...)
	case Point:
		buf = append(append(buf, `{"lat":`...), floatText(v.Lat)...)
		return append(append(append(buf, `,"lon":`...), floatText(v.Lon)...), '}')
	case *Event:
		return appendEvent(buf, t.Message, v)
	case *Map:
		return appendPairs(buf, t, v)
	case Collection:
		buf = append(buf, '[')
		for element := range v.All() {
			buf = appendValue(comma(buf), t.Elem, element)
		}
		return append(buf, ']')
	}
	return appendQuoted(buf, Text(v))
}

func appendEvent(buf []byte, declared *types.Message, e *Event) []byte {
	buf = append(buf, '{')
	if declared != nil && declared.Name != e.Type.Name {
		buf = appendQuoted(member(buf, TypeMember), e.Type.Name.String())
	}
	for _, f := range e.Type.Fields {
		if v := e.Get(f); v != nil {
			buf = appendValue(member(buf, f.Name), f.Type, v)
		}
	}
	return append(buf, '}')
}

func appendPairs(buf []byte, t *types.Type, m *Map) []byte {
	textual := t.Key == nil || IsTextual(t.Key)
	if textual {
		buf = append(buf, '{')
		for key, element := range m.Pairs() {
			buf = appendValue(member(buf, Text(key)), t.Elem, element)
		}
		return append(buf, '}')
	}
	buf = append(buf, '[')
	for key, element := range m.Pairs() {
		buf = appendValue(append(comma(buf), `{"key":`...), t.Key, key)
		buf = append(appendValue(append(buf, `,"value":`...), t.Elem, element), '}')
	}
	return append(buf, ']')
}

func member(buf []byte, name string) []byte { return append(appendQuoted(comma(buf), name), ':') }

// comma separates what follows from what went before, unless it comes first.
func comma(buf []byte) []byte {
	if last := buf[len(buf)-1]; last == '{' || last == '[' {
		return buf
	}
	return append(buf, ',')
}

func appendQuoted(buf []byte, text string) []byte {
	buf, _ = jsontext.AppendQuote(buf, text) // Its one error is invalid UTF-8, which it has then replaced.
	return buf
}
