package history_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/history"
)

func TestAnswersAgreeWithAPlainCount(t *testing.T) {
	history.SetFew(t, 25)
	history.SetMostLabels(t, 3)
	r := play(t, 1, 150)
	onEachDatabase(t, func(t *testing.T, database string) {
		s, random := newSite(t, database, r.rig.Directory()), rand.New(rand.NewPCG(2, 0))
		stop := s.start()
		if database != "" {
			s.start() // Replicas share PostgreSQL.
		}
		// Transactions end, and the service is stopped, at all sorts of places.
		for entries := r.entries; len(entries) > 0; {
			some := min(1+random.IntN(120), len(entries))
			s.write(entries[:some])
			if entries = entries[some:]; random.IntN(4) == 0 {
				stop()
				stop = s.start()
			} else {
				s.awaitCatchingUp()
			}
		}
		s.agreesWith(r, 120)

		if database == "" {
			must(t, os.Remove(filepath.Join(s.config.Dir, "history.db")))
		} else {
			db, err := sql.Open("pgx", database)
			must(t, err)
			defer db.Close()
			_, err = db.ExecContext(t.Context(), "DROP TABLE baton_cursor")
			must(t, err)
		}
		s.agreesWith(r, 20)
	})
}

func TestADamagedFileIsBuiltAfresh(t *testing.T) {
	r := play(t, 3, 20)
	s := newSite(t, "", r.rig.Directory())
	s.write(r.entries)
	must(t, os.WriteFile(filepath.Join(s.config.Dir, "history.db"), []byte(strings.Repeat("no database", 1000)), 0o600))
	s.start()
	s.agreesWith(r, 10)
}

func TestWhatEndedIsFoundAfterItsStartHasExpired(t *testing.T) {
	r := play(t, 4, 1)
	isEnd := func(entry proto.Message) bool {
		e, ok := entry.(*batonv1.ActivityEntry)
		return ok && e.Kind == batonv1.ActivityEntry_KIND_COMPLETED
	}
	for seed := uint64(5); r.instances[0].state != "finished" || !slices.ContainsFunc(r.entries, isEnd) || len(r.instances[0].performers) > 1; seed++ {
		r = play(t, seed, 1)
	}
	r.bounces = nil // They are in entries that expire.
	onEachDatabase(t, func(t *testing.T, database string) {
		s := newSite(t, database, r.rig.Directory())
		s.write(r.entries[slices.IndexFunc(r.entries, isEnd):])
		s.start()
		s.agreesWith(r, 30)
	})
}

func TestTheViewsShowWhatSearchesDo(t *testing.T) {
	r := play(t, 6, 30)
	onEachDatabase(t, func(t *testing.T, database string) {
		s := newSite(t, database, r.rig.Directory())
		s.write(r.entries)
		s.start()
		s.awaitCatchingUp()
		db, err := sql.Open("pgx", database)
		if database == "" {
			db, err = sql.Open("sqlite", filepath.Join(s.config.Dir, "history.db"))
		}
		must(t, err)
		defer db.Close()
		var found, bounces int
		must(t, db.QueryRowContext(t.Context(), `SELECT count(*), (SELECT count(*) FROM baton_occurrences WHERE kind = 'bounce')
			FROM baton_instances i JOIN baton_activities a ON a.instance = i.id JOIN baton_values v ON v.subject = 'activity' AND v.id = a.id
			WHERE v.field = 'size' AND v.value = 'Large' AND i.started >= '2025-10-21T00:00:00Z' AND a.ended <= a.due`).Scan(&found, &bounces))
		want := slices.DeleteFunc(slices.Clone(r.activities), func(a *thing) bool {
			return a.values["size"][0] != "Large" || a.began.Before(r.began.AddDate(0, 0, 1)) || a.ended.IsZero() || a.ended.After(a.due)
		})
		if found != len(want) || found == 0 || bounces != len(r.bounces) {
			t.Errorf("%d activities and %d bounces, want %d and %d", found, bounces, len(want), len(r.bounces))
		}
	})
}

