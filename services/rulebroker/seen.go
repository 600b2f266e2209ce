package rulebroker

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// seen remembers published events, to know a duplicate. Each sender's are stored in pages, in the order of their
// arrival, so that noting one is an append and forgetting thousands is one delete. An entry is an identity, then a
// sighting; a page with another layout would get another kind.
type seen struct {
	ids map[identity]sighting
	// senders has the pages of format 1, which mix all senders, under the empty name.
	senders map[string]*senderPages
	count   int // of entries in all pages
	// heaviest is the sender with the most entries when they were last compared, or nil.
	heaviest *senderPages
}

type senderPages struct {
	sender string
	keys   []machine.Key // oldest first
	count  int
}

// identity is a hash of what makes two events the same. It is cryptographic, so no partner can shut out another's event.
type identity [16]byte

type sighting struct {
	data    uint32 // a digest
	seconds uint32 // since 1970
}

const (
	entrySize   = len(identity{}) + 8
	pageEntries = 2048
)

// pageKeys lists the pages, oldest first.
func pageKeys(state *machine.State) (keys []machine.Key, entries int) {
	for key, page := range state.All(kindSeen) {
		keys, entries = append(keys, key), entries+len(page)/entrySize
	}
	slices.Sort(keys)
	return keys, entries
}

func (m *seen) loadIDs(state *machine.State) {
	keys, entries := pageKeys(state)
	m.ids = make(map[identity]sighting, entries)
	for _, key := range keys {
		m.addIDs(state.Get(key))
	}
}

