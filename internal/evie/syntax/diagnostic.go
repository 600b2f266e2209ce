package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Severity says whether a diagnostic stops a program from being deployed: only an Error does.
type Severity uint8

// The severities, gravest first.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// maxDiagnostics is how many diagnostics of each severity the parser keeps for a file, and the checker for a
// program. Only text that is not Evie at all comes near it.
const maxDiagnostics = 500

// Diagnostic says what is wrong with a span of source, and what to do about it.
type Diagnostic struct {
	Severity Severity
	Source   *Source
	Span
	Message string
}

// String returns `file:line:col: message`, with "warning: " or "note: " before a message that is no error.
func (d Diagnostic) String() string {
	line, column := d.Source.Locate(d.Start)
	label := ""
	if d.Severity != Error {
		label = d.Severity.String() + ": "
	}
	return fmt.Sprintf("%s:%d:%d: %s%s", d.Source.Path, line, column, label, printable(d.Message))
}

// Report returns String, the line of source and carets under the span, with no final line end.
func (d Diagnostic) Report() string {
	const margin = 120
	number, _ := d.Source.Locate(d.Start)
	line := d.Source.Line(number)
	start := min(max(d.Start, line.Start), line.End)
	end := min(max(d.End, start), line.End, start+margin)
	part := func(from, to int) string { return printable(strings.ToValidUTF8(d.Source.Text[from:to], "")) }

	before := strings.TrimLeft(part(max(line.Start, start-margin), start), " ")
	shown := strings.TrimRight(before+part(start, min(line.End, end+margin)), " ")
	if shown == "" {
		return d.String()
	}
	indent := strings.Repeat(" ", len([]rune(before)))
	carets := strings.Repeat("^", max(1, len([]rune(part(start, end)))))
	return fmt.Sprintf("%s\n    %s\n    %s%s", d, shown, indent, carets)
}

// printable keeps a source's control characters from reaching a terminal, and tabs from moving the carets.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Diagnostics is a list in the order of the source.
type Diagnostics []Diagnostic

// HasErrors reports whether any is an Error.
func (ds Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == Error })
}

// Of returns those of one severity.
func (ds Diagnostics) Of(severity Severity) Diagnostics {
	return slices.DeleteFunc(slices.Clone(ds), func(d Diagnostic) bool { return d.Severity != severity })
}

// Report returns the report of each, one after another.
func (ds Diagnostics) Report() string {
	reports := make([]string, len(ds))
	for i, d := range ds {
		reports[i] = d.Report()
	}
	return strings.Join(reports, "\n")
}

// Err returns nil if there are no errors, and otherwise an [Errors] that holds them.
func (ds Diagnostics) Err() error {
	if !ds.HasErrors() {
		return nil
	}
	return Errors(ds.Of(Error))
}

// Sort orders by file and then by position.
func (ds Diagnostics) Sort() {
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		if a.Source != b.Source {
			return strings.Compare(a.Source.Path, b.Source.Path)
		}
		return a.Start - b.Start
	})
}

// Errors is the error of source that does not compile. Its text is the report of every error.
type Errors Diagnostics

func (e Errors) Error() string { return Diagnostics(e).Report() }

// Reporter gathers diagnostics, and drops repeats and those past maxDiagnostics.
type Reporter struct {
	Diagnostics Diagnostics
	counts      [Note + 1]int
	seen        map[Diagnostic]bool
}

// Full reports whether further errors are dropped, so that there is no point in working out their text.
func (r *Reporter) Full() bool { return r.counts[Error] > maxDiagnostics }

// Add records a diagnostic.
func (r *Reporter) Add(severity Severity, source *Source, at Span, format string, args ...any) {
	if r.counts[severity] > maxDiagnostics {
		return
	}
	d := Diagnostic{severity, source, at, fmt.Sprintf(format, args...)}
	if r.seen[d] {
		return
	}
	if r.seen == nil {
		r.seen = map[Diagnostic]bool{}
	}
	r.seen[d] = true
	if r.counts[severity]++; r.counts[severity] > maxDiagnostics {
		d.Message = fmt.Sprintf("more than %d %ss; the rest are not shown", maxDiagnostics, severity)
	}
	r.Diagnostics = append(r.Diagnostics, d)
}
