// Package syntax turns Evie source into a tree.
//
// The parser always returns a tree, whatever the input. A part that it could not read is a [BadExpr], a [Name] with
// no text, or left out; everything around it is kept, so that the checker and an editor can go on.
package syntax

import (
	"sort"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Span is a range of bytes in a source. End is just past it.
type Span struct{ Start, End int }

// Range lets a node that embeds its span report it.
func (s Span) Range() Span { return s }

// Source is the text of one file, indexed so that finding a line and column does not depend on the line's length.
type Source struct {
	Path, Text string
	lines      []int // where each line starts
	trailing   []int // the bytes that continue a character
}

// NewSource indexes text. Lines end in LF, CRLF or CR, and a byte-order mark takes no column.
func NewSource(path, text string) *Source {
	first := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	s := &Source{Path: path, Text: text, lines: []int{first}}
	for i := first; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			s.lines = append(s.lines, i+1)
		case !utf8.RuneStart(c):
			s.trailing = append(s.trailing, i)
		}
	}
	return s
}

// Locate returns the line and column of an offset. Both count from 1, and columns are characters.
func (s *Source) Locate(offset int) (line, column int) {
	offset = max(offset, s.lines[0])
	line = sort.SearchInts(s.lines, offset+1)
	start := s.lines[line-1]
	return line, 1 + offset - start - (sort.SearchInts(s.trailing, offset) - sort.SearchInts(s.trailing, start))
}

// Lines returns how many lines there are.
func (s *Source) Lines() int { return len(s.lines) }

// Line returns the span of a line, without its ending.
func (s *Source) Line(line int) Span {
	start, end := s.lines[line-1], len(s.Text)
	if line < len(s.lines) {
		end = s.lines[line]
	}
	return Span{start, start + len(strings.TrimRight(s.Text[start:end], "\r\n"))}
}

// Slice returns the text of a span.
func (s *Source) Slice(span Span) string { return s.Text[span.Start:span.End] }

// Excerpt returns the text of a span on one line, shortened to fit in a message.
func (s *Source) Excerpt(span Span) string {
	const most = 60
	text := s.Slice(span)
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

// Offset undoes Locate. A column past the end of its line stands for that end.
func (s *Source) Offset(line, column int) int {
	span := s.Line(min(max(line, 1), len(s.lines)))
	for i := range s.Slice(span) {
		if column--; column <= 0 {
			return span.Start + i
		}
	}
	return span.End
}
