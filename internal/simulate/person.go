package simulate

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	reportEvery = 30 * time.Second
	saveEvery   = 2 * time.Minute
	// reluctance is how much later an offer is claimed for each metre, so that near people win under every policy.
	reluctance = 20 * time.Second / 1000
)

// person is a worker and a phone. They behave the same under every policy, and know only what their lists show.
type person struct {
	*fate
	name       string
	at         point
	on, online bool
	boots      int
	reported   time.Duration

	lists *batonv1.Lists
	news  int
	// seen is when each offer and request first showed.
	seen map[string]time.Duration

	job             *job
	assignment      uint64
	progress, saved time.Duration
}

func newPerson(name string, f *fate) *person { return &person{fate: f, name: name, at: f.base} }

// live passes one tick.
func (who *person) live(p *play) {
	wasOn, wasOnline, battery := who.on, who.online, who.battery(p.now)
	who.on = battery > 0 && !within(who.crashes, p.now)
	who.online = who.on && !within(who.dropouts, p.now) && p.zoneAt(who.at) == nil
	if who.on && !wasOn {
		who.boots++
	}
	if who.online {
		if !wasOnline || p.now-who.reported >= reportEvery {
			at := who.at.onEarth()
			p.check(p.baton.Report(&batonv1.Heartbeat{
				User: who.name, FormFactor: "phone", Battery: &battery, Lat: &at.Lat, Lon: &at.Lon, Boot: strconv.Itoa(who.boots),
			}))
			who.reported = p.now
		}
		who.usePhone(p, !wasOnline)
	}
	who.labour(p)
}

// labour travels or works. With no signal work goes on, and with no phone it does not.
func (who *person) labour(p *play) {
	switch j := who.job; {
	case j == nil, who.progress >= j.takes:
		who.travel(who.base)
	case !who.on:
	case who.at != j.at:
		who.travel(j.at)
	default:
		who.progress += tick
		if j.worked += tick; j.worked > j.takes {
			p.redone += tick
		}
	}
}

func (who *person) travel(to point) {
	part := speed * tick.Seconds() / who.at.to(to)
	if part >= 1 {
		who.at = to
		return
	}
	who.at = point{who.at.x + part*(to.x-who.at.x), who.at.y + part*(to.y-who.at.y)}
}

func (who *person) usePhone(p *play, reconnected bool) {
	if reconnected || who.news != p.news {
		who.look(p)
	}
	var mine *batonv1.Activity
	if held := who.lists.GetMine(); len(held) > 0 {
		mine = held[0]
	}
	switch j := who.job; {
	case j != nil && (reconnected || mine.GetId() != j.id || who.progress >= min(j.takes, who.saved+saveEvery)):
		who.send(p)
	case j != nil && len(mine.Cached) > 0:
		p.act(who, &batonv1.ActRequest{Activity: j.id, Action: batonv1.Action_ACTION_USE_CACHED})
	case mine != nil:
		who.takeUp(p, mine)
	default:
		who.respond(p)
	}
}

func (who *person) look(p *play) {
	lists, err := p.baton.Lists(who.name)
	p.check(err)
	seen := map[string]time.Duration{}
	for _, a := range append(lists.GetRequests(), lists.GetAtHand()...) {
		if seen[a.Id] = p.now; who.seen[a.Id] != 0 {
			seen[a.Id] = who.seen[a.Id]
		}
	}
	who.lists, who.news, who.seen = lists, p.news, seen
}

// takeUp goes on from the draft, if that is further than the person has got.
func (who *person) takeUp(p *play, a *batonv1.Activity) {
	if who.job == nil {
		who.job, who.progress, who.saved = p.byID[a.Id], 0, 0
	}
	var draft struct{ Progress time.Duration }
	if a.Draft != "" {
		p.check(json.Unmarshal([]byte(a.Draft), &draft))
	}
	who.assignment, who.progress = a.Assignment, max(who.progress, draft.Progress)
	if a.State == batonv1.ActivityState_ACTIVITY_STATE_SELECTED {
		p.act(who, &batonv1.ActRequest{Activity: a.Id, Action: batonv1.Action_ACTION_START})
	}
}

// send saves or completes, and learns whether the job is still this person's.
func (who *person) send(p *play) {
	request := &batonv1.ActRequest{
		Activity: who.job.id, Action: batonv1.Action_ACTION_SAVE, Assignment: who.assignment, Data: fmt.Sprintf(`{"progress":%d}`, who.progress),
	}
	done := who.progress >= who.job.takes
	if done {
		request.Action = batonv1.Action_ACTION_COMPLETE
	}
	if answer := p.act(who, request); done || answer == nil || answer.Cached {
		who.job = nil
	}
	who.saved = who.progress
}

// respond answers one request or offer that the person has had time to think about.
func (who *person) respond(p *play) {
	for _, a := range who.lists.GetRequests() {
		if j := p.byID[a.Id]; p.now-who.seen[a.Id] >= who.responds[j.number] {
			action := batonv1.Action_ACTION_ACCEPT
			if who.refuses[j.number] {
				action = batonv1.Action_ACTION_DECLINE
			}
			p.act(who, &batonv1.ActRequest{Activity: a.Id, Action: action})
			return
		}
	}
	for _, a := range who.lists.GetAtHand() {
		if j := p.byID[a.Id]; p.now-who.seen[a.Id] >= who.responds[j.number]+reluctance*time.Duration(who.at.to(j.at)) {
			p.act(who, &batonv1.ActRequest{Activity: a.Id, Action: batonv1.Action_ACTION_CLAIM})
			return
		}
	}
}
