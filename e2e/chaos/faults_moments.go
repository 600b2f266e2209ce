package chaos

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/e2e/harness"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// The faults here have to meet a certain moment, so they make load of their own and listen to NATS for it.

// padding is more than fits one message, so that commits are written in parts, and a snapshot in several.
const padding = 1 << 20

// killInSnapshot fills a journal until its owner begins a snapshot, and kills it then. The next owner has to finish one
// and trim the journal, and the replica that comes back has nothing else to load from.
func killInSnapshot(c *cluster, f fault) func() {
	l, journal := c.load, f.stream()
	begun := c.watch(fmt.Sprintf("baton.journal.%s.%d.snapshot.>", f.service, f.partition), func([]byte) bool { return true })
	var filled uint64
	var a *account
	l.demand(func(ctx context.Context) error {
		a = l.openAccount(ctx, l.idIn(f.partition, clerk, "l"))
		filled = c.extent(journal).LastSeq
		return a.err
	})
	filling := make(chan struct{})
	l.background.Go(func() {
		defer close(filling)
		l.demand(func(ctx context.Context) error {
			for a.err == nil && !isClosed(begun) {
				a.enter(ctx, padding)
				a.awaitBalance(ctx)
			}
			return a.err
		})
	})
	c.await("a snapshot", begun)
	owner := c.owner(f.service, f.partition)
	owner.Kill()
	return func() {
		c.await("the ledger's last balance", filling)
		harness.Eventually(c.t, func() error {
			if first := c.extent(journal).FirstSeq; first <= filled {
				return fmt.Errorf("%s still begins at %d, so no snapshot has replaced message %d", journal, first, filled)
			}
			return nil
		})
		// With the other replica stopped, the next balance shows what the snapshot had.
		other := c.replicas[f.service][1-slices.Index(c.replicas[f.service], owner)]
		owner.Start()
		other.Stop()
		l.demand(func(ctx context.Context) error {
			a.enter(ctx, 0)
			a.awaitBalance(ctx)
			return a.close(ctx)
		})
		other.Start()
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// stopListening kills both gateways for longer than a silence, while work is held. The holder's next report gets through
// only after each collector has had a beacon, so if the gap counted as silence, the work would be lost.
func stopListening(c *cluster, _ fault) func() {
	l, crew := c.load, c.load.crews[gapCrew]
	held, over, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	l.background.Go(func() {
		defer close(done)
		l.demand(func(ctx context.Context) error {
			return l.repair(ctx, crew, plan{id: l.id("g"), meanwhile: func() {
				close(held)
				select {
				case <-over:
				case <-ctx.Done():
				}
			}})
		})
	})
	c.await("work to be held", held)
	start := kill(c.replicas[gateway])
	crew.members[0].unlucky.Store(true)
	pause(l.ctx, silence+time.Second/4)
	var beacons []<-chan struct{}
	for partition := range partitions {
		beacons = append(beacons, c.watch(fmt.Sprint("baton.context-collector.", partition), vouchesForTime))
	}
	start()
	for _, beacon := range beacons {
		c.await("a beacon", beacon)
	}
	crew.members[0].unlucky.Store(false)
	return func() {
		close(over)
		c.await("the end of the work that was held", done)
	}
}

// vouchesForTime reports whether a message of the collector's input has a beacon that is not a gateway's first.
func vouchesForTime(message []byte) bool {
	var batch recordv1.StreamBatch
	return proto.Unmarshal(message, &batch) == nil && slices.ContainsFunc(batch.Items, func(item *recordv1.StreamItem) bool {
		var input recordv1.ContextCollectorInput
		return proto.Unmarshal(item.Data, &input) == nil && input.GetBeacon().GetCovers().AsDuration() > 0
	})
}