// updateIDs takes in what the owner has done to some records, which are given as they were.
func (m *seen) updateIDs(state *machine.State, before map[machine.Key][]byte) {
	added := map[machine.Key][]byte{}
	for key, old := range before {
		if key.Kind() != kindSeen {
			continue
		}
		var grown bool
		if added[key], grown = bytes.CutPrefix(state.Get(key), old); !grown {
			m.removeIDs(old)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(added)) {
		m.addIDs(added[key])
	}
}

func (m *seen) addIDs(entries []byte) {
	for entry := range slices.Chunk(entries, entrySize) {
		id, at := readEntry(entry)
		m.ids[id] = at
	}
}

// removeIDs keeps those that have been seen again since.
func (m *seen) removeIDs(entries []byte) {
	for entry := range slices.Chunk(entries, entrySize) {
		if id, at := readEntry(entry); m.ids[id] == at {
			delete(m.ids, id)
		}
	}
}

func (m *seen) loadPages(state *machine.State) {
	keys, entries := pageKeys(state)
	m.senders, m.count = map[string]*senderPages{}, entries
	for _, key := range keys {
		pages := m.of(senderOfPage(key))
		pages.keys, pages.count = append(pages.keys, key), pages.count+len(state.Get(key))/entrySize
	}
	m.findHeaviest()
}

func (m *seen) of(sender string) *senderPages {
	if m.senders[sender] == nil {
		m.senders[sender] = &senderPages{sender: sender}
	}
	return m.senders[sender]
}

func (m *seen) findHeaviest() {
	m.heaviest = nil
	for _, pages := range m.senders {
		if h := m.heaviest; h == nil || cmp.Or(pages.count-h.count, strings.Compare(pages.sender, h.sender)) > 0 {
			m.heaviest = pages
		}
	}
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

// isDuplicate is noteID for a published event. The one that started a live instance is known for as long as that lives.
func (b *broker) isDuplicate(s *machine.Step, event *batonv1.Event, receiver string, home machine.Home) (duplicate, sameData bool) {
	if duplicate, sameData = b.noteID(s, event, receiver); sameData {
		return true, true
	}
	began := b.engine.BeganWith(receiver, home, b.forRules(event, s.Now))
	return duplicate || began, began
}

// findDuplicates is isDuplicate for a query, and so remembers nothing. Other partitions answer for their own events.
func (b *broker) findDuplicates(s *machine.Step, events []*recordv1.AddressedEvent) *recordv1.Duplicates {
	found := &recordv1.Duplicates{SameData: map[uint32]bool{}}
	for i, e := range events {
		if b.directory.Catalog().Messages[e.Event.GetType()] == nil {
			continue // The deployment is still on its way here.
		}
		home := b.directory.Route(e.Receiver, e.Event)
		if !isHere(s, home) {
			continue
		}
		known, sameData := b.recall(s, identify(e.Event, e.Receiver), digest(e.Event))
		if sameData = sameData || wasErased(s, e.Event) || b.engine.BeganWith(e.Receiver, home, b.forRules(e.Event, s.Now)); known || sameData {
			found.SameData[uint32(i)] = sameData
		}
	}
	return found
}

func digest(event *batonv1.Event) uint32 { return uint32(xxhash.Sum64(event.Data)) }

func (b *broker) recall(s *machine.Step, id identity, data uint32) (known, sameData bool) {
	first, known := b.seen.ids[id]
	known = known && first.age(s) <= b.Limits.IDAge
	return known, known && first.data == data
}

// noteID remembers an event, or reports that it is a duplicate, and whether of the same data.
func (b *broker) noteID(s *machine.Step, event *batonv1.Event, receiver string) (duplicate, sameData bool) {
	id, now := identify(event, receiver), sighting{digest(event), uint32(s.Now.Unix())}
	if duplicate, sameData = b.recall(s, id, now.data); duplicate {
		return true, sameData
	}
	if b.seen.count%pageEntries == 0 {
		b.forgetIDs(s)
	}
	pages := b.seen.of(event.Sender)
	if len(pages.keys) == 0 || len(s.State.Get(pages.keys[len(pages.keys)-1])) == pageEntries*entrySize {
		pages.keys = append(pages.keys, b.newPage(event.Sender))
	}
	entry := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(id[:], now.data), now.seconds)
	s.State.Append(pages.keys[len(pages.keys)-1], entry)
	b.seen.ids[id] = now
	b.seen.count++
	pages.count++
	return false, false
}

// newPage makes keys that sort by age.
func (b *broker) newPage(sender string) machine.Key {
	return machine.SharedKey(kindSeen, fmt.Sprintf("%012x/%s", b.engine.NextSerial(), sender))
}

func senderOfPage(key machine.Key) string {
	_, sender, _ := strings.Cut(key.Name(), "/")
	return sender
}

func (at sighting) age(s *machine.Step) time.Duration {
	return time.Duration(s.Now.Unix()-int64(at.seconds)) * time.Second
}

// idWindow is the limit of age or, once that of count is reached, how far back the heaviest sender's ids go.
func (b *broker) idWindow(s *machine.Step) time.Duration {
	if b.seen.count < b.Limits.IDCount || b.seen.heaviest == nil {
		return b.Limits.IDAge
	}
	_, oldest := readEntry(s.State.Get(b.seen.heaviest.keys[0]))
	return min(oldest.age(s), b.Limits.IDAge)
}

// forgetIDs drops the pages that are wholly past the limit of age. Past the limit of count, it drops the oldest of
// whoever has the most, so that a sender within an even share loses none to another's traffic.
func (b *broker) forgetIDs(s *machine.Step) {
	for _, sender := range slices.Sorted(maps.Keys(b.seen.senders)) {
		for pages := b.seen.senders[sender]; len(pages.keys) > 0; b.forgetPage(s, pages) {
			page := s.State.Get(pages.keys[0])
			if _, newest := readEntry(page[len(page)-entrySize:]); newest.age(s) <= b.Limits.IDAge {
				break
			}
		}
	}
	for b.seen.findHeaviest(); b.seen.heaviest != nil; b.seen.findHeaviest() {
		if b.seen.count-len(s.State.Get(b.seen.heaviest.keys[0]))/entrySize < b.Limits.IDCount {
			return
		}
		b.forgetPage(s, b.seen.heaviest)
	}
}

// forgetPage drops a sender's oldest.
func (b *broker) forgetPage(s *machine.Step, pages *senderPages) {
	page := s.State.Get(pages.keys[0])
	b.seen.removeIDs(page)
	b.seen.count -= len(page) / entrySize
	pages.count -= len(page) / entrySize
	s.State.Delete(pages.keys[0])
	if pages.keys = pages.keys[1:]; len(pages.keys) == 0 {
		delete(b.seen.senders, pages.sender)
	}
}
