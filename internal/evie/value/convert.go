package value

import (
	"fmt"
	"unicode/utf8"

	"github.com/baton/baton/internal/evie/types"
)

// Convert returns v as a value of another type: it widens an int, checks the length of a string(n), or does so for
// each element. A collection comes back as a new one, of the kind asked for. Null stays null.
func Convert(v Value, to *types.Type) (Value, error) {
	switch from := v.(type) {
	case nil:
		return nil, nil
	case int64:
		if to.Kind == types.Float || to.Kind == types.Money {
			return widen(from, to.Kind), nil
		}
	case string:
		if err := checkLength(from, to); err != nil {
			return nil, err
		}
	case Collection:
		if to.IsCollection() {
			return convertCollection(from, to)
		}
	}
	if KindOf(v) != to.Kind {
		return nil, fmt.Errorf("a %s is not a %s", KindOf(v), to)
	}
	return v, nil
}

func convertCollection(from Collection, to *types.Type) (Value, error) {
	pairs, isMap := from.(*Map)
	if isMap != (to.Kind == types.Map) && from.Len() > 0 {
		return nil, fmt.Errorf("a %s is not a %s", KindOf(from), to)
	}
	if isMap && to.Kind == types.Map {
		return convertMap(pairs, to)
	}
	elements := make([]Value, 0, from.Len())
	for element := range from.All() {
		element, err := Convert(element, to.Elem)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return NewCollection(to.Kind, elements...), nil
}

func convertMap(from *Map, to *types.Type) (Value, error) {
	result := &Map{}
	for key, element := range from.Pairs() {
		key, err := Convert(key, to.Key)
		if err != nil {
			return nil, err
		}
		if element, err = Convert(element, to.Elem); err != nil {
			return nil, err
		}
		result.Put(key, element)
	}
	return result, nil
}

func checkLength(text string, t *types.Type) error {
	if t.MaxLen == 0 || len(text) <= t.MaxLen {
		return nil
	}
	if n := utf8.RuneCountInString(text); n > t.MaxLen {
		return fmt.Errorf("the text is too long: it has %d characters, and a %s holds at most %d", n, t, t.MaxLen)
	}
	return nil
}

func widen(n int64, to types.Kind) Value {
	switch to {
	case types.Float:
		return float64(n)
	case types.Money:
		return MoneyOf(n)
	}
	return n
}

// alike widens an int that stands beside a float or money.
func alike(x, y Value) (Value, Value) {
	a, xIsInt := x.(int64)
	b, yIsInt := y.(int64)
	switch {
	case xIsInt && !yIsInt:
		return widen(a, KindOf(y)), y
	case yIsInt && !xIsInt:
		return x, widen(b, KindOf(x))
	}
	return x, y
}
