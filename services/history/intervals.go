package history

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/base/timezone"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	day           = 24 * time.Hour
	defaultPeriod = 30 * day
	mostIntervals = 800
)

type interval struct{ from, to time.Time }

// intervalsOf divides a report's period at the hours, midnights, Mondays or months of its zone.
func intervalsOf(request *batonv1.GetReportRequest, now time.Time) (all []interval, err error) {
	zone, err := timezone.Named(cmp.Or(request.Zone, "UTC"))
	if err != nil {
		return nil, refusal.At(refusal.Invalid, "zone", "%.80q is no time zone; write one such as Europe/Berlin", request.Zone)
	}
	to := now
	if request.Filter.GetTo() != nil {
		to = request.Filter.To.AsTime()
	}
	from := to.Add(-defaultPeriod)
	if request.Filter.GetFrom() != nil {
		from = request.Filter.From.AsTime()
	}
	if !from.Before(to) {
		return nil, refusal.At(refusal.Invalid, "from", "must be before the end of the period")
	}
	unit := request.Interval
	if unit == batonv1.GetReportRequest_INTERVAL_UNSPECIFIED {
		unit = suitableInterval(to.Sub(from))
	}
	for from.Before(to) {
		if len(all) == mostIntervals {
			return nil, refusal.At(refusal.Invalid, "interval", "a report has at most %d; choose longer ones, or a shorter period", mostIntervals)
		}
		next := nextBoundary(from.In(zone), unit)
		if next.After(to) {
			next = to
		}
		all, from = append(all, interval{from, next}), next
	}
	return all, nil
}

func suitableInterval(period time.Duration) batonv1.GetReportRequest_Interval {
	switch {
	case period <= 2*day+time.Hour: // A clock change may have made a day longer.
		return batonv1.GetReportRequest_INTERVAL_HOUR
	case period <= 93*day:
		return batonv1.GetReportRequest_INTERVAL_DAY
	case period <= 731*day:
		return batonv1.GetReportRequest_INTERVAL_WEEK
	}
	return batonv1.GetReportRequest_INTERVAL_MONTH
}

func nextBoundary(t time.Time, unit batonv1.GetReportRequest_Interval) time.Time {
	year, month, date := t.Date()
	switch unit {
	case batonv1.GetReportRequest_INTERVAL_HOUR:
		// Counted on from t, since a clock change has an hour twice.
		return t.Add(time.Hour - time.Duration(t.Minute())*time.Minute - time.Duration(t.Second())*time.Second - time.Duration(t.Nanosecond()))
	case batonv1.GetReportRequest_INTERVAL_WEEK:
		date += 7 - (int(t.Weekday())+6)%7
	case batonv1.GetReportRequest_INTERVAL_MONTH:
		month, date = month+1, 1
	default:
		date++
	}
	midnight := time.Date(year, month, date, 0, 0, 0, 0, t.Location())
	if midnight.Hour() > 12 {
		return midnight.Add(time.Hour) // The clocks skipped that midnight, and Go chose the hour before.
	}
	return midnight
}
