package directory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Operator is the name of whoever runs Baton. It cannot be registered.
const Operator = "operator"

// Kind says what a name stands for. Services, users and gateways share one set of names.
type Kind = batonv1.DirectoryKind

// The kinds.
const (
	None        = batonv1.DirectoryKind_DIRECTORY_KIND_UNSPECIFIED
	ServiceKind = batonv1.DirectoryKind_DIRECTORY_KIND_SERVICE
	UserKind    = batonv1.DirectoryKind_DIRECTORY_KIND_USER
	GatewayKind = batonv1.DirectoryKind_DIRECTORY_KIND_GATEWAY
	RulesKind   = batonv1.DirectoryKind_DIRECTORY_KIND_RULES
)

// noun returns the word for a kind.
func noun(kind Kind) string {
	return strings.ToLower(strings.TrimPrefix(kind.String(), "DIRECTORY_KIND_"))
}

// Party is a registered name.
type Party struct {
	Kind Kind
	// Since is the revision that registered the name, which tells its bearer from an earlier one.
	// A view that was loaded from a machine's state does not know it.
	Since uint64
}

// registration is a name's party and, if that is a user, the packed user.
type registration struct {
	Party
	user string
}

// Party returns what a name stands for, or the zero value.
func (v *View) Party(name string) Party {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if v.storedUser(name) != nil {
		return Party{Kind: UserKind}
	}
	return v.parties[name].Party
}

// Kind returns what a name stands for, or None.
func (v *View) Kind(name string) Kind { return v.Party(name).Kind }

// Names returns every name, in no particular order. A view that was loaded from a machine's state leaves out the users.
func (v *View) Names() []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return slices.Collect(maps.Keys(v.parties))
}

// Gateways returns the names of the device gateways, in order.
func (v *View) Gateways() []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	var names []string
	for name, party := range v.parties {
		if party.Kind == GatewayKind {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (v *View) enrol(name string, kind Kind) {
	if v.parties[name].Kind != kind {
		v.parties[name] = registration{Party: Party{kind, v.revision}}
	}
}

// CheckName says why a service, a user or a gateway cannot be called name.
func CheckName(name string, limit int) error {
	switch {
	case strings.Contains(name, "/"):
		return errors.New(`a name cannot hold "/", which ends it in a ref`)
	case name == "." || name == "..":
		return errors.New("this name cannot stand in a URL; choose another")
	case name == Operator:
		return errors.New("this name is kept for whoever runs Baton; choose another")
	}
	return CheckLabel("a name", name, limit)
}

// CheckLabel refuses text that would look the same as other text and yet not match it.
func CheckLabel(what, text string, limit int) error {
	switch {
	case text == "":
		return fmt.Errorf("%s cannot be empty", what)
	case len(text) > limit:
		return fmt.Errorf("%s may have %d bytes, and this has %d", what, limit, len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return fmt.Errorf("%s must be UTF-8 with no control characters, and %q is not", what, text)
	case strings.TrimFunc(text, isBlank) != text:
		return fmt.Errorf("%s cannot start or end with a space, as %+q does", what, text)
	}
	return nil
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }
