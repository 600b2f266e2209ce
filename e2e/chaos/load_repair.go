package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// plan says how a repair goes.
type plan struct {
	id string
	// first is the member of the crew who claims it, and saves a draft after each pause.
	first  int
	pauses []time.Duration
	// meanwhile, if set, is called while the work is held.
	meanwhile func()
	// handsOver and dies are the two ways in which it can go to the other.
	handsOver, dies bool
	// bids is nil if there is no defect.
	bids *rand.Rand
}

// planRepair has work held for longer than a silence, so that there is some to lose in every fault.
func planRepair(id string, random *rand.Rand) plan {
	p := plan{id: id, first: random.IntN(2), dies: random.IntN(3) == 0}
	for range 1 + random.IntN(3) {
		p.pauses = append(p.pauses, 10*dawdle(random))
	}
	if random.IntN(3) > 0 {
		p.bids = random
	}
	return p
}

func planProbe(l *load, partition int) plan {
	return plan{id: l.idIn(partition, plant, "p"), handsOver: true}
}

// inspection is a repair under way. After its first error it does nothing.
type inspection struct {
	*load
	repair     repair
	ctx        context.Context
	asset      string
	activity   *batonv1.Activity
	assignment map[*person]uint64
	err        error
}

func (l *load) repair(ctx context.Context, c *crew, p plan) error {
	in := &inspection{load: l, ctx: ctx, asset: p.id, assignment: map[*person]uint64{}}
	r, first, second := &in.repair, c.members[p.first], c.members[1-p.first]
	r.ref, r.defect = plant+"/"+p.id, p.bids != nil
	_, in.err = l.clients[plant].publish(ctx, baton.Event{To: "desk", Type: "Fault", ID: p.id, Data: map[string]any{
		"asset": p.id, "symptom": "rattle", "location": map[string]any{"lat": c.site, "lon": c.site},
	}})
	in.await(first, (*batonv1.Lists).GetAtHand)
	in.act(first, batonv1.Action_ACTION_CLAIM, claimed, "")
	in.act(first, batonv1.Action_ACTION_START, started, "")
	if p.meanwhile != nil && in.err == nil {
		p.meanwhile()
	}
	draft := ""
	for i, d := range p.pauses {
		pause(ctx, d)
		draft = fmt.Sprintf(`{"vibration":%d}`, i)
		in.act(first, batonv1.Action_ACTION_SAVE, saved, draft)
	}
	holder := first
	if p.handsOver {
		in.act(first, batonv1.Action_ACTION_HAND_OVER, handedOver, "")
	} else if p.dies {
		first.dead.Store(true)
		r.died = time.Now()
	}
	if p.handsOver || p.dies {
		holder = second
		in.takeOver(second)
	}
	if p.dies {
		in.await(second, (*batonv1.Lists).GetMine)
		r.drafts = [2]string{draft, in.activity.GetDraft()}
		first.dead.Store(false)
		in.act(first, batonv1.Action_ACTION_SAVE, cached, `{"findings":"late"}`)
	}
	in.act(holder, batonv1.Action_ACTION_COMPLETE, completed, fmt.Sprintf(`{"vibration":1,"needsRepair":%t,"findings":"worn"}`, r.defect))
	if in.conclude(p.bids); in.err == nil {
		l.note(func(all *record) { all.repairs = append(all.repairs, *r) })
	}
	return in.err
}

func (in *inspection) await(p *person, list func(*batonv1.Lists) []*batonv1.Activity) {
	if in.err == nil {
		in.activity, in.err = p.await(in.ctx, in.asset, list)
	}
}

// takeOver waits for another request if one lapses: a dead device's last report may have been held up on its way.
func (in *inspection) takeOver(p *person) {
	for ; in.err == nil; in.err, in.repair.lapsed = nil, in.repair.lapsed+1 {
		in.await(p, (*batonv1.Lists).GetRequests)
		in.act(p, batonv1.Action_ACTION_ACCEPT, accepted, "")
		if refused := baton.AsError(in.err); refused == nil || refused.Code != "not_asked" {
			return
		}
	}
}

func (in *inspection) act(p *person, action batonv1.Action, kind, data string) {
	if in.err != nil {
		return
	}
	command := &batonv1.ActRequest{Activity: in.activity.Id, Action: action, Data: data, CommandId: in.id("c"), Assignment: in.assignment[p]}
	_, in.err = p.insist(in.ctx, fmt.Sprint(action, " on ", in.asset), func(ctx context.Context, to *baton.Client) error {
		answer, err := to.Act(ctx, command)
		if in.assignment[p] == 0 {
			in.assignment[p] = answer.GetAssignment()
		}
		return err
	})
	if in.err == nil {
		in.repair.did = append(in.repair.did, deed{kind: kind, user: p.name, data: data})
	}
}

// conclude waits for what the rules make of the result, and bids if they ask.
func (in *inspection) conclude(bids *rand.Rand) {
	r := &in.repair
	if in.err == nil && bids != nil {
		var invitation event
		if invitation, in.err = in.awaitEvent(in.ctx, contractors[0], r.ref); in.err == nil {
			r.opened, r.closes = span{invitation.time, invitation.time}, invitation.time.Add(bidding)
			in.err = in.bid(in.ctx, &r.auction, baton.Event{To: "desk", Type: "Offer"}, contractors, bids)
		}
	}
	if in.err == nil {
		_, in.err = in.awaitEvent(in.ctx, plant, r.ref)
	}
}

// readStories adds to each repair what an operator is told of it. The scripts must have ended.
// Each has its own deadline, since a long run has many.
func (l *load) readStories() {
	var readers sync.WaitGroup
	const lanes = 8
	for lane := range lanes {
		readers.Go(func() {
			for i := lane; i < len(l.record.repairs); i += lanes {
				r := &l.record.repairs[i]
				l.demand(func(ctx context.Context) error {
					_, err := l.clients["operator"].insist(ctx, "to read the story of "+r.ref, func(ctx context.Context, from *baton.Client) error {
						return readStory(ctx, batonv1connect.NewActivityServiceClient(from.RPC()), r)
					})
					return err
				})
			}
		})
	}
	readers.Wait()
}

func readStory(ctx context.Context, from batonv1connect.ActivityServiceClient, r *repair) error {
	list, err := from.ListActivities(ctx, &batonv1.ListActivitiesRequest{Correlation: r.ref})
	if r.activities, r.story = len(list.GetActivities()), nil; err != nil || r.activities == 0 {
		return err
	}
	story, err := from.GetStory(ctx, &batonv1.GetStoryRequest{Id: list.Activities[0].Id, Limit: 1000})
	for _, e := range story.GetEntries() {
		kind := strings.ToLower(strings.TrimPrefix(e.Kind.String(), "KIND_"))
		if e.Kind == batonv1.ActivityEntry_KIND_DELEGATED {
			kind = e.Detail
		}
		r.story = append(r.story, deed{kind, e.User, e.Data, e.Time.AsTime()})
	}
	return err
}
