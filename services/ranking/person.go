package ranking

import (
	"math"
	"slices"
	"time"

	"github.com/golang/geo/s2"

	"github.com/baton/baton/internal/domain/calendar"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/setting"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// score is a rank or one of its terms, in millionths, so that sums which are equal on paper are a tie here too.
type score int64

const unit = 1_000_000

func scoreOf(x float64) score  { return score(math.Round(x * unit)) }
func (s score) float() float64 { return float64(s) / unit }

// words is a set of form factors or of networks. A device has one, or else unknown.
type words uint8

const (
	unknown  words = 1 << 7
	anything words = math.MaxUint8
)

func wordOf(word string, known []string) words {
	if at := slices.Index(known, word); at >= 0 {
		return 1 << at
	}
	return unknown
}

// allowing returns the filter for a list of words. No list allows anything, and a value never known passes any.
func allowing(list, known []string) words {
	if len(list) == 0 {
		return anything
	}
	allowed := unknown
	for _, word := range list {
		allowed |= wordOf(word, known)
	}
	return allowed
}

// always stands for when a device was heard if a push can reach it at any time. Any span can still be added to it.
const always = math.MaxInt64 - 20*365*24*int64(time.Hour)

type device struct {
	heard          int64   // 0 if it is signed off
	appHeard       int64   // the same for its app alone; 0 if that is in the background, and no push can reach it
	battery        float64 // negative if unknown
	form, network  words
	away, draining bool
}

// context is what the collector last said of a user.
type context struct {
	source        int // the collector's partition, whose listening time judges the user's silence
	roles, places []string
	// profile has the skills and territories, and is nil if there are none.
	profile  *batonv1.User
	duty     batonv1.Duty
	full     bool
	position s2.Point
	fixed    int64 // when the position was read; 0 if there is none
	devices  []device
	counters *batonv1.Counters
	calendar calendar.Calendar
	// shifts is what the calendar's schedule was parsed from.
	shifts *batonv1.Shifts
	// penalty is the rank without its location value.
	penalty score
}

func newContext(source int, user *recordv1.UserContext) context {
	c := context{
		source: source, roles: user.Roles, places: user.Places, profile: user.Profile, duty: user.Duty, full: user.AtCapacity,
		counters: user.Counters, devices: make([]device, 0, len(user.Devices)),
	}
	if user.OffDuty && people.OnDuty(c.duty) {
		c.duty = batonv1.Duty_DUTY_OFF
	}
	c.takePosition(user)
	for _, d := range user.Devices {
		heard, appHeard := d.Heard, d.AppHeard
		if d.Pushable {
			heard, appHeard = always, always
		}
		form, network := wordOf(d.FormFactor, setting.FormFactors), wordOf(d.Network, setting.Networks)
		c.devices = append(c.devices, device{heard, appHeard, d.Battery, form, network, d.Away, d.Draining})
	}
	if len(c.devices) == 0 {
		c.devices = append(c.devices, device{battery: -1, form: unknown, network: unknown})
	}
	n := c.counters
	c.penalty = c.delegationBehaviour() + unit*score(n.GetConnectionLosses()+n.GetLowBatteryClaims()+n.GetInstantShutdowns())
	return c
}

func (c *context) takePosition(user *recordv1.UserContext) {
	if c.fixed, c.position = user.PositionTime, (s2.Point{}); c.fixed != 0 {
		c.position = s2.PointFromLatLng(s2.LatLngFromDegrees(user.Lat, user.Lon))
	}
}

// sighted returns the context after a sighting.
func (c *context) sighted(sighting *recordv1.UserContext) context {
	after, d := *c, c.devices[0]
	if d.battery = sighting.Battery; d.heard != always {
		d.heard, d.appHeard = sighting.Sighted, sighting.AppHeard
	}
	after.devices = []device{d}
	after.takePosition(sighting)
	return after
}

func (c *context) delegationBehaviour() score {
	if c.counters.GetClaims() == 0 {
		return 0
	}
	return scoreOf(float64(c.counters.TakenOver) / float64(c.counters.Claims))
}

func (c *context) available() bool { return people.OnDuty(c.duty) && !c.full }
func (c *context) onCall() bool    { return c.duty == batonv1.Duty_DUTY_ON_CALL }

func (c *context) located(now time.Time) bool {
	return c.fixed != 0 && now.UnixNano()-c.fixed <= int64(people.PositionLife)
}

// heard returns when a device that has not signed off last showed life, or 0.
func (c *context) heard() (last int64) {
	for _, d := range c.devices {
		last = max(last, d.heard)
	}
	return last
}

// away reports whether the app is in the background on the device that was last heard.
func (c *context) away() bool { return len(c.devices) > 0 && c.devices[0].away }

func (c *context) forms() (all words) {
	for _, d := range c.devices {
		all |= d.form
	}
	return all
}

// person is a user in the view.
type person struct {
	name string
	context
	cell s2.CellID // 0 unless the person is seated by position
	// depth is no less than the level of any leaf that holds the person.
	depth uint8
	// quiet is set once a search has found the person unreachable, and until the next report.
	quiet bool
	// missed is set once an offer to the person has been flagged as out of reach, and until the next report.
	missed bool
	pools  []*pool
}
