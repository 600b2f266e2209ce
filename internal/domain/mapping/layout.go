package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// layout says how a date or a time is written. The zero layout is RFC 3339.
type layout struct {
	pattern string
	// reference is the pattern in the form that package time takes.
	reference string
	hasOffset bool
	// unit is what one of a Unix time counts.
	unit time.Duration
	zone *time.Location
}

// marks may stand between the parts of a layout.
const marks = " -/.:,"

var (
	unixUnits = map[string]time.Duration{"unix": time.Second, "unixMillis": time.Millisecond}
	// These are Unicode's pattern letters, which Java and .NET users know.
	letters = map[string]string{
		"yyyy": "2006", "yy": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "dd": "02", "d": "2", "EEE": "Mon",
		"HH": "15", "hh": "03", "h": "3", "a": "PM", "mm": "04", "ss": "05", ".SSS": ".000", ".SSSSSS": ".000000",
		"XXX": "Z07:00", "XX": "Z0700", "Z": "-0700", "'T'": "T", "T": "T", "'Z'": "Z",
	}
	patternPart = regexp.MustCompile(`'[^']*'|\.S+|y+|M+|d+|E+|H+|h+|m+|s+|X+|(?s:.)`)
	// swapsMinute finds a month where the minute belongs: straight after the hour, as in dd.mm.yyyy HH:MM.
	swapsMinute = regexp.MustCompile(`[Hh][:.]?M`)
)

func newLayout(pattern, zone string, kind types.Kind) (l layout, err error) {
	l.pattern, l.unit = pattern, unixUnits[pattern]
	if zone != "" {
		// Stored formats are compiled at each start, and may have a name that timezone.Named refuses, such as "posix/CET".
		if l.zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
			return l, fmt.Errorf("there is no zone %.60q; write it like Europe/Berlin or UTC", zone)
		}
	}
	if pattern != "" && l.unit == 0 {
		if err := l.translate(kind); err != nil {
			return l, err
		}
	}
	switch {
	case kind == types.Date && (zone != "" || l.unit != 0):
		return l, errors.New("a date lies in no zone, and so takes neither a zone nor a Unix layout; make the field a time")
	case kind == types.Time && l.reference != "" && !l.hasOffset && zone == "":
		return l, fmt.Errorf("the layout %q has no offset, so a time could be in any zone; add one, as in zone: Europe/Berlin", pattern)
	}
	return l, nil
}

func (l *layout) translate(kind types.Kind) error {
	has := map[byte]bool{}
	for _, part := range patternPart.FindAllString(l.pattern, -1) {
		translated, known := letters[part]
		if !known && !strings.Contains(marks, part) {
			return fmt.Errorf("a layout has no %q; write it like dd.MM.yyyy HH:mm:ss, or unix", part)
		}
		l.reference += cmp.Or(translated, part)
		has[part[0]] = true
	}
	switch l.hasOffset = has['X'] || has['Z']; {
	case !has['y'] || !has['M'] || !has['d']:
		return fmt.Errorf("the layout %q needs a year (yyyy), a month (MM) and a day (dd); mm is the minute", l.pattern)
	case has['h'] != has['a']:
		return fmt.Errorf("the layout %q needs both hh and a, for AM or PM, or else HH for 24 hours", l.pattern)
	case strings.Count(l.pattern, "MM") > 1 && !strings.Contains(l.pattern, "MMMM"), has['m'] && !has['H'] && !has['h'], swapsMinute.MatchString(l.pattern):
		return fmt.Errorf("the layout %q mixes up MM, the month, and mm, the minute", l.pattern)
	}
	// Package time would take some runs of parts for others, as it would ".01" for a fraction.
	probe := time.Date(2031, time.January, 11, 0, 0, 0, 0, time.UTC)
	if back, err := time.Parse(l.reference, probe.Format(l.reference)); err != nil || !back.Equal(probe) {
		return fmt.Errorf("a %s in the layout %q could be read in more than one way", kind, l.pattern)
	}
	return nil
}

