package builtin

import "github.com/baton/baton/internal/evie/value"

const withHolidays = "The same, with holidays."

var workingDayFunctions = []*Function{
	varying(quick("time nextWorkingDayAt(string clock, string zone)", "That time of day on the first working day after today, both in that zone.", nextWorkingDayAt)),
	varying(quick("time nextWorkingDayAt(string clock, string zone, Collection<date> holidays)", withHolidays, nextWorkingDayAt)),
	quick("date nextWorkingDay(date d)", "The first working day after `d`.", nextWorkingDay),
	quick("date nextWorkingDay(date d, Collection<date> holidays)", withHolidays, nextWorkingDay),
	quick("date addWorkingDays(date d, int n)", "The `n`th working day after `d`, or before it if `n` is negative.", addWorkingDays),
	quick("date addWorkingDays(date d, int n, Collection<date> holidays)", withHolidays, addWorkingDays),
	quick("bool isWorkingDay(date d)", "Whether it is Monday to Friday.", isWorkingDay),
	quick("bool isWorkingDay(date d, Collection<date> holidays)", withHolidays, isWorkingDay),
	quick("int workingDaysBetween(date a, date b)", "The working days after `a`, up to and with `b`; negative if `b` is earlier.", workingDaysBetween),
	quick("int workingDaysBetween(date a, date b, Collection<date> holidays)", withHolidays, workingDaysBetween),
}

// calendar knows which days are worked.
type calendar struct {
	holidays value.Collection
}

// calendar takes its holidays from the last argument, if that is a collection.
func (c call) calendar() (calendar, error) {
	holidays, ok := c.args[len(c.args)-1].(value.Collection)
	if !ok {
		holidays = &value.Set{}
	}
	if _, searched := holidays.(*value.List); searched {
		if err := c.Spend(holidays.Len(), 0); err != nil {
			return calendar{&value.Set{}}, err
		}
		holidays = toSet(holidays)
	}
	return calendar{holidays}, nil
}

func (c calendar) works(d value.Date) bool { return weekday(d) <= 5 && !c.holidays.Contains(d) }

func (c call) addWorkingDays(d value.Date, n int64) (value.Date, error) {
	days, err := c.calendar()
	direction := max(-1, min(n, 1))
	for n != 0 && err == nil {
		if d, err = d.AddDays(direction); err == nil {
			err = c.Spend(1, 0)
		}
		if days.works(d) {
			n -= direction
		}
	}
	return d, err
}

func addWorkingDays(c call) (value.Value, error) { return c.addWorkingDays(c.date(0), c.int(1)) }
func nextWorkingDay(c call) (value.Value, error) { return c.addWorkingDays(c.date(0), 1) }

func nextWorkingDayAt(c call) (value.Value, error) {
	date, zone, err := c.today(1)
	if err == nil {
		date, err = c.addWorkingDays(date, 1)
	}
	if err != nil {
		return nil, err
	}
	return c.at(date, 0, zone)
}

func isWorkingDay(c call) (value.Value, error) {
	days, err := c.calendar()
	return days.works(c.date(0)), err
}

func workingDaysBetween(c call) (value.Value, error) {
	from, to, sign := c.date(0), c.date(1), int64(1)
	if to < from {
		from, to, sign = to, from, -1
	}
	days, err := c.calendar()
	if err == nil {
		err = c.Spend(int(to-from), 0)
	}
	var n int64
	for d := from + 1; d <= to && err == nil; d++ {
		if days.works(d) {
			n += sign
		}
	}
	return n, err
}
