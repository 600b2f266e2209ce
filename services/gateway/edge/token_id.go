package edge

import (
	"crypto/rand"
	"encoding/base32"
	"slices"
	"strings"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// A token's id is some random characters, and then a check that only its store's key gives. So an id that was never
// issued can be told with no list of tokens, which `baton token --data` could not keep.
const (
	idLength     = 16
	randomLength = 10
)

// NewID returns an id for a Grant.
func (t *Tokens) NewID() string { return newTokenID(t.Keys.Current().Signing().Secret) }

func newTokenID(key []byte) string { return withCheck(key, rand.Text()[:randomLength]) }

func withCheck(key []byte, random string) string {
	return (random + base32.StdEncoding.EncodeToString(derive(key, "token id "+random)))[:idLength]
}

// issued tries retired keys too, since a token keeps its id when it is renewed under a later one.
func (t *Tokens) issued(id string) bool {
	return len(id) == idLength && slices.ContainsFunc(t.Keys.Current(), func(key *recordv1.TokenKey) bool { return withCheck(key.Secret, id[:randomLength]) == id })
}

// acceptsUncheckedIDs reports whether a key has signed tokens in format 1, whose ids had no check.
func (t *Tokens) acceptsUncheckedIDs() bool {
	return slices.ContainsFunc(t.Keys.Current(), func(key *recordv1.TokenKey) bool { return len(key.Secret) < store.TokenKeySize })
}

// ReadID returns the id that someone has typed, and refuses one that was never issued. It cannot always be sure.
func (t *Tokens) ReadID(text string) (id string, sure bool, err error) {
	id = strings.ToUpper(strings.TrimSpace(text))
	switch {
	case len(id) != idLength || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "":
		return "", false, refusal.At(refusal.Invalid, "token_id", "must be %d letters and digits, as `baton audit` shows them", idLength)
	case t.issued(id):
		return id, true, nil
	case t.acceptsUncheckedIDs():
		return id, false, nil
	}
	return "", false, refusal.At(refusal.NotFound, "token_id", "no token of this Baton has the id %s, so nothing was revoked; check it against `baton audit`", id)
}
