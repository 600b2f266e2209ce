package growth

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/baton/baton/bench/process"
	"github.com/baton/baton/bench/rig"
	"github.com/baton/baton/bench/tender"
)

// handOvers is how many SIGTERMs the median is taken of.
const handOvers = 5

// failover has two rule brokers share n sleeping tenders. It ends the older with SIGTERM and replaces it, several times,
// and at last ends one with SIGKILL.
func failover(ctx context.Context, s rig.Setting, n int, note Note) error {
	b, err := rig.Cluster(ctx, s, rig.TenderProject())
	if err != nil {
		return err
	}
	defer b.End()
	owner := b.Broker
	standby, err := b.AddBroker(ctx)
	if err != nil {
		return err
	}
	cursors, err := openUnanswered(ctx, b, n, time.Now().Add(24*time.Hour))
	if err != nil {
		return err
	}
	market := tender.NewMarket(ctx)
	tenders := rig.NewTenders(b, market)
	defer tenders.Disconnect()
	for supplier, cursor := range cursors {
		tenders.StartAt(supplier, cursor)
	}
	if err := errors.Join(tenders.Connect(rig.Singly), b.AwaitHistory(ctx)); err != nil {
		return err
	}
	resident, _, err := standby.Resident()
	if err != nil {
		return err
	}
	note("resident, owning half and following half, MiB", resident)

	var handedOver, ready []float64
	for range handOvers {
		signalled, awarded, err := takeOver(ctx, market, tenders, syscall.SIGTERM, owner, standby)
		if err != nil {
			return err
		}
		owner = standby
		if standby, err = b.AddBroker(ctx); err != nil {
			return err
		}
		handedOver, ready = append(handedOver, awarded.Sub(signalled).Seconds()), append(ready, time.Since(awarded).Seconds())
	}
	slices.Sort(handedOver)
	slices.Sort(ready)
	note("SIGTERM to the next awards, s", handedOver[handOvers/2])
	note("the slowest of those, s", handedOver[handOvers-1])
	note("a new replica is ready, s", ready[handOvers/2])
	log, err := b.Log()
	if note("leases that ran out needlessly", float64(len(leaseRanOut.FindAll(log, -1)))); err != nil {
		return err
	}

	signalled, awarded, err := takeOver(ctx, market, tenders, syscall.SIGKILL, owner, standby)
	if err != nil {
		return err
	}
	note("SIGKILL to the next awards, s", awarded.Sub(signalled).Seconds())
	ended, err := endOfLease(b)
	if err != nil {
		return err
	}
	note("the end of the lease to the next awards, s", awarded.Sub(ended).Seconds())
	woken := min(n, 1000)
	err = each(ctx, woken, func(_ context.Context, i int) error { return tenders.Wake(sleeperID(i * n / woken)) })
	return errors.Join(err, tenders.Verify(n-woken))
}

// takeOver ends one replica once both have loaded what they stand by for, and then waits for the awards of new tenders.
func takeOver(
	ctx context.Context, market *tender.Market, tenders *rig.Tenders, signal syscall.Signal, from, to *process.Process,
) (signalled, awarded time.Time, err error) {
	const every = 250 * time.Millisecond
	var before time.Duration
	err = until(ctx, every, func() (bool, error) {
		one, errOne := from.CPU()
		other, errOther := to.CPU()
		quiet := one+other-before < every/10
		before = one + other
		return quiet, errors.Join(errOne, errOther)
	})
	if err != nil {
		return signalled, awarded, err
	}
	signalled = time.Now()
	from.Stop(signal) // Or it might still be the one that awards them.
	// So many that every partition has some.
	err = each(ctx, 32, func(context.Context, int) error {
		_, err := market.Run(tenders)
		return err
	})
	return signalled, time.Now(), err
}

var leaseRanOut = regexp.MustCompile(`time=(\S+) .*lease has run out.* since=(\S+)`)

// endOfLease returns when the last lease ran out, which is a little before the other replica logged that.
func endOfLease(b *rig.Baton) (time.Time, error) {
	log, err := b.Log()
	lines := leaseRanOut.FindAllStringSubmatch(string(log), -1)
	if len(lines) == 0 {
		return time.Time{}, errors.Join(err, errors.New("no replica has logged that a lease ran out"))
	}
	last := lines[len(lines)-1]
	logged, errLogged := time.Parse(time.RFC3339, last[1])
	since, errSince := time.ParseDuration(last[2])
	return logged.Add(-since), errors.Join(errLogged, errSince)
}
