package ranking_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/dev/peopletest"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/virtual"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	"github.com/baton/baton/services/contextcollector"
	"github.com/baton/baton/services/ranking"
)

// twins is one collector and two rankings. The first hears what the collector says. The second hears the user's whole
// context in place of each sighting.
type twins struct {
	*rand.Rand
	t                    *testing.T
	collector            *virtual.System
	rankings             [2]*virtual.System
	sightings, decisions int
}

func (w *twins) must(err error) {
	if w.t.Helper(); err != nil {
		w.t.Fatal(err)
	}
}

func (w *twins) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

// rarely returns one of some choices once in so many times, and otherwise nothing.
func (w *twins) rarely(times int, choices ...string) string {
	if w.IntN(times) > 0 {
		return ""
	}
	return w.oneOf(choices...)
}

// collect gives the collector an input, and returns its news.
func (w *twins) collect(input proto.Message) (all []*recordv1.RankingInput) {
	w.collector.Submit(machine.ContextCollector, 0, input)
	w.must(w.collector.Settle())
	for _, m := range w.collector.Take().Sent {
		if news := (&recordv1.RankingInput{}); m.To.Service == machine.Ranking {
			w.must(proto.Unmarshal(m.Data, news))
			all = append(all, news)
		}
	}
	return all
}

func (w *twins) tellCollector(format string, args ...any) {
	for _, news := range w.collect(peopletest.Parse(&recordv1.ContextCollectorInput{}, fmt.Sprintf(format, args...))) {
		whole := proto.CloneOf(news)
		for i, user := range whole.GetUsers().GetUsers() {
			if user.Sighted != 0 {
				w.sightings++
				all := w.collect(peopletest.Parse(&recordv1.ContextCollectorInput{}, "resend{}"))[0].GetUsers().Users
				found := all[slices.IndexFunc(all, func(u *recordv1.UserContext) bool { return u.User == user.User })]
				found.Calendar, whole.GetUsers().Users[i] = nil, found
			}
		}
		w.rankings[0].Submit(machine.Ranking, 0, news)
		w.rankings[1].Submit(machine.Ranking, 0, whole)
	}
}

func (w *twins) tellRankings(format string, args ...any) {
	for _, r := range w.rankings {
		r.Submit(machine.Ranking, 0, peopletest.Parse(&recordv1.RankingInput{}, fmt.Sprintf(format, args...)))
	}
}

// pass lets time pass, and demands that the rankings have decided the same.
func (w *twins) pass(d time.Duration) {
	var decided [2][]virtual.Message
	for i, r := range w.rankings {
		w.must(r.Advance(d))
		decided[i] = r.Take().Sent
	}
	if !slices.EqualFunc(decided[0], decided[1], func(a, b virtual.Message) bool { return a.Time.Equal(b.Time) && slices.Equal(a.Data, b.Data) }) {
		w.t.Fatalf("at %v sightings led to\n%v\nand whole contexts to\n%v", w.collector.Now(), decided[0], decided[1])
	}
	w.decisions += len(decided[0])
	w.must(w.collector.Advance(d))
	w.tellCollector("beacon{covers{seconds:%d}}", int(d.Seconds())+1)
}

func (w *twins) place() string {
	return fmt.Sprintf("lat:%v lon:%v", 52+w.Float64()/50, 5+w.Float64()/50)
}

func (w *twins) criteria(activity int) string {
	return fmt.Sprintf(`criteria{activity:"a%d" round:%d role:"Worker" context{at{%s} heartbeat{seconds:%s} battery:%s %s}}`,
		activity, w.Uint32(), w.place(), w.oneOf("20", "90"), w.oneOf("0", "50"), w.oneOf("", "max_distance:900", "min_users:3",
			`places{names:"depot"}`, `networks{names:"wifi"}`, `form_factors{names:"phone"}`, "max_shutdowns:0"))
}

func (w *twins) report(user int, battery int) {
	// One user has a second device, and one never names theirs.
	device := [...]string{w.oneOf("phone", "van"), "", "phone"}[min(user, 2)]
	w.tellCollector(`heartbeats{heartbeats{user:"u%d" device:%q %s %s %s %s}}`, user, device,
		w.oneOf(w.place(), w.place(), ""), w.oneOf(fmt.Sprint("battery:", battery), ""), map[bool]string{true: "away:true"}[user%3 == 0 && w.IntN(8) > 0],
		w.rarely(4, `form_factor:"phone"`, `form_factor:"tablet"`, `network:"wifi"`, `network:"cellular"`, `places{names:"depot"}`, `places{}`,
			`boot:"1"`, `boot:"2"`, "charging:true", "finishing:true", `tracker:"osmand"`, "instant_shutdown:true", "time{seconds:1893456000}"))
}

func TestSightingsDecideAsWholeContextsDo(t *testing.T) {
	const users, steps = 8, 1500
	for seed := range uint64(4) {
		w := &twins{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
		var err error
		w.collector, err = virtual.New(virtual.Machines{machine.ContextCollector: contextcollector.New()}, virtual.Options{})
		w.must(err)
		for i := range w.rankings {
			w.rankings[i], err = virtual.New(virtual.Machines{machine.Ranking: ranking.New(ranking.Options{})}, virtual.Options{})
			w.must(err)
		}
		for user := range users {
			w.tellCollector(`directory{revision:%d users{name:"u%d" roles:"Worker"}}`, user+1, user)
		}
		w.tellCollector("resend{epoch:1}")
		for step := range steps {
			switch user := w.IntN(users); w.IntN(20) {
			case 0:
				w.tellRankings("select{%s since:%d}", w.criteria(w.IntN(5)), w.collector.Now().UnixNano())
			case 1, 2, 3:
				w.tellRankings("next_turn{%s}", w.criteria(5))
			case 4:
				w.tellCollector(`command{user:"u%d" %s}`, user, w.oneOf("on_duty:true", "on_duty:true", "on_duty:false", `sign_off:""`, "erase:true",
					`subscribe{device:"phone" ends:4000000000000000000}`))
			default:
				w.report(user, 100-(step/5+13*user)%100)
			}
			w.pass(time.Duration(w.IntN(8000)) * time.Millisecond)
		}
		if w.sightings < steps/5 || w.decisions < steps/5 {
			t.Errorf("seed %d had only %d sightings and %d decisions", seed, w.sightings, w.decisions)
		}
	}
}
