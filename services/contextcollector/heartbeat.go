package contextcollector

import (
	"slices"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// mostDevices bounds a user's record, which every report rewrites. The one heard longest ago makes way.
const mostDevices = 16

func (c *collector) heartbeats(s *machine.Step, reports []*batonv1.Heartbeat) {
	for _, report := range reports {
		switch {
		case !livesHere(s, report.User):
			s.Send(machine.ContextCollector, machine.HomeOf(report.User), &recordv1.ContextCollectorInput{
				Input: &recordv1.ContextCollectorInput_Heartbeats{Heartbeats: &batonv1.Heartbeats{Heartbeats: []*batonv1.Heartbeat{report}}},
			})
		case c.directory.Kind(report.User) != directory.UserKind:
			dropped(s, "user")
		case len(report.Device) > people.LongestName:
			dropped(s, "device")
		default:
			c.heartbeat(s, report, false)
		}
	}
}

func (c *collector) heartbeat(s *machine.Step, report *batonv1.Heartbeat, unbroken bool) {
	s.Count("baton.heartbeats", 1)
	user, p, now := report.User, presenceOf(s, report.User), s.Now.UnixNano()
	before := outlineOf(user, p)
	device := reporter(s, p, report)
	if report.InstantShutdown {
		c.shutDown(s, user, p, device)
		return
	}
	for _, fault := range people.Clean(report) {
		dropped(s, fault.Path)
	}
	read := readAt(s, report)
	// With several devices, a boot id that names none could be any one's.
	identified := report.Device != "" || len(p.Devices) == 1
	restarted := identified && rebooted(device, report.Boot, read)
	if restarted {
		tally(s, user, p, &batonv1.Counters{InstantShutdowns: 1})
	}
	c.learnFromReport(s, device, restarted || device.ShutDown, unbroken)
	showLife(p, device, report.Device == "", now)
	takeAway(p, device, report, read, now)
	p.SignedOut = false
	if report.Tracker == "" {
		p.Finishing = report.Finishing
	}
	takeBattery(device, report, read, unbroken)
	takePosition(p, report, read)
	takeValues(p, device, report, read)
	c.push(s, user, p, func(d *recordv1.DeviceRecord, screen lockScreen) {
		// The app shows its lists, and clears the lock screen itself.
		if d.InFront == now && d.AwaySince == 0 {
			screen.Notifications, screen.Offers = nil, nil
		}
	})
	s.Store(userKey(presenceKind, user), p)
	if c.announceReport(user, before, p); unbroken && len(c.news) > 0 {
		c.news[len(c.news)-1].Unbroken = true
	}
	c.followReport(s, p, report)
}

func (c *collector) shutDown(s *machine.Step, user string, p *recordv1.PresenceRecord, device *recordv1.DeviceRecord) {
	if !device.ShutDown && device.SignedOff == 0 {
		tally(s, user, p, &batonv1.Counters{InstantShutdowns: 1})
	}
	// The new boot id that follows is the same shutdown.
	device.ShutDown, device.Boot, device.BootTime, device.AwaySince = true, "", s.Now.UnixNano(), 0
	c.push(s, user, p, nil)
	c.save(s, user, p)
	c.rewatch(s, user, p)
}

// reporter returns the record of the device that sent a report, and puts it first. One that gave no name is taken
// for the one last heard, unless it says that it is away: that must not be put down to another device.
func reporter(s *machine.Step, p *recordv1.PresenceRecord, report *batonv1.Heartbeat) *recordv1.DeviceRecord {
	if report.Device == "" && !report.Away && len(p.Devices) > 0 {
		return p.Devices[0]
	}
	return named(s, report.User, p, report.Device)
}

// named returns the record of a device, made if need be, and puts it first.
func named(s *machine.Step, user string, p *recordv1.PresenceRecord, name string) *recordv1.DeviceRecord {
	at := slices.IndexFunc(p.Devices, func(d *recordv1.DeviceRecord) bool { return d.Name == name })
	if at < 0 {
		if len(p.Devices) >= mostDevices {
			endSubscription(s, user, p, p.Devices[mostDevices-1])
		}
		p.Devices = append(p.Devices[:min(len(p.Devices), mostDevices-1)], &recordv1.DeviceRecord{Name: name})
		at = len(p.Devices) - 1
	}
	device := p.Devices[at]
	copy(p.Devices[1:], p.Devices[:at])
	p.Devices[0] = device
	return device
}

func showLife(p *recordv1.PresenceRecord, device *recordv1.DeviceRecord, forAll bool, now int64) {
	device.SignedOff, device.ShutDown = 0, false
	if forAll {
		p.HeardUnnamed = now
	}
	for _, d := range p.Devices {
		if d == device || forAll && d.SignedOff == 0 {
			d.Heard, d.Silence, d.Pushed, d.Unresponsive, d.Checks, d.Checked = now, nil, 0, false, 0, 0
		}
	}
}

// readAt returns when a report's values were read: its own time, capped at its receipt.
func readAt(s *machine.Step, report *batonv1.Heartbeat) int64 {
	if t := report.Time; t.IsValid() && t.Seconds > 0 && t.AsTime().Before(s.Now) {
		return t.AsTime().UnixNano()
	}
	return s.Now.UnixNano()
}

// takeValues keeps each value that is known, unless a newer report has given it already.
func takeValues(p *recordv1.PresenceRecord, device *recordv1.DeviceRecord, report *batonv1.Heartbeat, read int64) {
	if report.Tracker != "" {
		device.Tracker, device.TokenExpires = report.Tracker, 0
		if report.TokenExpires != nil {
			device.TokenExpires = report.TokenExpires.AsTime().UnixNano()
		}
	}
	if report.FormFactor != "" && read >= device.FormFactorTime {
		device.FormFactor, device.FormFactorTime = report.FormFactor, read
	}
	if report.Network != "" && read >= device.NetworkTime {
		device.Network, device.NetworkTime = report.Network, read
	}
	if report.Places != nil && read >= p.PlacesTime {
		p.Places, p.PlacesTime = report.Places.Names, read
	}
}

// rebooted takes a boot id, and reports whether it follows another. Signing off forgets the one before.
func rebooted(device *recordv1.DeviceRecord, boot string, read int64) bool {
	if boot == "" || read < device.BootTime {
		return false
	}
	before := device.Boot
	device.Boot, device.BootTime = boot, read
	return before != "" && before != boot
}

func dropped(s *machine.Step, field string) { s.Count("baton.heartbeats.dropped", 1, "field", field) }
