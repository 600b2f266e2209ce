package evie

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
)

// Rerouted returns, sorted, the services with rules in both programs to which next would give some event on another
// partition than the one where their running instances wait for it.
func Rerouted(running, next *program.Program) (services []string) {
	for name, is := range next.Behaviours {
		if was := running.Behaviours[name]; was != nil && rerouted(was, is.Routing, running.Types, next.Types) {
			services = append(services, name)
		}
	}
	slices.Sort(services)
	return services
}

func rerouted(was *program.Behaviour, is program.Routing, before, after *types.Catalog) bool {
	lost := slices.ContainsFunc(was.Routing.ByRef, func(name string) bool { return !is.GoesByRef(name) })
	if lost || (was.Routing.Confined == "") != (is.Confined == "") {
		return true
	}
	// An instance can wait only for what its service accepted. It cannot wait for a type that had a subtype
	// going by ref, or the service would not have spread.
	accepted, unawaited := map[string]bool{types.Bounce.Name.String(): true}, map[string]bool{}
	for _, accept := range was.Service.Accepts {
		accepted[accept.Message.Name.String()] = true
	}
	for _, name := range was.Routing.ByRef {
		for m := before.Messages[name]; m != nil; m = m.Base {
			unawaited[m.Name.String()] = true
		}
	}
	for _, name := range is.ByRef {
		known := after.Messages[name]
		for known != nil && before.Messages[known.Name.String()] == nil {
			known = known.Base
		}
		if known == nil || unawaited[known.Name.String()] {
			continue
		}
		for m := known; m != nil; m = m.Base {
			if accepted[m.Name.String()] {
				return true
			}
		}
	}
	return false
}
