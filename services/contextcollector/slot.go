package contextcollector

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// A user's name holds no slash.
func slotKey(user, activity string) machine.Key {
	return machine.NewKey(slotKind, machine.HomeOf(user), user+"/"+activity)
}

func splitSlotKey(key machine.Key) (user, activity string) {
	user, activity, _ = strings.Cut(key.Name(), "/")
	return user, activity
}

// slot returns a user's tie to an activity, made if need be. Whoever changes it calls keep.
func (c *collector) slot(user, activity string) *recordv1.SlotRecord {
	if c.slots[user] == nil {
		c.slots[user] = map[string]*recordv1.SlotRecord{}
	}
	if c.slots[user][activity] == nil {
		c.slots[user][activity] = &recordv1.SlotRecord{}
	}
	return c.slots[user][activity]
}

// slotsOf returns a user's slots, in the order of their activities' ids.
func (c *collector) slotsOf(user string) (slots []*recordv1.SlotRecord) {
	if len(c.slots[user]) == 0 {
		return nil // Every report asks, and sorting allocates even for nothing.
	}
	for _, activity := range slices.Sorted(maps.Keys(c.slots[user])) {
		slots = append(slots, c.slots[user][activity])
	}
	return slots
}

func (c *collector) keep(s *machine.Step, user, activity string) {
	key, slot := slotKey(user, activity), c.slots[user][activity]
	if delete(c.silent, key); slot.Holding.GetSilent() {
		c.silent[key] = true
	}
	s.Gauge("baton.devices.silent", float64(len(c.silent)))
	if slot.Reservations > 0 || slot.Holding != nil {
		s.Store(key, slot)
		return
	}
	s.State.Delete(key)
	if delete(c.slots[user], activity); len(c.slots[user]) == 0 {
		delete(c.slots, user)
	}
}

// reserve is where capacity and calendars hold: every partition's claims for one user pass through here, one at a time.
func (c *collector) reserve(s *machine.Step, request *recordv1.ReserveSlot) {
	answer := &recordv1.SlotAnswer{User: request.User, Activity: request.Activity, Purpose: request.Purpose, Terms: request.Terms}
	user, p := c.directory.User(request.User), presenceOf(s, request.User)
	off, far := unavailable(p, request.Terms.GetUrgent()), people.Beyond(request.Terms, p.Position, time.Unix(0, p.PositionTime), s.Now)
	switch {
	case user == nil:
		answer.Denied = batonv1.PassedOver_REASON_NO_ROLE
	case request.Unasked && off != batonv1.PassedOver_REASON_UNSPECIFIED && !c.beforeShift(s, request):
		answer.Denied = off
	case far != batonv1.PassedOver_REASON_UNSPECIFIED:
		answer.Denied = far
	case user.Capacity > 0 && !request.NeedsNoRoom && c.takenBesides(request) >= user.Capacity:
		answer.Denied = batonv1.PassedOver_REASON_AT_CAPACITY
	default:
		answer.Denied, answer.Warnings = c.checkBooking(s, request)
	}
	if answer.Denied == batonv1.PassedOver_REASON_UNSPECIFIED {
		slot := c.slot(request.User, request.Activity)
		slot.Reserved, slot.NeedsNoRoom = request.Booking, request.NeedsNoRoom && (slot.Reservations == 0 || slot.NeedsNoRoom)
		slot.Reservations++
		c.keep(s, request.User, request.Activity)
	}
	s.Send(machine.Worklist, people.Home(request.Activity), &recordv1.WorklistInput{Input: &recordv1.WorklistInput_Slot{Slot: answer}})
}

func (c *collector) settle(s *machine.Step, settled *recordv1.SettleSlot) {
	if slot := c.slots[settled.User][settled.Activity]; slot.GetReservations() > 0 {
		if slot.Reservations--; slot.Reservations == 0 {
			slot.Reserved, slot.NeedsNoRoom = nil, false
		}
		c.keep(s, settled.User, settled.Activity)
	}
}

func (c *collector) takenBesides(request *recordv1.ReserveSlot) (taken uint32) {
	for id, slot := range c.slots[request.User] {
		occupied := occupies(slot) && (!request.Returning || slot.Holding.Appointment == nil)
		if id != request.Activity && (slot.Reservations > 0 && !slot.NeedsNoRoom || occupied) {
			taken++
		}
	}
	return taken
}

// full leaves reservations out, or every claim that loses its race would withdraw the user's other offers for a moment.
func (c *collector) full(user *batonv1.User) bool {
	if user.GetCapacity() == 0 {
		return false
	}
	var holding uint32
	for _, slot := range c.slots[user.Name] {
		if occupies(slot) {
			holding++
		}
	}
	return holding >= user.Capacity
}

func held(slot *recordv1.SlotRecord) bool { return slot.Holding.GetTie() == recordv1.Holding_TIE_HELD }

// current reports whether work is held, and is not an appointment that is still far off.
func current(slot *recordv1.SlotRecord) bool {
	return held(slot) && !slot.Holding.Appointment.GetPlanned()
}

// occupies reports whether work counts against its holder's capacity.
func occupies(slot *recordv1.SlotRecord) bool { return current(slot) && !slot.Holding.AwaitsCrew }
