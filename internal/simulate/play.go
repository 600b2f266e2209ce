package simulate

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/internal/sandbox"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	tick = 10 * time.Second
	// longestDay ends a day on which the work cannot be finished.
	longestDay = 24 * time.Hour
	// blip is the longest loss of touch that is no exception.
	blip = 90 * time.Second
	role = "Technician"
)

// job is an order, and what the activity's story has said of it so far.
type job struct {
	order
	id              string
	number          int
	holder          *person
	claimed         time.Duration
	backedUp, ended bool
	// lostBy is whom it was last withdrawn from, and able whether they could have gone on.
	lostBy *person
	able   bool
	// outOfTouch runs from when its holder loses contact until someone who is in contact holds it.
	outOfTouch time.Duration
	cutOff     *person
	// worked is everyone's time on it, added up.
	worked time.Duration
}

// play is one day under one policy.
type play struct {
	*day
	policy
	baton  *sandbox.Baton
	now    time.Duration
	people []*person
	named  map[string]*person
	jobs   []*job
	byID   map[string]*job
	// news counts the changes that make phones look at their lists again.
	news int
	tally
	err error
}

func (d *day) play(ctx context.Context, under policy) (tally, error) {
	baton, err := sandbox.New(ctx, sandbox.Options{})
	if err != nil {
		return tally{}, err
	}
	p := &play{day: d, policy: under, baton: baton, named: map[string]*person{}, byID: map[string]*job{}}
	var staff directory.Change
	for n := range d.fates {
		who := newPerson("p"+strconv.Itoa(n), &d.fates[n])
		p.people, p.named[who.name] = append(p.people, who), who
		staff.Users = append(staff.Users, &batonv1.User{Name: who.name, Roles: []string{role}, Capacity: 1})
	}
	for p.err = baton.Change(staff); p.err == nil && p.finished < len(d.orders); p.now += tick {
		if p.now == longestDay {
			return tally{}, fmt.Errorf("%d jobs were still open after %v hours: give more people or fewer jobs", len(d.orders)-p.finished, longestDay.Hours())
		}
		p.step()
	}
	return p.tally, p.err
}

func (p *play) step() {
	for len(p.jobs) < len(p.orders) && p.orders[len(p.jobs)].arrives <= p.now {
		p.create(len(p.jobs))
	}
	// Who goes first takes turns, so that nobody wins every tie.
	for n := range p.people {
		p.follow()
		p.people[(n+int(p.now/tick))%len(p.people)].live(p)
	}
	p.follow()
	for _, j := range p.jobs {
		p.watch(j)
		if !j.ended && p.releases(j, p.now) {
			p.operate(&batonv1.ActivityCommand{Command: &batonv1.ActivityCommand_Release{Release: &batonv1.ReleaseActivityRequest{Id: j.id}}})
		}
	}
	p.check(p.baton.Wait(tick))
}

func (p *play) create(number int) {
	j := &job{order: p.orders[number], number: number}
	request := &batonv1.CreateActivityRequest{IdempotencyKey: strconv.Itoa(number), Type: "Job", Role: role, Context: p.context(p.day, j.order)}
	j.id = p.operate(&batonv1.ActivityCommand{Command: &batonv1.ActivityCommand_Create{Create: request}}).GetId()
	p.jobs, p.byID[j.id] = append(p.jobs, j), j
}

func (p *play) operate(command *batonv1.ActivityCommand) *batonv1.Activity {
	command.Caller, command.Operator = "dispatcher", true
	activity, err := p.baton.Operate(command)
	p.check(err)
	return activity
}

// act returns nil if the command is refused, as a claim is when someone else was quicker.
func (p *play) act(who *person, request *batonv1.ActRequest) *batonv1.ActResponse {
	answer, err := p.baton.Act(who.name, request)
	if _, refused := errors.AsType[*refusal.Error](err); !refused {
		p.check(err)
	}
	return answer
}

func (p *play) check(err error) {
	if p.err == nil {
		p.err = err
	}
}

// follow reads the history that the machines have written.
func (p *play) follow() {
	for _, written := range p.baton.Drain().History {
		if e, ok := written.(*batonv1.ActivityEntry); ok && e.Kind != batonv1.ActivityEntry_KIND_SAVED {
			p.news++
			p.note(p.byID[e.Activity], e)
		}
	}
}

func (p *play) note(j *job, e *batonv1.ActivityEntry) {
	j.backedUp = e.State == batonv1.ActivityState_ACTIVITY_STATE_BACKED_UP
	switch who := p.named[e.User]; e.Kind {
	case batonv1.ActivityEntry_KIND_CLAIMED, batonv1.ActivityEntry_KIND_ACCEPTED, batonv1.ActivityEntry_KIND_RETURNED:
		if j.able && j.lostBy != who {
			p.needless++
		}
		j.holder, j.claimed, j.able = who, p.now, false
	case batonv1.ActivityEntry_KIND_DELEGATED, batonv1.ActivityEntry_KIND_RELEASED:
		if j.holder = nil; who != nil {
			j.lostBy, j.able = who, who.on
		}
	case batonv1.ActivityEntry_KIND_COMPLETED:
		j.holder, j.ended = nil, true
		p.finished++
		p.finishing += p.now - j.arrives
	}
}

// watch measures exceptions by what really happened, and not by what any policy noticed.
func (p *play) watch(j *job) {
	switch {
	case j.ended, j.holder != nil && j.holder.online:
		// A hand-over counts however quick it was, or a policy could hide its exceptions by its speed.
		if j.outOfTouch > blip || j.cutOff != nil && j.holder != nil && j.holder != j.cutOff {
			p.exceptions++
			p.recovering += j.outOfTouch
		}
		j.outOfTouch, j.cutOff = 0, nil
	case j.cutOff != nil:
		j.outOfTouch += tick
	case j.holder != nil:
		j.outOfTouch, j.cutOff = tick, j.holder
	}
}
