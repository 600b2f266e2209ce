package value

import (
	"fmt"
	"slices"
)

// Mutation is a change to a collection. The numbers are stored, so they never change.
type Mutation uint8

// The mutations, with their arguments.
const (
	Insert    Mutation = 1 // (element): at the end of a list or a set
	Delete    Mutation = 2 // (element or key): of a list, the first that is equal; nothing if there is none
	Put       Mutation = 3 // (key or index, value)
	Clear     Mutation = 4 // ()
	RemoveAt  Mutation = 5 // (index)
	InsertAll Mutation = 6 // (list or set)
)

// Mutate changes a collection in place, and keeps the arguments without cloning them. After an error it is as it was.
// Delete and RemoveAt on a list cost O(n); the rest cost O(1), amortised, for each element added.
func Mutate(collection Value, m Mutation, args []Value) error {
	if m == InsertAll {
		return insertAll(collection, args[0])
	}
	switch c := collection.(type) {
	case nil:
		return ErrNull
	case *List:
		return c.mutate(m, args)
	case *Set:
		return c.mutate(m, Insert, args)
	case *Map:
		return c.mutate(m, Put, args)
	}
	return fmt.Errorf("cannot change a %s", KindOf(collection))
}

func insertAll(collection, more Value) error {
	source, ok := more.(Collection)
	if !ok || collection == nil {
		return ErrNull
	}
	// Collected first, since the two may be one collection.
	for _, element := range slices.Collect(source.All()) {
		if err := Mutate(collection, Insert, []Value{element}); err != nil {
			return err
		}
	}
	return nil
}

func (l *List) mutate(m Mutation, args []Value) error {
	switch m {
	case Insert:
		l.Add(args[0])
	case Clear:
		l.elements = nil
	case Delete:
		if i := l.IndexOf(args[0]); i >= 0 {
			l.elements = slices.Delete(l.elements, i, i+1)
		}
	case Put, RemoveAt:
		i, err := l.place(args[0])
		if err != nil {
			return err
		}
		if m == Put {
			l.elements[i] = args[1]
		} else {
			l.elements = slices.Delete(l.elements, i, i+1)
		}
	default:
		return fmt.Errorf("a list has no mutation %d", m)
	}
	return nil
}

// mutate serves sets and maps, which differ in the mutation that adds to them.
func (t *table) mutate(m, adds Mutation, args []Value) error {
	switch {
	case m == Clear:
		*t = table{}
	case m == Delete:
		t.remove(args[0])
	case m != adds:
		return fmt.Errorf("this collection has no mutation %d", m)
	case m == Insert:
		t.put(args[0], nil)
	default:
		t.put(args[0], args[1])
	}
	return nil
}
