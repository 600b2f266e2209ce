package worklist

import (
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	// An offer is abridged if its inputs and its result's schema are longer than this, in bytes.
	largestWholeOffer = 4 << 10
	// Its inputs then keep this many bytes, and of each value at most longestAbridgedValue.
	abridgedInputs       = 1 << 10
	longestAbridgedValue = 200
)

// abridge leaves a large offer what a list needs to tell it from others: its short values, and the start of its long texts.
func abridge(a *batonv1.Activity) {
	if len(a.Inputs)+len(a.ResultSchema) <= largestWholeOffer {
		return
	}
	members := jsontext.NewDecoder(strings.NewReader(a.Inputs), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var kept []string
	room := abridgedInputs
	for _, err := members.ReadToken(); err == nil && members.PeekKind() == '"'; {
		var name, value jsontext.Value
		name, _ = members.ReadValue() // An error comes again with the value.
		member := string(name) + ":"
		if value, err = members.ReadValue(); len(value) > longestAbridgedValue {
			value = startOfText(value)
		}
		if member += string(value); len(value) > 0 && len(member) < room {
			kept, room = append(kept, member), room-len(member)-1
		}
	}
	a.Abridged, a.Inputs, a.ResultSchema = true, "{"+strings.Join(kept, ",")+"}", ""
}

// startOfText returns nil for any value but a string.
func startOfText(value []byte) []byte {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return nil
	}
	if len(text) > longestAbridgedValue {
		text = strings.ToValidUTF8(text[:longestAbridgedValue], "") + "…"
	}
	value, _ = jsontext.AppendQuote(nil, text) // It is valid UTF-8.
	return value
}
