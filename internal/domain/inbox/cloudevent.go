package inbox

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/evie/value"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	jsonType     = "application/json"
	protobufType = "application/protobuf"
)

// CloudEvent is a delivery as one receiver gets it.
type CloudEvent struct {
	// ID is that of the delivery, and not the id in its ref. Consumers drop an event whose source and id they
	// have seen, and a rule may forward one event twice, or two that their senders gave the same id.
	ID string
	// OwnFormat means that the data is a document in one of the receiver's formats.
	OwnFormat bool

	at          Position
	parcel      Parcel
	contentType string
	data        []byte
}

// CloudEvent writes a parcel's data for a receiver. With no encoding given, its formats and settings decide.
func (in *Inboxes) CloudEvent(ctx context.Context, receiver string, at Position, p Parcel, encoding *batonv1.Deliver_Encoding) (CloudEvent, error) {
	name, catalog := p.GetEvent().GetType(), in.directory.Catalog()
	if catalog.Messages[name] == nil {
		if err := in.directory.Refresh(ctx); err != nil {
			return CloudEvent{}, err
		}
		if catalog = in.directory.Catalog(); catalog.Messages[name] == nil {
			return CloudEvent{}, fmt.Errorf("no deployment declares the delivered message %s", name)
		}
	}
	e := CloudEvent{ID: in.ID(at, p), at: at, parcel: p}
	data := value.DecodeEvent(catalog, catalog.Messages[name], p.GetEvent().GetData())
	if s := in.directory.Service(receiver); s != nil && encoding == nil {
		// The rule broker bounces an event that its format cannot hold, but the format may have changed since. Such an
		// event keeps Baton's own encoding, because an error here would block all that follow it.
		if document, contentType, err := s.Formats.Write(p.GetEvent(), data); err == nil && contentType != "" {
			e.data, e.contentType, e.OwnFormat = document, contentType, true
			return e, nil
		}
		encoding = s.Record.GetDeliver().GetEncoding().Enum()
	}
	if encoding != nil && *encoding == batonv1.Deliver_ENCODING_PROTOBUF {
		e.contentType, e.data = protobufType, value.ToProto(data)
	} else {
		e.contentType, e.data = jsonType, value.AppendJSON(make([]byte, 0, 2*len(data.Data())+64), data)
	}
	return e, nil
}

// attributes yields those that are set, apart from the data's type.
func (e CloudEvent) attributes(yield func(name, text string) bool) {
	event := e.parcel.GetEvent()
	for _, a := range [...]struct{ name, text string }{
		{"specversion", "1.0"},
		{"id", e.ID},
		{"source", url.PathEscape(event.GetSender())}, // It must be a URI reference.
		{"type", event.GetType()},
		{"time", e.parcel.GetTime().AsTime().Format(time.RFC3339Nano)},
		{"ref", directory.Ref(event)},
		{"correlationid", event.GetCorrelation()},
		{"traceparent", e.parcel.Trace},
	} {
		if a.text != "" && !yield(a.name, a.text) {
			return
		}
	}
}

// AppendStructured appends the event in the JSON format of CloudEvents 1.0.
func (e CloudEvent) AppendStructured(buf []byte) []byte {
	buf = append(buf, '{')
	for name, text := range e.attributes {
		buf = append(appendMember(buf, name, text), ',')
	}
	buf = append(appendMember(buf, "datacontenttype", e.contentType), ',')
	switch e.contentType {
	case jsonType:
		buf = append(append(buf, `"data":`...), e.data...)
	case protobufType:
		buf = append(base64.StdEncoding.AppendEncode(append(buf, `"data_base64":"`...), e.data), '"')
	default:
		buf = appendMember(buf, "data", string(e.data))
	}
	return append(buf, '}')
}

func appendMember(buf []byte, name, text string) []byte {
	buf = append(append(append(buf, '"'), name...), `":`...)
	buf, _ = jsontext.AppendQuote(buf, text) // It fails only for text that is not UTF-8, which protobuf never yields.
	return buf
}

// Binary gives the event's attributes to setHeader, and returns its data. HTTP and NATS bind them alike.
func (e CloudEvent) Binary(setHeader func(name, text string)) []byte {
	for name, text := range e.attributes {
		setHeader("ce-"+name, escapeHeader(text))
	}
	setHeader("content-type", e.contentType)
	if e.parcel.Trace != "" {
		setHeader("traceparent", e.parcel.Trace)
	}
	return e.data
}

// escapeHeader percent-encodes what the bindings say must be, and no more, so that a ref stays readable.
func escapeHeader(text string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if c <= ' ' || c > '~' || c == '"' || c == '%' {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
