package worklist

import "github.com/baton/baton/internal/runtime/machine"

// Warm implements machine.Warmer. It keeps the open activities unpacked and on their lists.
func (w *worklist) Warm(state *machine.State, before map[machine.Key][]byte) error {
	if before == nil {
		for _, kind := range []byte{openKind, endedKind} {
			for key, record := range state.All(kind) {
				w.addRecord(key, record)
			}
		}
		w.warm = true
	}
	for key := range before {
		w.removeRecord(key)
		if record := state.Get(key); record != nil {
			w.addRecord(key, record)
		}
	}
	return nil
}

func (w *worklist) addRecord(key machine.Key, record []byte) {
	switch key.Kind() {
	case endedKind:
		w.ended.Insert(key.Name())
	case openKind:
		a := unpack(key.Name(), record)
		w.open.Set(a.id, a)
		w.relist(a)
		w.noteWithheld(a)
		if a.isSeat() {
			w.openSeats++
		}
	}
}

func (w *worklist) removeRecord(key machine.Key) {
	switch key.Kind() {
	case endedKind:
		w.ended.Delete(key.Name())
	case openKind:
		a, wasOpen := w.open.Delete(key.Name())
		if !wasOpen {
			return
		}
		for _, user := range a.listed {
			w.delist(a, user)
		}
		delete(w.withholding, a)
		if a.isSeat() {
			w.openSeats--
		}
	}
}
