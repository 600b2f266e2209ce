package contextcollector

import (
	"slices"

	"github.com/baton/baton/internal/machine"
	"github.com/baton/baton/internal/people"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// mostDevices bounds a user's record, which every report rewrites. The one heard longest ago makes way.
const mostDevices = 16

func (c *collector) heartbeats(s *machine.Step, reports []*batonv1.Heartbeat) {
	for _, report := range reports {
		switch {
		case !livesHere(s, report.User):
			s.Send(machine.ContextCollector, machine.HomeOf(report.User), &batonv1.ContextCollectorInput{
				Input: &batonv1.ContextCollectorInput_Heartbeats{Heartbeats: &batonv1.Heartbeats{Heartbeats: []*batonv1.Heartbeat{report}}},
			})
		case c.directory.User(report.User) == nil:
			dropped(s, "user")
		case len(report.Device) > people.LongestName:
			dropped(s, "device")
		default:
			c.heartbeat(s, report)
		}
	}
}

func (c *collector) heartbeat(s *machine.Step, report *batonv1.Heartbeat) {
	s.Count("baton.heartbeats", 1)
	p := presenceOf(s, report.User)
	device := reporter(p, report.Device)
	if report.InstantShutdown {
		if !device.ShutDown && device.SignedOff == 0 {
			tally(s, report.User, p, &batonv1.Counters{InstantShutdowns: 1})
		}
		// The new boot id that follows is the same shutdown.
		device.ShutDown, device.Boot, device.BootTime = true, "", s.Now.UnixNano()
		c.save(s, report.User, p)
		return
	}
	for _, fault := range people.Clean(report) {
		dropped(s, fault.Path)
	}
	read := readAt(s, report)
	showLife(p, device, report.Device == "", s.Now.UnixNano())
	takeValues(p, device, report, read)
	// With several devices, a boot id that names none could be any one's.
	if identified := report.Device != "" || len(p.Devices) == 1; identified && rebooted(device, report.Boot, read) {
		tally(s, report.User, p, &batonv1.Counters{InstantShutdowns: 1})
	}
	c.save(s, report.User, p)
	c.announceReturns(s, report.User, report.Device, p)
}

// reporter returns the record of the named device, or of the one last heard if none is named, and puts it first.
func reporter(p *batonv1.PresenceRecord, name string) *batonv1.DeviceRecord {
	at := slices.IndexFunc(p.Devices, func(d *batonv1.DeviceRecord) bool { return name == "" || d.Name == name })
	if at < 0 {
		p.Devices = append(p.Devices[:min(len(p.Devices), mostDevices-1)], &batonv1.DeviceRecord{Name: name})
		at = len(p.Devices) - 1
	}
	device := p.Devices[at]
	copy(p.Devices[1:], p.Devices[:at])
	p.Devices[0] = device
	return device
}

func showLife(p *batonv1.PresenceRecord, device *batonv1.DeviceRecord, forAll bool, now int64) {
	device.Heard, device.SignedOff, device.ShutDown = now, 0, false
	if !forAll {
		return
	}
	p.HeardUnnamed = now
	for _, other := range p.Devices {
		if other.SignedOff == 0 {
			other.Heard = now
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
func takeValues(p *batonv1.PresenceRecord, device *batonv1.DeviceRecord, report *batonv1.Heartbeat, read int64) {
	if report.Battery != nil && read >= device.BatteryTime {
		device.Battery, device.BatteryTime = report.Battery, read
	}
	if report.FormFactor != "" && read >= device.FormFactorTime {
		device.FormFactor, device.FormFactorTime = report.FormFactor, read
	}
	if report.Network != "" && read >= device.NetworkTime {
		device.Network, device.NetworkTime = report.Network, read
	}
	if report.Lat != nil && read >= p.PositionTime {
		p.Position, p.PositionTime = &batonv1.Point{Lat: *report.Lat, Lon: *report.Lon}, read
	}
	if report.Places != nil && read >= p.PlacesTime {
		p.Places, p.PlacesTime = report.Places.Names, read
	}
}

// rebooted takes a boot id, and reports whether it follows another. Signing off forgets the one before.
func rebooted(device *batonv1.DeviceRecord, boot string, read int64) bool {
	if boot == "" || read < device.BootTime {
		return false
	}
	before := device.Boot
	device.Boot, device.BootTime = boot, read
	return before != "" && before != boot
}

func dropped(s *machine.Step, field string) { s.Count("baton.heartbeats.dropped", 1, "field", field) }
