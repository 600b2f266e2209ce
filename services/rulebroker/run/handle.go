package run

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/baton/baton/internal/runtime/machine"
)

// handle is a process instance's key with no pointer in it, so that the garbage collector passes over the indexes of
// a million. It has the home and then the name, whose twelve digits outlast any store, and sorts as the key does.
type handle [16]byte

func handleOf(instance machine.Key) (h handle) {
	binary.BigEndian.PutUint32(h[:], uint32(instance.Home()))
	copy(h[4:], instance.Name())
	return h
}

func (h handle) key() machine.Key {
	return machine.NewKey(kindInstance, machine.Home(binary.BigEndian.Uint32(h[:])), string(bytes.TrimRight(h[4:], "\x00")))
}

// compare goes by words, which is much quicker than bytes.Compare for so few.
func (h handle) compare(other handle) int {
	if a, b := binary.BigEndian.Uint64(h[:]), binary.BigEndian.Uint64(other[:]); a != b {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(binary.BigEndian.Uint64(h[8:]), binary.BigEndian.Uint64(other[8:]))
}

func (h handle) before(other handle) bool { return h.compare(other) < 0 }
