package growth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton"
	"github.com/baton/baton/bench/rig"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const reportEvery = 10 * time.Second

// whileReporting does some work while a range of people report as their habits say, an equal share in each second.
func (f *fleet) whileReporting(ctx context.Context, from, to int, work func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	done := make(chan struct{})
	group.Go(func() error { defer close(done); return work(ctx) })
	group.Go(func() error {
		turns, next := int(f.every/time.Second), time.Now()
		for turn := 0; ; turn = (turn + 1) % turns {
			if _, err := f.report(ctx, from+(to-from)*turn/turns, from+(to-from)*(turn+1)/turns); err != nil {
				return err
			}
			if next = next.Add(time.Second); time.Since(next) > reportEvery {
				return errors.New("the reports are more than ten seconds behind")
			}
			select {
			case <-time.After(time.Until(next)):
			case <-done:
				return nil
			}
		}
	})
	return group.Wait()
}

func count(all []*batonv1.Activity, test func(*batonv1.Activity) bool) int {
	return len(all) - len(slices.DeleteFunc(slices.Clone(all), test))
}

// selection offers work among n people, and asks ten of them in turn to take over other work.
func selection(ctx context.Context, s rig.Setting, n int, note Note) error {
	f, err := newFleet(ctx, s, n, 0)
	if err != nil {
		return err
	}
	defer f.End()
	// Ranking answers once it has caught up with the fleet, which is no part of the cost.
	if err := f.offer(ctx, "first", 0); err != nil {
		return err
	}
	area := min(8000, n*8/10) // It is inside the smaller fleet.
	offers, rankings := area/4, area/16
	selecting, err := cost(f.Baton, offers, func() error {
		return each(ctx, offers, func(ctx context.Context, i int) error { return f.offer(ctx, "offer", i*area/offers) })
	})
	if err != nil {
		return err
	}
	note("CPU to create and offer, µs", selecting)
	ranking, err := cost(f.Baton, rankings, func() error {
		return each(ctx, rankings, func(ctx context.Context, i int) error { return f.askTen(ctx, i*area/rankings) })
	})
	note("CPU to hand over and ask ten, µs", ranking)
	return err
}

func (f *fleet) offer(ctx context.Context, key string, near int) error {
	id, err := f.create(ctx, key, near, false, time.Hour)
	if err != nil {
		return err
	}
	a, err := f.await(ctx, id, isOffered)
	if err == nil && !slices.Contains(a.Offered, userName(near)) {
		err = fmt.Errorf("work at the home of %s is offered to %v", userName(near), a.Offered)
	}
	return err
}

func (f *fleet) askTen(ctx context.Context, holder int) error {
	id, err := f.create(ctx, "ask", holder, true, time.Hour)
	if err == nil {
		_, err = f.await(ctx, id, isHeld)
	}
	asked, action := []string{userName(holder)}, batonv1.Action_ACTION_HAND_OVER
	for ; err == nil && len(asked) <= 10; action = batonv1.Action_ACTION_DECLINE {
		if err = f.act(ctx, asked[len(asked)-1], action, id); err == nil {
			var a *batonv1.Activity
			a, err = f.await(ctx, id, func(a *batonv1.Activity) bool { return a.Asked != "" && !slices.Contains(asked, a.Asked) })
			asked = append(asked, a.GetAsked())
		}
	}
	return err
}

// silence lets n holders go silent at once, among as many others, who each have room for one activity.
func silence(ctx context.Context, s rig.Setting, n int, note Note) error {
	const heartbeat, grace = 3 * reportEvery, 15 * time.Second
	f, err := newFleet(ctx, s, 2*n, 1)
	if err != nil {
		return err
	}
	defer f.End()
	return f.whileReporting(ctx, n, 2*n, func(ctx context.Context) error {
		err := each(ctx, n, func(ctx context.Context, i int) error {
			id, err := f.create(ctx, "held", i, true, heartbeat)
			if err == nil {
				_, err = f.await(ctx, id, isHeld)
			}
			return err
		})
		if err != nil {
			return err
		}
		last, err := f.report(ctx, 0, n)
		due := last.Add(heartbeat + grace)
		if err = errors.Join(err, pause(ctx, time.Until(due))); err != nil {
			return err
		}
		var open []*batonv1.Activity
		err = until(ctx, 200*time.Millisecond, func() (done bool, err error) {
			open, err = f.open(ctx)
			return count(open, func(a *batonv1.Activity) bool { return a.Asked != "" }) == n, err
		})
		if err != nil {
			return err
		}
		note("last first request seen, s after due", time.Since(due).Seconds())
		return f.acceptAll(ctx, open)
	})
}

// acceptAll has everyone accept all that they are asked at once, and checks that nobody gets more than one.
func (f *fleet) acceptAll(ctx context.Context, asked []*batonv1.Activity) error {
	err := each(ctx, len(asked), func(ctx context.Context, i int) error {
		err := f.act(ctx, asked[i].Asked, batonv1.Action_ACTION_ACCEPT, asked[i].Id)
		if refused := baton.AsError(err); refused != nil && (refused.Code == "at_capacity" || refused.Code == "not_asked") {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	open, err := f.open(ctx)
	holding := map[string]int{}
	for _, a := range open {
		if isHeld(a) {
			if holding[a.Holder]++; holding[a.Holder] > 1 {
				return fmt.Errorf("%s holds more than their capacity", a.Holder)
			}
		}
	}
	if err == nil && len(holding) == 0 {
		err = errors.New("nobody took anything over")
	}
	return err
}
