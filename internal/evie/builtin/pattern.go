package builtin

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/baton/baton/internal/evie/value"
)

const longestPattern = 1000

func matches(c call) (value.Value, error) {
	re, err := compile(c)
	if err != nil {
		return nil, err
	}
	// If all of it matches, that is the leftmost longest match.
	re.Longest()
	span := re.FindStringIndex(c.text(0))
	return span != nil && span[1]-span[0] == len(c.text(0)), nil
}

func find(c call) (value.Value, error) {
	re, err := compile(c)
	if err != nil {
		return nil, err
	}
	if groups := re.FindStringSubmatch(c.text(0)); groups != nil {
		return groups[min(1, len(groups)-1)], nil
	}
	return nil, nil
}

func parsePattern(pattern string) (*syntax.Regexp, error) {
	if len(pattern) > longestPattern {
		return nil, fmt.Errorf("a pattern has at most %d bytes", longestPattern)
	}
	return syntax.Parse(pattern, syntax.Perl)
}

// compile pays for the worst case of matching: every instruction at every character, each copying the groups.
func compile(c call) (*regexp.Regexp, error) {
	s, pattern := c.text(0), c.text(1)
	if err := c.Spend(parsingCost(pattern[:min(len(pattern), longestPattern)]), 0); err != nil {
		return nil, err
	}
	tree, err := parsePattern(pattern)
	if err != nil {
		return nil, err
	}
	const compiling = 100 // An instruction costs about as much to compile as to run on this many characters.
	if err := c.reserve(instructions(tree)*int64(1+tree.MaxCap()/16), len(s)+compiling); err != nil {
		return nil, err
	}
	return regexp.Compile(pattern)
}

var ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z]*i`)

// parsingCost counts what is dear to parse and leaves no trace in the tree: each Unicode class is a table to merge,
// and a range that ignores case is folded one character at a time.
func parsingCost(pattern string) int {
	const table, lastWithCase = 1000, 0x1e943
	cost := len(pattern) + table*(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`))
	if ignoresCase.MatchString(pattern) {
		widest := min(int(slices.Max([]rune(pattern))), lastWithCase)
		if strings.Contains(pattern, `\x{`) {
			widest = lastWithCase
		}
		cost += strings.Count(pattern, "-") * widest / 4
	}
	return cost
}

func instructions(tree *syntax.Regexp) int64 {
	n := int64(1 + len(tree.Rune)/8)
	if tree.Op == syntax.OpLiteral {
		n = int64(len(tree.Rune))
	}
	for _, sub := range tree.Sub {
		n += instructions(sub)
	}
	return n * int64(max(1, tree.Min, tree.Max))
}
