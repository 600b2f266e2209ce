package partition

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
)

const (
	// DefaultLease is short, since a standby takes over at once, and the journal's guard makes a mistaken takeover harmless.
	// It need not outlast the election of a NATS leader, which is nobody's silence.
	DefaultLease = 3 * time.Second
	// DefaultShardLease is longer, since nothing but the lease keeps two replicas from working on one shard.
	DefaultShardLease = 10 * time.Second
)

// Options are all optional.
type Options struct {
	Logger *slog.Logger
	// Replica names this replica among those of its service, and is random by default. One that
	// restarts under its old name does not wait out its old lease. No two may run under one name.
	Replica string
	// Lease is how long a replica may be silent before the others take its partitions.
	Lease time.Duration

	// Log and Now stand in for the store's, so that scenarios can run on JetStream and a virtual clock.
	Log store.Log
	Now func() time.Time

	pacing *pacing
}

// Service is one replica of one service. With an embedded store it runs every partition, since it
// holds the folder's lock; otherwise it shares them evenly with the other replicas.
type Service struct {
	store   *store.Store
	service machine.Service
	// work runs one partition or shard until it is released. It calls claimed once it is serving.
	work func(partition int, h *holding, claimed func()) error
	// standBy follows a partition that another replica runs. It is nil for shards, which have no state to follow.
	standBy func(partition int) *following
	options Options
	pacing  pacing
	logger  *slog.Logger

	// stopping asks for a hand-over; abort ends everything as a crash would.
	stopping, abort context.Context
	stop, kill      context.CancelFunc
	ready, done     chan struct{}
	err             error
	leaseFailing    atomic.Bool

	held     []*holding   // by partition; nil for those not run here
	followed []*following // likewise
	standbys sync.WaitGroup
	changes  chan func()
}

// holding is a partition that this replica runs.
type holding struct {
	since     uint64
	claimed   bool
	releasing bool
	release   chan struct{}
	followed  *following // nil unless this replica stood by for it
	// confirmedUntil is when other replicas might first take it, as far as this one knows. It is nil until the first confirmation.
	confirmedUntil atomic.Pointer[time.Time]
}

// Start runs a service until Stop, or until an error that trying again cannot cure.
func Start(st *store.Store, service machine.Service, factory machine.Factory, options Options) *Service {
	s := newService(st, service, st.Partitions(), options)
	s.work = func(partition int, h *holding, claimed func()) error {
		return s.run(s.configOf(factory, partition), h, claimed)
	}
	s.standBy = func(partition int) *following { return s.follow(s.configOf(factory, partition)) }
	go s.supervise()
	return s
}

func newService(st *store.Store, service machine.Service, partitions int, options Options) *Service {
	options.Replica, options.Lease = cmp.Or(options.Replica, rand.Text()), cmp.Or(options.Lease, DefaultLease)
	s := &Service{
		store: st, service: service, options: options,
		pacing: *cmp.Or(options.pacing, new(defaultPacing(st.Log().MaxBytes()))),
		logger: cmp.Or(options.Logger, slog.Default()).With("service", string(service)),
		ready:  make(chan struct{}), done: make(chan struct{}),
		held: make([]*holding, partitions), followed: make([]*following, partitions), changes: make(chan func()),
	}
	s.abort, s.kill = context.WithCancel(context.Background())
	s.stopping, s.stop = context.WithCancel(s.abort)
	return s
}

// Ready closes once this replica first serves all of its share, which may be nothing, and has loaded what it stands by for.
func (s *Service) Ready() <-chan struct{} { return s.ready }

// Leasing is false while this replica cannot renew its lease.
func (s *Service) Leasing() bool { return !s.leaseFailing.Load() }

// Done closes when the service has stopped.
func (s *Service) Done() <-chan struct{} { return s.done }

// Err tells, after Done, why the service stopped by itself. It is nil after a mere Stop.
func (s *Service) Err() error {
	select {
	case <-s.done:
		return s.err
	default:
		return nil
	}
}

