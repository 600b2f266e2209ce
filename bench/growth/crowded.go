package growth

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/bench/rig"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

//go:embed crowded.evie
var crowdedRules string

// hub runs crowded.evie for one partner.
type hub struct {
	*rig.Baton
	partner *baton.Client
	cursor  string
}

// crowd repeats a trial until it has had 200,000 events or matches, since CPU time is counted in steps of 10 ms.
func crowd(ctx context.Context, s rig.Setting, n int, note Note, trial func(h *hub, round string) (float64, error)) error {
	b, err := rig.Up(ctx, s, &batonv1.ApplyRequest{
		Files:    []*batonv1.SourceFile{{Path: "crowded.evie", Text: crowdedRules}},
		Services: []*batonv1.ServiceInstance{{Name: "hub", Type: "Hub"}, {Name: "p", Type: "Partner"}},
	})
	if err != nil {
		return err
	}
	defer b.End()
	h := &hub{Baton: b}
	if h.partner, err = b.Client(ctx, "p"); err != nil {
		return err
	}
	rounds, sum := 200_000/n, 0.0
	for round := range rounds {
		each, err := trial(h, strconv.Itoa(round))
		if err != nil {
			return err
		}
		sum += each
	}
	note("CPU for each, µs", sum/float64(rounds))
	return nil
}

func (h *hub) expectSums(ctx context.Context, n, total int) (err error) {
	want := fmt.Sprintf(`{"total":%d}`, total)
	h.cursor, err = rig.ReadMany(ctx, h.partner, h.cursor, n, func(_ int, e baton.Received) error {
		if string(e.Data) != want {
			return fmt.Errorf("got %s, and not %s", e.Data, want)
		}
		return nil
	})
	return err
}

func oneInstance(ctx context.Context, s rig.Setting, n int, note Note) error {
	return crowd(ctx, s, n, note, func(h *hub, round string) (float64, error) { return h.feed(ctx, "Count", round, n) })
}

func oneList(ctx context.Context, s rig.Setting, n int, note Note) error {
	return crowd(ctx, s, n, note, func(h *hub, round string) (float64, error) { return h.feed(ctx, "Collect", round, n) })
}

// feed starts one instance, and gives it the numbers up to n.
func (h *hub) feed(ctx context.Context, opening, id string, n int) (float64, error) {
	opened, err := h.partner.Publish(ctx, baton.Event{To: "hub", Type: opening, ID: id, Data: map[string]int{"until": n}})
	if err != nil {
		return 0, err
	}
	return cost(h.Baton, n, func() error {
		if err := rig.PublishMany(ctx, h.partner, n, func(i int) baton.Event {
			return baton.Event{To: "hub", Type: "Item", ID: strconv.Itoa(i), Correlation: opened.Ref, Data: map[string]int{"n": i + 1}}
		}); err != nil {
			return err
		}
		return h.expectSums(ctx, 1, n*(n+1)/2)
	})
}

// oneKey wakes n instances with one event.
func oneKey(ctx context.Context, s rig.Setting, n int, note Note) error {
	return crowd(ctx, s, n, note, func(h *hub, round string) (float64, error) {
		err := rig.PublishMany(ctx, h.partner, n, func(i int) baton.Event {
			return baton.Event{To: "hub", Type: "Wait", ID: round + "-" + strconv.Itoa(i)}
		})
		if err == nil {
			err = until(ctx, 20*time.Millisecond, func() (bool, error) { return h.Expect(ctx, n) == nil, nil })
		}
		if err != nil {
			return 0, err
		}
		each, err := cost(h.Baton, n, func() error {
			if _, err := h.partner.Publish(ctx, baton.Event{To: "hub", Type: "Item", ID: round, Correlation: "key", Data: map[string]int{"n": 7}}); err != nil {
				return err
			}
			return h.expectSums(ctx, n, 7)
		})
		return each, errors.Join(err, h.Expect(ctx, 0))
	})
}