// agreesWith tries random filters, in searches and in reports.
func (s *site) agreesWith(r *run, filters int) {
	s.awaitCatchingUp()
	random, found := rand.New(rand.NewPCG(7, 0)), 0
	for n := range filters {
		ofActivities, things := n%2 == 1, r.instances
		if ofActivities {
			things = r.activities
		}
		f := r.randomFilter(random, things, ofActivities)
		found += s.checkSearch(things, ofActivities, f)
		s.checkReport(r, things, ofActivities, f, batonv1.GetReportRequest_By(random.IntN(4)))
	}
	if found < filters/4 {
		s.t.Fatalf("%d filters found only %d things", filters, found)
	}
	// Every entry is found by its activity.
	job := r.activities[len(r.activities)/2].id
	story, _, err := s.Client.Story(s.t.Context(), job, "", 1000, func(*batonv1.ActivityEntry) bool { return true })
	must(s.t, err)
	if last := r.activities[len(r.activities)/2].state; len(story) == 0 || !strings.HasSuffix(story[len(story)-1].State.String(), strings.ToUpper(last)) {
		s.t.Errorf("the story of %s is %v", job, story)
	}
	var bounces int
	for after, more := "", true; more; more = after != "" {
		page, err := s.ListBounces(s.t.Context(), &batonv1.ListBouncesRequest{After: after, Limit: 4})
		must(s.t, err)
		bounces, after = bounces+len(page.Lines), page.Next
	}
	if bounces != len(r.bounces) {
		s.t.Errorf("%d bounces, want %d", bounces, len(r.bounces))
	}
}

func (r *run) randomFilter(random *rand.Rand, things []*thing, ofActivities bool) *batonv1.Filter {
	f, like := &batonv1.Filter{}, things[random.IntN(len(things))]
	for range random.IntN(4) {
		switch random.IntN(9) {
		case 0, 1:
			field := slices.Sorted(maps.Keys(like.values))[random.IntN(len(like.values))]
			f.Where = append(f.Where, &batonv1.IndexedValue{Field: field, Value: like.values[field][0]})
		case 2:
			f.Service = like.service
		case 3:
			f.Type = like.typ[random.IntN(2)*len("shop."):]
		case 4:
			f.States = []string{like.state, "ended"}[:1+random.IntN(2)]
		case 5:
			f.Version = like.version
		case 6:
			if ofActivities || like.performers != nil {
				f.Performer = workers[random.IntN(len(workers))]
			}
		case 7:
			f.Prefix = []string{like.id[:1], like.ref[:min(len(like.ref), 8)]}[random.IntN(2)]
		case 8:
			f.From, f.To = timestamppb.New(like.began), timestamppb.New(like.began.Add(50*time.Hour))
		}
	}
	return f
}

// passes leaves the filter's times out.
func (x *thing) passes(f *batonv1.Filter) bool {
	isState := func(state string) bool {
		return state == x.state || state == "ended" && !x.ended.IsZero() || state == "running" && x.state == "incident" ||
			state == "completed" && x.state == "committed"
	}
	return !slices.ContainsFunc(f.Where, func(v *batonv1.IndexedValue) bool { return !slices.Contains(x.values[v.Field], v.Value) }) &&
		cmp.Or(f.Service, x.service) == x.service && strings.HasSuffix(x.typ, f.Type) && cmp.Or(f.Version, x.version) == x.version &&
		(f.States == nil || slices.ContainsFunc(f.States, isState)) &&
		(f.Performer == "" || f.Performer == x.performer || slices.Contains(x.performers, f.Performer)) &&
		(strings.HasPrefix(x.id, f.Prefix) || strings.HasPrefix(x.ref, f.Prefix))
}

func within(t time.Time, from, to *timestamppb.Timestamp) bool {
	return !t.IsZero() && (from == nil || !t.Before(from.AsTime())) && (to == nil || t.Before(to.AsTime()))
}

func shown(text string) string { return strings.ReplaceAll(text, "\x00", "\uFFFD") }

func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

func (x *thing) String() string {
	return shown(fmt.Sprintln(x.id, x.service, x.typ, x.ref, x.state, x.performer, x.version, x.values, x.began, x.claimed, x.due, x.ended))
}

