package contextcollector

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// refreshEvery is how often ranking is told a reporting user's whole context, though only sightings are new. That puts
// right a change that it missed because a step was set aside.
const refreshEvery = 15 * time.Minute

// outline is all that a report can change in a user's context, and that a sighting does not carry.
// It is the zero value unless the user has one device, and that is signed on.
type outline struct {
	places []string
	fixedPart
}

type fixedPart struct {
	known                                          bool
	counters                                       *batonv1.Counters // A tally replaces them.
	form, network                                  string
	finishing, signedOut, away, pushable, draining bool
	// period numbers the spell of refreshEvery in which the device was last heard.
	period int64
}

func outlineOf(user string, p *recordv1.PresenceRecord) outline {
	if len(p.Devices) != 1 || p.Devices[0].SignedOff != 0 {
		return outline{}
	}
	// Each user's spells begin at another time, or the whole fleet would be refreshed at once.
	d, offset := p.Devices[0], int64(machine.HomeOf(user))*int64(time.Millisecond)
	return outline{p.Places, fixedPart{
		true, p.Counters, d.FormFactor, d.Network, p.Finishing, p.SignedOut, d.AwaySince != 0, pushable(d), d.Drain.GetCritical(),
		(d.Heard + offset) / int64(refreshEvery),
	}}
}

// announceReport tells ranking of a report. The usual one changes only the time, the position and the charge, and then
// nothing else is looked up or sent.
func (c *collector) announceReport(user string, before outline, p *recordv1.PresenceRecord) {
	if after := outlineOf(user, p); !after.known || after.fixedPart != before.fixedPart || !slices.Equal(after.places, before.places) {
		c.announce(user, p)
		return
	}
	d := p.Devices[0]
	c.news = append(c.news, &recordv1.UserContext{
		User: user, Lat: p.Position.GetLat(), Lon: p.Position.GetLon(), PositionTime: p.PositionTime,
		Sighted: d.Heard, AppHeard: appHeard(d), Battery: charge(d),
	})
}

// charge is negative if it is unknown.
func charge(d *recordv1.DeviceRecord) float64 {
	if d.Battery == nil {
		return -1
	}
	return *d.Battery
}
