package directory

import (
	"strings"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// access is what only gateways need. A view that was loaded from a machine's state has none of it.
type access struct {
	// cutOff has, for each bearer, the last revision that revoked all its tokens.
	cutOff map[string]uint64
	// allCutOff is the last revision that revoked the tokens of every bearer.
	allCutOff uint64
	// revoked has the ids of single tokens.
	revoked        map[string]bool
	identities     map[string]*recordv1.Identity
	selfRegistered int
	// givenRoles has every role that an operator has given to a user whose roles do not come from a provider.
	givenRoles map[string]bool
	// inboxAfter has where each service's own events begin.
	inboxAfter map[string]uint64
	// imported has, by user, the settings that have come from spreadsheets.
	imported map[string][]string
}

func newAccess() access {
	return access{
		inboxAfter: map[string]uint64{}, cutOff: map[string]uint64{}, revoked: map[string]bool{},
		identities: map[string]*recordv1.Identity{}, givenRoles: map[string]bool{}, imported: map[string][]string{},
	}
}

func (a *access) apply(entry *recordv1.DirectoryEntry) {
	for _, name := range entry.GetRemoved() {
		a.forget(name)
		delete(a.cutOff, name)
		delete(a.inboxAfter, name)
		delete(a.imported, name)
	}
	for _, group := range entry.GetImported() {
		for _, name := range group.GetUsers() {
			if a.imported[name] = group.GetSettings(); len(group.GetSettings()) == 0 {
				delete(a.imported, name)
			}
		}
	}
	for _, s := range entry.GetServices() {
		if _, registered := a.inboxAfter[s.GetName()]; !registered {
			a.inboxAfter[s.GetName()] = entry.GetDelivered()
		}
	}
	if bearer := entry.GetRevocation().GetBearer(); bearer != "" {
		a.cutOff[bearer] = entry.GetRevision()
		if strings.HasPrefix(bearer, OperatorPerson("")) {
			a.forget(bearer) // Nothing else frees such a name for another account.
		}
	}
	if entry.GetRevocation().GetEveryone() {
		a.allCutOff = entry.GetRevision()
	}
	if id := entry.GetRevocation().GetTokenId(); id != "" {
		a.revoked[id] = true
	}
	if identity := entry.GetIdentity(); identity != nil {
		a.forget(identity.GetUser())
		if a.identities[identity.GetUser()] = identity; identity.GetSelfRegistered() {
			a.selfRegistered++
		}
	}
	for _, u := range entry.GetUsers() {
		if !a.identities[u.GetName()].GetClaimedRoles() {
			for _, role := range u.GetRoles() {
				a.givenRoles[role] = true
			}
		}
	}
}

// knowsRole reports whether the rules or an operator have named a role of people.
func (v *View) knowsRole(role string) bool {
	for _, activity := range v.catalog.Activities {
		if activity.Role == role {
			return true
		}
	}
	return v.access.givenRoles[role] || v.versions.newest().program.BackupRoles[role]
}

func (a *access) forget(user string) {
	if a.identities[user].GetSelfRegistered() {
		a.selfRegistered--
	}
	delete(a.identities, user)
}

// InboxAfter returns the sequence of the deliveries stream up to which events to a name were for an earlier bearer.
func (v *View) InboxAfter(name string) uint64 {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.access.inboxAfter[name]
}

// OperatorPerson is the bearer of the operator's tokens that one person holds. No name can be the same.
func OperatorPerson(person string) string { return Operator + "/" + person }

// HasSignedInAsOperator reports whether a person ever has.
func (v *View) HasSignedInAsOperator(person string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.access.identities[OperatorPerson(person)] != nil || v.access.cutOff[OperatorPerson(person)] > 0
}

// Standing is what decides whether a token is good.
type Standing struct {
	// Kind is None for the operator, and for a name that is not registered.
	Kind Kind
	// Epoch is the revision from which the bearer's tokens count: that of its registration, or of the last time that
	// all were revoked. A token carries the epoch in which it was issued, so no clock has a say.
	Epoch uint64
	// Revoked is set if one of the ids is.
	Revoked bool
	// User is nil unless the name is a user's.
	User *batonv1.User
}

// Standing returns that of a name's tokens. Person is set only for an operator who signed in.
func (v *View) Standing(name, person string, tokenIDs ...string) Standing {
	v.mu.RLock()
	defer v.mu.RUnlock()
	party := v.parties[name]
	s := Standing{Kind: party.Kind, Epoch: max(party.Since, v.access.cutOff[name], v.access.allCutOff), User: v.user(name)}
	if person != "" {
		s.Epoch = max(s.Epoch, v.access.cutOff[OperatorPerson(person)])
	}
	for _, id := range tokenIDs {
		s.Revoked = s.Revoked || v.access.revoked[id]
	}
	return s
}
