package ranking

import (
	"slices"
	"time"

	"github.com/golang/geo/s2"
	"github.com/tidwall/btree"

	"github.com/baton/baton/internal/domain/listening"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// everywhere is the place of the pools that hold a whole cohort.
const everywhere = ""

// poolKey names the users who share a cohort, a place and a form factor. The quiet ones are kept apart, so that
// when a whole fleet goes silent only the first search has to look at it. So are those on call, for urgent work alone.
type poolKey struct {
	cohort
	place         string
	form          words
	quiet, onCall bool
	// unavailable users can have only appointments that are still to come.
	unavailable bool
}

// pool orders its users in the two ways that a ranking can need.
type pool struct {
	key poolKey
	// located is for an activity that has a position, and unlocated holds the rest.
	located   quadtree
	unlocated *btree.BTreeG[*person]
	// all is for an activity that has none.
	all *btree.BTreeG[*person]
	// heard is no earlier than the last report of anyone in a quiet pool.
	heard int64
}

func byPenalty() *btree.BTreeG[*person] {
	return btree.NewBTreeGOptions(func(a, b *person) bool {
		return a.penalty < b.penalty || a.penalty == b.penalty && a.name < b.name
	}, btree.Options{NoLocks: true})
}

// view is every user's context, indexed.
type view struct {
	now    time.Time
	clocks []listening.Clock // by the collector's partition
	values [4]score          // by batonv1.Location
	people map[string]*person
	// members has those who are unavailable too.
	members map[cohort]*btree.Set[string]
	pools   map[poolKey]*pool
}

func newView(values LocationValues) *view {
	return &view{
		values:  [4]score{0, scoreOf(values.Near), scoreOf(values.SamePlace), scoreOf(values.Elsewhere)},
		people:  map[string]*person{},
		members: map[cohort]*btree.Set[string]{},
		pools:   map[poolKey]*pool{},
	}
}

// cutoff returns the instant after which a user must have been heard to be reachable.
func (v *view) cutoff(source int, heartbeat time.Duration) int64 {
	return max(0, v.clocks[source].Cutoff(v.now, heartbeat))
}

func (v *view) reachable(p *person, heartbeat time.Duration) bool {
	return p != nil && p.heard() > v.cutoff(p.source, heartbeat)
}

// update takes in news of a user, and returns the person with the context that they had. It returns nil for a sighting of
// someone who is not in the view: they have no role, or their whole context is still to come.
func (v *view) update(source int, user *recordv1.UserContext) (p *person, before context) {
	if p = v.people[user.User]; p == nil {
		if user.Sighted != 0 {
			return nil, before
		}
		p = &person{name: user.User}
		v.people[p.name] = p
	}
	var after context
	if before = p.context; user.Sighted != 0 {
		after = before.sighted(user)
	} else {
		after = newContext(source, user)
		after.takeCalendar(user.Calendar, &before)
	}
	quiet := after.heard() == 0 || p.quiet && after.heard() <= before.heard()
	sameProfile := before.sameProfile(&after)
	if sameProfile && before.onCall() == after.onCall() && slices.Equal(before.places, after.places) && before.available() == after.available() &&
		before.forms() == after.forms() && before.penalty == after.penalty && p.quiet == quiet && (p.cell != 0) == after.located(v.now) {
		p.context = after
		v.move(p)
	} else {
		v.unseat(p)
		p.context, p.quiet = after, quiet
		v.seat(p)
	}
	if !sameProfile {
		v.enrol(p.name, before.cohorts(), after.cohorts())
	}
	if len(after.roles) == 0 {
		delete(v.people, p.name)
	}
	return p, before
}

func (v *view) enrol(user string, before, after []cohort) {
	for _, c := range before {
		// A role or a territory that is given twice names a cohort twice.
		if members := v.members[c]; members != nil {
			if members.Delete(user); members.Len() == 0 {
				delete(v.members, c)
			}
		}
	}
	for _, c := range after {
		if v.members[c] == nil {
			v.members[c] = &btree.Set[string]{}
		}
		v.members[c].Insert(user)
	}
}

// move is all that the usual report costs the indexes.
func (v *view) move(p *person) {
	if p.cell == 0 {
		return
	}
	from := p.cell
	p.cell = s2.CellFromPoint(p.position).ID()
	// Most people have hardly moved, and finding their leaves would be the larger part of the cost.
	if shared, ok := from.CommonAncestorLevel(p.cell); ok && shared >= int(p.depth) {
		return
	}
	for _, pool := range p.pools {
		pool.located.move(p, from)
	}
}

func (v *view) seat(p *person) {
	if p.cell, p.depth = 0, 0; p.located(v.now) {
		p.cell = s2.CellFromPoint(p.position).ID()
	}
	for _, c := range p.cohorts() {
		for _, d := range p.devices {
			v.join(p, poolKey{c, everywhere, d.form, p.quiet, p.onCall(), !p.available()})
			for _, place := range p.places {
				v.join(p, poolKey{c, place, d.form, p.quiet, p.onCall(), !p.available()})
			}
		}
	}
}

func (v *view) join(p *person, key poolKey) {
	in := v.pools[key]
	if in == nil {
		in = &pool{key: key, all: byPenalty(), unlocated: byPenalty()}
		v.pools[key] = in
	}
	if _, already := in.all.Set(p); already {
		return
	}
	p.pools, in.heard = append(p.pools, in), max(in.heard, p.heard())
	if p.cell != 0 {
		in.located.insert(p)
	} else {
		in.unlocated.Set(p)
	}
}

func (v *view) unseat(p *person) {
	for _, in := range p.pools {
		if p.cell != 0 {
			in.located.remove(p, p.cell)
		} else {
			in.unlocated.Delete(p)
		}
		if in.all.Delete(p); in.all.Len() == 0 {
			delete(v.pools, in.key)
		}
	}
	p.pools = p.pools[:0]
}
