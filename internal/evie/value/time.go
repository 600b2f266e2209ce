package value

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Day is 24 hours.
const Day = 24 * time.Hour

const (
	secondsInDay = 24 * 60 * 60
	// The years 1 to 9999, which is what RFC 3339 and protobuf can both write.
	firstSecond = -62135596800
	lastSecond  = 253402300799
)

// The texts that ParseDate, ParseTime and ParseDuration read.
const (
	DatePattern     = `^\d{4}-\d\d-\d\d$`
	TimePattern     = `^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]([01]\d|2[0-3]):?[0-5]\d)$`
	DurationPattern = `^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$`
)

var (
	timeText      = regexp.MustCompile(TimePattern)
	localTimeText = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	dateText      = regexp.MustCompile(DatePattern)

	errTimeRange        = errors.New("out of range: times and dates lie in the years 1 to 9999")
	errDurationOverflow = errors.New("duration overflow: a duration is at most 292 years")
)

// Date is a day of the calendar, in no zone: the number of days since 1970-01-01.
type Date int32

// DateOf returns the date that t's own clock shows.
func DateOf(t time.Time) (Date, error) {
	_, offset := t.Zone()
	return Date(firstSecond / secondsInDay).AddDays(floorDivide(t.Unix()+int64(offset)-firstSecond, secondsInDay))
}

func floorDivide(a, b int64) int64 { return (a - (a%b+b)%b) / b }

// AddDays returns the date n days later.
func (d Date) AddDays(n int64) (Date, error) {
	if n < firstSecond/secondsInDay-int64(d) || n > lastSecond/secondsInDay-int64(d) {
		return 0, errTimeRange
	}
	return d + Date(n), nil
}

// Midnight returns the start of d in UTC.
func (d Date) Midnight() time.Time { return time.Unix(int64(d)*secondsInDay, 0).UTC() }

func (d Date) String() string { return d.Midnight().Format(time.DateOnly) }

// TimeOf returns t as a value: in UTC, if it is in range.
func TimeOf(t time.Time) (time.Time, error) {
	if s := t.Unix(); s < firstSecond || s > lastSecond {
		return time.Time{}, errTimeRange
	}
	return t.UTC(), nil
}

// ParseDate reads 2030-01-31.
func ParseDate(text string) (Date, error) {
	if !dateText.MatchString(text) {
		return 0, fmt.Errorf("%s is not a date; write year-month-day, like 2030-01-31", quote(text))
	}
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("there is no such date as %s", text)
	}
	return DateOf(t)
}

// ParseTime reads RFC 3339. It also takes a space for the T, and an offset with no colon.
func ParseTime(text string) (time.Time, error) {
	if !timeText.MatchString(text) {
		if localTimeText.MatchString(text) {
			return time.Time{}, fmt.Errorf("%s has no offset, so it could be in any zone; write it like 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00", quote(text))
		}
		return time.Time{}, fmt.Errorf("%s is not a time; write it like 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00", quote(text))
	}
	layout, clean := time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1))
	if sign := text[len(text)-5]; sign == '+' || sign == '-' {
		layout = "2006-01-02T15:04:05-0700"
	}
	t, err := time.Parse(layout, clean)
	if err != nil {
		return time.Time{}, fmt.Errorf("there is no such time as %s", quote(text))
	}
	return TimeOf(t)
}

// ParseDuration reads 90s, 2h or 1h30m.
func ParseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf(`%s is not a duration of up to 292 years; write it like "90s", "15m" or "48h"`, quote(text))
	}
	return d, nil
}

// durationText leaves out the zeros that Go writes: 2h, not 2h0m0s.
func durationText(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return strings.Replace(text, "h0m", "h", 1)
}
