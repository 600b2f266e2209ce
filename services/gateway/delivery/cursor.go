package delivery

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/refusal"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// position is a place in the deliveries stream: a message, and how many of its deliveries lie behind.
// It is the same on every gateway, and after the index is rebuilt.
type position struct {
	sequence uint64
	passed   int
}

// cursors writes positions as text, with a mark that keeps one store's cursors from being used on another.
// The events that a restore has kept in their places keep their marks too, and so their ids.
type cursors []era

// era is a store, and the last message that it has in common with this one. The last era is this store's own.
type era struct {
	mark string
	last uint64
}

func newCursors(storeID string, ancestors ...*batonv1.StoreMetadata_Ancestor) (c cursors) {
	markOf := func(id string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(id))) }
	for _, a := range ancestors {
		c = append(c, era{markOf(a.GetId()), a.GetDeliveries()})
	}
	return append(c, era{markOf(storeID), math.MaxUint64})
}

// has includes the place just after the last message.
func (e era) has(p position) bool { return p.sequence <= e.last || p == position{sequence: e.last + 1} }

func (c cursors) append(buf []byte, p position) []byte {
	mark := c[slices.IndexFunc(c, func(e era) bool { return p.sequence <= e.last })].mark
	buf = strconv.AppendUint(append(append(buf, mark...), '-'), p.sequence, 10)
	return strconv.AppendInt(append(buf, '-'), int64(p.passed), 10)
}

var (
	errNoCursor = refusal.At(refusal.Invalid, "after", "is not a cursor of this inbox; give the cursor of a page, or the id of an event")
	errExpired  = refusal.At(refusal.CursorExpired, "after",
		"is older than the events that are still kept, so some may have been missed; read with no cursor to start at the oldest")
	errOtherStore = refusal.At(refusal.CursorExpired, "after",
		"is from another store, or newer than the backup that this one was restored from; read with no cursor to start at the oldest event")
)

func (c cursors) parse(cursor string) (position, error) {
	mark, rest, _ := strings.Cut(cursor, "-")
	first, second, _ := strings.Cut(rest, "-")
	sequence, badSequence := strconv.ParseUint(first, 10, 63)
	passed, badPassed := strconv.ParseUint(second, 10, 31)
	switch {
	case len(mark) != len(c[0].mark) || badSequence != nil || badPassed != nil || sequence == 0:
		return position{}, errNoCursor
	case !slices.ContainsFunc(c, func(e era) bool { return e.mark == mark && e.has(position{sequence, int(passed)}) }):
		return position{}, errOtherStore
	}
	return position{sequence, int(passed)}, nil
}
