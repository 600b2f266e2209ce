package services_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/lists"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// A partition can get an activity before the deployment that has its form, and shows it anew once that comes.
func TestADeploymentHasTheListsReadAgain(t *testing.T) {
	w := newWorld(t, 1)
	query := &recordv1.ListsQuery{After: w.askLists(0, &recordv1.ListsQuery{NewEpoch: 1}).Cursor, NewEpoch: 2}
	w.Want(w.askLists(0, query).Gap, "false")
	w.Must(w.Change(directory.Change{Files: []*batonv1.SourceFile{{Path: "shop.evie", Text: "package shop; service Desk { }"}}}))
	w.Must(w.Settle())
	w.Want(w.askLists(0, query).Gap, "true")
}

// watchers are apps that learn of their lists only by changes, through two gateways. Those hear no notice, lose answers,
// take others late and restart, and the apps reconnect. Still, a watch that has caught up must equal the whole lists.
type watchers struct {
	*rand.Rand // The world's own draws are left as they are.
	gateways   [2]*gateway
	apps       map[string]*app
}

type gateway struct {
	*lists.Cache
	// underWay has, by partition, the taking of an answer that has yet to arrive.
	underWay map[int]func()
}

type app struct {
	lists   *batonv1.Lists
	gateway *gateway
	mirror  *lists.Mirror
	window  lists.Window
	sent    *lists.Sent
}

func (w *world) checkWatchers() {
	v := &w.watchers
	for i := range v.gateways {
		if v.gateways[i] == nil || v.IntN(40) == 0 {
			v.gateways[i] = &gateway{lists.NewCache(w.System.Partitions()), map[int]func(){}}
		}
	}
	for _, c := range w.clients {
		if a := v.apps[c.name]; a == nil || !slices.Contains(v.gateways[:], a.gateway) || v.IntN(15) == 0 {
			v.reconnect(c.name)
		}
	}
	for _, g := range v.gateways {
		mark, checked := g.Mark(), v.IntN(2) == 0
		waiting := slices.DeleteFunc(slices.Clone(w.clients), func(c *client) bool { return v.apps[c.name].gateway != g })
		for round := 0; round < 3 || checked && len(waiting) > 0; round++ {
			if round == 500 {
				w.T.Fatalf("the lists of %s never catch up", waiting[0].name)
			}
			w.exchange(g, v.IntN(w.System.Partitions()))
			waiting = slices.DeleteFunc(waiting, func(c *client) bool {
				a := v.apps[c.name]
				w.sendChanges(a)
				if !g.Reached(a.mirror, mark) {
					return false
				}
				w.checkApp(c, a)
				return true
			})
		}
	}
}

func (v *watchers) reconnect(user string) {
	a := &app{gateway: v.gateways[v.IntN(2)], window: lists.Window{Limit: v.IntN(4)}}
	if old := v.apps[user]; old != nil {
		if a.lists = old.lists; v.IntN(2) == 0 {
			old.gateway.Close(old.mirror)
		}
	}
	var known []uint64
	for _, activity := range everyActivity(a.lists) {
		known, a.window.Include = append(known, activity.Digest), activity.Id
	}
	a.mirror, a.sent = a.gateway.Open(lists.Key{User: user, Paged: a.window.Limit > 0}), lists.NewSent(known)
	v.apps[user] = a
}

// exchange lets an answer arrive, or else asks the next question.
func (w *world) exchange(g *gateway, partition int) {
	if take := g.underWay[partition]; take != nil {
		take()
		delete(g.underWay, partition)
	} else if q := g.Ask(partition, w.watchers.Uint64()|1); q != nil {
		answer := w.askLists(partition, q.Query)
		if lost := w.watchers.IntN(5) == 0; !lost {
			g.underWay[partition] = func() { g.Take(q, answer) }
		}
	}
}

func (w *world) askLists(partition int, query *recordv1.ListsQuery) *recordv1.ListsAnswer {
	answer := &recordv1.ListsAnswer{}
	w.Must(w.System.AskPartition(machine.Worklist, partition, &recordv1.WorklistQuery{Query: &recordv1.WorklistQuery_Lists{Lists: query}}, answer))
	return answer
}

func (w *world) sendChanges(a *app) {
	changes, err := a.sent.Advance(a.mirror.Page(a.window), 1)
	if w.Must(err); changes != nil {
		a.lists, err = lists.Apply(a.lists, changes)
		w.Must(err)
	}
}

func (w *world) checkApp(c *client, a *app) {
	got, want := proto.CloneOf(a.lists), w.listsOf(c)
	for _, activity := range everyActivity(got) {
		activity.Digest = 0
	}
	if limit := a.window.Limit; limit > 0 {
		start := func(a *batonv1.Activity) int64 {
			if a.Context.GetUrgent() {
				return 0
			}
			return a.Context.GetStartAfter().AsTime().UnixNano()
		}
		offers := slices.SortedStableFunc(slices.Values(want.AtHand), func(a, b *batonv1.Activity) int { return int(start(a) - start(b)) })
		want.AtHand = nil
		for i, offer := range offers {
			if i < limit || offer.Id == a.window.Include {
				want.AtHand = append(want.AtHand, offer)
			} else {
				want.MoreAtHand++
			}
		}
	}
	if !proto.Equal(got, want) {
		w.T.Fatalf("by changes, with %+v, %s has\n%v\nand the whole lists give\n%v", a.window, c.name, got, want)
	}
}

func everyActivity(l *batonv1.Lists) []*batonv1.Activity {
	return slices.Concat(l.GetMine(), l.GetRequests(), l.GetAtHand())
}
