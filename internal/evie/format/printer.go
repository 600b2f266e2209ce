package format

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/syntax"
)

// What may stand between two tokens or comments, as a count of line ends.
const (
	sameLine = iota
	newLine
	blankLine
)

type printer struct {
	*syntax.File
	roles []role
	page  page

	printed int // comments
	// open has the brackets around the next token, after one entry for the file.
	open []bracket
}

type bracket struct {
	// outer is the indent of its closer, and inner that of the lines before it.
	outer, inner int
	brace        bool
	oneLine      bool
	heading      bool // the item at hand leads up to a block
}

func (p *printer) print() {
	p.open = []bracket{{brace: true}}
	for i, t := range p.Tokens {
		if p.roles[i]&opensItem != 0 {
			p.innermost().heading = p.roles[i]&heads != 0
		}
		comments := p.commentsBefore(t)
		breaks := p.breaks(i, comments)
		if i > 0 && p.Tokens[i-1].Is("(", "[") && slices.Max(breaks) > sameLine {
			p.innermost().inner = p.innermost().outer + 1
		}
		indent, commentIndent := p.indents(i)
		for j, c := range comments {
			tight := j == 0 && i > 0 && p.Tokens[i-1].Is("(", "[")
			p.page.comment(c.Text, breaks[j], commentIndent, !tight)
		}
		if t.Kind == syntax.EOF {
			return
		}
		p.page.advance(breaks[len(comments)], indent, p.spaced(i, len(comments) > 0))
		if t.Is("{") && len(p.open) == 1 && p.roles[i]&oneLine != 0 && len(comments) == 0 {
			gap := p.Source.Text[p.Tokens[i-1].End:t.Start]
			p.page.markBrace(len(gap) > 1 && !strings.Contains(gap, "\n"))
		}
		p.page.write(p.Source.Slice(t.Span))
		p.nest(i)
	}
}

func (p *printer) innermost() *bracket { return &p.open[len(p.open)-1] }

func (p *printer) commentsBefore(t syntax.Token) []syntax.Comment {
	first := p.printed
	for p.printed < len(p.Comments) && p.Comments[p.printed].Start < t.Start {
		p.printed++
	}
	return p.Comments[first:p.printed]
}

// breaks returns the line ends before each of the comments, and then before token i.
func (p *printer) breaks(i int, comments []syntax.Comment) []int {
	t, role, before := p.Tokens[i], p.roles[i], syntax.Token{}
	if i > 0 {
		before = p.Tokens[i-1]
	}
	breaks, end := make([]int, 0, len(comments)+1), before.End
	for _, c := range comments {
		breaks, end = append(breaks, p.lineEnds(end, c.Start)), c.End
	}
	breaks = append(breaks, p.lineEnds(end, t.Start))
	last := &breaks[len(comments)]

	if before.Is("{", "(", "[") {
		breaks[0] = min(breaks[0], newLine)
	}
	switch tall := !p.innermost().oneLine; {
	case t.Is("}") && tall:
		*last = newLine
	case t.Is(")", "]"):
		*last = min(*last, newLine)
	case tall && i > 0 && (role&opensItem != 0 || before.Is("{")):
		if slices.Max(breaks) == sameLine {
			*last = newLine
		}
	case len(comments) == 0 && (t.Is("{", ";", ",") || role&sequel != 0 && p.roles[i-1]&oneLine == 0):
		*last = sameLine
	}
	// The blank line goes above the comments that describe the declaration.
	if role&standsOut != 0 && slices.Max(breaks) == newLine {
		breaks[slices.Index(breaks, newLine)] = blankLine
	}
	return breaks
}

func (p *printer) lineEnds(from, to int) int {
	return min(strings.Count(p.Source.Text[from:to], "\n"), blankLine)
}

// indents returns the indent of a line that starts with token i, and of one that starts with a comment before it.
func (p *printer) indents(i int) (token, comment int) {
	t, in := p.Tokens[i], p.innermost()
	switch {
	case t.Is("}", ")", "]"):
		return in.outer, in.inner
	case !in.brace, p.roles[i]&(opensItem|flush) != 0, t.Is("{"), t.Kind == syntax.EOF, i == 0, p.Tokens[i-1].Is("{", "}", ";"):
		return in.inner, in.inner
	}
	return in.continuation(), in.continuation()
}

// continuation is the indent of an item's later lines. Those of a heading must not line up with the block below.
func (b *bracket) continuation() int {
	if b.heading {
		return b.inner + 2
	}
	return b.inner + 1
}

func (p *printer) spaced(i int, afterComment bool) bool {
	t := p.Tokens[i]
	switch {
	case i == 0, t.Is(";") && p.Tokens[i-1].Is("{"):
		return true
	case t.Is(",", ";", ")", "]"):
		return false
	case afterComment:
		return true
	}
	return !t.Is(".") && !p.Tokens[i-1].Is("(", "[", ".") && p.roles[i]&noSpaceBefore == 0 && p.roles[i-1]&noSpaceAfter == 0
}

func (p *printer) nest(i int) {
	switch t, in := p.Tokens[i], p.innermost(); {
	case t.Is("{"):
		p.open = append(p.open, bracket{outer: in.inner, inner: in.inner + 1, brace: true, oneLine: p.roles[i]&oneLine != 0})
	case t.Is("(", "["):
		b := bracket{outer: p.page.indent(), inner: max(p.page.indent()+1, in.inner)}
		if in.brace {
			b.inner = max(b.inner, in.continuation())
		}
		p.open = append(p.open, b)
	case t.Is("}", ")", "]"):
		p.open = p.open[:len(p.open)-1]
	}
}
