package growth

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/baton/baton"
	"github.com/baton/baton/bench/rig"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// fleet is a Baton with people spread evenly over a disc, about 35 to the kilometre's radius whatever their number.
type fleet struct {
	*rig.Baton
	habits
	size       int
	gateway    *baton.Client
	activities batonv1connect.ActivityServiceClient
	clients    sync.Map
}

func userName(i int) string   { return "u" + strconv.Itoa(i) }
func deviceName(i int) string { return "d" + strconv.Itoa(i) }

// homeOf lays people out as a sunflower does its seeds, so that a smaller fleet is the middle of a larger one.
func homeOf(i int) *batonv1.Point {
	const spacing, goldenAngle = 170, 2.399963229728653
	return away(&batonv1.Point{Lat: 52, Lon: 5}, spacing*math.Sqrt(float64(i)), goldenAngle*float64(i))
}

// away returns the point that lies some metres from another, at an angle from east.
func away(from *batonv1.Point, metres, angle float64) *batonv1.Point {
	const metresInDegree = 111_320
	sin, cos := math.Sincos(angle)
	return &batonv1.Point{Lat: from.Lat + metres/metresInDegree*sin, Lon: from.Lon + metres/metresInDegree*cos/math.Cos(52*math.Pi/180)}
}

// habits are how often a fleet's devices report, and what each of them says. One that is dead says nil.
type habits struct {
	every     time.Duration
	heartbeat func(i int) *batonv1.Heartbeat
}

// restless devices have another position and another charge in each report.
var restless = habits{reportEvery, func(i int) *batonv1.Heartbeat {
	at := homeOf(i)
	return &batonv1.Heartbeat{
		Device: deviceName(i), FormFactor: "phone", Network: "cellular", Battery: new(float64(50 + rand.IntN(50))),
		Lat: new(at.Lat + rand.Float64()/1000), Lon: new(at.Lon + rand.Float64()/1000),
	}
}}

func newFleet(ctx context.Context, s rig.Setting, size int, capacity uint32) (*fleet, error) {
	return restless.newFleet(ctx, s, size, capacity)
}

func (h habits) newFleet(ctx context.Context, s rig.Setting, size int, capacity uint32) (*fleet, error) {
	b, err := rig.Up(ctx, s, &batonv1.ApplyRequest{Gateways: []string{"fleet"}, Services: []*batonv1.ServiceInstance{{Name: "flow", Type: "baton.Engine"}}})
	if err != nil {
		return nil, err
	}
	f := &fleet{Baton: b, habits: h, size: size}
	if err = f.register(ctx, capacity); err == nil {
		err = f.signOn(ctx)
	}
	if err != nil {
		b.End()
		return nil, err
	}
	return f, nil
}

func (f *fleet) register(ctx context.Context, capacity uint32) (err error) {
	users := make([]*batonv1.User, f.size)
	for i := range users {
		users[i] = &batonv1.User{Name: userName(i), Roles: []string{"Technician"}, Devices: []string{deviceName(i)}, Capacity: capacity}
	}
	directory := batonv1connect.NewDirectoryServiceClient(f.Operator.RPC())
	for some := range slices.Chunk(users, 10_000) {
		if _, err := directory.ChangeDirectory(ctx, &batonv1.ChangeDirectoryRequest{Users: some}); err != nil {
			return err
		}
	}
	flow, err := f.Client(ctx, "flow")
	if err != nil {
		return err
	}
	f.activities = batonv1connect.NewActivityServiceClient(flow.RPC())
	f.gateway, err = f.Client(ctx, "fleet")
	return err
}

// signOn sends everyone's first report, a part at a time, since a million at once would be refused as too long a backlog.
func (f *fleet) signOn(ctx context.Context) (err error) {
	const part = 100_000
	presence := batonv1connect.NewPresenceServiceClient(f.Operator.RPC())
	for from := 0; from < f.size && err == nil; from += part {
		to := min(from+part, f.size)
		if _, err = f.report(ctx, from, to); err == nil {
			err = until(ctx, 50*time.Millisecond, func() (bool, error) {
				last, err := presence.GetPresence(ctx, &batonv1.GetPresenceRequest{User: userName(to - 1)})
				return len(last.GetPresence().GetDevices()) > 0, err
			})
		}
	}
	return err
}

// report sends a heartbeat for each of a range of people. It returns when it began.
func (f *fleet) report(ctx context.Context, from, to int) (time.Time, error) {
	began := time.Now()
	for ; from < to; from += rig.BatchLimit {
		var heartbeats []*batonv1.Heartbeat
		for i := from; i < min(from+rig.BatchLimit, to); i++ {
			if h := f.heartbeat(i); h != nil {
				heartbeats = append(heartbeats, h)
			}
		}
		if err := f.gateway.Report(ctx, heartbeats...); err != nil {
			return began, err
		}
	}
	return began, nil
}

// create starts work at someone's home and, if it is to be held, gives it to them.
func (f *fleet) create(ctx context.Context, key string, user int, held bool, heartbeat time.Duration) (string, error) {
	with := &batonv1.ActivityContext{At: homeOf(user), Heartbeat: durationpb.New(heartbeat)}
	if held {
		with.AssignTo = new(userName(user))
	}
	return f.createWith(ctx, key, user, with)
}

func (f *fleet) createWith(ctx context.Context, key string, user int, with *batonv1.ActivityContext) (string, error) {
	created, err := f.activities.CreateActivity(ctx, &batonv1.CreateActivityRequest{
		IdempotencyKey: key + "-" + strconv.Itoa(user), Type: "Inspect", Role: "Technician", Context: with,
	})
	return created.GetActivity().GetId(), err
}

// await follows an activity until it passes a test.
func (f *fleet) await(ctx context.Context, id string, test func(*batonv1.Activity) bool) (*batonv1.Activity, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	changes, err := f.activities.WatchActivity(ctx, &batonv1.WatchActivityRequest{Id: id})
	for err == nil {
		var change *batonv1.WatchActivityResponse
		if change, err = changes.Receive(); err == nil && change.Activity != nil && test(change.Activity) {
			return change.Activity, nil
		}
	}
	return nil, err
}

func isOffered(a *batonv1.Activity) bool { return len(a.Offered) > 0 }
func isHeld(a *batonv1.Activity) bool {
	return a.State == batonv1.ActivityState_ACTIVITY_STATE_SELECTED
}

func (f *fleet) act(ctx context.Context, user string, action batonv1.Action, id string) error {
	client, known := f.clients.Load(user)
	if !known {
		var err error
		if client, err = f.Client(ctx, user); err != nil {
			return err
		}
		f.clients.Store(user, client)
	}
	_, err := client.(*baton.Client).Act(ctx, &batonv1.ActRequest{Activity: id, Action: action})
	return err
}

func (f *fleet) open(ctx context.Context) (all []*batonv1.Activity, err error) {
	for request := (&batonv1.ListActivitiesRequest{Open: true, Limit: 1000}); ; {
		page, err := f.activities.ListActivities(ctx, request)
		if all = append(all, page.GetActivities()...); err != nil || page.Next == "" {
			return all, err
		}
		request.After = page.Next
	}
}
