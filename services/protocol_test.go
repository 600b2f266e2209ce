package services_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/baton/baton/dev/peopletest"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/virtual"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

var seeds = flag.Uint64("seeds", 20, "how many seeds TestProtocol plays")

// TestProtocol has clients act on what they last saw, over a network that loses, repeats and delays their messages,
// while phones go silent or into pockets, services restart and messages between partitions interleave. Then the faults stop.
func TestProtocol(t *testing.T) {
	for seed := uint64(1); seed <= *seeds; seed++ {
		if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { newWorld(t, seed).run() }) {
			t.Fatalf("replay: go test ./services -run 'TestProtocol/seed%d$' -seeds %[1]d", seed)
		}
	}
}

type client struct {
	name     string
	capacity int
	desktop  bool
	push     bool
	// lists is what the client last saw.
	lists       *batonv1.Lists
	silentUntil time.Time
	// awayUntil is when the phone comes out of its pocket.
	awayUntil time.Time
}

// message is a command, or a report if it has none.
type message struct {
	user    string
	command *batonv1.ActRequest
	away    bool
	due     time.Time
}

type world struct {
	*peopletest.Rig
	*rand.Rand
	judge
	clients    []*client
	activities []string
	network    []message
	commands   int
	watchers   watchers
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), judge: newJudge()}
	w.watchers = watchers{Rand: rand.New(rand.NewPCG(seed, 2)), apps: map[string]*app{}}
	var users []string
	for n := range 5 {
		c := &client{name: "u" + strconv.Itoa(n), capacity: w.IntN(3), desktop: w.IntN(2) == 0, push: w.IntN(2) == 0}
		w.clients, users = append(w.clients, c), append(users, fmt.Sprintf("name:%q capacity:%d", c.name, c.capacity))
	}
	w.Rig = peopletest.New(t, virtual.Options{Partitions: 3, Seed: seed, Start: opening}, users...)
	for _, c := range w.clients {
		w.hire(c)
	}
	return w
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) run() {
	for range 150 {
		w.disturb()
		for _, c := range w.clients {
			w.behave(c)
		}
		w.deliver()
		w.Pass(time.Duration(w.IntN(15_000)) * time.Millisecond)
	}
	w.calm()
	w.checkHistory()
	w.checkProgress()
}

// calm stops the faults, and leaves everyone qualified and in reach for a long while.
func (w *world) calm() {
	for _, c := range w.clients {
		c.awayUntil = time.Time{}
		w.qualifyFully(c)
		w.Must(w.SetDuty(c.name, true))
		w.Live(fmt.Sprintf(`user:%q lat:52 lon:5 form_factor:%q`, c.name, map[bool]string{false: "phone", true: "desktop"}[c.desktop]))
	}
	for len(w.network) > 0 {
		w.Pass(30 * time.Second)
		w.deliver()
	}
	w.Pass(30 * time.Minute)
}

func (w *world) disturb() {
	switch c := pick(w, w.clients...); w.IntN(40) {
	case 0, 1, 2, 3, 4, 5:
		context := pick(w, "", "urgent:true", "skippable:true", `on_silence:"keep"`, "claim_within{seconds:30}", "max_offers:1", `assign_to:"u0"`)
		context += " " + w.requirement()
		w.activities = append(w.activities, w.Create("context{heartbeat{seconds:40} answer{seconds:30} away{seconds:300} check_every{seconds:60} "+context+"}"))
	case 6, 7, 8:
		c.silentUntil = w.Now().Add(time.Duration(w.IntN(180)) * time.Second)
	case 9:
		w.Must(w.SignOff(c.name))
	case 10, 11:
		w.switchDuty(c, w.IntN(3) > 0)
	case 12:
		w.Must(w.System.Restart(pick(w, machine.Services()...)))
	case 13, 14:
		if len(w.activities) > 0 {
			id := pick(w, w.activities...)
			order := fmt.Sprintf(pick(w, `release{id:%q}`, `assign{id:%q user:"`+c.name+`"}`), id)
			w.System.Submit(machine.Worklist, people.Home(id), peopletest.Parse(&recordv1.WorklistInput{}, `activity_command{caller:"op" operator:true `+order+`}`))
		}
	case 15, 16, 17, 18:
		w.pocket(c)
	case 35:
		w.retrain(c)
	case 36, 37:
		w.drive(c)
	case 38, 39:
		if len(w.activities) > 0 {
			w.tighten(pick(w, w.activities...))
		}
	}
}

