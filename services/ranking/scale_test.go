package ranking_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/dev/peopletest"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/virtual"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/contextcollector"
	"github.com/baton/baton/services/ranking"
)

// city is the collector and ranking, with ten users to the square kilometre.
type city struct {
	*virtual.System
	*rand.Rand
	b     testing.TB
	users []*batonv1.Heartbeat
}

func newCity(b testing.TB, size int) *city {
	system, err := virtual.New(virtual.Machines{machine.Ranking: ranking.New(ranking.Options{}), machine.ContextCollector: contextcollector.New()}, virtual.Options{})
	if err != nil {
		b.Fatal(err)
	}
	c, entry := &city{System: system, Rand: rand.New(rand.NewPCG(1, 0)), b: b}, &recordv1.DirectoryEntry{Revision: 1}
	side := math.Sqrt(float64(size)/10) / 111.2
	for n := range size {
		name := fmt.Sprint("u", n)
		// Five have a rare skill and twenty a small territory, however large the city. Hardly anyone in the east knows gas.
		user := &batonv1.User{Name: name, Roles: []string{"Worker"}, Territories: []string{"east"}, Skills: []*batonv1.Skill{{Name: "doors"}}}
		if n%2 == 0 {
			user.Territories[0] = "west"
		}
		if n%2 == 0 || n < 10 {
			user.Skills = append(user.Skills, &batonv1.Skill{Name: "gas", Until: "2040-01-01"})
		}
		if n < 5 {
			user.Skills = append(user.Skills, &batonv1.Skill{Name: "rare"})
		}
		if n < 20 {
			user.Territories = append(user.Territories, "small")
		}
		entry.Users = append(entry.Users, user)
		c.users = append(c.users, &batonv1.Heartbeat{
			User: name, FormFactor: "phone", Boot: "1", Battery: new(c.Float64() * 100), Lat: new(1 + c.Float64()*side), Lon: new(1 + c.Float64()*side),
		})
	}
	c.send(machine.ContextCollector, &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Directory{Directory: entry}})
	c.send(machine.ContextCollector, peopletest.Parse(&recordv1.ContextCollectorInput{}, "beacon{covers{seconds:1}}"))
	c.report(c.users...)
	// A third have an instant shutdown, so that distance alone does not give the order.
	for _, u := range c.users[:size/3] {
		u.Boot = "2"
	}
	c.report(c.users[:size/3]...)
	return c
}

// send returns how many messages were sent on to the services that are not running.
func (c *city) send(to machine.Service, input proto.Message) int {
	c.Submit(to, 0, input)
	if err := c.Advance(time.Microsecond); err != nil {
		c.b.Fatal(err)
	}
	return len(c.Take().Sent)
}

func (c *city) report(reports ...*batonv1.Heartbeat) {
	c.send(machine.ContextCollector, &recordv1.ContextCollectorInput{Input: &recordv1.ContextCollectorInput_Heartbeats{Heartbeats: &batonv1.Heartbeats{Heartbeats: reports}}})
}

func (c *city) anyone() *batonv1.Heartbeat { return c.users[c.IntN(len(c.users))] }

func (c *city) criteria(bound ...string) *recordv1.Criteria {
	by := c.anyone()
	context := &batonv1.ActivityContext{At: &batonv1.Point{Lat: *by.Lat, Lon: *by.Lon}, Battery: new(int64(20))}
	return &recordv1.Criteria{Activity: "job", Role: "Worker", Context: context, Bound: bound}
}

// requiring returns a selection for an activity with more in its context.
func requiring(text string) func(*city) {
	more := peopletest.Parse(&batonv1.ActivityContext{}, text)
	return func(c *city) {
		criteria := c.criteria()
		proto.Merge(criteria.Context, more)
		c.selects(criteria)
	}
}

func (c *city) selects(criteria *recordv1.Criteria) {
	c.ask(&recordv1.RankingInput{Input: &recordv1.RankingInput_Select{Select: &recordv1.Selection{Criteria: criteria}}})
	c.send(machine.Ranking, &recordv1.RankingInput{Input: &recordv1.RankingInput_EndSelection{EndSelection: criteria.Activity}})
}

func (c *city) ask(input *recordv1.RankingInput) {
	if c.send(machine.Ranking, input) != 1 {
		c.b.Fatal("ranking did not answer")
	}
}

// BenchmarkGrowth sets the cost among 100,000 users against that among 10,000. The two take turns, so that whatever
// else the machine is doing weighs on both.
func BenchmarkGrowth(b *testing.B) {
	cities := [2]*city{newCity(b, 10_000), newCity(b, 100_000)}
	for _, work := range []struct {
		name string
		do   func(*city)
	}{
		{"selection", func(c *city) { c.selects(c.criteria()) }},
		{"selection with sameAs", func(c *city) { c.selects(c.criteria(c.anyone().User)) }},
		{"a rare skill", requiring(`skills{names:"doors" names:"rare"}`)},
		{"a small territory", requiring(`territory:"small"`)},
		{"a skill that is common only elsewhere", requiring(`territory:"east" skills{names:"gas"}`)},
		{"a skill that nobody has", requiring(`skills{names:"gass"}`)},
		{"too few within maxDistance", requiring(`max_distance:500 min_users:50`)},
		{"next week's appointment", func(c *city) {
			criteria := c.criteria()
			criteria.Planned, criteria.Context.StartAfter, criteria.Context.Takes = true, timestamppb.New(c.Now().AddDate(0, 0, 7)), durationpb.New(time.Hour)
			c.selects(criteria)
		}},
		{"first page of a ranking", func(c *city) {
			c.ask(&recordv1.RankingInput{Input: &recordv1.RankingInput_NextTurn{NextTurn: &recordv1.NextTurn{Criteria: c.criteria()}}})
		}},
		{"heartbeat", func(c *city) {
			u := c.anyone()
			*u.Lat += c.NormFloat64() * 0.001
			c.report(u)
		}},
	} {
		b.Run(work.name, func(b *testing.B) {
			var spent [2]time.Duration
			for b.Loop() {
				for n, c := range cities {
					c.b = b
					start := time.Now()
					work.do(c)
					spent[n] += time.Since(start)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent[0].Microseconds())/float64(b.N), "µs/10k")
			b.ReportMetric(float64(spent[1].Microseconds())/float64(b.N), "µs/100k")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
		})
	}
}

func TestARestartLearnsAFleetThatTakesSeveralStepsToSend(t *testing.T) {
	const size = 10_500
	c := newCity(t, size)
	query := &recordv1.CandidatesQuery{Criteria: c.criteria(), Limit: 100}
	var before, after batonv1.ListCandidatesResponse
	if err := errors.Join(c.Ask(machine.Ranking, 0, query, &before), c.Restart(machine.Ranking), c.Ask(machine.Ranking, 0, query, &after)); err != nil {
		t.Fatal(err)
	}
	if known := len(after.Candidates) + int(after.Others); known != size || !proto.Equal(&before, &after) {
		t.Errorf("ranking knows %d users, and ranks\n%v\nin place of\n%v", known, &after, &before)
	}
}

// BenchmarkStart times a load among 100,000 users, from the stored state until ranking can answer.
func BenchmarkStart(b *testing.B) {
	c := newCity(b, 100_000)
	for _, service := range []machine.Service{machine.ContextCollector, machine.Ranking} {
		b.Run(string(service), func(b *testing.B) {
			for c.b = b; b.Loop(); {
				if err := c.Restart(service); err != nil {
					b.Fatal(err)
				}
				c.selects(c.criteria())
			}
		})
	}
}
