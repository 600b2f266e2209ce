package e2e

import (
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	otlpmetrics "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	otlptraces "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlpcommon "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// collector receives OTLP, over HTTP and gRPC on one port.
type collector struct {
	url string

	mu    sync.Mutex
	spans []span
	// metrics has the names that each service.name has sent.
	metrics   map[string][]string
	protocols map[string]bool
}

type span struct {
	service, name, trace, id, parent string
	// links has the ids of the traces that it links to.
	links []string
	// attributes include those of its resource.
	attributes map[string]string
}

func newCollector(t *testing.T) *collector {
	c := &collector{metrics: map[string][]string{}, protocols: map[string]bool{}}
	traces, metrics, rpc := traceReceiver{collector: c}, metricReceiver{collector: c}, grpc.NewServer()
	otlptraces.RegisterTraceServiceServer(rpc, traces)
	otlpmetrics.RegisterMetricsServiceServer(rpc, metrics)
	mux := http.NewServeMux()
	mux.Handle("POST /v1/traces", overHTTP(t, &otlptraces.ExportTraceServiceRequest{}, traces.Export))
	mux.Handle("POST /v1/metrics", overHTTP(t, &otlpmetrics.ExportMetricsServiceRequest{}, metrics.Export))
	mux.Handle("/", rpc)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		c.protocols[r.Header.Get("Content-Type")] = true
		c.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func overHTTP[Request, Response proto.Message](t *testing.T, empty Request, export func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // Its sender was killed.
		}
		request := proto.CloneOf(empty)
		if err = proto.Unmarshal(body, request); err == nil {
			_, err = export(r.Context(), request)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

type traceReceiver struct {
	otlptraces.UnimplementedTraceServiceServer
	*collector
}

func (c traceReceiver) Export(_ context.Context, r *otlptraces.ExportTraceServiceRequest) (*otlptraces.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range r.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, s := range scope.Spans {
				got := span{
					name: s.Name, trace: hex.EncodeToString(s.TraceId), id: hex.EncodeToString(s.SpanId), parent: hex.EncodeToString(s.ParentSpanId),
					attributes: textsOf(slices.Concat(resource.Resource.Attributes, s.Attributes)),
				}
				got.service = got.attributes["service.name"]
				for _, link := range s.Links {
					got.links = append(got.links, hex.EncodeToString(link.TraceId))
				}
				c.spans = append(c.spans, got)
			}
		}
	}
	return &otlptraces.ExportTraceServiceResponse{}, nil
}

type metricReceiver struct {
	otlpmetrics.UnimplementedMetricsServiceServer
	*collector
}

func (c metricReceiver) Export(_ context.Context, r *otlpmetrics.ExportMetricsServiceRequest) (*otlpmetrics.ExportMetricsServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range r.ResourceMetrics {
		service := textsOf(resource.Resource.Attributes)["service.name"]
		for _, scope := range resource.ScopeMetrics {
			for _, m := range scope.Metrics {
				c.metrics[service] = append(c.metrics[service], m.Name)
			}
		}
	}
	return &otlpmetrics.ExportMetricsServiceResponse{}, nil
}

func textsOf(attributes []*otlpcommon.KeyValue) map[string]string {
	texts := map[string]string{}
	for _, a := range attributes {
		texts[a.Key] = a.Value.GetStringValue()
	}
	return texts
}

// story returns the spans of a trace, and of every trace that links to one of the story's.
func (c *collector) story(trace string) (spans story) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for traces := []string{trace}; len(traces) > 0; traces = traces[1:] {
		for _, s := range c.spans {
			if s.trace == traces[0] {
				spans = append(spans, s)
			}
		}
		for _, s := range c.spans {
			known := slices.Contains(traces, s.trace) || slices.ContainsFunc(spans, func(had span) bool { return had.trace == s.trace })
			if !known && slices.Contains(s.links, traces[0]) {
				traces = append(traces, s.trace)
			}
		}
	}
	return spans
}

type story []span

func (spans story) with(id string) span {
	if at := slices.IndexFunc(spans, func(s span) bool { return s.id == id }); at >= 0 {
		return spans[at]
	}
	return span{}
}

// path names a span's ancestors and itself, after the id of the first ancestor that is not in the story.
func (spans story) path(id string) string {
	var names []string
	for s := spans.with(id); s.id != ""; s = spans.with(id) {
		names, id = append(names, s.name), s.parent
	}
	names = append(names, id)
	slices.Reverse(names)
	return strings.Join(names, " > ")
}
