package contextcollector

import (
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func (c *collector) hold(s *machine.Step, h *batonv1.Holding) {
	user, p := c.directory.User(h.User), presenceOf(s, h.User)
	wasFull := c.full(user)
	slot := c.slot(h.User, h.Activity)
	slot.Holding = h
	if h.Tie == batonv1.Holding_TIE_UNSPECIFIED {
		slot.Holding = nil
	}
	c.keep(s, h.User, h.Activity)
	s.State.CancelTimer(slotKey(h.User, h.Activity))
	if c.full(user) != wasFull {
		c.announce(h.User, p)
	}

	// The device may have reported, or signed off, while this message was on its way.
	switch {
	case held(slot) && signedOff(p, h.Device) > h.Since:
		tellWorklist(s, h, batonv1.HolderNews_KIND_SIGNED_OFF, 0)
	case h.Silent && lastReport(p, h.Device) > h.LastReport:
		c.announceReturn(s, h, p)
	default:
		c.watch(s, h, p)
	}
}

// watch announces a holder's silence, or sets a timer for when it could next be due. Reports do not move that timer,
// which is most of why they are cheap.
func (c *collector) watch(s *machine.Step, h *batonv1.Holding, p *batonv1.PresenceRecord) {
	if h.GetTie() != batonv1.Holding_TIE_HELD || h.Silent {
		return
	}
	last := lastReport(p, h.Device)
	if c.clock.Await(s, slotKey(h.User, h.Activity), max(h.Since, last), time.Duration(h.Limit)) {
		h.Silent, h.LastReport = true, last
		c.keep(s, h.User, h.Activity)
		tellWorklist(s, h, batonv1.HolderNews_KIND_SILENT, last)
	}
}

// announceReturns tells of each silence that a report from a device ends.
func (c *collector) announceReturns(s *machine.Step, user, device string, p *batonv1.PresenceRecord) {
	var ended []string
	for activity, slot := range c.slots[user] {
		if h := slot.Holding; h.GetSilent() && (device == "" || h.Device == "" || h.Device == device) {
			ended = append(ended, activity)
		}
	}
	slices.Sort(ended)
	for _, activity := range ended {
		c.announceReturn(s, c.slots[user][activity].Holding, p)
	}
}

func (c *collector) announceReturn(s *machine.Step, h *batonv1.Holding, p *batonv1.PresenceRecord) {
	h.Silent = false
	c.keep(s, h.User, h.Activity)
	tellWorklist(s, h, batonv1.HolderNews_KIND_BACK, lastReport(p, h.Device))
}

// announceSignOff tells of each activity that has no device left to keep it alive.
func (c *collector) announceSignOff(s *machine.Step, user, device string, p *batonv1.PresenceRecord) {
	for _, activity := range slices.Sorted(maps.Keys(c.slots[user])) {
		slot := c.slots[user][activity]
		if held(slot) && (device == "" || signedOff(p, slot.Holding.Device) >= slot.Holding.Since) {
			tellWorklist(s, slot.Holding, batonv1.HolderNews_KIND_SIGNED_OFF, 0)
		}
	}
}

// lastReport returns when a device last showed life. The empty name stands for any device.
func lastReport(p *batonv1.PresenceRecord, device string) int64 {
	last := p.HeardUnnamed
	for _, d := range p.Devices {
		if device == "" || d.Name == device {
			last = max(last, d.Heard)
		}
	}
	return last
}

// signedOff returns when a device signed off, or 0 if it has not. The empty name stands for the last of them all.
func signedOff(p *batonv1.PresenceRecord, device string) (at int64) {
	for _, d := range p.Devices {
		if device != "" && d.Name != device {
			continue
		}
		if d.SignedOff == 0 {
			return 0
		}
		at = max(at, d.SignedOff)
	}
	return at
}

func tellWorklist(s *machine.Step, h *batonv1.Holding, kind batonv1.HolderNews_Kind, lastReport int64) {
	news := &batonv1.HolderNews{Activity: h.Activity, Watch: h.Watch, Kind: kind, LastReport: lastReport}
	s.Send(machine.Worklist, people.Home(h.Activity), &batonv1.WorklistInput{Input: &batonv1.WorklistInput_Holder{Holder: news}})
}
