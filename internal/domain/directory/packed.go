package directory

import (
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/baton/baton/internal/domain/shifts"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Users are kept packed, since `baton up` has five views, and an unpacked user takes ten times the memory.
// A packed user is a DirectoryEntry with that user alone.

var usersField = (&recordv1.DirectoryEntry{}).ProtoReflect().Descriptor().Fields().ByName("users").Number()

func packUser(u *batonv1.User) []byte {
	return machine.Pack(&recordv1.DirectoryEntry{Users: []*batonv1.User{u}})
}

// isUser tells a packed user from the other records of a machine's copy.
func isUser(record []byte) bool {
	field, _, _ := protowire.ConsumeTag(record)
	return field == usersField
}

func unpackUser(record []byte) *batonv1.User {
	_, _, tag := protowire.ConsumeTag(record)
	body, _ := protowire.ConsumeBytes(record[tag:])
	user := &batonv1.User{}
	machine.Unpack(body, user)
	return user
}

// recentUsers is a cache of unpacked users, with one place for each hash of a name. An entry is used only if it was
// unpacked from the bytes that are current, so no change has to clear it.
type recentUsers [4096]atomic.Pointer[unpackedUser]

type unpackedUser struct {
	packed string
	user   *batonv1.User
	parse  sync.Once
	shifts *shifts.Schedule
}

// unpacked returns nil if there is no such user.
func (v *View) unpacked(name string) *unpackedUser {
	packed := v.parties[name].user
	if packed == "" {
		packed = string(v.storedUser(name))
	}
	if packed == "" {
		return nil
	}
	place := &v.recent[xxhash.Sum64String(name)%uint64(len(v.recent))]
	found := place.Load()
	if found == nil || found.packed != packed {
		found = &unpackedUser{packed: packed, user: unpackUser([]byte(packed))}
		place.Store(found)
	}
	return found
}

func (u *unpackedUser) schedule() *shifts.Schedule {
	if u == nil {
		return nil
	}
	u.parse.Do(func() { u.shifts, _ = shifts.Parse(u.user.GetShifts()) }) // Plan has refused any that is wrong.
	return u.shifts
}
