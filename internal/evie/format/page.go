package format

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const oneIndent = "    "

// page gathers the lines of the result, so that columns can be lined up at the end.
type page struct {
	lines []*line
	// Indents and padding stop once they alone have spent the limit, since deep nesting would multiply a file's size.
	limit, spent int
}

type line struct {
	indent int
	code   []byte
	// remark is the // comment after the code.
	remark string
	// brace is where the one-line block of a declaration opens, or 0. It is padded if the author had lined it up.
	brace  int
	padded bool
}

func (p *page) current() *line { return p.lines[len(p.lines)-1] }
func (p *page) indent() int    { return p.current().indent }

// advance moves to where the next token or comment goes.
func (p *page) advance(breaks, indent int, spaced bool) {
	switch {
	case len(p.lines) == 0 || breaks == newLine:
		p.lines = append(p.lines, &line{indent: indent})
	case breaks == blankLine:
		p.lines = append(p.lines, &line{}, &line{indent: indent})
	case spaced:
		p.write(" ")
	}
}

func (p *page) write(text string) { p.current().code = append(p.current().code, text...) }

func (p *page) markBrace(padded bool) {
	if l := p.current(); l.indent == 0 {
		l.brace, l.padded = len(l.code), padded
	}
}

func (p *page) comment(text string, breaks, indent int, spaced bool) {
	parts := strings.Split(text, "\n")
	for i := range parts {
		parts[i] = strings.TrimRightFunc(parts[i], unicode.IsSpace)
	}
	if strings.HasPrefix(text, "//") && breaks == sameLine && len(p.lines) > 0 {
		p.current().remark = parts[0]
		return
	}
	p.advance(breaks, indent, spaced)
	// Only a column of stars shows where the margin of a comment is. Any other is left as it was written.
	starred := !slices.ContainsFunc(parts[1:], func(part string) bool { return !strings.HasPrefix(strings.TrimSpace(part), "*") })
	p.write(parts[0])
	for _, part := range parts[1:] {
		if starred {
			part = p.spaces(p.indent()*len(oneIndent)+1) + strings.TrimSpace(part)
		}
		p.write("\n" + part)
	}
}

func (p *page) spaces(n int) string {
	if p.spent += n; p.spent > p.limit {
		return ""
	}
	return strings.Repeat(" ", n)
}

// text returns the whole page, and whether that is within the limit.
func (p *page) text() (string, bool) {
	for _, run := range p.runs(func(l *line) bool { return l.brace > 0 }) {
		if slices.ContainsFunc(run, func(l *line) bool { return l.padded }) {
			p.align(run, func(l *line) int { return l.brace })
		}
	}
	for _, run := range p.runs(func(l *line) bool { return l.remark != "" }) {
		p.align(run, func(l *line) int { return len(l.code) })
	}
	var b strings.Builder
	for _, l := range p.lines {
		b.WriteString(p.spaces(l.indent * len(oneIndent)))
		b.Write(l.code)
		if l.remark != "" {
			b.WriteString(" " + l.remark)
		}
		b.WriteByte('\n')
	}
	return b.String(), max(b.Len(), p.spent) <= p.limit
}

// runs returns each stretch of neighbouring lines that have a column, and the same indent.
func (p *page) runs(has func(*line) bool) (runs [][]*line) {
	var above *line
	for _, l := range p.lines {
		if !has(l) || bytes.ContainsRune(l.code, '\n') {
			above = nil
			continue
		}
		if above == nil || above.indent != l.indent {
			runs = append(runs, nil)
		}
		runs[len(runs)-1], above = append(runs[len(runs)-1], l), l
	}
	return runs
}

// align pads each line at an offset, so that what follows starts in one column.
func (p *page) align(run []*line, offset func(*line) int) {
	width := func(l *line) int { return utf8.RuneCount(l.code[:offset(l)]) }
	widest := 0
	for _, l := range run {
		widest = max(widest, width(l))
	}
	for _, l := range run {
		l.code = slices.Insert(l.code, offset(l), []byte(p.spaces(widest-width(l)))...)
	}
}
