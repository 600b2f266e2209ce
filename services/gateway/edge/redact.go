package edge

import (
	"context"
	"log/slog"
	"regexp"
)

// tokenShape matches any JWT, since its header is a JSON object in base64.
var tokenShape = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+\.[\w-]*`)

// Redact takes tokens out of text.
func Redact(text string) string { return tokenShape.ReplaceAllLiteralString(text, "[token]") }

// WithoutTokens returns a log that writes no token. Baton logs none on purpose, but it does quote what clients send
// and what libraries say, and people paste tokens into the wrong field.
func WithoutTokens(log *slog.Logger) *slog.Logger { return slog.New(redacting{log.Handler()}) }

type redacting struct{ slog.Handler }

func (h redacting) Handle(ctx context.Context, r slog.Record) error {
	clean := slog.NewRecord(r.Time, r.Level, Redact(r.Message), r.PC)
	for attr := range r.Attrs {
		if text := attr.Value.Resolve().String(); tokenShape.MatchString(text) {
			attr.Value = slog.StringValue(Redact(text))
		}
		clean.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, clean)
}

func (h redacting) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redacting{h.Handler.WithAttrs(attrs)}
}

func (h redacting) WithGroup(name string) slog.Handler { return redacting{h.Handler.WithGroup(name)} }
