package telemetry

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/baton/baton/internal/machine"
)

// Tracer makes a span, such as "worklist input", for each step of a partition that is part of a trace.
func Tracer(a machine.Address) machine.Tracer {
	return stepTracer{otel.Tracer(Scope + string(a.Service)), string(a.Service) + " ", []trace.SpanStartOption{
		trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(serviceKey.String(string(a.Service)), attribute.Int("baton.partition", a.Partition)),
	}}
}

type stepTracer struct {
	tracer  trace.Tracer
	prefix  string
	options []trace.SpanStartOption
}

func (t stepTracer) Begin(name, parent, link string) machine.Span {
	options, known := t.options, parent
	if parent == "" {
		options, known = append(options[:len(options):len(options)], trace.WithLinks(linkTo(link))), link
	}
	ctx, span := t.tracer.Start(Continue(context.Background(), parent), t.prefix+name, options...)
	// A span that no one will see must not come between its parent and its children.
	if span.IsRecording() {
		known = Traceparent(ctx)
	}
	return stepSpan{span, known}
}

type stepSpan struct {
	span  trace.Span
	trace string
}

func (s stepSpan) Trace() string { return s.trace }
func (s stepSpan) End()          { s.span.End() }

func (s stepSpan) Link(traceparent string) {
	if s.span.IsRecording() && traceparent != s.trace {
		s.span.AddLink(linkTo(traceparent))
	}
}

func linkTo(traceparent string) trace.Link {
	return trace.LinkFromContext(Continue(context.Background(), traceparent))
}
