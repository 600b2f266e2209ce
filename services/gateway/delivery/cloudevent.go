package delivery

import (
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// appendCloudEvent appends a delivery in the JSON format of CloudEvents 1.0.
//
// Its id is its place in the stream, and not the id in its ref. Consumers drop an event whose source and id they
// have seen, and a rule may forward one event twice, or two that their senders gave the same id.
func appendCloudEvent(buf, id []byte, d *parcel, catalog *types.Catalog, message *types.Message) []byte {
	e := d.GetEvent()
	buf = append(append(append(buf, `{"specversion":"1.0","id":"`...), id...), '"')
	buf = appendMember(buf, "source", url.PathEscape(e.GetSender())) // It must be a URI reference.
	buf = appendMember(buf, "type", e.GetType())
	buf = append(d.GetTime().AsTime().AppendFormat(append(buf, `,"time":"`...), time.RFC3339Nano), '"')
	buf = appendMember(buf, "ref", directory.Ref(e))
	buf = appendMember(buf, "correlationid", e.GetCorrelation())
	buf = appendMember(buf, "traceparent", d.trace)
	buf = append(buf, `,"datacontenttype":"application/json","data":`...)
	return append(value.AppendJSON(buf, value.DecodeEvent(catalog, message, e.GetData())), '}')
}

func appendMember(buf []byte, name, text string) []byte {
	if text == "" {
		return buf
	}
	buf = append(append(append(buf, `,"`...), name...), `":`...)
	buf, _ = jsontext.AppendQuote(buf, text) // It fails only for text that is not UTF-8, which protobuf never yields.
	return buf
}