func (s *site) search(ofActivities bool, f *batonv1.Filter, after string) (page []*thing, next string, count uint64) {
	add := func(x *thing, state fmt.Stringer, values []*batonv1.IndexedValue) {
		x.state, x.values = strings.ToLower(state.String()[strings.Index(state.String(), "STATE_")+len("STATE_"):]), map[string][]string{}
		for _, v := range values {
			x.values[v.Field] = append(x.values[v.Field], v.Value)
		}
		page = append(page, x)
	}
	if ofActivities {
		found, err := s.SearchActivities(s.as(everything), &batonv1.SearchActivitiesRequest{Filter: proto.CloneOf(f), After: after, Limit: 17, Count: true})
		must(s.t, err)
		for _, a := range found.Activities {
			add(&thing{
				id: a.Id, service: a.Service, typ: a.Type, ref: a.Correlation, performer: a.Performer, version: a.Version,
				began: timeOf(a.Created), claimed: timeOf(a.Claimed), due: timeOf(a.Due), ended: timeOf(a.Ended),
			}, a.State, a.Values)
		}
		return page, found.Next, found.Count
	}
	found, err := s.SearchInstances(s.as(everything), &batonv1.SearchInstancesRequest{Filter: proto.CloneOf(f), After: after, Limit: 17, Count: true})
	must(s.t, err)
	for _, i := range found.Instances {
		add(&thing{id: i.Id, service: i.Service, typ: i.Type, ref: i.Ref, version: i.Version, began: timeOf(i.Started), ended: timeOf(i.Ended)}, i.State, i.Values)
	}
	return page, found.Next, found.Count
}

