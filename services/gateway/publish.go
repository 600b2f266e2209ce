package gateway

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/admit"
	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/internal/telemetry"
	"github.com/baton/baton/services/gateway/edge"
)

// publish takes one event whose body is its data, and answers once it is on disk.
func (g *Gateway) publish(w http.ResponseWriter, r *http.Request, caller edge.Caller) error {
	// Rules start activities, so an event is work for the worklist too.
	if err := g.pressure.Check(machine.RuleBroker, machine.Worklist); err != nil {
		return err
	}
	query, err := edge.ReadQuery(r, "id", "correlation")
	if err != nil {
		return err
	}
	e := admit.Event{From: caller.Name, To: r.PathValue("to"), Type: r.PathValue("type"), ID: query.Get("id"), Correlation: query.Get("correlation")}
	if e.Protobuf, err = isProtobuf(r.Header.Get("Content-Type")); err != nil {
		return err
	}
	if e.Data, err = edge.ReadBody(w, r, g.config.Limits.Data); err != nil {
		return err
	}
	ctx := telemetry.Continue(r.Context(), r.Header.Get("Traceparent"))
	admitted, err := g.admit(ctx, e)
	if err != nil {
		return err
	}
	if err := g.checkFiles(ctx, caller, admitted.Input.GetPublished().GetEvent()); err != nil {
		return err
	}
	if err := g.store.Submit(ctx, machine.RuleBroker, admitted.Home, admitted.Input); err != nil {
		return err
	}
	edge.WriteEncoded(w, http.StatusAccepted, receipt(admitted))
	return nil
}

// admit rereads the directory before it refuses, since another gateway may just have changed it.
func (g *Gateway) admit(ctx context.Context, e admit.Event) (admit.Admitted, error) {
	revision := g.directory.Revision()
	admitted, refused := admit.Check(g.directory.View, g.config.Limits, e)
	// A field that is unknown here may be known there, and ignoring it would lose data.
	if refused == nil && len(admitted.Unknown) == 0 {
		return admitted, nil
	}
	if err := g.directory.Refresh(ctx); err != nil {
		return admit.Admitted{}, err
	}
	if g.directory.Revision() == revision {
		return admitted, refused
	}
	return admit.Check(g.directory.View, g.config.Limits, e)
}

func isProtobuf(contentType string) (bool, error) {
	media, _, _ := strings.Cut(contentType, ";")
	switch media = strings.ToLower(strings.TrimSpace(media)); media {
	// The last two are what curl and fetch send when they are not told otherwise.
	case "application/json", "", "application/x-www-form-urlencoded", "text/plain":
		return false, nil
	case "application/protobuf", "application/x-protobuf", "application/proto":
		return true, nil
	}
	if strings.HasSuffix(media, "+json") && !strings.HasPrefix(media, "application/cloudevents") {
		return false, nil
	}
	return false, refusal.New(refusal.UnsupportedMedia, "the body must be the event's data as application/json or application/protobuf, not %.80q", media)
}

// receipt is written by hand because this is the busiest route. Quoting fails only for text that is not UTF-8,
// and an admitted event has none.
func receipt(a admit.Admitted) []byte {
	body, _ := jsontext.AppendQuote(append(make([]byte, 0, len(a.Ref)+16), `{"ref":`...), a.Ref)
	separator := `,"unknown":[`
	for _, path := range a.Unknown {
		body, _ = jsontext.AppendQuote(append(body, separator...), path)
		separator = ","
	}
	if len(a.Unknown) > 0 {
		body = append(body, ']')
	}
	return append(body, "}\n"...)
}
