package history

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/base/refusal"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const mostGroups = 1000

// figures are counts, and the lengths of time from which percentiles are taken.
type figures struct {
	began, ended, due, doneByDue, bounces, incidents uint64
	toClaim, toComplete                              []int64
	handOvers                                        map[string]uint64
}

func (f *figures) add(other *figures) {
	f.began, f.ended, f.due, f.doneByDue = f.began+other.began, f.ended+other.ended, f.due+other.due, f.doneByDue+other.doneByDue
	f.bounces, f.incidents = f.bounces+other.bounces, f.incidents+other.incidents
	f.toClaim, f.toComplete = append(f.toClaim, other.toClaim...), append(f.toComplete, other.toComplete...)
	for cause, n := range other.handOvers {
		f.handOvers[cause] += n
	}
}

func (f *figures) show() *batonv1.Figures {
	return &batonv1.Figures{
		Began: f.began, Ended: f.ended, ToClaim: spread(f.toClaim), ToComplete: spread(f.toComplete), Due: f.due, DoneByDue: f.doneByDue,
		HandOvers: f.handOvers, Bounces: f.bounces, Incidents: f.incidents,
	}
}

func spread(micros []int64) *batonv1.Figures_Spread {
	if len(micros) == 0 {
		return nil
	}
	slices.Sort(micros)
	percentile := func(p int) *durationpb.Duration {
		return durationpb.New(time.Duration(micros[(len(micros)*p+99)/100-1]) * time.Microsecond)
	}
	return &batonv1.Figures_Spread{Count: uint64(len(micros)), Median: percentile(50), P90: percentile(90)}
}

// groups has figures by name.
type groups map[string]*figures

func (g groups) of(name string) *figures {
	if g[name] == nil {
		g[name] = &figures{handOvers: map[string]uint64{}}
	}
	return g[name]
}

// Completed work may have been committed or compensated since.
const isDone = "r.state IN ('finished', 'completed', 'committed', 'compensated')"

// measure counts the rows that have one of their times within an interval. It selects a number for each, which may be null.
type measure struct {
	time, selects string
	take          func(f *figures, n sql.NullInt64)
}

var (
	begun = measure{"began", "0", func(f *figures, _ sql.NullInt64) { f.began++ }}
	ended = measure{"ended", "CASE WHEN " + isDone + " THEN r.ended - r.began END", func(f *figures, length sql.NullInt64) {
		if f.ended++; length.Valid {
			f.toComplete = append(f.toComplete, length.Int64)
		}
	}}
	claimed = measure{"claimed", "r.claimed - r.began", func(f *figures, length sql.NullInt64) { f.toClaim = append(f.toClaim, length.Int64) }}
	fellDue = measure{
		"due", "CASE WHEN " + isDone + " AND r.ended <= r.due THEN 1 WHEN r.state NOT IN ('aborted', 'skipped') THEN 0 END",
		func(f *figures, inTime sql.NullInt64) {
			if inTime.Valid {
				f.due, f.doneByDue = f.due+1, f.doneByDue+uint64(inTime.Int64)
			}
		},
	}
	measures = map[subject][]measure{instances: {begun, ended}, activities: {begun, ended, claimed, fellDue}}
)

// tally is an interval's figures. Its groups need not add up to the whole, since a row with several values is in several.
type tally struct {
	whole  *figures
	groups groups
}

// reporter works one report out.
type reporter struct {
	db      *database
	request *batonv1.GetReportRequest
	plan    plan
	now     time.Time
}

func (db *database) report(ctx context.Context, request *batonv1.GetReportRequest, keptFrom, now time.Time) (*batonv1.GetReportResponse, error) {
	intervals, err := intervalsOf(request, now)
	if err != nil {
		return nil, err
	}
	response := &batonv1.GetReportResponse{}
	if intervals[0].from.Before(keptFrom) {
		if intervals = slices.DeleteFunc(intervals, func(i interval) bool { return !i.to.After(keptFrom) }); len(intervals) == 0 {
			return nil, refusal.At(refusal.Invalid, "to", "history before %s has expired; --history-retention says how long it is kept",
				keptFrom.UTC().Format(time.RFC3339))
		}
		intervals[0].from, response.KeptFrom = keptFrom, timestamppb.New(keptFrom)
	}
	r, s := reporter{db: db, request: request, now: now}, instances
	if request.Subject == batonv1.GetReportRequest_SUBJECT_ACTIVITIES {
		s = activities
	}
	if r.plan, err = db.plan(ctx, s, request.Filter); err != nil {
		return nil, err
	}

	tallies := make([]tally, len(intervals))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), connections/2))
	for i, span := range intervals {
		tallies[i] = tally{groups{}.of(""), groups{}}
		workers.Go(func() error { return r.count(ctx, span, tallies[i]) })
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}

	total, byName := groups{}.of(""), groups{}
	for i, span := range intervals {
		total.add(tallies[i].whole)
		response.Intervals = append(response.Intervals,
			&batonv1.GetReportResponse_Interval{From: timestamppb.New(span.from), To: timestamppb.New(span.to), Figures: tallies[i].whole.show()})
		for name, f := range tallies[i].groups {
			byName.of(name).add(f)
		}
	}
	response.Total = total.show()
	names := slices.SortedFunc(maps.Keys(byName), func(a, b string) int { return cmp.Or(cmp.Compare(byName[b].began, byName[a].began), cmp.Compare(a, b)) })
	for _, name := range names[:min(len(names), mostGroups)] {
		response.Groups = append(response.Groups, &batonv1.GetReportResponse_Group{Name: name, Figures: byName[name].show()})
	}
	response.OtherGroups = uint32(len(names) - len(response.Groups))
	return response, nil
}

