package value

import (
	"fmt"
	"iter"
	"slices"

	"github.com/baton/baton/internal/evie/types"
)

// Collection is a *List, a *Set or a *Map. The zero value of each is empty.
type Collection interface {
	Len() int
	// All yields the elements, or a map's keys, in the order in which they were added.
	All() iter.Seq[Value]
	// Contains costs O(n) for a list, and O(1) otherwise.
	Contains(v Value) bool
}

// NewCollection returns a list or a set of the elements, or an empty map. A list keeps the slice.
func NewCollection(kind types.Kind, elements ...Value) Collection {
	switch kind {
	case types.Map:
		return &Map{}
	case types.Set:
		set := &Set{}
		for _, element := range elements {
			set.Add(element)
		}
		return set
	}
	return &List{elements}
}

// List is a sequence.
type List struct{ elements []Value }

// Len returns the number of elements.
func (l *List) Len() int { return len(l.elements) }

// All yields the elements.
func (l *List) All() iter.Seq[Value] { return slices.Values(l.elements) }

// Contains reports whether an element equals v.
func (l *List) Contains(v Value) bool { return l.IndexOf(v) >= 0 }

// IndexOf returns the place of the first element that equals v, or -1.
func (l *List) IndexOf(v Value) int {
	return slices.IndexFunc(l.elements, func(element Value) bool { return Equal(element, v) })
}

// Elements returns the list's own slice, for reading.
func (l *List) Elements() []Value { return l.elements }

// Add appends v.
func (l *List) Add(v Value) { l.elements = append(l.elements, v) }

func (l *List) place(index Value) (int, error) {
	i, ok := index.(int64)
	if !ok {
		return 0, fmt.Errorf("cannot index a list with %s", KindOf(index))
	}
	if i < 0 || i >= int64(len(l.elements)) {
		return 0, fmt.Errorf("index %d is out of range for a list of %d", i, len(l.elements))
	}
	return int(i), nil
}

// Set holds each value once.
type Set struct{ table }

// Add puts v at the end, unless it is there already.
func (s *Set) Add(v Value) { s.put(v, nil) }

// Map holds a value for each key.
type Map struct{ table }

// Put sets the value for a key. A key that is there already keeps its place.
func (m *Map) Put(key, v Value) { m.put(key, v) }

// Get returns the value for a key, or nil.
func (m *Map) Get(key Value) Value {
	if i := m.find(key); i >= 0 {
		return m.entries[i].value
	}
	return nil
}

// Pairs yields each key with its value.
func (m *Map) Pairs() iter.Seq2[Value, Value] { return m.pairs }

// Index returns xs[i] or m[k]. A missing key gives null.
func Index(collection, index Value) (Value, error) {
	switch c := collection.(type) {
	case nil:
		return nil, ErrNull
	case *Map:
		return c.Get(index), nil
	case *List:
		i, err := c.place(index)
		if err != nil {
			return nil, err
		}
		return c.elements[i], nil
	}
	return nil, fmt.Errorf("cannot index a %s", KindOf(collection))
}

// Clone returns a copy of v that shares no collection with it.
func Clone(v Value) Value {
	switch v := v.(type) {
	case *List:
		elements := make([]Value, len(v.elements))
		for i, element := range v.elements {
			elements[i] = Clone(element)
		}
		return &List{elements}
	case *Set:
		return &Set{v.clone()}
	case *Map:
		return &Map{v.clone()}
	}
	return v
}

func equalCollections(a, b Collection) bool {
	switch {
	case a.Len() != b.Len():
		return false
	case a.Len() == 0:
		// `[]` stands for any empty collection.
		return true
	case KindOf(a) != KindOf(b):
		return false
	}
	if list, ok := a.(*List); ok {
		return slices.EqualFunc(list.elements, b.(*List).elements, Equal)
	}
	pairs, isMap := a.(*Map)
	for key := range a.All() {
		if !b.Contains(key) || isMap && !Equal(pairs.Get(key), b.(*Map).Get(key)) {
			return false
		}
	}
	return true
}
