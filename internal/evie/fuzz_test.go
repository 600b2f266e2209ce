package evie_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie"
	"github.com/baton/baton/internal/evie/check"
	"github.com/baton/baton/internal/evie/syntax"
)

// FuzzCompile holds the parser and the checker to this: whatever the text, they end without a panic, every span lies
// within the source, and there is a program exactly when there is no error.
func FuzzCompile(f *testing.F) {
	for _, pattern := range []string{"testdata/*/*.evie", "../../examples/*/*.evie", "../../examples/*/*/*.evie"} {
		for _, file := range glob(f, pattern) {
			f.Add(expectation.ReplaceAllString(file.Text, ""))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		options := evie.Options{Index: true, Unlinked: true, Users: []check.User{{Name: "ana", Roles: []string{"Technician"}}}}
		analysis := evie.Analyze([]evie.File{{Path: "fuzz.evie", Text: text}}, options)
		if (analysis.Program == nil) != analysis.Diagnostics.HasErrors() {
			t.Fatalf("program: %v, but diagnostics:\n%s", analysis.Program != nil, analysis.Diagnostics.Report())
		}
		file := analysis.Files[0]
		within := func(what any, span syntax.Span) {
			if span.Start < 0 || span.Start > span.End || span.End > len(file.Source.Text) {
				t.Fatalf("%T has the span %v in %d bytes", what, span, len(file.Source.Text))
			}
		}
		for _, d := range analysis.Diagnostics {
			within(d, d.Span)
			if report := d.Report(); strings.Contains(report, "%!") && !strings.Contains(text, "%") {
				t.Fatalf("a message is garbled: %s", report)
			}
		}
		syntax.Walk(file, func(n syntax.Node) bool {
			within(n, n.Range())
			return true
		})
		for _, use := range analysis.Index.Uses {
			within(use, use.Span)
			if use.Symbol == nil {
				t.Fatalf("the use at %v has no symbol", use.Span)
			}
		}
		analysis.Index.Visible(file.Source, len(text)/2)
		if p := analysis.Program; p != nil {
			if breaks, rerouted := evie.Breaks(p.Types, p), evie.Rerouted(p, p); len(breaks)+len(rerouted) > 0 {
				t.Fatalf("the program is not compatible with itself: %q %q", breaks, rerouted)
			}
		}
	})
}
