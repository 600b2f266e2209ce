package builtin

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/evie/value"
)

var stringFunctions = []*Function{
	define("string text(T x)", "Any value as `+` would join it to a string.", of1(value.Text)),
	define("int length(string s)", "The number of characters (Unicode code points).", of1(length)),
	quick("bool isEmpty(string s)", "Whether it has no characters.", of1(func(s string) bool { return s == "" })),
	define("bool contains(string s, string part)", "Whether `part` occurs in it.", of2(strings.Contains)),
	define("bool startsWith(string s, string prefix)", "Whether it starts so.", of2(strings.HasPrefix)),
	define("bool endsWith(string s, string suffix)", "Whether it ends so.", of2(strings.HasSuffix)),
	define("bool equalsIgnoreCase(string a, string b)", "Whether they differ in letter case at most.", of2(strings.EqualFold)),
	define("int indexOf(string s, string part)", "Where `part` first occurs, from 0, or -1.", of2(func(s, part string) int64 {
		if before, _, found := strings.Cut(s, part); found {
			return length(before)
		}
		return -1
	})),
	define("string substring(string s, int start)", "From character `start` to the end.", substring),
	define("string substring(string s, int start, int end)", "From `start` up to, but without, `end`.", substring),
	define("string truncate(string s, int n)", "At most the first `n` characters, to fit a `string(n)`.", of2(func(s string, n int64) string {
		return s[:offset(s, max(n, 0))]
	})),
	define("string trim(string s)", "Without white space at either end.", of1(strings.TrimSpace)),
	define("string upper(string s)", "In capitals.", of1(strings.ToUpper)),
	define("string lower(string s)", "In small letters.", of1(strings.ToLower)),
	define("string replace(string s, string old, string replacement)", "With every `old` replaced.", replace),
	define("string padLeft(string s, int n, string fill)", "Filled at the front to `n` characters: `padLeft(\"7\", 3, \"0\")` is `007`.", pad(true)),
	define("string padRight(string s, int n, string fill)", "Filled at the end to `n` characters.", pad(false)),
	define("List<string> split(string s, string separator)", "The parts between separators. Of an empty string, none.", split),
	define("string join(Collection<T> xs, string separator)", "The text of each element, with separators between.", join),
	define("bool matches(string s, string pattern)", "Whether all of `s` matches a regular expression, in RE2 syntax.", matches),
	define("string find(string s, string pattern)", "The first match, or its first group if the pattern has one, or `null`.", find),
}

func length(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// offset returns the byte at which character n starts, or the length if there are fewer.
func offset(s string, n int64) int {
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

func substring(c call) (value.Value, error) {
	s, start := c.text(0), c.int(1)
	n := length(s)
	end := n
	if len(c.args) > 2 {
		end = c.int(2)
	}
	if start < 0 || end < start || end > n {
		return nil, fmt.Errorf("%d to %d is out of range for a string of %d characters", start, end, n)
	}
	return s[offset(s, start):offset(s, end)], nil
}

// reserve pays for count things of a size before they are made.
func (c call) reserve(count int64, size int) error {
	bytes := int(min(float64(max(count, 0))*float64(size), math.MaxInt32))
	return c.Spend(bytes/bytesInOperation, 0)
}

func replace(c call) (value.Value, error) {
	s, old, replacement := c.text(0), c.text(1), c.text(2)
	if old == "" {
		return nil, errors.New("the text to replace is empty")
	}
	if err := c.reserve(int64(strings.Count(s, old)), len(replacement)); err != nil {
		return nil, err
	}
	return strings.ReplaceAll(s, old, replacement), nil
}

func pad(left bool) body {
	return func(c call) (value.Value, error) {
		s, fill := c.text(0), c.text(2)
		if length(fill) != 1 {
			return nil, errors.New("fill must be one character")
		}
		missing := max(c.int(1), length(s)) - length(s)
		if err := c.reserve(missing, len(fill)); err != nil {
			return nil, err
		}
		if left {
			return strings.Repeat(fill, int(missing)) + s, nil
		}
		return s + strings.Repeat(fill, int(missing)), nil
	}
}

func split(c call) (value.Value, error) {
	s, separator, parts := c.text(0), c.text(1), &value.List{}
	if s == "" {
		return parts, nil
	}
	if err := c.Spend(strings.Count(s, separator), 0); err != nil {
		return nil, err
	}
	for part := range strings.SplitSeq(s, separator) {
		parts.Add(part)
	}
	return parts, nil
}

func join(c call) (value.Value, error) {
	xs, separator := c.collection(0), c.text(1)
	if err := c.reserve(int64(xs.Len()), len(separator)); err != nil {
		return nil, err
	}
	parts := make([]string, 0, xs.Len())
	for x := range xs.All() {
		parts = append(parts, value.Text(x))
	}
	return strings.Join(parts, separator), nil
}
