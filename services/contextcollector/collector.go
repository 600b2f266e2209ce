// Package contextcollector owns each user's context, liveness, counters and capacity, at the home of the user's name.
//
// It also owns how long a silent holder is waited for, and what is pushed to a locked phone.
//
// In come heartbeats, beacons and the results of pushes from the gateways, and from the worklist what each user holds,
// does and should be told. Out go changes of context to ranking, listening time to ranking and delegation,
// orders to push to the gateways, and to the worklist news of holders and the answers to its requests for a slot.
package contextcollector

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/listening"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// The kinds of record. A slot's timer is its holder's silence, a tally's the expiry of its oldest hour, a push record's
// its next order, and that of a place's lessons their expiry.
const (
	presenceKind = 'p'
	tallyKind    = 't'
	slotKind     = 's'
	clockKind    = 'c'
	pushKind     = 'u'
	serialKind   = 'n'
	lessonKind   = 'l'
	// These are only timers: a device's next check, the end of its time to answer a push, and a user's next change of duty.
	dutyKind   = 'd'
	checkKind  = 'k'
	answerKind = 'a'
	// bookingKind is only a timer too: the end of the time that a slot's work has booked.
	bookingKind = 'b'
)

var clockKey = machine.SharedKey(clockKind, "")

func userKey(kind byte, user string) machine.Key {
	return machine.NewKey(kind, machine.HomeOf(user), user)
}

type collector struct {
	directory *directory.View
	clock     listening.Clock
	// slots mirrors the slot records, by user and then by activity.
	slots map[string]map[string]*recordv1.SlotRecord
	// silent has the keys of the slots whose holders are.
	silent map[machine.Key]bool
	// news is what ranking is to hear at the end of the step.
	news []*recordv1.UserContext
}

// New returns the context collector.
func New() machine.Factory {
	return func() machine.Machine {
		return &collector{slots: map[string]map[string]*recordv1.SlotRecord{}, silent: map[machine.Key]bool{}}
	}
}

func (c *collector) Start(s *machine.Step) (err error) {
	c.clock.Time = &recordv1.ListeningTime{}
	s.Load(clockKey, c.clock.Time)
	for key, data := range s.State.All(slotKind) {
		user, activity := splitSlotKey(key)
		slot := c.slot(user, activity)
		if machine.Unpack(data, slot); slot.Holding.GetSilent() {
			c.silent[key] = true
		}
	}
	s.Gauge("baton.devices.silent", float64(len(c.silent)))
	c.directory, err = directory.Load(s.State, nil)
	return err
}

func (c *collector) Handle(s *machine.Step, data []byte) error {
	var input recordv1.ContextCollectorInput
	if err := proto.Unmarshal(data, &input); err != nil {
		return err
	}
	defer c.tellRanking(s)
	switch in := input.Input.(type) {
	case *recordv1.ContextCollectorInput_Heartbeats:
		c.heartbeats(s, in.Heartbeats.Heartbeats)
	case *recordv1.ContextCollectorInput_Unbroken:
		c.heartbeat(s, in.Unbroken, true)
	case *recordv1.ContextCollectorInput_Alert:
		c.alert(s, in.Alert)
	case *recordv1.ContextCollectorInput_PushResult:
		c.pushResult(s, in.PushResult)
	case *recordv1.ContextCollectorInput_Lesson:
		keepLesson(s, in.Lesson)
	case *recordv1.ContextCollectorInput_Beacon:
		c.beacon(s, in.Beacon)
	case *recordv1.ContextCollectorInput_Directory:
		c.register(s, in.Directory)
	case *recordv1.ContextCollectorInput_UpdateUsers:
		c.updateUsers(s, in.UpdateUsers)
	case *recordv1.ContextCollectorInput_Command:
		c.command(s, in.Command)
	case *recordv1.ContextCollectorInput_Reserve:
		c.reserve(s, in.Reserve)
	case *recordv1.ContextCollectorInput_Settle:
		c.settle(s, in.Settle)
	case *recordv1.ContextCollectorInput_Holding:
		c.hold(s, in.Holding)
	case *recordv1.ContextCollectorInput_Conduct:
		c.conduct(s, in.Conduct)
	case *recordv1.ContextCollectorInput_Resend:
		c.resend(s, in.Resend)
	default:
		return fmt.Errorf("unknown input %T", in)
	}
	return nil
}

