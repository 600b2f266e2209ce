package machine

import (
	"bytes"
	"iter"
	"slices"
	"time"
)

// State is a partition's durable records and timers. Changes to a key coalesce within a commit.
// The zero State is empty and ready.
type State struct {
	tables    [256]*table
	timers    timerHeap
	timersSet uint64

	changes []change // since the last commit, one for each key
	weight  int      // roughly the bytes that they will take
	undo    []entryState
	// snapshot, while one is being taken, is given each entry before its first change.
	snapshot *Snapshot
	epoch    uint32
}

// table holds the entries of one kind. The slice gives an order that does not depend on the map's.
type table struct {
	byKey   map[Key]*entry
	entries []*entry
	records int
}

// entry is what a sleeping instance costs besides its bytes, so it stays within 64 of them.
type entry struct {
	key Key
	// record is nil when there is none. Its bytes never change, so undo and snapshots need no copy.
	record []byte
	index  int32  // in table.entries
	timer  int32  // 1 + its index in the heap, or 0
	change int32  // 1 + its index in State.changes, or 0
	epoch  uint32 // of the last snapshot that has it, or that began before it existed
}

// Get returns a record, or nil. The bytes stay valid for ever and must not be changed.
func (s *State) Get(key Key) []byte {
	if e := s.find(key); e != nil {
		return e.bytes()
	}
	return nil
}

// Put stores a copy of record. Putting what is already there changes nothing.
func (s *State) Put(key Key, record []byte) {
	e := s.entry(key)
	if e.record != nil && bytes.Equal(e.record, record) {
		return
	}
	c := s.touch(e, len(record))
	if c.replaced {
		s.weight -= len(e.record)
	}
	c.replaced = true
	s.setRecord(e, append([]byte{}, record...))
}

// Append adds to a record, creating it if need be. Only the new bytes are journalled.
func (s *State) Append(key Key, more []byte) {
	e := s.entry(key)
	if e.record == nil {
		s.Put(key, more)
	} else if len(more) > 0 {
		s.touch(e, len(more))
		e.record = append(e.record, more...)
	}
}

// Delete removes a record, if there is one. A timer under the same key stays.
func (s *State) Delete(key Key) {
	if e := s.find(key); e != nil && e.record != nil {
		s.touch(e, 0).replaced = true
		s.setRecord(e, nil)
	}
}

// All yields the records of a kind, in an order that a reload may change. The caller may change
// the state meanwhile; records that it adds may or may not be yielded.
func (s *State) All(kind byte) iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		if s.tables[kind] == nil {
			return
		}
		for _, e := range s.tables[kind].entries {
			if e.record != nil && !yield(e.key, e.bytes()) {
				return
			}
		}
	}
}

// Len counts the records of a kind.
func (s *State) Len(kind byte) int {
	if t := s.tables[kind]; t != nil {
		return t.records
	}
	return 0
}

// SetTimer sets a timer, or moves it, behind all others that are due at the same time.
// One set in the past fires next, with no step back in time.
func (s *State) SetTimer(key Key, due time.Time) {
	e := s.entry(key)
	s.touch(e, 0).timerMoved = true
	s.timersSet++
	s.timers.set(timer{due: nanos(due), order: s.timersSet, entry: e})
}

// CancelTimer removes a timer, if there is one.
func (s *State) CancelTimer(key Key) {
	if e := s.find(key); e != nil && e.timer != 0 {
		s.touch(e, 0).timerMoved = true
		s.timers.cancel(e)
	}
}

// Timer tells when a timer is due, if it is set.
func (s *State) Timer(key Key) (time.Time, bool) {
	if e := s.find(key); e != nil && e.timer != 0 {
		return instant(s.timers[e.timer-1].due), true
	}
	return time.Time{}, false
}

// bytes hides the record's spare capacity, which belongs to Append.
func (e *entry) bytes() []byte { return slices.Clip(e.record) }

func (s *State) find(key Key) *entry {
	if t := s.tables[key.Kind()]; t != nil {
		return t.byKey[key]
	}
	return nil
}

// entry finds or adds the entry for key.
func (s *State) entry(key Key) *entry {
	t := s.tables[key.Kind()]
	if t == nil {
		t = &table{byKey: map[Key]*entry{}}
		s.tables[key.Kind()] = t
	}
	e := t.byKey[key]
	if e == nil {
		e = &entry{key: key, index: int32(len(t.entries)), epoch: s.epoch}
		t.byKey[key] = e
		t.entries = append(t.entries, e)
	}
	return e
}

func (s *State) setRecord(e *entry, record []byte) {
	t := s.tables[e.key.Kind()]
	if e.record != nil {
		t.records--
	}
	if record != nil {
		t.records++
	}
	e.record = record
}

// dropIfEmpty runs only between steps, so that All never sees entries move.
func (s *State) dropIfEmpty(e *entry) {
	if e.record != nil || e.timer != 0 {
		return
	}
	t := s.tables[e.key.Kind()]
	last := len(t.entries) - 1
	t.entries[e.index] = t.entries[last]
	t.entries[e.index].index = e.index
	t.entries[last] = nil
	t.entries = t.entries[:last]
	delete(t.byKey, e.key)
}
