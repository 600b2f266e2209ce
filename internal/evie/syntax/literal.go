package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	numeral = regexp.MustCompile(`^([0-9]+(_[0-9]+)*)?(\.[0-9]+(_[0-9]+)*)?([eE][+-]?[0-9]+)?`)
	units   = map[string]string{"ms": "millis", "s": "secs", "m": "mins", "min": "mins", "h": "hours", "d": "days", "km": "km"}
)

func (s *scanner) number() {
	start := s.at
	written := numeral.FindString(s.text[start:])
	s.at += len(written)
	digits, kind := strings.ReplaceAll(written, "_", ""), Int
	if strings.ContainsAny(digits, ".eE") {
		kind = Decimal
	}
	switch suffix := s.skipWhile(inWord); {
	case units[suffix] != "" && kind == Int:
		s.errorf(start, s.at, "a number has no unit; write %s(%s)", units[suffix], digits)
		s.misread(units[suffix], start, digits)
		return
	case suffix != "":
		s.errorf(start, s.at, "a number is decimal digits with no suffix; write %s", written)
	case kind == Int && len(digits) > 1 && digits[0] == '0':
		s.errorf(start, s.at, "a leading 0 makes a number octal in Java, and Evie has no octal; remove it")
	}
	s.emit(kind, start, digits)
}

// misread emits the call that was meant by a number with a unit, so that no other error follows from it.
func (s *scanner) misread(unit string, start int, digits string) {
	s.emit(Word, start, unit)
	s.emit(Punctuation, start, "(")
	s.emit(Int, start, digits)
	s.emit(Punctuation, start, ")")
}

// closingQuotes gives what may end a string, for each character that opens one.
var closingQuotes = map[rune]string{
	'"': `"`, '\'': `'`, '`': "`", '“': `“”"`, '”': `“”"`, '„': `“”"`, '‘': `‘’'`, '’': `‘’'`,
}

func (s *scanner) quoted(quote rune, size int) {
	start, closers := s.at, closingQuotes[quote]
	s.at += size
	text, closed := s.stringBody(closers)
	switch {
	case closed && quote != '"' && quote != '\'':
		s.errorf(start, s.at, "a string takes straight quotes; type %s", strconv.Quote(text))
	case !closed:
		s.unclosed(start, closers, text)
	}
	s.emit(String, start, text)
}

// stringBody reads up to and including the closing quote, or else up to the end of the line.
func (s *scanner) stringBody(closers string) (text string, closed bool) {
	var b strings.Builder
	for s.at < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		if r == '\n' || r == '\r' {
			break
		}
		s.at += size
		if strings.ContainsRune(closers, r) {
			return b.String(), true
		}
		if r == '\\' {
			r = s.escape()
		}
		b.WriteRune(r)
	}
	return b.String(), false
}

// unclosed tells a string that was wrapped, as a PDF wraps it, from one that lacks its quote.
func (s *scanner) unclosed(start int, closers, text string) {
	if i := strings.IndexAny(text, "”“’"); i >= 0 && strings.ContainsAny(text[i:], ");") {
		s.errorf(start, s.at, "this string ends with a curly quote; type a straight one")
		s.at = start + strings.IndexAny(s.text[start+1:], "”“’") + 1 + len("”")
		return
	}
	rest := strings.TrimLeft(s.text[s.at:], " \t\r\n")
	next := rest[:lineLength(rest)]
	if before, after, found := strings.Cut(next, closers); found && strings.Count(after, closers)%2 == 0 {
		s.errorf(start, s.at, `this string runs on to the next line; put it on one line, or join two strings with +`)
		s.at = len(s.text) - len(rest) + len(before) + len(closers)
		return
	}
	s.errorf(start, s.at, "this string is never closed; end it with its quote")
	s.cutShort = append(s.cutShort, len(s.Tokens))
}

var (
	escapes = map[byte]rune{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '\\': '\\', '"': '"', '\'': '\''}
	hexUnit = regexp.MustCompile(`^\\u[0-9a-fA-F]{4}`)
)

// escape reads what follows a backslash.
func (s *scanner) escape() rune {
	start := s.at - 1
	if s.at < len(s.text) && escapes[s.text[s.at]] != 0 {
		s.at++
		return escapes[s.text[s.at-1]]
	}
	if r, ok := s.codeUnit(start); ok {
		if !utf16.IsSurrogate(r) {
			return r
		}
		if low, ok := s.codeUnit(s.at); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf16.DecodeRune(r, low)
		}
		s.errorf(start, s.at, "this is half of a surrogate pair; type the character itself")
		return utf8.RuneError
	}
	s.errorf(start, s.at, `unknown escape; write \\ for a backslash, or one of \n \t \r \" \' \u0041`)
	return '\\'
}

func (s *scanner) codeUnit(start int) (rune, bool) {
	written := hexUnit.FindString(s.text[start:])
	if written == "" {
		return 0, false
	}
	s.at = start + len(written)
	unit, err := strconv.ParseUint(written[2:], 16, 16)
	return rune(unit), err == nil
}
