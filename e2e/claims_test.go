package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/baton/baton"
	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// patient keeps silence out of a test that is about something else.
const patient = `{"heartbeat":"3600s"}`

func TestClaimsThroughTwoGateways(t *testing.T) {
	t.Parallel()
	users := []string{"porter: {roles: [Porter], capacity: 3}"}
	for i := range 50 {
		role := "Crowd"
		if i < 6 {
			role = "Crowd, Few"
		}
		users = append(users, fmt.Sprintf("u%d: {roles: [%s]}", i+1, role))
	}
	b := harness.Cluster(t, crewProject(t, users...), "--partitions", "3")
	gateways := []*harness.Process{b.Gateway, b.Serve("gateway")}
	// clients has, for each user, a client of each gateway. The porter is the first.
	var clients [][2]*baton.Client
	for _, line := range users {
		name, _, _ := strings.Cut(line, ":")
		issued, err := batonv1connect.NewAccessServiceClient(b.Client("operator").RPC()).IssueToken(t.Context(), &batonv1.IssueTokenRequest{Name: name})
		crew{b, t}.must(err)
		clients = append(clients, [2]*baton.Client{gateways[0].Client(issued.Token), gateways[1].Client(issued.Token)})
		crew{b, t}.must(clients[len(clients)-1][1].Report(t.Context()))
	}

	t.Run("one of fifty wins", func(t *testing.T) { crew{b, t}.fiftyClaimOne(clients) })
	t.Run("a capacity of three holds three of ten", func(t *testing.T) { crew{b, t}.oneClaimsTen(clients[0]) })
	t.Run("claims, releases and completions are linearizable", func(t *testing.T) {
		races := make([]*race, 3)
		for i := range races {
			races[i] = &race{crew: crew{b, t}, clients: clients}
			races[i].id = races[i].create(fmt.Sprint("contested ", i), "Few", patient)
		}
		together(6*len(races), func(i int) { races[i/6].contend(i%6+1, rand.New(rand.NewPCG(1, uint64(i)))) })
		for _, r := range races {
			r.check()
		}
	})
}

func (c crew) fiftyClaimOne(clients [][2]*baton.Client) {
	r := &race{crew: c, clients: clients}
	r.id = r.create("crowd", "Crowd", patient)
	for user := 1; user <= 50; user++ {
		r.awaitOn("at hand", clients[user][0], r.id)
		r.do(user, "look")
	}
	var won, hold atomic.Int32
	together(50, func(i int) {
		if r.do(i+1, "claim").done {
			won.Add(1)
		}
	})
	for user := 1; user <= 50; user++ {
		if r.do(user, "look").list == "mine" {
			hold.Add(1)
		}
	}
	if won.Load() != 1 || hold.Load() != 1 {
		c.t.Errorf("%d claims won, and %d people hold it", won.Load(), hold.Load())
	}
	r.check()
}

func (c crew) oneClaimsTen(porter [2]*baton.Client) {
	ids := make([]string, 10)
	for i := range ids {
		ids[i] = c.create(fmt.Sprint("parcel ", i), "Porter", patient)
		c.awaitOn("at hand", porter[0], ids[i])
	}
	var won atomic.Int32
	together(len(ids), func(i int) {
		_, err := porter[i%2].Act(c.t.Context(), &batonv1.ActRequest{Activity: ids[i], Action: batonv1.Action_ACTION_CLAIM})
		if err == nil {
			won.Add(1)
		} else if !refusedAs("at_capacity", err) && !refusedAs("not_offered", err) {
			c.t.Error(err)
		}
	})
	lists, err := porter[1].Lists(c.t.Context())
	if err != nil || won.Load() != 3 || len(lists.Mine) != 3 {
		c.t.Errorf("%d claims won, and the porter holds %d: %v", won.Load(), len(lists.GetMine()), err)
	}
}

func together(n int, do func(i int)) {
	var group sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		group.Go(func() { <-start; do(i) })
	}
	close(start)
	group.Wait()
}

// A race records what users do to one activity.
type race struct {
	crew
	id      string
	clients [][2]*baton.Client

	clock     atomic.Int64
	completed atomic.Bool
	mutex     sync.Mutex
	history   []porcupine.Operation
}

// contend makes moves at random, legal or not, until the activity has changed hands often and been completed.
func (r *race) contend(user int, random *rand.Rand) {
	verbs := []string{"look", "look", "claim", "claim", "start", "release"}
	for deadline := time.Now().Add(harness.Patience); !r.completed.Load() && !r.t.Failed(); {
		if e := r.do(user, verbs[random.IntN(len(verbs))]); e.assignment >= 12 && !slices.Contains(verbs, "complete") {
			verbs = append(verbs, "complete", "complete")
		}
		if time.Now().After(deadline) {
			r.t.Errorf("%s was never completed", r.id)
		}
	}
	r.do(user, "complete")
}

// do makes a move through either gateway.
func (r *race) do(user int, verb string) (e effect) {
	call := r.clock.Add(1)
	client := r.clients[user][call%2]
	var err error
	if verb == "look" {
		e.list, err = listWith(r.t.Context(), client, r.id)
	} else {
		command := &batonv1.ActRequest{Activity: r.id, Action: batonv1.Action(batonv1.Action_value["ACTION_"+strings.ToUpper(verb)])}
		if verb == "complete" {
			command.Data = "{}"
		}
		var answer *batonv1.ActResponse
		answer, err = client.Act(r.t.Context(), command)
		e.done, e.assignment = err == nil && !answer.Cached, answer.GetAssignment()
	}
	if refused := baton.AsError(err); err != nil && (refused == nil || refused.Temporary()) {
		r.t.Errorf("u%d's %s has no known outcome: %v", user, verb, err)
	}
	if verb == "complete" && e.done {
		r.completed.Store(true)
	}
	operation := porcupine.Operation{ClientId: user, Input: move{user, verb}, Output: e, Call: call, Return: r.clock.Add(1)}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.history = append(r.history, operation)
	return e
}

func (r *race) check() {
	r.t.Logf("%s had %d operations", r.id, len(r.history))
	if result := porcupine.CheckOperationsTimeout(activityModel, r.history, harness.Patience); result != porcupine.Ok {
		r.t.Errorf("the history of %s is %s", r.id, result)
		for _, o := range r.history {
			r.t.Logf("%d to %d: %s", o.Call, o.Return, activityModel.DescribeOperation(o.Input, o.Output))
		}
	}
}
