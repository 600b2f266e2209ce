package growth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/bench/figure"
	"github.com/baton/baton/bench/rig"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// whileWatching does some work once every phone has its lists.
func whileWatching(ctx context.Context, phones []*phone, work func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	watching, stop := context.WithCancel(ctx)
	group.Go(func() error {
		defer stop()
		err := each(ctx, len(phones), func(ctx context.Context, i int) error {
			group.Go(func() error { return phones[i].watch(watching) })
			_, err := phones[i].await(ctx, func(*batonv1.Lists) bool { return true })
			return err
		})
		if err != nil {
			return err
		}
		return work(ctx)
	})
	return group.Wait()
}

// claim has ten people, who are all offered n activities, take turns to claim the first on their lists.
func claim(ctx context.Context, s rig.Setting, n int, note Note) error {
	const people = 10
	f, err := newFleet(ctx, s, people, 0)
	if err != nil {
		return err
	}
	defer f.End()
	err = each(ctx, n, func(ctx context.Context, i int) error {
		_, err := f.createJob(ctx, i, nil)
		return err
	})
	if err != nil {
		return err
	}
	left := n
	measure := func(name string, whole bool, claims int) error {
		browsers := f.Browsers()
		phones, err := newPhones(ctx, browsers, people)
		if err != nil {
			return err
		}
		for _, p := range phones {
			p.whole = whole
		}
		return whileWatching(ctx, phones, func(ctx context.Context) error {
			// What follows from the creations, such as their history, is no part of the cost.
			if err := errors.Join(awaitOffers(ctx, phones, left, ""), f.awaitRest(ctx)); err != nil {
				return err
			}
			before := browsers.Received.Load()
			used, err := cost(f.Baton, claims, func() (err error) {
				for i := 0; i < claims && err == nil; i++ {
					left--
					err = claimFirst(ctx, phones, phones[i%people], left)
				}
				return err
			})
			note("CPU of a claim"+name+", µs", used)
			note("bytes sent for a claim"+name, float64(browsers.Received.Load()-before)/float64(claims))
			return err
		})
	}
	if err := measure("", false, max(1, min(100, n/2))); err != nil {
		return err
	}
	return measure(" to apps that take whole lists", true, max(1, min(3, n/4)))
}

// awaitRest waits until Baton is nearly idle.
func (f *fleet) awaitRest(ctx context.Context) error {
	return until(ctx, 0, func() (bool, error) {
		used, err := cost(f.Baton, 1, func() error { return pause(ctx, time.Second) })
		return used < 50_000, err
	})
}

func claimFirst(ctx context.Context, phones []*phone, p *phone, left int) error {
	before, err := p.await(ctx, func(l *batonv1.Lists) bool { return len(l.AtHand) > 0 })
	if err != nil {
		return err
	}
	id := before.AtHand[0].Id
	if err := p.act(ctx, batonv1.Action_ACTION_CLAIM, id, ""); err != nil {
		return err
	}
	if _, err := p.await(ctx, func(l *batonv1.Lists) bool { return has(l.Mine, id) }); err != nil {
		return err
	}
	return awaitOffers(ctx, phones, left, id)
}

// awaitOffers waits until every phone counts n offers, and shows as many as it should, of which none is the one gone.
func awaitOffers(ctx context.Context, phones []*phone, n int, gone string) error {
	return each(ctx, len(phones), func(ctx context.Context, i int) error {
		_, err := phones[i].await(ctx, func(l *batonv1.Lists) bool {
			return len(l.AtHand)+int(l.MoreAtHand) == n && len(l.AtHand) >= min(n, offersOnPage) && !has(l.AtHand, gone)
		})
		return err
	})
}

