package builtin

import (
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

var durationFunctions = []*Function{
	quick("duration millis(int n)", "`n` milliseconds.", times(time.Millisecond)),
	quick("duration secs(int n)", "`n` seconds.", times(time.Second)),
	quick("duration secs(float n)", "The same, with a fraction.", times(time.Second)),
	quick("duration mins(int n)", "`n` minutes.", times(time.Minute)),
	quick("duration mins(float n)", "The same, with a fraction.", times(time.Minute)),
	quick("duration hours(int n)", "`n` hours.", times(time.Hour)),
	quick("duration hours(float n)", "The same, with a fraction.", times(time.Hour)),
	quick("duration days(int n)", "`n` times 24 hours. For days of the calendar, see `addDays`.", times(value.Day)),
	quick("duration days(float n)", "The same, with a fraction.", times(value.Day)),
	define("duration duration(string s)", "Reads `90s` or `1h30m`.", parsing(types.Duration)),
	quick("int inMillis(duration d)", "Whole milliseconds. For a fraction, divide: `d / hours(1)` is a float.", whole(time.Millisecond)),
	quick("int inSecs(duration d)", "Whole seconds.", whole(time.Second)),
	quick("int inMins(duration d)", "Whole minutes.", whole(time.Minute)),
	quick("int inHours(duration d)", "Whole hours.", whole(time.Hour)),
	quick("int inDays(duration d)", "Whole days: `inDays(due - today(zone))`.", whole(value.Day)),
}

func times(unit time.Duration) body {
	return func(c call) (value.Value, error) { return value.Apply(value.Multiply, unit, c.args[0]) }
}

func whole(unit time.Duration) body {
	return of1(func(d time.Duration) int64 { return int64(d / unit) })
}
