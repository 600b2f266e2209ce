// Package mapping turns a partner's own JSON, XML and forms into messages, and messages back into documents, as
// the formats of its service say. docs/formats.md describes them.
//
// Every encoding is parsed into one kind of tree, and both kinds of path select from it, so a format is read and
// written by the same code whatever its encoding. Nothing here does I/O.
package mapping

import (
	"encoding/xml"

	"github.com/baton/baton/internal/evie/types"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Formats are those of one service, checked against the rules. They are safe for concurrent use.
type Formats []*format

type format struct {
	message    *types.Message
	encoding   encoding
	namespaces map[string]string
	// root is where the other paths start. In XML, element is the name of the outermost element.
	root    path
	element xml.Name
	// each makes the root a list of events. With looksAround, they also read what stands outside it.
	each, looksAround bool
	// Embedded JSON is at outer, from the top, and at inner, from the root.
	outer, inner []path
	headerNames  []string
	match        []match
	// id has its parts. It and correlation are nil if the document has none.
	id          []*field
	correlation *field
	fields      []*field
	template    *node
	// splits means that some field is a list that is written as one text.
	splits bool
}

type match struct {
	at    path
	value *batonv1.Format_Text
}

// field says where a value stands, and how it is written there.
type field struct {
	name     string
	t        *types.Type
	required bool
	at       path
	// clock is where the time of day stands, if it is apart from the date.
	clock *path
	// parts are the fields of a message, a point or a file, or the key and the value of a map's entry.
	parts []*field
	// item is each item of a collection, from where that item stands.
	item *field
	// keys reads the names in a JSON object that stands for a map.
	keys *field
	// separator is set for a list that is written as one text.
	separator string

	spellings []*batonv1.Format_Spelling
	layout    layout
	comma     bool
}

// The names by which a format speaks of the parts of a value that has no fields of its own.
const (
	keyPart    = "key"
	valuePart  = "value"
	latPart    = "lat"
	lonPart    = "lon"
	base64Part = "base64"
	namePart   = "name"
	typePart   = "type"
)

// encoding is named as a refusal speaks of it.
type encoding string

const (
	asJSON encoding = "JSON"
	asXML  encoding = "XML"
	asForm encoding = "a form"
)

var (
	encodings    = map[string]encoding{"json": asJSON, "xml": asXML, "form": asForm}
	contentTypes = map[encoding]string{asJSON: "application/json", asXML: "application/xml", asForm: "application/x-www-form-urlencoded"}
)

func (f *format) isXML() bool { return f.encoding == asXML }

// ContentTypes returns the media type of each format of a message.
func (formats Formats) ContentTypes(m *types.Message) (found []string) {
	for _, f := range formats {
		if f.message.Name == m.Name {
			found = append(found, contentTypes[f.encoding])
		}
	}
	return found
}
