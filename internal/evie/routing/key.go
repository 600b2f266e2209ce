package routing

import (
	"slices"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/types"
)

// key is a text that is known to be the ref or the correlation of the event that started the instance, or nil.
//
// A top-level OR has several receives. The variables of all but one are null, and a null correlation is a run-time
// error, so a key that is built from one of them says nothing of the others.
type key []keyPart

type keyPart struct {
	starter *program.Operand
	route   route
}

func (k key) or(other key) key {
	if k == nil || other == nil {
		return nil
	}
	both := slices.Clone(k)
	for _, part := range other {
		if !slices.Contains(both, part) {
			both = append(both, part)
		}
	}
	return both
}

// meaning is what is known of a value.
type meaning struct {
	// key is set on a value whose text is one.
	key key
	// starter is set on the event that started the instance.
	starter *program.Operand
	// carries is the correlation that a received event came with, and given the key field of one made by new.
	carries, given key
}

// keyField is the value of an event's key field, if it has one.
func (m meaning) keyField() key {
	if m.given != nil {
		return m.given
	}
	return m.carries
}

func (m meaning) ref() key {
	if m.starter == nil {
		return nil
	}
	return key{{m.starter, byRef}}
}

func (a *analysis) meaningOf(x program.Expr) meaning {
	switch x := x.(type) {
	case *program.Local:
		return a.known[a.slotOf(x)]
	case *program.Correlation:
		return meaning{key: a.asCorrelation(x.X)}
	case *program.Convert:
		if x.To.Kind == types.String {
			return a.meaningOf(x.X)
		}
	case *program.Field:
		if x.Field.Key {
			return meaning{key: a.meaningOf(x.Of).keyField()}
		}
	case *program.Choice:
		return meaning{key: a.meaningOf(x.Then).key.or(a.meaningOf(x.Else).key)}
	case *program.New:
		for _, argument := range x.Arguments {
			if argument.Field.Key {
				return meaning{given: a.meaningOf(argument.Value).key}
			}
		}
	case *program.BuiltinCall:
		switch name := x.Function.Name; {
		case a.Natives[x.Function]:
		case name == "ref":
			return meaning{key: a.meaningOf(x.Arguments[0]).ref()}
		case name == "correlation":
			return meaning{key: a.meaningOf(x.Arguments[0]).carries}
		}
	}
	return meaning{}
}

// asCorrelation is the key of a value that stands as a correlation, where an event stands for its ref.
func (a *analysis) asCorrelation(x program.Expr) key {
	if choice, ok := x.(*program.Choice); ok {
		return a.asCorrelation(choice.Then).or(a.asCorrelation(choice.Else))
	}
	m := a.meaningOf(x)
	if m.starter != nil {
		return m.ref()
	}
	return m.key
}
