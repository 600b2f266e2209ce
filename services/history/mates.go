package history

import (
	"net/url"
	"strings"
)

// A crew's job has its lead as its performer, and the others in `mates`, as in "&ben&cy&". The column is NULL for other work.

func packMates(names []string) string {
	if len(names) == 0 {
		return ""
	}
	escaped := make([]string, len(names))
	for i, name := range names {
		escaped[i] = url.QueryEscape(name)
	}
	return "&" + strings.Join(escaped, "&") + "&"
}

func unpackMates(packed string) (names []string) {
	for escaped := range strings.FieldsSeq(strings.ReplaceAll(packed, "&", " ")) {
		name, _ := url.QueryUnescape(escaped) // packMates has escaped it.
		names = append(names, name)
	}
	return names
}

// performedBy finds the activities of a user, whether as their performer or in another seat. Nobody has two seats, so no
// row is found twice.
func performedBy(user string) term {
	t := equals("performer", storable(user))
	isMate := where("r.mates IS NOT NULL AND replace(r.mates, ?, '') <> r.mates", packMates([]string{user}))
	t.test = where("("+t.test.sql+" OR "+isMate.sql+")", append(t.test.args, isMate.args...)...)
	t.lookups = append(t.lookups, isMate)
	return t
}