// Describe implements machine.Describer.
func (*collector) Describe(input []byte) string {
	return machine.KindOf(input, &recordv1.ContextCollectorInput{})
}

func (c *collector) Fire(s *machine.Step, timer machine.Key) {
	switch timer.Kind() {
	case slotKind:
		user, activity := splitSlotKey(timer)
		c.watch(s, c.slots[user][activity].GetHolding(), presenceOf(s, user))
	case pushKind, checkKind, answerKind:
		user, _, _ := strings.Cut(timer.Name(), "/")
		c.changePushes(s, user, nil)
	case dutyKind:
		c.followShifts(s, timer.Name(), presenceOf(s, timer.Name()))
	case bookingKind:
		user, _ := splitSlotKey(timer)
		c.announceCalendar(s, user)
	case lessonKind:
		s.State.Delete(timer)
	case tallyKind:
		c.expire(s, timer.Name())
	}
	c.tellRanking(s)
}

// beacon moves listening time on. Ranking and delegation learn it only here, so a stopped collector stops their clocks.
func (c *collector) beacon(s *machine.Step, beacon *recordv1.Beacon) {
	moved := c.clock.Hear(s.Now, beacon.Covers.AsDuration())
	if moved == c.clock {
		return
	}
	c.clock = moved
	s.Store(clockKey, moved.Time)
	s.Broadcast(machine.Ranking, forRanking(&recordv1.UserContexts{Source: uint32(s.Partition), Listening: moved.Time}))
	s.SendToPartition(machine.Delegation, s.Partition,
		&recordv1.DelegationInput{Input: &recordv1.DelegationInput_Listening{Listening: moved.Time}})
	listening.Wake(s, c)
}

func (c *collector) register(s *machine.Step, entry *recordv1.DirectoryEntry) {
	var removed []string
	for _, name := range entry.Removed {
		if c.directory.User(name) != nil && livesHere(s, name) {
			removed = append(removed, name)
		}
	}
	if !c.directory.Follow(s, entry) {
		return
	}
	// In a step of its own, so that a fault there cannot undo the entry.
	update := &recordv1.DirectoryEntry{Removed: removed, Revocation: entry.Revocation, Users: entry.Users}
	s.FollowUp(&recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_UpdateUsers{UpdateUsers: update}})
}

// signOutEverywhere is for a user whose tokens have all ended.
func (c *collector) signOutEverywhere(s *machine.Step, user string) {
	if !livesHere(s, user) {
		return
	}
	p := presenceOf(s, user)
	unsubscribe(s, user, p, every)
	// No app of theirs can see an offer now. Work in hand waits out its silence, in case they get a new token.
	p.SignedOut = true
	if len(p.Devices) > 0 {
		signOff(s, user, p, "")
	}
	c.save(s, user, p)
	c.rewatch(s, user, p)
}

func (c *collector) updateUsers(s *machine.Step, entry *recordv1.DirectoryEntry) {
	for _, name := range entry.Removed {
		forgetTally(s, name)
		unsubscribe(s, name, presenceOf(s, name), every)
		s.State.Delete(userKey(presenceKind, name))
		s.State.CancelTimer(userKey(dutyKind, name))
		c.news = append(c.news, &recordv1.UserContext{User: name})
	}
	if entry.Revocation.GetEveryone() {
		for _, user := range c.directory.Users() {
			c.signOutEverywhere(s, user.Name)
		}
	} else if bearer := entry.Revocation.GetBearer(); c.directory.User(bearer) != nil {
		c.signOutEverywhere(s, bearer)
	}
	for _, user := range entry.Users {
		if c.directory.User(user.Name) != nil && livesHere(s, user.Name) {
			c.followShifts(s, user.Name, presenceOf(s, user.Name))
			c.reviewCalendar(s, user.Name)
		}
	}
}

func livesHere(s *machine.Step, user string) bool {
	return machine.HomeOf(user).Partition(s.Partitions) == s.Partition
}