// schemaDate is a date of XML Schema, which may carry a zone that does not change it.
var schemaDate = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:Z|[-+]\d\d:\d\d)$`)

func (l layout) parseDate(text string) (value.Date, error) {
	if l.reference == "" {
		return value.ParseDate(schemaDate.ReplaceAllString(text, "$1"))
	}
	t, err := time.Parse(l.reference, text)
	if err != nil {
		return 0, fmt.Errorf("%.60q is no date in the layout %s", text, l.pattern)
	}
	return value.DateOf(t)
}

func (l layout) parseTime(text string) (time.Time, error) {
	switch {
	case l.unit != 0:
		return l.parseUnix(text)
	case l.reference == "":
		t, err := value.ParseTime(text)
		if clock, unzoned := value.ParseTime(text + "Z"); unzoned == nil && l.zone != nil {
			return l.inZone(clock, text)
		}
		return t, err
	}
	t, err := time.Parse(l.reference, text)
	if err != nil {
		return t, fmt.Errorf("%.60q is no time in the layout %s", text, l.pattern)
	}
	if l.hasOffset {
		return value.TimeOf(t)
	}
	return l.inZone(t, text)
}

// unixTime may have an exponent, as Java writes a double. Its digits are bounded so that the arithmetic is.
var unixTime = regexp.MustCompile(`^[-+]?\d{1,20}(\.\d{1,30})?([eE][-+]?\d{1,2})?$`)

// parseUnix is exact to the nanosecond, which a float64 is not.
func (l layout) parseUnix(text string) (time.Time, error) {
	if !unixTime.MatchString(text) {
		return time.Time{}, fmt.Errorf("%.60q is not a number like 1893456000 or 1893456000.25, as the layout %s needs", text, l.pattern)
	}
	units, _ := new(big.Rat).SetString(text) // The pattern allows nothing else.
	nanos := new(big.Int).Mul(units.Num(), big.NewInt(int64(l.unit)))
	seconds, rest := new(big.Int).DivMod(nanos.Div(nanos, units.Denom()), big.NewInt(int64(time.Second)), new(big.Int))
	if seconds.BitLen() > 48 {
		return time.Time{}, fmt.Errorf("%.60q is out of range for the layout %s", text, l.pattern)
	}
	return value.TimeOf(time.Unix(seconds.Int64(), rest.Int64()))
}

// inZone returns the one time at which the zone's clocks show what clock does in UTC.
func (l layout) inZone(clock time.Time, text string) (time.Time, error) {
	var found time.Time
	var readings int
	for _, near := range [...]time.Duration{-value.Day, value.Day} {
		_, offset := clock.Add(near).In(l.zone).Zone()
		t := clock.Add(-time.Duration(offset) * time.Second)
		if _, actual := t.In(l.zone).Zone(); actual == offset && (readings == 0 || !t.Equal(found)) {
			found, readings = t, readings+1
		}
	}
	switch readings {
	case 0:
		return found, fmt.Errorf("the clocks of %s skip %.60q", l.zone, text)
	case 2:
		return found, fmt.Errorf("the clocks of %s show %.60q twice, as they go back", l.zone, text)
	}
	return value.TimeOf(found)
}

func (l layout) formatTime(t time.Time) string {
	switch l.unit {
	case time.Second:
		return strconv.FormatInt(t.Unix(), 10)
	case time.Millisecond:
		return strconv.FormatInt(t.UnixMilli(), 10)
	}
	return t.In(cmp.Or(l.zone, time.UTC)).Format(cmp.Or(l.reference, time.RFC3339Nano))
}

func (l layout) formatDate(d value.Date) string {
	return d.Midnight().Format(cmp.Or(l.reference, time.DateOnly))
}

// join makes one text of a date and a time of day that stand apart. A layout has a space between them.
func (l layout) join(date, clock string) string {
	// XML Schema lets the date carry the offset for both.
	if m := schemaDate.FindStringSubmatch(date); m != nil && l.reference == "" {
		if _, err := value.ParseTime(m[1] + "T" + clock); err != nil {
			clock += date[len(m[1]):]
		}
		date = m[1]
	}
	return date + " " + clock
}

// split undoes join.
func (l layout) split(text string) (date, clock string) {
	separator := " "
	if l.reference == "" {
		separator = "T"
	}
	date, clock, _ = strings.Cut(text, separator)
	return date, clock
}