func (s *site) checkSearch(things []*thing, ofActivities bool, f *batonv1.Filter) int {
	want := slices.DeleteFunc(slices.Clone(things), func(x *thing) bool { return !x.passes(f) || !within(x.began, f.From, f.To) })
	slices.SortFunc(want, func(a, b *thing) int { return cmp.Or(b.began.Compare(a.began), cmp.Compare(b.id, a.id)) })
	var got []*thing
	for after, more := "", true; more; more = after != "" {
		page, next, count := s.search(ofActivities, f, after)
		if got, after = append(got, page...), next; int(count) != len(want) {
			s.t.Fatalf("%v counts %d, want %d", f, count, len(want))
		}
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i].String() != want[i].String() {
			s.t.Fatalf("%v gives\n%v, want\n%v", f, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
	return len(got)
}

func (s *site) checkReport(r *run, things []*thing, ofActivities bool, f *batonv1.Filter, by batonv1.GetReportRequest_By) {
	f.From, f.To = cmp.Or(f.From, timestamppb.New(r.began)), cmp.Or(f.To, timestamppb.New(r.ended))
	request := &batonv1.GetReportRequest{Subject: batonv1.GetReportRequest_SUBJECT_INSTANCES, Filter: proto.CloneOf(f), Zone: "Europe/Berlin", By: by}
	if ofActivities {
		request.Subject = batonv1.GetReportRequest_SUBJECT_ACTIVITIES
	} else if by == batonv1.GetReportRequest_BY_PERSON {
		request.By = batonv1.GetReportRequest_BY_UNSPECIFIED
	}
	if by == batonv1.GetReportRequest_BY_FIELD {
		request.Field = "parts"
	}
	report, err := s.GetReport(s.as(everything), request)
	must(s.t, err)

	c := counter{things: slices.DeleteFunc(slices.Clone(things), func(x *thing) bool { return !x.passes(f) }), by: request.By}
	stray := &thing{service: "north", typ: "shop.Stray"}
	if !ofActivities && stray.passes(f) {
		c.bounces = r.bounces
	}
	check := func(what string, got, want *batonv1.Figures) {
		if !proto.Equal(got, want) {
			s.t.Fatalf("%v\n%s has %v\nwant %v", request, what, got, want)
		}
	}
	check("the total", report.Total, c.count(f.From, f.To, nil))
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for i, interval := range report.Intervals {
		check(fmt.Sprint("the interval from ", interval.From.AsTime()), interval.Figures, c.count(interval.From, interval.To, nil))
		daily := f.To.AsTime().Sub(f.From.AsTime()) >= 50*time.Hour
		if start := interval.From.AsTime().In(berlin); i > 0 && (daily && start.Hour() != 0 || start.Minute() != 0 || !proto.Equal(interval.From, report.Intervals[i-1].To)) {
			s.t.Fatalf("an interval begins at %v", interval.From.AsTime().In(berlin))
		}
	}
	for _, name := range slices.Concat(workers, []string{"", "shop.Order", "shop.Rush", "shop.Pack", "shop.Stray", "1", "2", "3", "4"}) {
		got := &batonv1.Figures{}
		if at := slices.IndexFunc(report.Groups, func(g *batonv1.GetReportResponse_Group) bool { return g.Name == name }); at >= 0 {
			got = report.Groups[at].Figures
		}
		check("the group "+name, got, c.count(f.From, f.To, &name))
	}
}

// counter works a report out in the plainest way.
type counter struct {
	things  []*thing
	bounces []time.Time
	by      batonv1.GetReportRequest_By
}

func (c counter) isIn(group *string, x *thing, person string) bool {
	switch {
	case group == nil:
		return true
	case c.by == batonv1.GetReportRequest_BY_TYPE:
		return x.typ == *group
	case c.by == batonv1.GetReportRequest_BY_PERSON:
		return person == *group
	}
	return c.by == batonv1.GetReportRequest_BY_FIELD && (slices.Contains(x.values["parts"], *group) || x.values["parts"] == nil && *group == "")
}

func (c counter) count(from, to *timestamppb.Timestamp, group *string) *batonv1.Figures {
	f := &batonv1.Figures{HandOvers: map[string]uint64{}}
	tally := func(n *uint64, at time.Time, counts bool) bool {
		if counts = counts && within(at, from, to); counts {
			*n++
		}
		return counts
	}
	var toClaim, toComplete []time.Duration
	for _, x := range c.things {
		for at, person := range x.handOvers {
			if within(at, from, to) && c.isIn(group, x, person) {
				f.HandOvers["hand-over"]++
			}
		}
		in, done := c.isIn(group, x, x.performer), slices.Contains([]string{"finished", "completed", "committed"}, x.state)
		tally(&f.Began, x.began, in)
		tally(&f.Incidents, x.incident, in)
		tally(&f.Due, x.due, in)
		tally(&f.DoneByDue, x.due, in && done && !x.ended.After(x.due))
		if tally(&f.Ended, x.ended, in) && done {
			toComplete = append(toComplete, x.ended.Sub(x.began))
		}
		if in && within(x.claimed, from, to) {
			toClaim = append(toClaim, x.claimed.Sub(x.began))
		}
	}
	for _, at := range c.bounces {
		tally(&f.Bounces, at, c.isIn(group, &thing{typ: "shop.Stray"}, ""))
	}
	f.ToClaim, f.ToComplete = plainSpread(toClaim), plainSpread(toComplete)
	return f
}

func plainSpread(lengths []time.Duration) *batonv1.Figures_Spread {
	if lengths == nil {
		return nil
	}
	slices.Sort(lengths)
	reaching := func(share float64) *durationpb.Duration {
		at := 0
		for float64(at+1) < share*float64(len(lengths))-1e-9 {
			at++
		}
		return durationpb.New(lengths[at])
	}
	return &batonv1.Figures_Spread{Count: uint64(len(lengths)), Median: reaching(0.5), P90: reaching(0.9)}
}

func TestASearchSaysWhereAnOvertakingActivityBegan(t *testing.T) {
	s, now := newSite(t, "", play(t, 1, 1).rig.Directory()), timestamppb.Now()
	s.write([]proto.Message{
		&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_LOG, Time: now},
		&batonv1.ActivityEntry{Kind: batonv1.ActivityEntry_KIND_CREATED, Time: now, Activity: "a", Instance: "i"},
		&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_STARTED, Time: now, Instance: "i"},
	})
	s.start()
	s.awaitCatchingUp()
	answer, err := s.Instances(s.as(everything), &batonv1.SearchInstancesRequest{})
	if must(t, err); !slices.Equal(answer.Sequences, []uint64{2, 3}) {
		t.Errorf("the instance rests on the messages %v, want 2 to 3", answer.Sequences)
	}
}

func TestAnotherStoreLeavesASharedDatabaseAlone(t *testing.T) {
	r := play(t, 8, 10)
	onEachDatabase(t, func(t *testing.T, database string) {
		s, other := newSite(t, database, r.rig.Directory()), newSite(t, database, r.rig.Directory())
		s.write(r.entries)
		s.start()
		s.awaitCatchingUp()
		other.start()
		_, err := other.SearchInstances(other.as(everything), &batonv1.SearchInstancesRequest{})
		if refused := err != nil && strings.Contains(err.Error(), "belongs to another store"); refused != (database != "") || !refused && err != nil {
			t.Errorf("the other store's search gave %v", err)
		}
		s.agreesWith(r, 10)
	})
}
