package value

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonReader steps through JSON. After a fault of syntax or depth it has stopped, and reads nothing more.
type jsonReader struct {
	intake
	input []byte
	*jsonSource
}

type jsonSource struct {
	buffer  bytes.Buffer
	decoder jsontext.Decoder
}

var jsonSources = sync.Pool{New: func() any { return new(jsonSource) }}

// openJSON reads input in place. Return the source to jsonSources afterwards.
func openJSON(input []byte) *jsonSource {
	s := jsonSources.Get().(*jsonSource)
	s.buffer = *bytes.NewBuffer(input)
	s.decoder.Reset(&s.buffer)
	return s
}

func (r *jsonReader) peek() jsontext.Kind {
	if r.stopped {
		return 0
	}
	kind := r.decoder.PeekKind()
	if kind == 0 {
		r.token()
	}
	return kind
}

// token reads one token, and returns its text if it is a string or a number.
func (r *jsonReader) token() string {
	if r.stopped {
		return ""
	}
	token, err := r.decoder.ReadToken()
	switch {
	case err != nil:
		r.syntax(err)
	case r.decoder.StackDepth() > r.Depth:
		r.tooDeep()
	case token.Kind() == '"' || token.Kind() == '0':
		return token.String()
	}
	return ""
}

// more reports whether the open object or list goes on, and reads its end if not.
func (r *jsonReader) more() bool {
	if kind := r.peek(); kind == '}' || kind == ']' {
		r.token()
		return false
	}
	return !r.stopped
}

func (r *jsonReader) skip() {
	depth := r.decoder.StackDepth()
	for r.token(); !r.stopped && r.decoder.StackDepth() > depth; {
		r.token()
	}
}

// mismatch passes over a value of the wrong kind.
func (r *jsonReader) mismatch(wanted string) Value {
	found := map[jsontext.Kind]string{
		'n': "null", 't': "true", 'f': "false", '"': "a string", '0': "a number", '{': "an object", '[': "a list",
	}[r.peek()]
	if r.skip(); r.stopped {
		return invalid{}
	}
	return r.refuse("must be %s, not %s", wanted, found)
}

func (r *jsonReader) end() {
	if r.stopped {
		return
	}
	at := r.decoder.InputOffset()
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		r.stopAt(at, "more follows the end of the object")
	}
}

func (r *jsonReader) syntax(err error) {
	at := r.decoder.InputOffset()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			r.enter(fault.JSONPointer.LastToken())
			r.stop("is given twice")
			r.leave()
			return
		}
		at, err = fault.ByteOffset, fault.Err
	}
	switch {
	case bytes.HasPrefix(r.input, []byte("\xff\xfe")) || bytes.HasPrefix(r.input, []byte("\xfe\xff")):
		r.stop("is in UTF-16; send JSON as UTF-8")
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.stopAt(at, "it ends too soon")
	default:
		r.stopAt(at, err.Error())
	}
}

func (r *jsonReader) stopAt(offset int64, reason string) {
	before := r.input[:min(int(offset), len(r.input))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	r.stop("is not valid JSON at line %d, column %d: %s", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1, reason)
}

// lookAhead returns a string member of the object that has just been opened, without moving on.
func (r *jsonReader) lookAhead(name string) (string, bool) {
	s := openJSON(r.input[r.decoder.InputOffset()-1:])
	defer jsonSources.Put(s)
	// Faults are left for the reader itself to find.
	_, err := s.decoder.ReadToken()
	for err == nil && s.decoder.PeekKind() == '"' {
		var token jsontext.Token
		if token, err = s.decoder.ReadToken(); err == nil && token.String() == name && s.decoder.PeekKind() == '"' {
			token, err = s.decoder.ReadToken()
			return token.String(), err == nil
		}
		err = errors.Join(err, s.decoder.SkipValue())
	}
	return "", false
}
