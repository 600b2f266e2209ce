package worklist

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/baton/baton/internal/domain/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// index finds the open activities that are in a state or a territory, or need attention, without a pass over the others.
// Only operators' queries use it, so the first of those builds it, and a takeover need not.
type index struct {
	shelves map[shelf]*btree.Set[string]
	// deadlines has those that time alone will make overdue or unclaimed. Nothing happens then, so a query moves them on.
	deadlines *btree.BTreeG[*activity]
}

// shelf is a batonv1.ActivityState, a batonv1.Attention or a territory.
type shelf any

type territory string

// filing is where the index has an activity.
type filing struct {
	shelves []shelf
	until   time.Time
}

func newIndex() index {
	sooner := func(a, b *activity) bool {
		return cmp.Or(a.filed.until.Compare(b.filed.until), cmp.Compare(a.id, b.id)) < 0
	}
	return index{map[shelf]*btree.Set[string]{}, btree.NewBTreeGOptions(sooner, btree.Options{NoLocks: true})}
}

// file brings the index up to date with an activity.
func (t *step) file(a *activity) {
	if t.index.shelves == nil {
		return
	}
	var now filing
	if !people.Ended(a.State) && !a.isSeat() {
		now.shelves = []shelf{a.State}
		if name := a.context.GetTerritory(); name != "" {
			now.shelves = append(now.shelves, territory(name))
		}
		for _, reason := range t.attention(a) {
			now.shelves = append(now.shelves, reason)
		}
		if due := a.context.Due; due != nil && !due.AsTime().Before(t.Now) {
			now.until = due.AsTime()
		}
		if by := a.needsHolderBy(); !by.Before(t.Now) && (now.until.IsZero() || by.Before(now.until)) {
			now.until = by
		}
	}
	if now.until.Equal(a.filed.until) && slices.Equal(now.shelves, a.filed.shelves) {
		return
	}
	for _, s := range a.filed.shelves {
		if t.index.shelves[s].Delete(a.id); t.index.shelves[s].Len() == 0 {
			delete(t.index.shelves, s) // Rules can make territories up.
		}
	}
	t.index.deadlines.Delete(a)
	a.filed = now
	for _, s := range now.shelves {
		if t.index.shelves[s] == nil {
			t.index.shelves[s] = &btree.Set[string]{}
		}
		t.index.shelves[s].Insert(a.id)
	}
	if !now.until.IsZero() {
		t.index.deadlines.Set(a)
	}
}

// shelvesFor returns sets that between them hold every open activity that can pass a filter, if it narrows them down.
func (t *step) shelvesFor(filter *batonv1.ListActivitiesRequest) (sets []*btree.Set[string], narrowed bool) {
	if t.index.shelves == nil {
		t.index = newIndex()
		t.open.Scan(func(_ string, a *activity) bool {
			t.file(a)
			return true
		})
	}
	for a, ok := t.index.deadlines.Min(); ok && a.filed.until.Before(t.Now); a, ok = t.index.deadlines.Min() {
		t.file(a)
	}
	byAttention := filter.NeedsAttention || len(filter.Attention) > 0
	for s, set := range t.index.shelves {
		switch s := s.(type) {
		case batonv1.Attention:
			if byAttention && (len(filter.Attention) == 0 || slices.Contains(filter.Attention, s)) {
				sets = append(sets, set)
			}
		case batonv1.ActivityState:
			if !byAttention && slices.Contains(filter.States, s) {
				sets = append(sets, set)
			}
		case territory:
			if !byAttention && len(filter.States) == 0 && slices.Contains(filter.Territories, string(s)) {
				sets = append(sets, set)
			}
		}
	}
	return sets, byAttention || len(filter.States)+len(filter.Territories) > 0
}
