package directory

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/base/refusal"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// SignIn is what an identity provider says of a person.
type SignIn struct {
	Name string
	// IsAddress means that Name is an email address, in which capitals make no difference.
	IsAddress bool
	// Account is the provider's own, lasting name for the person.
	Account string
	// Doubt is set if people may be able to choose Name, which then cannot stand for a user whom an operator
	// registered. It says what would remove the doubt.
	Doubt string
	// Roles is nil if the provider sent no claim called RolesClaim.
	Roles      []string
	RolesClaim string
	// OtherRoles count besides those that the directory knows.
	OtherRoles []string
	// Operator means that the person signs in to operate Baton, and needs no user.
	Operator bool
	// Supervises has the territories that the claimed roles make the person a supervisor of.
	Supervises []string
	// Supervisor means that the person signs in as one. If they are none, and were none, that fails with [ErrNoSupervisor].
	Supervisor bool
}

// ErrNoSupervisor refuses a sign-in as a supervisor.
var ErrNoSupervisor = refusal.New(refusal.Forbidden, "you supervise no territory")

// WhyNoRole says why a sign-in has no role of use, in words for the person and for whoever runs Baton.
func (s SignIn) WhyNoRole() string {
	switch {
	case s.Roles == nil:
		return fmt.Sprintf("your identity provider sent no claim %q", s.RolesClaim)
	case len(s.Roles) == 0:
		return fmt.Sprintf("the claim %q is empty", s.RolesClaim)
	}
	return fmt.Sprintf("the claim %q has only %.200s", s.RolesClaim, strings.Join(s.Roles, ", "))
}

// SameAddress reports whether two email addresses differ at most in capitals.
func SameAddress(a, b string) bool { return lowerAddress(a) == lowerAddress(b) }

// lowerAddress changes only ASCII, since Unicode's rules would turn the Kelvin sign into someone else's "k".
func lowerAddress(address string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, address)
}

// planSignIn returns the users that are to be registered or changed. A name is its first account's until it is freed.
func (p *planner) planSignIn(s SignIn) ([]*batonv1.User, error) {
	if s.Operator {
		return nil, p.planOperator(s)
	}
	name, err := p.storedName(s, s.Name, maps.Keys(p.view.parties))
	was, known := p.view.user(name), p.view.access.identities[name]
	if s.Supervisor && len(s.Supervises)+len(was.GetSupervises()) == 0 {
		return nil, ErrNoSupervisor
	}
	if err := CheckName(s.Name, p.Limits.Name); err != nil {
		return nil, refusal.New(refusal.Forbidden, "you cannot sign in as %.80q: %v", s.Name, err)
	}
	// Providers give everyone some roles of their own, which must let no stranger in.
	roles := slices.DeleteFunc(slices.Clone(s.Roles), func(role string) bool {
		return !p.view.knowsRole(role) && !slices.Contains(s.OtherRoles, role) &&
			(!known.GetClaimedRoles() || !slices.Contains(was.GetRoles(), role))
	})
	switch {
	case err != nil:
		return nil, err
	case was == nil && p.view.parties[name].Kind != None, known != nil && known.GetAccount() != s.Account:
		return nil, refusal.New(refusal.Forbidden, "the name %q belongs to someone else", name)
	case was != nil && known == nil && s.Doubt != "":
		return nil, refusal.New(refusal.Forbidden, "a user called %q is registered already, and nothing shows that it is you; %s", name, s.Doubt)
	case was == nil && len(roles)+len(s.Supervises) == 0:
		return nil, refusal.New(refusal.Forbidden, "%q has no role that Baton knows: %s; ask for a role there", name, s.WhyNoRole())
	}

	user := &batonv1.User{Name: name}
	proto.Merge(user, was)
	identity := &recordv1.Identity{
		User: name, Account: s.Account, SelfRegistered: was == nil || known.GetSelfRegistered(),
		// Providers leave the claim out once the last role is taken away.
		ClaimedRoles:      len(roles) > 0 || known.GetClaimedRoles(),
		ClaimedSupervises: len(s.Supervises) > 0 || known.GetClaimedSupervises(),
	}
	if identity.ClaimedSupervises {
		user.Supervises = s.Supervises
	}
	if identity.ClaimedRoles {
		user.Roles = roles
	}
	if !proto.Equal(identity, known) {
		p.entry.Identity = identity
	}
	p.signedIn = name
	return []*batonv1.User{user}, nil
}

// storedName returns the spelling under which the directory has a claimed name, or the claimed one if it is new.
// A store may hold several spellings of one address, so the one that the account is linked to comes first.
func (p *planner) storedName(s SignIn, claimed string, stored iter.Seq[string]) (string, error) {
	isOwn := func(name string) bool { return p.view.access.identities[name].GetAccount() == s.Account }
	if !s.IsAddress || isOwn(claimed) {
		return claimed, nil
	}
	var spellings []string
	for name := range stored {
		if len(name) == len(claimed) && SameAddress(name, claimed) {
			spellings = append(spellings, name)
		}
	}
	slices.Sort(spellings)
	switch own := slices.IndexFunc(spellings, isOwn); {
	case own >= 0:
		return spellings[own], nil
	case len(spellings) == 0 || slices.Contains(spellings, claimed):
		return claimed, nil
	case len(spellings) > 1:
		return "", refusal.New(refusal.Forbidden, "%q could be any of %q; ask whoever runs Baton to keep one", claimed, spellings)
	}
	return spellings[0], nil
}

// planOperator sees to it that a name in the audit trail is one account's.
func (p *planner) planOperator(s SignIn) error {
	if err := CheckLabel("a name", s.Name, p.Limits.Name); err != nil || s.Name == Operator {
		return refusal.New(refusal.Forbidden, "you cannot sign in as %.80q", s.Name)
	}
	bearer, err := p.storedName(s, OperatorPerson(s.Name), maps.Keys(p.view.access.identities))
	switch known := p.view.access.identities[bearer]; {
	case err != nil:
		return err
	case known == nil:
		p.entry.Identity = &recordv1.Identity{User: bearer, Account: s.Account}
	case known.GetAccount() != s.Account:
		return refusal.New(refusal.Forbidden, "the name %q belongs to someone else", s.Name)
	}
	p.signedIn = strings.TrimPrefix(bearer, OperatorPerson(""))
	return nil
}

// refuseSecondSpellings keeps an operator from registering a user whom no sign-in would ever reach.
func (p *planner) refuseSecondSpellings(users []*batonv1.User) {
	added := map[string]string{}
	for _, u := range users {
		if name := u.GetName(); p.view.user(name) == nil && strings.Contains(name, "@") {
			added[lowerAddress(name)] = name
		}
	}
	if len(added) == 0 {
		return
	}
	for _, linked := range slices.Sorted(maps.Keys(p.view.access.identities)) {
		if name, found := added[lowerAddress(linked)]; found && !p.removed[linked] {
			p.refuse(UserKind, name, "this person has signed in as %q; write the address that way", linked)
		}
	}
}
