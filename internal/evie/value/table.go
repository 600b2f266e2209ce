package value

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// table is a hash table that keeps the order of insertion. Every operation costs O(1), amortised.
type table struct {
	// entries has holes where keys were removed, but never more holes than keys.
	entries []entry
	live    int
	// first is the place before which there are only holes.
	first int
	// places is nil while the table is small enough to scan.
	places map[any]int
}

type entry struct {
	key, value Value
	removed    bool
}

const scanUpTo = 8

// Len returns the number of keys.
func (t *table) Len() int { return t.live }

// All yields the keys.
func (t *table) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		t.pairs(func(key, _ Value) bool { return yield(key) })
	}
}

// Contains reports whether the key is there.
func (t *table) Contains(key Value) bool { return t.find(key) >= 0 }

func (t *table) pairs(yield func(key, value Value) bool) {
	for _, e := range t.entries[t.first:] {
		if !e.removed && !yield(e.key, e.value) {
			return
		}
	}
}

func (t *table) find(key Value) int {
	if t.places == nil {
		return slices.IndexFunc(t.entries, func(e entry) bool { return !e.removed && Equal(e.key, key) })
	}
	if i, ok := t.places[identity(key)]; ok {
		return i
	}
	return -1
}

func (t *table) put(key, value Value) {
	if i := t.find(key); i >= 0 {
		t.entries[i].value = value
		return
	}
	t.entries = append(t.entries, entry{key: key, value: value})
	t.live++
	if t.places != nil {
		t.places[identity(key)] = len(t.entries) - 1
	} else if len(t.entries) > scanUpTo {
		t.rebuild()
	}
}

func (t *table) remove(key Value) {
	i := t.find(key)
	if i < 0 {
		return
	}
	if t.places != nil {
		delete(t.places, identity(key))
	}
	t.entries[i] = entry{removed: true}
	t.live--
	for t.first < len(t.entries) && t.entries[t.first].removed {
		t.first++
	}
	if len(t.entries) > 2*t.live {
		t.rebuild()
	}
}

// rebuild closes the holes.
func (t *table) rebuild() {
	t.entries = slices.DeleteFunc(t.entries, func(e entry) bool { return e.removed })
	t.first, t.places = 0, nil
	if t.live > scanUpTo {
		t.places = make(map[any]int, t.live)
		for i, e := range t.entries {
			t.places[identity(e.key)] = i
		}
	}
}

func (t *table) clone() table {
	clone := table{entries: make([]entry, 0, t.live), live: t.live}
	for key, value := range t.pairs {
		clone.entries = append(clone.entries, entry{key: Clone(key), value: Clone(value)})
	}
	clone.rebuild()
	return clone
}

type (
	moneyIdentity      string
	collectionIdentity string
	timeIdentity       struct{ seconds, nanos int64 }
	eventIdentity      struct{ name, source, id, data string }
)

// identity returns a Go map key that is the same for two values of one type exactly when they are Equal.
func identity(v Value) any {
	switch v := v.(type) {
	case float64:
		return v + 0 // Turns -0 into 0.
	case Point:
		return Point{v.Lat + 0, v.Lon + 0}
	case Money:
		return moneyIdentity(v.amount())
	case time.Time:
		return timeIdentity{v.Unix(), int64(v.Nanosecond())}
	case *Event:
		return eventIdentity{v.Type.Name.String(), v.source(), v.ID, string(v.data)}
	case Collection:
		parts := make([]string, 0, v.Len())
		pairs, isMap := v.(*Map)
		for element := range v.All() {
			part := fmt.Sprintf("%#v", identity(element))
			if isMap {
				part += fmt.Sprintf(":%#v", identity(pairs.Get(element)))
			}
			parts = append(parts, part)
		}
		if _, ordered := v.(*List); !ordered {
			slices.Sort(parts)
		}
		return collectionIdentity("[" + strings.Join(parts, ",") + "]")
	}
	return v
}

// GoString keeps the identity of a nested collection from being quoted again at each level.
func (c collectionIdentity) GoString() string { return string(c) }
