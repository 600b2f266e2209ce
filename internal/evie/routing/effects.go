package routing

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
)

// effects is the ways in which an expression depends on more than its variables.
type effects uint8

const (
	varies effects = 1 << iota
	readsInstances
	readsAttributes
	makesEvents
	startsActivities
)

func (e effects) String() string {
	for i, text := range []string{
		"reads the clock or calls a native function", "lists the instances of a role", "reads an attribute",
		"makes an event with a ref of its own", "starts an activity",
	} {
		if e&(1<<i) != 0 {
			return text
		}
	}
	return "has no effects"
}

// ownEffects calls called on each function that n calls, and leaves their effects out.
func ownEffects(n node, called func(*program.Function)) (found effects) {
	switch n := n.(type) {
	case nil:
		return 0
	case *program.Call:
		called(n.Function)
	case *program.BuiltinCall:
		if n.Function.Varies {
			found = varies
		}
	case *program.Instances:
		found = readsInstances
	case *program.Attribute:
		found = readsAttributes
	case *program.New:
		found = makesEvents
	case *program.Start:
		found = startsActivities
	}
	eachChild(n, func(child node) { found |= ownEffects(child, called) })
	return found
}

func (w *world) effects(x program.Expr) effects {
	var indirect effects
	own := ownEffects(x, func(f *program.Function) { indirect |= w.functions[f] })
	return own | indirect
}

// effectsOfFunctions passes each function's effects on to its callers, which may form cycles.
func effectsOfFunctions(functions []*program.Function) map[*program.Function]effects {
	all, callers := map[*program.Function]effects{}, map[*program.Function][]*program.Function{}
	for _, f := range functions {
		all[f] = ownEffects(f.Body, func(callee *program.Function) { callers[callee] = append(callers[callee], f) })
	}
	for changed := slices.Clone(functions); len(changed) > 0; changed = changed[1:] {
		for _, caller := range callers[changed[0]] {
			if more := all[caller] | all[changed[0]]; more != all[caller] {
				all[caller], changed = more, append(changed, caller)
			}
		}
	}
	return all
}
