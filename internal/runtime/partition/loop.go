// Package partition runs a service's machine on JetStream. For each partition that a replica owns:
//
//  1. Read the input from the journal's cursor, and handle what is waiting in memory (input.go).
//  2. Commit cursor, changes and outputs as one guarded journal message, one at a time (commit.go).
//  3. Only then answer callers and relay the outputs, a batch for each destination (relay.go).
//  4. If the guard shows another writer, drop everything and read the journal again (load.go).
//  5. Snapshot when the journal outgrows the last snapshot, then trim (snapshot.go).
//  6. Share the partitions between replicas by lease, for liveness only (service.go, leases.go).
//  7. Have another replica follow the journal, to take over at once (standby.go).
//
// docs/storage.md says why this loses nothing and repeats nothing.
package partition

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
)

// world is all that a loop does besides using its Log. The loop itself never blocks and starts
// no goroutine, so that a simulator can decide the order of everything.
type world interface {
	now() time.Time
	// spawn runs work off the loop, and afterwards then on it. work must not touch the loop's
	// state. Once the loop has ended, ctx is cancelled and then is never called.
	spawn(work func(ctx context.Context), then func())
	// sleep is for spawned work.
	sleep(ctx context.Context, d time.Duration) error
	// emit carries out effects whose steps are committed.
	emit(effects machine.Effects, answers []answer)
	measure(instrument machine.Instrument, name string, value float64)
}

// pacing holds the loop's thresholds. Tests shrink them.
type pacing struct {
	commitBytes   int           // a commit's soft bound
	chunkBytes    int           // of a snapshot
	snapshotAfter int           // journal bytes, however small the last snapshot
	snapshotEvery time.Duration // or this long, which bounds how long a journal keeps what was deleted; 0 for never
	trimAfter     int           // input bytes
	trimEvery     time.Duration // or this long
	lazyCommit    time.Duration // how long cursors may go uncommitted
	historyLinger time.Duration
	relayBytes    int           // unrelayed output at which the partition takes no more input
	feedFor       time.Duration // how long steps may run before the loop commits and answers queries
	retry         time.Duration
}

func defaultPacing(maxBytes int) pacing {
	return pacing{
		commitBytes: maxBytes * 3 / 4, chunkBytes: maxBytes * 3 / 4, snapshotAfter: 16 << 20, snapshotEvery: 24 * time.Hour,
		trimAfter: 16 << 20, trimEvery: time.Minute, lazyCommit: 5 * time.Second,
		historyLinger: 25 * time.Millisecond, relayBytes: 32 << 20, feedFor: 100 * time.Millisecond, retry: 100 * time.Millisecond,
	}
}

// errFenced ends a loop whose journal another owner has written to.
var errFenced = errors.New("another owner has taken the partition")

// fatal marks an error that loading again would only repeat. It stops the service.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool {
	_, marked := errors.AsType[fatal](err)
	return marked || errors.Is(err, machine.ErrNewerFormat) || errors.Is(err, store.ErrDamaged)
}

// loop is one spell of owning one partition, from loading it to handing it over or being fenced.
// Its driver calls begin, and then advance after every event, until ended is set.
type loop struct {
	world  world
	log    store.Log
	config machine.Config
	pacing pacing
	logger *slog.Logger
	// clock tells the time by which the input is stamped. The world's own may be out, and serves only to measure spans.
	clock func() time.Time

	core      *machine.Core // nil until loaded
	input     input
	journal   journal
	relay     relay
	snapshots snapshots
	queries   []heldQuery
	urgent    []store.Query
	answers   []answer

	claimed  bool
	stopping bool
	ended    bool
	err      error
	wake     time.Time // when advance next has something to do unprompted, or zero
}

func newLoop(w world, log store.Log, config machine.Config, p pacing, logger *slog.Logger) *loop {
	config.CommitBytes = p.commitBytes
	l := &loop{world: w, log: log, config: config, pacing: p, logger: logger, clock: w.now}
	l.config.Busy = func() bool { return w.now().After(l.input.feedUntil) }
	l.input.stream = store.InputStream(log, config.Address)
	l.journal.stream = store.JournalStream(log, config.Address)
	return l
}

// begin takes the partition up: from a standby that has stopped following or, given nil, from the journal alone.
func (l *loop) begin(from *standby) {
	if from == nil {
		l.load(nil)
		return
	}
	l.persist("catch up with the journal", from.takeOver, func() {
		l.load(from.copy)
		from.copy = nil
	})
}

func (l *loop) load(warm *recovered) {
	var found *recovered
	var err error
	stream, config := l.journal.stream, l.config
	config.Resumed = l.clock()
	l.world.spawn(func(ctx context.Context) { found, err = load(ctx, stream, config, warm) }, func() {
		if err != nil {
			l.end(err)
			return
		}
		l.core = found.core
		l.input.resume(l.core.Cursor())
		l.journal.resume(found)
		l.snapshots.resume(found)
		for _, c := range found.unrelayed {
			l.enqueue(c.sequence, c.previous, c.outputs)
		}
	})
}

// advance does whatever can be done now.
func (l *loop) advance() {
	l.wake = time.Time{}
	if l.core == nil || l.ended {
		l.ended = l.ended || l.stopping
		return
	}
	if err := l.overtake(); err != nil {
		l.end(fatal{err})
		return
	}
	// Twice, since a commit makes room for more input, which is then handled while it is in flight.
	for range 2 {
		if err := l.feed(); err != nil {
			l.end(fatal{err})
			return
		}
		l.answerQueries()
		l.commit()
	}
	l.relayOutputs()
	if l.stopping {
		l.ended = !l.journal.inFlight && l.relay.idle()
		return
	}
	l.read()
	l.tick()
	l.writeSnapshot()
	l.trimJournal()
	l.trimInput()
}

// stop hands over: the loop takes no more input, and ends once all is committed and relayed.
func (l *loop) stop() { l.stopping = true }

func (l *loop) end(err error) { l.ended, l.err = true, err }

// reached reports whether it is time, and otherwise asks to be woken then.
func (l *loop) reached(t time.Time) bool {
	if !l.world.now().Before(t) {
		return true
	}
	if l.wake.IsZero() || t.Before(l.wake) {
		l.wake = t
	}
	return false
}

// persist spawns work that is tried until it succeeds, or until trying again is senseless, which ends the loop.
func (l *loop) persist(what string, try func(context.Context) error, then func()) {
	const quietTries = 3 // a leader's election is no news
	var err error
	w, pause, logger := l.world, l.pacing.retry, l.logger
	w.spawn(func(ctx context.Context) {
		for tries := 1; ; tries++ {
			if err = try(ctx); err == nil || errors.Is(err, errFenced) || isFatal(err) {
				return
			}
			if w.sleep(ctx, pause*time.Duration(min(tries, 5))) != nil {
				return
			}
			if tries%20 == quietTries && !errors.Is(err, store.ErrHeld) {
				logger.Warn("cannot "+what+" yet; still trying", "error", err)
			}
		}
	}, func() {
		if err != nil {
			l.end(err)
		} else {
			then()
		}
	})
}
