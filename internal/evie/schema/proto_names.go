package schema

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/evie/types"
)

// protoWords would be misread as the name of a field's type.
var protoWords = strings.Fields(`double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64
	bool string bytes map group message enum oneof option optional repeated required reserved extend extensions google`)

// scope hands out names that protobuf can tell apart, which it does without regard to case or underscores.
// Only numbers go on the wire, so a changed name changes nothing.
type scope struct{ taken, words map[string]bool }

func newScope(words ...string) scope {
	s := scope{map[string]bool{}, map[string]bool{}}
	for _, word := range words {
		s.words[word] = true
	}
	return s
}

func (s scope) claim(wanted string) string {
	wanted = identifier(wanted)
	for name, n := wanted, 2; ; name, n = wanted+strconv.Itoa(n), n+1 {
		if key := strings.ToLower(strings.ReplaceAll(name, "_", "")); !s.taken[key] && !s.words[name] {
			s.taken[key] = true
			return name
		}
	}
}

var (
	foreign   = regexp.MustCompile(`\W`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func identifier(name string) string { return foreign.ReplaceAllString(name, "_") }

func snake(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")) }

// title names the wrapper of a collection: IntList, StringToMoneyMap.
func title(t *types.Type) string {
	switch {
	case t.Kind == types.Map:
		return title(t.Key) + "To" + title(t.Elem) + "Map"
	case t.IsCollection():
		return title(t.Elem) + t.Kind.String()
	}
	name, _, _ := strings.Cut(t.String(), "(")
	name = identifier(name)
	return strings.ToUpper(name[:1]) + name[1:]
}
