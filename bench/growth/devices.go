package growth

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/baton/baton/bench/rig"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// devices has n restless people report every ten seconds, with an open activity for every tenth.
func devices(ctx context.Context, s rig.Setting, n int, note Note) error {
	f, err := newFleet(ctx, s, n, 0)
	if err != nil {
		return err
	}
	defer f.End()
	return f.whileReporting(ctx, 0, n, func(ctx context.Context) error { return f.carry(ctx, n/10, note) })
}

// carry opens some activities, half of them held and half on offer, and measures the fleet for longer than any holder
// may be silent.
func (f *fleet) carry(ctx context.Context, activities int, note Note) error {
	ids := make([]string, activities)
	err := each(ctx, activities, func(ctx context.Context, i int) (err error) {
		ids[i], err = f.create(ctx, "open", i*(f.size/activities), i%2 == 0, 3*f.every)
		return err
	})
	if err = errors.Join(err, pause(ctx, reportEvery)); err != nil {
		return err
	}
	span := 3*f.every + reportEvery
	used, err := cost(f.Baton, int(span.Seconds()), func() error { return pause(ctx, span) })
	if err != nil {
		return err
	}
	note("CPU, % of a core", used/1e4)
	open, err := f.open(ctx)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	open = slices.DeleteFunc(open, func(a *batonv1.Activity) bool { _, ours := slices.BinarySearch(ids, a.Id); return !ours })
	held, offered := count(open, func(a *batonv1.Activity) bool { return isHeld(a) && a.Assignment == 1 }), count(open, isOffered)
	if held != activities/2 || offered != activities/2 {
		return fmt.Errorf("%d activities are held and %d offered, and not %d of each", held, offered, activities/2)
	}
	resident, peak, err := f.Gateway.Resident()
	note("resident, MiB", resident)
	note("peak resident, MiB", peak)
	return err
}

// day is a working day, on which people differ by the last digit of their number. Two in ten drive, with their phones
// charging, and one walks. The rest stay where they are, five of them with the app in the background. Every fix is off
// by up to 15 m, and a battery that is not charging loses a percent in six minutes.
type day struct {
	began time.Time
	// dead is set once the device of casualty has stopped reporting.
	dead atomic.Bool
}

const casualty = 3

func drives(i int) bool { return i%10 >= 8 }

// whereIs has those who move go round their homes: at 50 km/h and 3 km away, or at 5 km/h and 300 m away.
func (d *day) whereIs(i int) *batonv1.Point {
	angle := float64(i) + time.Since(d.began).Hours()*50/3
	switch {
	case drives(i):
		return away(homeOf(i), 3000, angle)
	case i%10 == 7:
		return away(homeOf(i), 300, angle)
	}
	return homeOf(i)
}

func (d *day) heartbeat(i int) *batonv1.Heartbeat {
	if i == casualty && d.dead.Load() {
		return nil
	}
	at, charge := away(d.whereIs(i), 15*rand.Float64(), 2*math.Pi*rand.Float64()), 40+float64(i%599)/10
	if !drives(i) {
		charge -= time.Since(d.began).Minutes() / 6
	}
	return &batonv1.Heartbeat{
		Device: deviceName(i), FormFactor: "phone", Network: "cellular", Battery: new(math.Floor(charge)), Charging: drives(i),
		Lat: &at.Lat, Lon: &at.Lon, Accuracy: new(15.0), Away: i%10 < 7 && i%10 != 0 && i%10 != casualty,
	}
}

// workingDay has n people report every thirty seconds, with an open activity for every hundredth. One holder's device
// dies. At the end its work must have been taken from them, and new work must find people where they are by then.
func workingDay(ctx context.Context, s rig.Setting, n int, note Note) error {
	d := &day{began: time.Now()}
	f, err := habits{30 * time.Second, d.heartbeat}.newFleet(ctx, s, n, 0)
	if err != nil {
		return err
	}
	defer f.End()
	note("to register and hear everyone, s", time.Since(d.began).Seconds())
	return f.whileReporting(ctx, 0, n, func(ctx context.Context) error {
		lost, err := f.create(ctx, "lost", casualty, true, 3*f.every)
		if err == nil {
			_, err = f.await(ctx, lost, isHeld)
		}
		d.dead.Store(true)
		if err = errors.Join(err, f.carry(ctx, n/100, note)); err != nil {
			return err
		}
		if _, err := f.await(ctx, lost, func(a *batonv1.Activity) bool { return a.Asked != "" }); err != nil {
			return fmt.Errorf("nobody was asked to take over from a dead device: %w", err)
		}
		const samples = 97
		began := time.Now()
		for i := range samples {
			user := n/samples*i/10*10 + 10 + i%10
			if err := f.offerAt(ctx, "late", user, d.whereIs(user)); err != nil {
				return err
			}
		}
		note("from creation to an offer, ms", time.Since(began).Seconds()*1000/samples)
		return nil
	})
}

// offerAt starts work where someone is, and demands that they get the offer.
func (f *fleet) offerAt(ctx context.Context, key string, user int, at *batonv1.Point) error {
	id, err := f.createWith(ctx, key, user, &batonv1.ActivityContext{At: at})
	if err != nil {
		return err
	}
	a, err := f.await(ctx, id, isOffered)
	if err == nil && !slices.Contains(a.Offered, userName(user)) {
		err = fmt.Errorf("work where %s is goes to %v", userName(user), a.Offered)
	}
	return err
}
