package directory

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Ref returns the name of an event: its first sender, a slash, and its id.
func Ref(e *batonv1.Event) string { return cmp.Or(e.GetOrigin(), e.GetSender()) + "/" + e.GetId() }

// Route returns the home of an event on its way to a receiver, which decides the partition that handles it.
func (v *View) Route(receiver string, e *batonv1.Event) machine.Home {
	if s := v.Service(receiver); s != nil && s.Hosted {
		routing := &s.Behaviour.Routing
		if routing.Confined != "" {
			return machine.HomeOf(receiver)
		}
		if _, byRef := slices.BinarySearch(routing.ByRef, e.GetType()); byRef {
			return machine.HomeOf(Ref(e))
		}
	}
	if e.GetCorrelation() != "" {
		return machine.HomeOf(e.GetCorrelation())
	}
	return machine.HomeOf(Ref(e))
}
