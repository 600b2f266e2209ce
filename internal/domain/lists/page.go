package lists

import (
	"slices"
	"sort"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Window is a part of a user's lists. The zero one is all of them.
type Window struct {
	// Limit, unless 0, is the most offers. The job Include is shown even if it is beyond that.
	Limit   int
	Include string
	// After is the Next of an earlier page.
	After string
	// Only leaves out all but one job, and OnlyMine all but held work.
	Only     string
	OnlyMine bool
}

// Page is what a window showed at one moment.
type Page struct {
	entries []*entry
	more    int
	// Next is empty on the last page.
	Next string
}

// Page costs no more for the offers that are beyond the window.
func (m *Mirror) Page(w Window) (p Page) {
	if w.Only != "" {
		if e := m.byJob[w.Only]; e != nil && (!w.OnlyMine || e.list() == Mine) {
			p.entries = append(p.entries, e)
		}
		return p
	}
	offers := 0
	m.ordered.Ascend(&entry{order: w.After}, func(e *entry) bool {
		switch {
		case w.OnlyMine && e.list() != Mine:
			return e.list() < Mine
		case e.order == w.After:
			return true
		case e.list() != AtHand:
		case offers == w.Limit && w.Limit > 0:
			p.Next, p.more = p.entries[len(p.entries)-1].order, m.ordered.Len()-m.countUpTo(w.After)-len(p.entries)
			return false
		default:
			offers++
		}
		p.entries = append(p.entries, e)
		return true
	})
	if e := m.byJob[w.Include]; e != nil && p.Next != "" && e.order > p.Next {
		p.entries, p.more = append(p.entries, e), p.more-1
	}
	return p
}

// countUpTo returns how many entries are at or before a place in the order.
func (m *Mirror) countUpTo(order string) int {
	if order == "" {
		return 0
	}
	return sort.Search(m.ordered.Len(), func(i int) bool {
		e, _ := m.ordered.GetAt(i)
		return e.order > order
	})
}

// Lists returns the page in full.
func (p Page) Lists() (*batonv1.Lists, error) {
	all := &batonv1.Lists{MoreAtHand: uint32(p.more)}
	lists := [...]*[]*batonv1.Activity{Requests: &all.Requests, Mine: &all.Mine, AtHand: &all.AtHand}
	for _, e := range p.entries {
		a, err := e.activity()
		if err != nil {
			return nil, err
		}
		*lists[e.list()] = append(*lists[e.list()], a)
	}
	return all, nil
}

// Sent is what a client has.
type Sent struct {
	// digests has, for each activity, the number of the last page that it was on.
	digests map[uint64]int
	pages   int
	more    int
}

// NewSent starts from the digests that a client says that it has.
func NewSent(known []uint64) *Sent {
	s := &Sent{digests: make(map[uint64]int, len(known))}
	for _, digest := range known {
		s.digests[digest] = 0
	}
	return s
}

// Advance returns the changes that bring the client to a page. They are nil if there are none, except for the first page.
// Held work is sent again whenever salt changes.
func (s *Sent) Advance(p Page, salt uint64) (*batonv1.ListChanges, error) {
	s.pages++
	changes, changed := &batonv1.ListChanges{MoreAtHand: uint32(p.more)}, s.pages == 1 || p.more != s.more
	insertions := [...]*[]*batonv1.ListInsertion{Requests: &changes.Requests, Mine: &changes.Mine, AtHand: &changes.AtHand}
	var lengths [len(insertions)]uint32
	for _, e := range p.entries {
		list, digest := e.list(), e.digest
		if list == Mine {
			digest ^= salt
		}
		// The digest covers the order, so those that the client keeps are still in the right one.
		if _, has := s.digests[digest]; !has {
			a, err := e.activity()
			if err != nil {
				return nil, err
			}
			a.Digest, changed = digest, true
			*insertions[list] = append(*insertions[list], &batonv1.ListInsertion{Index: lengths[list], Activity: a})
		}
		s.digests[digest] = s.pages
		lengths[list]++
	}
	for digest, page := range s.digests {
		if page != s.pages {
			delete(s.digests, digest)
			changes.Removed = append(changes.Removed, digest)
		}
	}
	slices.Sort(changes.Removed)
	if s.more = p.more; !changed && len(changes.Removed) == 0 {
		return nil, nil
	}
	return changes, nil
}
