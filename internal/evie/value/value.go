// Package value holds the values that Evie computes with, and each form that they take: text, JSON,
// the protobuf wire form of an event's data, and the stored form of a variable.
//
// All values but collections are immutable. An event decodes its fields on first use, so it belongs to one goroutine.
package value

import (
	"bytes"
	"errors"
	"time"

	"github.com/baton/baton/internal/evie/types"
)

// Value is one of: nil, bool, int64, float64 (finite), Money, string, time.Time (UTC), Date, time.Duration,
// Point, File, Enum, *Event, Service, Activity, *List, *Set, *Map.
type Value = any

// These values are names.
type (
	// File is the id of uploaded bytes.
	File string
	// Enum is the name of one of an enum's values.
	Enum string
	// Service is the name of a service instance.
	Service string
	// Activity is the id of an activity.
	Activity string
)

// ErrNull reports a null where a value is needed.
var ErrNull = errors.New("the value is null")

// KindOf returns the kind of type that v has.
func KindOf(v Value) types.Kind {
	switch v.(type) {
	case nil:
		return types.Null
	case bool:
		return types.Bool
	case int64:
		return types.Int
	case float64:
		return types.Float
	case Money:
		return types.Money
	case string:
		return types.String
	case time.Time:
		return types.Time
	case Date:
		return types.Date
	case time.Duration:
		return types.Duration
	case Point:
		return types.Point
	case File:
		return types.File
	case Enum:
		return types.EnumKind
	case *Event:
		return types.MessageKind
	case Service:
		return types.ServiceKind
	case Activity:
		return types.ActivityKind
	case *List:
		return types.List
	case *Set:
		return types.Set
	case *Map:
		return types.Map
	}
	return types.Invalid
}

// Equal reports whether two values are the same. Money compares by amount, sets and maps in any order,
// and events by type, ref and data.
func Equal(a, b Value) bool {
	a, b = alike(a, b)
	switch a := a.(type) {
	case Money:
		b, ok := b.(Money)
		return ok && a.Compare(b) == 0
	case time.Time:
		b, ok := b.(time.Time)
		return ok && a.Equal(b)
	case *Event:
		b, ok := b.(*Event)
		return ok && a.ID == b.ID && a.source() == b.source() && a.Type.Name == b.Type.Name && bytes.Equal(a.data, b.data)
	case Collection:
		b, ok := b.(Collection)
		return ok && equalCollections(a, b)
	}
	return a == b
}

// slotSize is what a value costs before its contents: an interface.
const slotSize = 16

// Size estimates the bytes that v takes, without looking into the elements of a collection. It costs O(1).
func Size(v Value) int {
	switch v := v.(type) {
	case string:
		return slotSize + len(v)
	case *Event:
		return slotSize + len(v.data)
	case *Map:
		return slotSize + 2*slotSize*v.Len()
	case Collection:
		return slotSize + slotSize*v.Len()
	}
	return slotSize
}

// DeepSize is Size with the elements of collections, at any depth. It bounds the work of Text, Equal and Append.
func DeepSize(v Value) int {
	if c, ok := v.(Collection); ok {
		return collectionSize(c)
	}
	return Size(v)
}

// collectionSize stands apart because its loops put the total on the heap, which no scalar should pay for.
func collectionSize(c Collection) int {
	size := slotSize
	if m, ok := c.(*Map); ok {
		for key, element := range m.Pairs() {
			size += DeepSize(key) + DeepSize(element)
		}
		return size
	}
	for element := range c.All() {
		size += DeepSize(element)
	}
	return size
}