func (w *world) pocket(c *client) {
	c.awayUntil = w.Now().Add(time.Duration(w.IntN(400)) * time.Second)
	w.send(message{user: c.name, away: true})
	if !c.push {
		return
	}
	w.Must(w.Subscribe(c.name, "", func(push *batonv1.PushMessage) *batonv1.Heartbeat {
		if push.Report && w.Now().Before(c.awayUntil) {
			w.send(message{user: c.name, away: true, due: c.silentUntil})
		}
		return nil
	}))
}

func (w *world) behave(c *client) {
	if w.Now().Before(c.awayUntil) {
		return
	}
	if w.Now().After(c.silentUntil) {
		w.send(message{user: c.name})
		if w.IntN(2) == 0 {
			c.lists = w.listsOf(c)
		}
	}
	known := slices.Concat(c.lists.GetAtHand(), c.lists.GetRequests(), c.lists.GetMine())
	if len(known) == 0 || w.IntN(2) == 0 {
		return
	}
	a, action := pick(w, known...), ""
	switch {
	case a.AnswerBy != nil:
		action = pick(w, "ACCEPT", "ACCEPT", "DECLINE")
	case a.Holder == "":
		action = pick(w, "CLAIM", "CLAIM", "CLAIM", "DECLINE")
	default:
		action = pick(w, "START", "START", "START", "SAVE", "SAVE", "COMPLETE", "COMPLETE", "SUSPEND", "RESUME", "RELEASE", "HAND_OVER")
	}
	w.commands++
	command := &batonv1.ActRequest{
		Activity: a.Id, Action: batonv1.Action(batonv1.Action_value["ACTION_"+action]), CommandId: strconv.Itoa(w.commands), Assignment: a.Assignment,
	}
	if action == "SAVE" || action == "COMPLETE" {
		command.Data = fmt.Sprintf(`{"n":%d}`, w.commands)
	}
	w.send(message{user: c.name, command: command, due: c.silentUntil})
}

func (w *world) listsOf(c *client) *batonv1.Lists {
	lists, err := w.Lists(c.name)
	w.Must(err)
	return lists
}

// send puts a message on the network never, once or several times.
func (w *world) send(m message) {
	for range pick(w, 0, 1, 1, 1, 2, 3) {
		sent := m
		if sent.due.Before(w.Now()) {
			sent.due = w.Now().Add(pick(w, 0, 0, 0, 0, 0, 10*time.Second, 3*time.Minute))
		}
		w.network = append(w.network, sent)
	}
}

// deliver hands over all that is due at once, so that it races.
func (w *world) deliver() {
	var sent []message
	var replies []string
	w.Shuffle(len(w.network), func(i, j int) { w.network[i], w.network[j] = w.network[j], w.network[i] })
	w.network = slices.DeleteFunc(w.network, func(m message) bool {
		if m.due.After(w.Now()) {
			return false
		}
		switch w.heard[m.user] = w.Now(); m.command {
		case nil:
			w.System.Submit(machine.ContextCollector, machine.HomeOf(m.user),
				peopletest.Parse(&recordv1.ContextCollectorInput{}, fmt.Sprintf("heartbeats{heartbeats{user:%q away:%v}}", m.user, m.away)))
		default:
			input := &recordv1.WorklistInput{Input: &recordv1.WorklistInput_UserCommand{UserCommand: &recordv1.UserCommand{User: m.user, Request: m.command}}}
			sent, replies = append(sent, m), append(replies, w.System.Request(machine.Worklist, people.Home(m.command.Activity), input))
		}
		return true
	})
	w.Must(w.Settle())
	for n, m := range sent {
		answer := &recordv1.WorklistAnswer{}
		w.Must(w.System.Reply(replies[n], answer))
		w.checkAnswer(m, answer)
	}
	w.checkHolders()
	w.checkWatchers()
}
