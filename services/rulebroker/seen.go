package rulebroker

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/baton/baton/internal/machine"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// seen remembers published events, to know a duplicate. They are stored in pages, in the order of their arrival,
// so that noting one is an append and forgetting thousands is one delete. An entry is an identity, then a sighting;
// a page with another layout would get another kind.
type seen struct {
	ids   map[identity]sighting
	pages []machine.Key // oldest first
}

// identity is a hash of what makes two events the same. It is cryptographic, so no partner can shut out another's event.
type identity [16]byte

type sighting struct {
	data    uint32 // a digest
	seconds uint32 // since 1970
}

const (
	entrySize = len(identity{}) + 8
	pageSize  = 2048 * entrySize
)

func loadSeen(state *machine.State) seen {
	loaded := seen{ids: make(map[identity]sighting, state.Len(kindSeen)*pageSize/entrySize)}
	for key := range state.All(kindSeen) {
		loaded.pages = append(loaded.pages, key)
	}
	slices.Sort(loaded.pages)
	for _, key := range loaded.pages {
		for entry := range slices.Chunk(state.Get(key), entrySize) {
			id, at := readEntry(entry)
			loaded.ids[id] = at
		}
	}
	return loaded
}

func readEntry(entry []byte) (identity, sighting) {
	return identity(entry), sighting{binary.BigEndian.Uint32(entry[16:]), binary.BigEndian.Uint32(entry[20:])}
}

func identify(event *batonv1.Event, receiver string) identity {
	text := make([]byte, 0, 256)
	for _, part := range [...]string{event.Sender, event.Id, event.Type, receiver, event.Correlation} {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return identity(sum[:])
}

// noteID remembers an event, or reports that it is a duplicate, and whether of the same data.
func (b *broker) noteID(s *machine.Step, event *batonv1.Event, receiver string) (duplicate, sameData bool) {
	id, now := identify(event, receiver), sighting{uint32(xxhash.Sum64(event.Data)), uint32(s.Now.Unix())}
	if first, ok := b.seen.ids[id]; ok && first.age(s) <= b.Limits.IDAge {
		return true, first.data == now.data
	}
	b.seen.ids[id] = now

	pages := b.seen.pages
	if len(pages) == 0 || len(s.State.Get(pages[len(pages)-1])) == pageSize {
		b.forgetIDs(s)
		b.seen.pages = append(b.seen.pages, b.newPage())
	}
	entry := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(id[:], now.data), now.seconds)
	s.State.Append(b.seen.pages[len(b.seen.pages)-1], entry)
	return false, false
}

func (b *broker) newPage() machine.Key {
	return machine.SharedKey(kindSeen, fmt.Sprintf("%012x", b.engine.NextSerial()))
}

func (at sighting) age(s *machine.Step) time.Duration {
	return time.Duration(s.Now.Unix()-int64(at.seconds)) * time.Second
}

// idWindow is the limit of age, unless that of count is reached sooner.
func (b *broker) idWindow(s *machine.Step) time.Duration {
	if (len(b.seen.pages)-1)*pageSize/entrySize < b.Limits.IDCount {
		return b.Limits.IDAge
	}
	_, oldest := readEntry(s.State.Get(b.seen.pages[0]))
	return min(oldest.age(s), b.Limits.IDAge)
}

// forgetIDs drops the pages that are wholly past the limit of age or of count. Every page is full when it is called.
func (b *broker) forgetIDs(s *machine.Step) {
	for len(b.seen.pages) > 0 {
		page := s.State.Get(b.seen.pages[0])
		_, newest := readEntry(page[len(page)-entrySize:])
		if after := (len(b.seen.pages) - 1) * pageSize / entrySize; newest.age(s) <= b.Limits.IDAge && after < b.Limits.IDCount {
			return
		}
		for entry := range slices.Chunk(page, entrySize) {
			if id, at := readEntry(entry); b.seen.ids[id] == at {
				delete(b.seen.ids, id)
			}
		}
		s.State.Delete(b.seen.pages[0])
		b.seen.pages = b.seen.pages[1:]
	}
}
