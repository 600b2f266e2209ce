package delivery

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/refusal"
)

// position is a place in the deliveries stream: a message, and how many of its deliveries lie behind.
// It is the same on every gateway, and after the index is rebuilt.
type position struct {
	sequence uint64
	passed   int
}

// cursors writes positions as text, with a mark that keeps one store's cursors from being used on another.
type cursors struct{ mark string }

func newCursors(storeID string) cursors {
	return cursors{fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(storeID)))}
}

func (c cursors) append(buf []byte, p position) []byte {
	buf = strconv.AppendUint(append(append(buf, c.mark...), '-'), p.sequence, 10)
	return strconv.AppendInt(append(buf, '-'), int64(p.passed), 10)
}

var (
	errNoCursor = refusal.At(refusal.Invalid, "after", "is not a cursor of this inbox; give the cursor of a page, or the id of an event")
	errExpired  = refusal.At(refusal.CursorExpired, "after",
		"is older than the events that are still kept, so some may have been missed; read with no cursor to start at the oldest")
	errOtherStore = refusal.At(refusal.CursorExpired, "after",
		"is from another store, or from before a restore; read with no cursor to start at the oldest event")
)

func (c cursors) parse(cursor string) (position, error) {
	mark, rest, _ := strings.Cut(cursor, "-")
	first, second, _ := strings.Cut(rest, "-")
	sequence, badSequence := strconv.ParseUint(first, 10, 63)
	passed, badPassed := strconv.ParseUint(second, 10, 31)
	switch {
	case len(mark) != len(c.mark) || badSequence != nil || badPassed != nil || sequence == 0:
		return position{}, errNoCursor
	case mark != c.mark:
		return position{}, errOtherStore
	}
	return position{sequence, int(passed)}, nil
}
