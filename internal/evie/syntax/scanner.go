package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type scanner struct {
	*File
	reporter *Reporter
	text     string
	at       int
	newLine  bool
	said     map[string]bool
}

// scan fills in the file's tokens, which end with an EOF, and its comments.
func scan(f *File, reporter *Reporter) {
	s := &scanner{File: f, reporter: reporter, text: f.Source.Text, newLine: true, said: map[string]bool{}}
	for s.at < len(s.text) {
		s.next()
	}
	s.emit(EOF, s.at, "")
}

func (s *scanner) next() {
	rest := s.text[s.at:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B':
		s.newLine = s.newLine || r == '\n' || r == '\r'
		s.at += size
	case strings.HasPrefix(rest, "//"):
		s.comment(lineLength(rest))
	case strings.HasPrefix(rest, "/*"):
		s.blockComment()
	case r == '#':
		s.errorf(s.at, s.at+1, "a comment starts with //")
		s.comment(lineLength(rest))
	case r == '_' || unicode.IsLetter(r):
		s.word()
	case isDigit(rest), r == '.' && isDigit(rest[1:]):
		s.number()
	case closingQuotes[r] != "":
		s.quoted(r, size)
	default:
		s.sign(r, size)
	}
}

func (s *scanner) emit(kind TokenKind, start int, text string) {
	s.Tokens = append(s.Tokens, Token{Span{start, s.at}, kind, text, s.newLine})
	s.newLine = false
}

func (s *scanner) errorf(start, end int, format string, args ...any) {
	s.reporter.Add(Error, s.Source, Span{start, end}, format, args...)
}

// first reports whether this is the first time that the file makes a mistake which is mended everywhere at once.
func (s *scanner) first(mistake string) bool {
	said := s.said[mistake]
	s.said[mistake] = true
	return !said
}

func lineLength(text string) int {
	if n := strings.IndexAny(text, "\r\n"); n >= 0 {
		return n
	}
	return len(text)
}

func isDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func (s *scanner) comment(length int) {
	s.Comments = append(s.Comments, Comment{Span{s.at, s.at + length}, s.text[s.at : s.at+length]})
	s.at += length
}

func (s *scanner) blockComment() {
	inside, _, closed := strings.Cut(s.text[s.at+2:], "*/")
	s.newLine = s.newLine || strings.ContainsAny(inside, "\r\n")
	if !closed {
		s.errorf(s.at, s.at+2, "this comment is never closed; end it with */")
		s.comment(len(s.text) - s.at)
		return
	}
	s.comment(len(inside) + 4)
}

func (s *scanner) skipWhile(test func(rune) bool) string {
	start := s.at
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.text[start:], test))
	return s.text[start:s.at]
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '\u00AD'
}

var (
	listingLabel = regexp.MustCompile(`^[A-Z]\.[0-9]+\b`)
	typeset      = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\u00AD", "")
)

func (s *scanner) word() {
	start := s.at
	if s.newLine {
		if label := listingLabel.FindString(s.text[start:]); label != "" {
			if s.at += len(label); s.first("line labels") {
				s.errorf(start, s.at, "%s is a line number from a printed listing; remove it from each line", label)
			}
			return
		}
	}
	word := s.skipWhile(inWord)
	if !isASCII(word) {
		plain := typeset.Replace(word)
		if isASCII(plain) {
			s.errorf(start, s.at, "this word holds a typeset character; type it again as %q", plain)
		} else if s.first(word) {
			s.errorf(start, s.at, "a name can hold only A to Z, a to z, digits and _, as it must in protobuf")
		}
		word = plain
	}
	s.emit(Word, start, word)
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

var (
	signs = strings.Fields(`:= == != <= >= && || += -= *= /= %= ++ -- { } ( ) [ ] < > = + - * / % ! ? : ; , .`)

	// lookalikes are what word processors and other languages put where Evie has a sign.
	lookalikes = [][2]string{
		{"===", "=="}, {"!==", "!="}, {"< =", "<="}, {"> =", ">="}, {"! =", "!="}, {": =", ":="}, {"= =", "=="},
		{"=<", "<="}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"−", "-"}, {"–", "-"}, {"—", "-"},
		{"×", "*"}, {"∗", "*"}, {"÷", "/"}, {"≔", ":="}, {"；", ";"}, {"，", ","}, {"（", "("}, {"）", ")"},
	}
)

func (s *scanner) sign(r rune, size int) {
	start, rest := s.at, s.text[s.at:]
	for _, pair := range lookalikes {
		if rest[0] == pair[0][0] && strings.HasPrefix(rest, pair[0]) {
			s.mistaken(pair[0], pair[1])
			return
		}
	}
	if r == '…' || strings.HasPrefix(rest, "...") {
		s.skipWhile(func(r rune) bool { return r == '…' || r == '.' })
		s.errorf(start, s.at, "these dots stand for code that was left out; write it, or remove them")
		return
	}
	for _, sign := range signs {
		if strings.HasPrefix(rest, sign) {
			s.at += len(sign)
			s.emit(Punctuation, start, sign)
			return
		}
	}
	if r == '&' || r == '|' {
		s.mistaken(string(r), string(r)+string(r))
		return
	}
	s.at += size
	s.errorf(start, s.at, "%#U means nothing in Evie outside a string; remove it", r)
}

func (s *scanner) mistaken(written, meant string) {
	start := s.at
	s.at += len(written)
	s.errorf(start, s.at, "type %q in place of %q", meant, written)
	s.emit(Punctuation, start, meant)
}
