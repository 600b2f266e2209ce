// Package export streams the instances or activities that pass a filter, as NDJSON, CSV or OCEL 2.0. It asks the
// history service for them page by page, and keeps nothing.
package export

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/filter"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// CountHeader says how many passed the filter when the export began.
const CountHeader = "Baton-Count"

// Searcher checks a filter, and puts it to the history service.
type Searcher interface {
	Instances(context.Context, *batonv1.SearchInstancesRequest) (*recordv1.HistoryAnswer, error)
	Activities(context.Context, *batonv1.SearchActivitiesRequest) (*recordv1.HistoryAnswer, error)
	ListIndexedFields(context.Context, *batonv1.ListIndexedFieldsRequest) (*batonv1.ListIndexedFieldsResponse, error)
}

// Exporter serves exports.
type Exporter struct {
	Search Searcher
	// Read yields the history stream after a sequence, up to its present end.
	Read func(ctx context.Context, after uint64) iter.Seq2[store.Batch, error]
	Log  *slog.Logger
}

type format struct {
	contentType, extension string
	write                  func(x *Exporter, ctx context.Context, w io.Writer, found *results) error
}

var formats = map[string]format{
	"ndjson": {"application/x-ndjson", ".ndjson", (*Exporter).writeNDJSON},
	"csv":    {"text/csv; charset=utf-8", ".csv", (*Exporter).writeCSV},
	"ocel":   {"application/json", ".jsonocel", (*Exporter).writeOCEL},
}

// Mount adds the route.
func (x *Exporter) Mount(router *edge.Router) { router.Handle("GET /v1/export", x.serve) }

func (x *Exporter) serve(w http.ResponseWriter, r *http.Request, _ edge.Caller) error {
	ctx := r.Context()
	query, err := edge.ReadRepeating(r, filter.Repeatable, slices.Concat(filter.Parameters, []string{"subject", "format", "gzip"})...)
	if err != nil {
		return err
	}
	name := cmp.Or(query.Get("format"), "ndjson")
	f, known := formats[name]
	if !known {
		return refusal.At(refusal.Invalid, "format", "must be ndjson, csv or ocel")
	}
	compress, err := strconv.ParseBool(cmp.Or(query.Get("gzip"), "false"))
	if err != nil {
		return refusal.At(refusal.Invalid, "gzip", "must be true or false")
	}
	found, err := x.begin(ctx, query)
	if err != nil {
		return err
	}
	if name == "ocel" && found.first.count > mostInOCEL {
		return refusal.New(refusal.TooLarge, "%d pass that filter, and an OCEL log takes at most %d; export a shorter period", found.first.count, mostInOCEL)
	}

	if compress {
		f.contentType, f.extension = "application/gzip", f.extension+".gz"
	}
	w.Header().Set("Content-Type", f.contentType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+found.subject+f.extension+`"`)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set(CountHeader, strconv.FormatUint(found.first.count, 10))
	what := fmt.Sprintf("%d %s as %s", found.first.count, found.subject, name) // The filter is business data.
	edge.Note(ctx, "%s", what)
	if r.Method == http.MethodHead {
		return nil
	}
	if err := stream(w, compress, func(to io.Writer) error { return f.write(x, ctx, to, found) }); err != nil {
		edge.Note(ctx, "it broke off: %s", what)
		x.Log.WarnContext(ctx, "an export broke off", "error", err)
	}
	return nil
}

// begin fetches the first page before anything is sent, so that a bad filter or a missing service is a plain refusal.
func (x *Exporter) begin(ctx context.Context, query url.Values) (*results, error) {
	parsed, err := filter.Parse(query, time.Now())
	if wrong, ok := errors.AsType[*filter.Error](err); ok {
		return nil, refusal.At(refusal.Invalid, wrong.Parameter, "%v", wrong.Err)
	}
	found := &results{search: x.Search, subject: cmp.Or(query.Get("subject"), instances), filter: parsed}
	if found.subject != instances && found.subject != activities {
		return nil, refusal.At(refusal.Invalid, "subject", "must be instances or activities")
	}
	found.first, err = found.fetch(ctx, "")
	return found, err
}

// stream sends what write writes. If that fails, it breaks the response off.
func stream(w http.ResponseWriter, compress bool, write func(io.Writer) error) error {
	var to io.Writer = w
	finish := func() error { return nil }
	if compress {
		compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is a valid one.
		to, finish = compressor, compressor.Close
	}
	buffered := bufio.NewWriterSize(to, 32<<10)
	err := http.NewResponseController(w).Flush()
	if err == nil {
		err = write(buffered)
	}
	if err == nil {
		err = errors.Join(buffered.Flush(), finish())
	}
	if err != nil {
		edge.BreakOff(w)
	}
	return err
}
