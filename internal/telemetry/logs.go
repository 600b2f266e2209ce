package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"

	"github.com/baton/baton/internal/machine"
)

// Log writes a step's line under the step's own time, with the ids of its trace.
func Log(logger *slog.Logger, line machine.Log) {
	ctx := Continue(context.Background(), line.Trace)
	if !logger.Enabled(ctx, line.Level) {
		return
	}
	record := slog.NewRecord(line.Time.Local(), line.Level, line.Message, 0)
	record.AddAttrs(line.Attrs...)
	record.AddAttrs(TraceAttrs(ctx)...)
	_ = logger.Handler().Handle(ctx, record) // as slog itself does
}

// TraceAttrs are the ids that tie a log line to the trace in ctx, if there is one.
func TraceAttrs(ctx context.Context) []slog.Attr {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return nil
	}
	return []slog.Attr{slog.String("trace_id", span.TraceID().String()), slog.String("span_id", span.SpanID().String())}
}