// phones has n people watch their lists and report, while one in 200 gets a job each second. Each job is offered to
// the 35 or so who are near it, and a second later one of them claims, starts and completes it.
func phones(ctx context.Context, s rig.Setting, n int, note Note) error {
	const seconds = 30
	f, err := newFleet(ctx, s, n, 0)
	if err != nil {
		return err
	}
	defer f.End()
	browsers := f.Browsers()
	all, err := newPhones(ctx, browsers, n)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	asked, arrived := map[string]time.Time{}, map[string][]time.Time{}
	for _, p := range all {
		p.onOffer = func(a *batonv1.Activity) {
			mu.Lock()
			defer mu.Unlock()
			arrived[a.Id] = append(arrived[a.Id], time.Now())
		}
	}
	jobs := max(1, seconds*n/200)
	job := func(ctx context.Context, i int) error {
		began, p := time.Now(), all[i*7919%n] // A prime, which scatters them.
		id, err := f.createJob(ctx, i, homeOf(p.user))
		if err != nil {
			return err
		}
		mu.Lock()
		asked[id] = began
		mu.Unlock()
		return p.do(ctx, id)
	}
	return whileWatching(ctx, all, func(ctx context.Context) error {
		// The last job takes a while longer, so the CPU is that of all the work, over the time in which it came.
		before := browsers.Received.Load()
		used, err := cost(f.Baton, seconds, func() error {
			group, ctx := errgroup.WithContext(ctx)
			group.Go(func() error { return evenly(ctx, jobs, seconds*time.Second, job) })
			// The app reports every 30 s, and reads its user's duty about once a minute.
			group.Go(func() error {
				return evenly(ctx, n, seconds*time.Second, func(ctx context.Context, i int) error {
					if err := all[i].report(ctx); err != nil || i%2 == 0 {
						return err
					}
					return all[i].call(ctx, http.MethodGet, "/v1/me", "")
				})
			})
			return group.Wait()
		})
		if err != nil {
			return err
		}
		note("CPU, % of a core", used/1e4)
		note("bytes a second to a phone", float64(browsers.Received.Load()-before)/seconds/float64(n))
		if err := awaitOffers(ctx, all, 0, ""); err != nil {
			return err
		}
		if open, err := f.open(ctx); err != nil || len(open) > 0 {
			return errors.Join(err, fmt.Errorf("%d jobs are still open", len(open)))
		}
		mu.Lock()
		defer mu.Unlock()
		var delays []float64
		for id, began := range asked {
			for _, at := range arrived[id] {
				delays = append(delays, at.Sub(began).Seconds()*1000)
			}
		}
		note("phones that show each offer", float64(len(delays))/float64(jobs))
		note("from creation to the offer on a phone, p50, ms", figure.Quantile(delays, 0.5))
		note("from creation to the offer on a phone, p99, ms", figure.Quantile(delays, 0.99))
		resident, _, err := f.Gateway.Resident()
		note("resident, MiB", resident)
		return err
	})
}

// do waits for an offer and does the job. Before each command it takes a moment, and must have seen the last take effect.
func (p *phone) do(ctx context.Context, id string) error {
	for _, step := range []struct {
		action batonv1.Action
		data   string
		ready  func(*batonv1.Lists) bool
	}{
		{batonv1.Action_ACTION_CLAIM, "", func(l *batonv1.Lists) bool { return has(l.AtHand, id) }},
		{batonv1.Action_ACTION_START, "", func(l *batonv1.Lists) bool { return has(l.Mine, id) }},
		{batonv1.Action_ACTION_COMPLETE, jobResult, func(l *batonv1.Lists) bool { return has(l.Mine, id) }},
	} {
		_, err := p.await(ctx, step.ready)
		if err = errors.Join(err, pause(ctx, time.Second)); err != nil {
			return err
		}
		if err := p.act(ctx, step.action, id, step.data); err != nil {
			return err
		}
	}
	_, err := p.await(ctx, func(l *batonv1.Lists) bool { return !has(l.Mine, id) })
	return err
}

// evenly begins n calls over a period, each at its time whether or not the earlier ones have ended.
func evenly(ctx context.Context, n int, period time.Duration, call func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for i := 0; i < n && pause(ctx, time.Until(began.Add(period*time.Duration(i)/time.Duration(n)))) == nil; i++ {
		group.Go(func() error { return call(ctx, i) })
	}
	return group.Wait()
}
