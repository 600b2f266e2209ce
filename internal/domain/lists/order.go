// Package lists carries users' lists from the worklist to their devices, at a cost that follows what changes.
//
// Each partition of the worklist logs whose lists it has changed. A gateway's [Cache] follows those logs, and keeps a
// [Mirror] of the lists of each user who is looking. A watch takes a [Page] of a mirror and sends how it differs from the
// last, and the client [Apply]s that. Nothing here does I/O.
package lists

import (
	"encoding/binary"
	"math"

	"github.com/baton/baton/internal/domain/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// List is one of a user's three.
type List byte

// Offers come last, so that a page ends among them.
const (
	Requests List = iota
	Mine
	AtHand
)

// Order returns a key that sorts an activity by its list, and then the more pressing first. On pages, offers go by their
// appointments before that, or tomorrow's could be behind hundreds for next month. A partition's serial settles ties.
func Order(list List, a *batonv1.Activity, paged bool, partition int, serial uint64) []byte {
	start, due := int64(math.MinInt64), int64(math.MaxInt64)
	if at := a.Context.GetStartAfter(); at != nil && paged && list == AtHand && !a.Context.GetUrgent() {
		start = at.AsTime().UnixMicro()
	}
	if at := a.Context.GetDue(); at != nil {
		due = at.AsTime().UnixMicro()
	}
	key := append(make([]byte, 0, 48+len(a.Id)), byte(list))
	ascending := func(n int64) { key = binary.BigEndian.AppendUint64(key, uint64(n)^1<<63) }
	firstIf := func(first bool) {
		if key = append(key, 1); first {
			key[len(key)-1] = 0
		}
	}
	ascending(start)
	firstIf(a.Context.GetUrgent())
	ascending(^a.Context.GetPriority())
	ascending(due)
	firstIf(a.Holder == "" && people.PartlyCrewed(a.Crew)) // Somebody is waiting for the rest of the crew.
	ascending(a.Created.AsTime().UnixNano())
	key = binary.BigEndian.AppendUint16(key, uint16(partition))
	return append(binary.BigEndian.AppendUint64(key, serial), a.Id...)
}