// grouping selects the text that says which groups a row is in: a group's name, or the row's labels.
func (r reporter) grouping(by batonv1.GetReportRequest_By, person string) clause {
	c := where("NULL")
	switch by {
	case batonv1.GetReportRequest_BY_TYPE:
		c = where("r.type")
	case batonv1.GetReportRequest_BY_PERSON:
		c = where(person)
	case batonv1.GetReportRequest_BY_FIELD:
		c = r.plan.labelsFor(r.request.Field)
	}
	return where("COALESCE("+c.sql+", '')", c.args...)
}

// credit counts a row in the whole, and in each of its groups.
func (r reporter) credit(t tally, grouping string, count func(*figures)) {
	count(t.whole)
	switch r.request.By {
	case batonv1.GetReportRequest_BY_UNSPECIFIED:
	case batonv1.GetReportRequest_BY_FIELD:
		for value := range valuesIn(grouping, r.request.Field) {
			count(t.groups.of(value))
		}
	default:
		count(t.groups.of(grouping))
	}
}

// count groups the rows itself, since SQLite would sort them to do that.
func (r reporter) count(ctx context.Context, span interval, t tally) error {
	g, selectMates := r.grouping(r.request.By, "r.performer"), "''"
	if r.request.By == batonv1.GetReportRequest_BY_PERSON {
		selectMates = "COALESCE(r.mates, '')"
	}
	for _, m := range measures[r.plan.subject] {
		p, column, to := r.plan, "r."+m.time+" + 0", span.to
		if !p.selective {
			p, column = p.byTime(), "r."+m.time
		}
		if m.time == "due" && to.After(r.now) {
			to = r.now // What is not due yet may still be done in time.
		}
		for _, c := range p.conditions(where(column+" >= ? AND "+column+" < ?", span.from.UnixMicro(), to.UnixMicro())) {
			var grouping, mates string
			var n sql.NullInt64
			query := "SELECT " + g.sql + ", " + selectMates + ", " + m.selects + " FROM " + p.from() + " WHERE " + c.sql
			err := r.db.each(ctx, query, slices.Concat(g.args, c.args), []any{&grouping, &mates, &n}, func() {
				r.credit(t, grouping, func(f *figures) { m.take(f, n) })
				for _, mate := range unpackMates(mates) {
					m.take(t.groups.of(mate), n)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return r.countOccurrences(ctx, span, t)
}

// countOccurrences counts a hand-over under the person who lost the work.
func (r reporter) countOccurrences(ctx context.Context, span interval, t tally) error {
	var grouping, kind, cause string
	var n uint64
	by := r.request.By
	run := func(table string, g clause, from string, c clause) error {
		query := "SELECT " + g.sql + ", " + table + ".kind, COALESCE(" + table + ".cause, ''), count(*) FROM " + from +
			" WHERE " + table + ".happened >= ? AND " + table + ".happened < ? AND " + c.sql + " GROUP BY 1, 2, 3"
		args := slices.Concat(g.args, []any{span.from.UnixMicro(), span.to.UnixMicro()}, c.args)
		return r.db.each(ctx, query, args, []any{&grouping, &kind, &cause, &n}, func() {
			r.credit(t, grouping, func(f *figures) {
				switch kind {
				case bounce:
					f.bounces += n
				case incident:
					f.incidents += n
				default:
					f.handOvers[cause] += n
				}
			})
		})
	}
	p, link := r.plan.byTime(), "r.id = o.instance"
	if p.subject == activities {
		link = "r.id = o.activity"
	}
	if err := run("o", r.grouping(by, "o.person"), "baton_occurrence_rows o CROSS JOIN "+p.from(), p.conditions(where(link))[0]); err != nil {
		return err
	}

	// What has no instance has only a service and a type to be chosen by.
	f := r.request.Filter
	if p.subject == activities || len(f.GetWhere())+len(f.GetStates()) > 0 || f.GetVersion() != 0 || f.GetPerformer()+f.GetPrefix() != "" {
		return nil
	}
	if by != batonv1.GetReportRequest_BY_TYPE {
		by = batonv1.GetReportRequest_BY_UNSPECIFIED
	}
	return run("r", r.grouping(by, ""), "baton_occurrence_rows r", allOf(append(slices.Clone(p.tests), where("r.instance IS NULL AND r.activity IS NULL"))...))
}
