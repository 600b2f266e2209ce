package syntax

import (
	"slices"
	"sort"
	"strings"
)

func (p *parser) commentFrom(offset int) int {
	return sort.Search(len(p.Comments), func(i int) bool { return p.Comments[i].Start >= offset })
}

func (p *parser) line(offset int) int {
	line, _ := p.Source.Locate(offset)
	return line
}

// docAbove returns the comments that end just above the next token, and do not trail the token before.
func (p *parser) docAbove() string {
	var parts []string
	below := p.start()
	for i := p.commentFrom(below) - 1; i >= 0; i-- {
		c := p.Comments[i]
		if c.Start < p.end() || p.line(c.End) < p.line(below)-1 || p.next > 0 && p.line(c.Start) == p.line(p.end()) {
			break
		}
		parts, below = append(parts, c.prose()), c.Start
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n")
}

// docAfter returns the comment that follows the last token on its line.
func (p *parser) docAfter() string {
	i := p.commentFrom(p.end())
	if i == len(p.Comments) || p.Comments[i].Start > p.start() || p.line(p.Comments[i].Start) != p.line(p.end()) {
		return ""
	}
	return p.Comments[i].prose()
}

// prose returns the comment without its marks.
func (c Comment) prose() string {
	text, block := strings.CutPrefix(c.Text, "/*")
	if !block {
		return strings.TrimSpace(strings.TrimLeft(text, "/"))
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(text, "*/")) {
		lines = append(lines, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*")))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
