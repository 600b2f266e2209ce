package types

import "time"

// Service is a role that service instances play.
type Service struct {
	Name     Name
	Doc      string
	Abstract bool
	Base     *Service
	// Attributes and Accepts include the inherited ones.
	Attributes *Message
	Accepts    []Accept
}

// Accept allows one message, and its subtypes, from one role, and its subtypes.
type Accept struct {
	Message *Message
	// From is nil for self.
	From *Service
	// Hold is how long an event that nothing takes may wait before it is bounced.
	Hold time.Duration
}

// Is reports whether s is other or extends it.
func (s *Service) Is(other *Service) bool {
	for ; s != nil; s = s.Base {
		if s.Name.full == other.Name.full {
			return true
		}
	}
	return false
}

// Accepting reports whether s accepts m from an instance of a role, and the longest hold that applies.
// A nil role stands for the receiving instance itself.
func (s *Service) Accepting(m *Message, role *Service) (hold time.Duration, ok bool) {
	for _, a := range s.Accepts {
		if m.Is(a.Message) && a.allows(role, s) {
			hold, ok = max(hold, a.Hold), true
		}
	}
	return hold, ok
}

func (a Accept) allows(role, receiver *Service) bool {
	switch {
	case a.From == nil:
		return role == nil
	case role == nil:
		return receiver.Is(a.From)
	}
	return role.Is(a.From)
}
