package chaos

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/baton/baton"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// crew is two technicians at a site of their own, far from any other, who do one repair at a time.
type crew struct {
	site    float64
	members [2]*person
}

type person struct {
	*client
	dead atomic.Bool
	// unlucky makes the device's tries fail.
	unlucky atomic.Bool
}

// report is a device. It tries each gateway in turn, and waits for no answer before its next report.
func (l *load) report(p *person, site float64) {
	for turn := 0; pause(l.ctx, silence/8); turn++ {
		if p.dead.Load() {
			continue
		}
		l.note(func(r *record) { r.reports[p.name] = append(r.reports[p.name], time.Now()) })
		if p.unlucky.Load() {
			continue
		}
		l.background.Go(func() {
			ctx, cancel := context.WithTimeout(l.ctx, lastTimeout)
			defer cancel()
			err := p.gateways[turn%2].Report(ctx, &batonv1.Heartbeat{Lat: &site, Lon: &site})
			if refused := baton.AsError(err); refused != nil && !refused.Temporary() {
				l.fail(fmt.Errorf("%s was refused a heartbeat: %w", p.name, err))
			}
		})
	}
}

// await returns the inspection of an asset, once that is on a list.
func (p *person) await(ctx context.Context, asset string, list func(*batonv1.Lists) []*batonv1.Activity) (*batonv1.Activity, error) {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, 200*time.Millisecond) {
		var lists *batonv1.Lists
		if _, err := p.insist(ctx, "to find "+asset+" on the lists", func(ctx context.Context, from *baton.Client) (err error) {
			lists, err = from.Lists(ctx)
			return err
		}); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(list(lists), func(a *batonv1.Activity) bool { return strings.Contains(a.Inputs, `"`+asset+`"`) }); i >= 0 {
			return list(lists)[i], nil
		}
		if !pause(ctx, wait) {
			return nil, fmt.Errorf("%s has waited in vain for %s, and has %v", p.name, asset, lists)
		}
	}
}
