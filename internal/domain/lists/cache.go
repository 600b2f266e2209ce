package lists

import (
	"maps"
	"slices"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// After a takeover every mirror is stale. They are read a few at a time, so that the partition can work in between.
const mostReadWhole = 64

// Cache keeps mirrors up to date. For each partition, its driver calls Ask, has the worklist answer, and calls Take.
//
// It relies on no notice. Each answer tells whose lists have changed since the last, and the next query fetches those
// jobs. If the partition cannot tell, as after a takeover, every mirror reads its part again.
type Cache struct {
	mirrors    map[Key]*Mirror
	partitions []partition
}

type partition struct {
	cursor *recordv1.ListsCursor
	// asked and answered are the numbers of the latest query, and of the latest that got an answer.
	asked, answered uint64
	stale           map[*Mirror]*staleness
}

type staleness struct {
	// jobs is nil if any may have changed.
	jobs map[string]bool
	// The mirror has all that happened before the query of this number was made.
	currentAt uint64
}

// NewCache returns one with no mirrors.
func NewCache(partitions int) *Cache {
	c := &Cache{map[Key]*Mirror{}, make([]partition, partitions)}
	for i := range c.partitions {
		c.partitions[i].stale = map[*Mirror]*staleness{}
	}
	return c
}

// Open returns a mirror, which is kept until Close. A new one is empty until it has Reached a Mark.
func (c *Cache) Open(key Key) *Mirror {
	m := c.mirrors[key]
	if m == nil {
		m = newMirror(key)
		c.mirrors[key] = m
		for _, p := range c.partitions {
			p.stale[m] = &staleness{}
		}
	}
	return m
}

// Close forgets a mirror.
func (c *Cache) Close(m *Mirror) {
	delete(c.mirrors, m.Key)
	for _, p := range c.partitions {
		delete(p.stale, m)
	}
}

// Mark is a moment: the number of each partition's next query.
type Mark []uint64

// Mark returns the present moment. No mirror reaches it until every partition has been asked again.
func (c *Cache) Mark() Mark {
	mark := make(Mark, len(c.partitions))
	for i, p := range c.partitions {
		mark[i] = p.asked + 1
	}
	return mark
}

// Reached reports whether a mirror has all that the worklist had committed at a mark.
func (c *Cache) Reached(m *Mirror, mark Mark) bool {
	for i, p := range c.partitions {
		if s := p.stale[m]; p.answered < mark[i] || s != nil && s.currentAt < mark[i] {
			return false
		}
	}
	return true
}

// Behind reports whether a partition is known to have something to fetch.
func (c *Cache) Behind(partition int) bool { return len(c.partitions[partition].stale) > 0 }

// Question is a query, and the mirrors that it is for.
type Question struct {
	Query     *recordv1.ListsQuery
	partition int
	mirrors   []*Mirror
}

// Ask returns what to ask a partition, or nil if there are no mirrors. The partition's earlier question is void after it.
// newEpoch is a random number other than 0.
func (c *Cache) Ask(partition int, newEpoch uint64) *Question {
	p := &c.partitions[partition]
	if len(c.mirrors) == 0 {
		p.cursor = nil // Nobody will need the changes until then.
		return nil
	}
	p.asked++
	q, whole := &Question{Query: &recordv1.ListsQuery{After: p.cursor, NewEpoch: newEpoch}, partition: partition}, 0
	for m, s := range p.stale {
		if s.jobs == nil {
			if whole++; whole > mostReadWhole {
				continue
			}
		}
		q.mirrors = append(q.mirrors, m)
		q.Query.Wanted = append(q.Query.Wanted, &recordv1.ListsWanted{User: m.User, Paged: m.Paged, Jobs: slices.Collect(maps.Keys(s.jobs))})
	}
	return q
}

// Take returns the mirrors that an answer has changed.
func (c *Cache) Take(q *Question, answer *recordv1.ListsAnswer) (changed []*Mirror) {
	p, entries := &c.partitions[q.partition], entriesOf(q.partition, answer)
	// A mirror has the changes that this answer tells of if it has just fetched those jobs.
	fetched := make(map[*Mirror]*staleness, len(q.mirrors))
	for i, m := range q.mirrors {
		if p.stale[m] == nil {
			continue // It has been closed.
		}
		var found []*entry
		for _, index := range answer.Found[i].Listings {
			found = append(found, entries[index])
		}
		if m.update(q.partition, q.Query.Wanted[i].Jobs, found) {
			changed = append(changed, m)
		}
		fetched[m] = p.stale[m]
		delete(p.stale, m)
	}
	// With no job, any may have changed.
	markStale := func(m *Mirror, job string) {
		if had := fetched[m]; m == nil || had != nil && (had.jobs == nil || had.jobs[job]) {
			return
		}
		s := p.stale[m]
		if s == nil {
			s = &staleness{map[string]bool{}, p.answered}
			p.stale[m] = s
		}
		if job == "" {
			s.jobs = nil
		} else if s.jobs != nil {
			s.jobs[job] = true
		}
	}
	if answer.Gap {
		for _, m := range c.mirrors {
			markStale(m, "")
		}
	}
	for _, change := range answer.Changes {
		for _, user := range change.Users {
			markStale(c.mirrors[Key{user, false}], change.Job)
			markStale(c.mirrors[Key{user, true}], change.Job)
		}
	}
	p.cursor, p.answered = answer.Cursor, p.asked
	return changed
}
