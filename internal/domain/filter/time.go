package filter

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/timezone"
)

// span is what a text names: a day or a month, or an instant, which ends where it starts.
type span struct{ start, end time.Time }

// calendar reads times in a zone.
type calendar struct {
	zone *time.Location
	// assumed is set if nobody chose the zone. UTC will then do for whole days, but not for a time of day.
	assumed bool
	now     time.Time
}

func newCalendar(zone string, now time.Time) (calendar, error) {
	location, err := timezone.Named(cmp.Or(zone, "UTC"))
	if err != nil {
		return calendar{}, fmt.Errorf("%.60q is no time zone; write one such as Europe/Berlin or UTC", zone)
	}
	return calendar{location, zone == "", now.In(location)}, nil
}

const day = 24 * time.Hour

var (
	dateLayouts  = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2-Jan-2006"}
	monthLayouts = []string{"2006-01", "Jan 2006", "January 2006"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}

	dayFirstOrNot = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?\b`)
	// dateAndClock takes a space for the sign of an offset, which is what a + becomes in a URL.
	dateAndClock = regexp.MustCompile(`(?i)^(.+?)[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)(?: ?(Z|UTC|GMT)|(?: ?(?:UTC|GMT)?([-+])| )([01]\d|2[0-3]):?([0-5]\d)?)?$`)
	timeAgo      = regexp.MustCompile(`^-?(\d{1,6}) ?([A-Za-z]+)(?: (?i:ago))?$`)

	units = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

func (c calendar) parse(written string) (span, error) {
	text := strings.Join(strings.Fields(strings.ReplaceAll(written, ", ", " ")), " ")
	if at, ok := c.relative(text); ok {
		return span{at, at}, nil
	}
	if date, ok := c.date(text); ok {
		return span{c.midnight(date), c.midnight(date.AddDate(0, 0, 1))}, nil
	}
	if month, ok := parseAny(monthLayouts, text); ok {
		return span{c.midnight(month), c.midnight(month.AddDate(0, 1, 0))}, nil
	}
	if parts := dateAndClock.FindStringSubmatch(text); parts != nil {
		date, isDate := c.date(parts[1])
		clock, isClock := parseAny(clockLayouts, strings.ToUpper(strings.ReplaceAll(parts[2], " ", "")))
		if isDate && isClock {
			wall := time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC)
			at, err := c.instant(text, wall, parts[3:])
			return span{at, at}, err
		}
	}
	if dayFirstOrNot.MatchString(text) {
		return span{}, fmt.Errorf("%.60q does not begin with its year, and countries differ on which part is the day; write it like 2030-01-31", written)
	}
	return span{}, fmt.Errorf("%.60q is no date or time; write it like 2030-01-31, 2030-01, 2030-01-31T09:00+01:00, yesterday or 7d", written)
}

// Moment reads a date with a time of day, in a zone that may be empty if the text has an offset. It refuses what only a
// search can mean: a whole day, or a while ago.
func Moment(written, zone string, now time.Time) (time.Time, error) {
	c, err := newCalendar(zone, now)
	if err != nil {
		return time.Time{}, err
	}
	if !dateAndClock.MatchString(strings.Join(strings.Fields(written), " ")) {
		return time.Time{}, fmt.Errorf(`%.60q is not a date with a time of day; write it like 2030-01-31T09:00+01:00 or "tomorrow 09:00"`, written)
	}
	at, err := c.parse(written)
	return at.start, err
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// relative reads "now", and a length of time that leads up to it.
func (c calendar) relative(text string) (time.Time, bool) {
	if strings.EqualFold(text, "now") {
		return c.now, true
	}
	// An M alone may well mean months.
	if parts := timeAgo.FindStringSubmatch(text); parts != nil && parts[2] != "M" {
		n, _ := strconv.ParseInt(parts[1], 10, 64)
		name := strings.ToLower(parts[2])
		if len(name) > 2 {
			name = strings.TrimSuffix(name, "s")
		}
		if unit, known := units[name]; known {
			at := time.Unix(c.now.Unix()-n*int64(unit/time.Second), int64(c.now.Nanosecond()))
			return at, at.Year() > 1
		}
	}
	length, err := time.ParseDuration(strings.TrimPrefix(strings.TrimSuffix(text, " ago"), "-"))
	return c.now.Add(-length), err == nil && length > 0 && !strings.HasPrefix(text, "+")
}

// date returns a day of the calendar as its midnight in UTC.
func (c calendar) date(text string) (time.Time, bool) {
	today := time.Date(c.now.Year(), c.now.Month(), c.now.Day(), 0, 0, 0, 0, time.UTC)
	switch strings.ToLower(text) {
	case "today":
		return today, true
	case "yesterday":
		return today.Add(-day), true
	case "tomorrow":
		return today.Add(day), true
	}
	return parseAny(dateLayouts, text)
}

// midnight returns the first instant of a day, which is later than 00:00 where the clocks skip that.
func (c calendar) midnight(date time.Time) time.Time {
	if found := c.whenClocksShow(date); len(found) > 0 {
		return found[0]
	}
	return date.Add(-c.offset(date.Add(-day)))
}

// instant places a reading of the clock. The suffix has a name for UTC, and an offset's sign, hours and minutes.
func (c calendar) instant(text string, wall time.Time, suffix []string) (time.Time, error) {
	if suffix[0]+suffix[2] != "" {
		hours, _ := strconv.Atoi(suffix[2])
		minutes, _ := strconv.Atoi(suffix[3])
		offset := time.Duration(hours*60+minutes) * time.Minute
		if suffix[1] == "-" {
			offset = -offset
		}
		return wall.Add(-offset), nil
	}
	switch found := c.whenClocksShow(wall); {
	case c.assumed:
		return wall, fmt.Errorf("%q could be in any zone; add Z or an offset such as +01:00, or give a zone such as Europe/Berlin", text)
	case len(found) == 0:
		return wall, fmt.Errorf("the clocks of %s skip %q", c.zone, text)
	case len(found) > 1:
		return wall, fmt.Errorf("the clocks of %s show %q twice; add an offset such as %s", c.zone, text, found[0].In(c.zone).Format("-07:00"))
	default:
		return found[0], nil
	}
}

// whenClocksShow returns, in order, the instants at which the zone's clocks show what wall shows in UTC.
func (c calendar) whenClocksShow(wall time.Time) (found []time.Time) {
	for _, offset := range []time.Duration{c.offset(wall.Add(-day)), c.offset(wall.Add(day))} {
		if at := wall.Add(-offset); c.offset(at) == offset && (found == nil || !found[0].Equal(at)) {
			found = append(found, at)
		}
	}
	return found
}

func (c calendar) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}