// Stop commits, relays and hands the partitions over, and returns Err. If ctx ends first it stops
// at once, which loses nothing but makes the other replicas wait out the lease.
func (s *Service) Stop(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.kill)()
	s.stop()
	<-s.done
	return s.err
}

// sharing decides which partitions a replica runs.
type sharing interface {
	// wait keeps the others informed until something happens. It runs a change if one comes.
	wait(ctx context.Context, changes <-chan func())
	// wanted says what to do for each partition, or reports false if that is not known just now.
	wanted() (duties []duty, since uint64, known bool)
	// safeUntil is how long no other replica will take what wanted has just left with this one.
	safeUntil() time.Time
	leave(ctx context.Context)
}

func (s *Service) supervise() {
	defer close(s.done)
	defer s.kill()
	var shares sharing = alone{len(s.held)}
	if !s.store.Embedded() {
		shares = newLeases(s)
	}
	for ready := false; s.stopping.Err() == nil; shares.wait(s.stopping, s.changes) {
		wanted, since, known := shares.wanted()
		if !known {
			continue
		}
		// Before rebalancing, since the others have not been told of what is taken now.
		s.confirm(wanted, shares.safeUntil())
		if s.rebalance(wanted, since) && !ready {
			ready = true
			close(s.ready)
		}
	}
	s.rebalance(make([]duty, len(s.held)), 0)
	for partition := range s.held {
		for s.held[partition] != nil {
			(<-s.changes)()
		}
	}
	shares.leave(s.abort)
	s.kill()
	s.standbys.Wait()
}

func (s *Service) confirm(wanted []duty, until time.Time) {
	for partition, h := range s.held {
		if h != nil && wanted[partition] == own {
			h.confirmedUntil.Store(&until)
		}
	}
}

// rebalance starts, follows and releases partitions, and reports whether all that are wanted are serving or ready.
func (s *Service) rebalance(wanted []duty, since uint64) (settled bool) {
	settled = true
	for partition, h := range s.held {
		duty, f := wanted[partition], s.followed[partition]
		switch {
		case duty == own && h == nil:
			h, f = &holding{since: since, release: make(chan struct{}), followed: f}, nil
			go s.hold(partition, h)
		case duty != own && h != nil && !h.releasing:
			h.releasing = true
			close(h.release)
		case duty >= standBy && h == nil && f == nil:
			f = s.standBy(partition)
		case duty == none && f != nil:
			f.drop()
			f = nil
		}
		s.held[partition], s.followed[partition] = h, f
		settled = settled && (duty == none || duty == own && h.claimed || duty == standBy && f != nil && f.ready)
	}
	return settled
}

func (s *Service) hold(partition int, h *holding) {
	logger := s.logger.With("partition", partition)
	err := s.work(partition, h, func() {
		logger.Debug("took the partition")
		go s.change(func() { h.claimed = true })
	})
	if err != nil && !isFatal(err) {
		if errors.Is(err, errFenced) {
			logger.Info("another replica has taken the partition")
		} else {
			logger.Warn("cannot load the partition yet", "error", err)
		}
		select {
		case <-time.After(3 * s.pacing.retry):
		case <-h.release:
		}
	}
	s.change(func() {
		s.held[partition] = nil
		if isFatal(err) {
			s.fail(err)
		}
	})
}

// change runs f on the supervisor's goroutine.
func (s *Service) change(f func()) {
	select {
	case s.changes <- f:
	case <-s.done:
	}
}

func (s *Service) fail(err error) {
	if s.err == nil {
		s.err = fmt.Errorf("%s has stopped: %w", s.service, err)
	}
	s.stop()
}

// alone is sharing with no one.
type alone struct{ partitions int }

func (alone) wait(ctx context.Context, changes <-chan func()) {
	select {
	case change := <-changes:
		change()
	case <-ctx.Done():
	}
}

func (a alone) wanted() ([]duty, uint64, bool) {
	return slices.Repeat([]duty{own}, a.partitions), 0, true
}

func (alone) safeUntil() time.Time { return time.Now().AddDate(100, 0, 0) }

func (alone) leave(context.Context) {}
