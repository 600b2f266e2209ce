package partition

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	"github.com/baton/baton/internal/runtime/telemetry"
)

// handOverWithin bounds the wait for the last commit and the relay. What is cut off, the next owner does.
const handOverWithin = time.Second

// realWorld runs a loop on one goroutine, against a Store and the real clock.
type realWorld struct {
	ctx     context.Context
	store   *store.Store
	logger  *slog.Logger
	meter   *telemetry.Meter
	events  chan func()
	spawned sync.WaitGroup
}

func (s *Service) configOf(factory machine.Factory, partition int) machine.Config {
	origin := s.store.Created()
	if s.options.Now != nil {
		origin = s.options.Now()
	}
	return machine.Config{
		Address:    machine.Address{Service: s.service, Partition: partition},
		Partitions: s.store.Partitions(), Factory: factory, Origin: origin,
	}
}

// run owns a partition until it is released, or until it fails. claimed is called once it is serving.
func (s *Service) run(config machine.Config, h *holding, claimed func()) error {
	began, address := time.Now(), config.Address
	from := h.followed.finish(h.release)
	ctx, cancel := context.WithCancel(s.abort)
	w := &realWorld{
		ctx: ctx, store: s.store, logger: s.logger.With("partition", address.Partition),
		meter: telemetry.NewMeter(address), events: make(chan func(), 256),
	}
	defer w.meter.Close()
	defer w.spawned.Wait()
	defer cancel()
	config.Tracer, config.Measure = telemetry.Tracer(address), w.meter != nil
	l := newLoop(w, cmp.Or(s.options.Log, s.store.Log()), config, s.pacing, w.logger)
	if l.clock = s.options.Now; l.clock == nil {
		l.clock = s.store.Now
	}
	l.begin(from)
	return w.drive(l, h.release, func() {
		w.measure(machine.Histogram, "baton.load.duration", time.Since(began).Seconds())
		w.measure(machine.Gauge, "baton.standby.warm", 0)
		claimed()
	})
}

func (w *realWorld) drive(l *loop, stop <-chan struct{}, claimed func()) error {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	var alarmAt time.Time
	var deadline <-chan time.Time
	var cursor, unrelayed, relayed atomic.Uint64
	for serving := false; ; {
		select {
		case event := <-w.events:
			// Take all that is there, so that one commit covers it.
			event()
			for waiting := len(w.events); waiting > 0 && !l.ended; waiting-- {
				(<-w.events)()
			}
		case <-alarm.C:
			alarmAt = time.Time{}
		case <-stop:
			stop, deadline = nil, time.After(handOverWithin)
			l.stop()
		case <-deadline:
			return nil
		case <-w.ctx.Done():
			return nil
		}
		if l.advance(); l.ended {
			return l.err
		}
		if !l.wake.IsZero() && (alarmAt.IsZero() || l.wake.Before(alarmAt)) {
			// At most a minute, in case the wall clock is set forward meanwhile.
			alarmAt = l.wake
			alarm.Reset(min(time.Until(l.wake), time.Minute))
		}
		if !l.claimed {
			continue
		}
		cursor.Store(l.core.Cursor())
		unrelayed.Store(uint64(l.relay.bytes()))
		relayed.Store(l.relay.through(l.journal.last))
		if !serving {
			serving = true
			progress := func() store.Progress {
				return store.Progress{Cursor: cursor.Load(), Unrelayed: unrelayed.Load(), Relayed: relayed.Load()}
			}
			unserve, err := w.store.Serve(l.config.Address, func(q store.Query) { w.post(func() { l.ask(q) }) }, progress)
			if err != nil {
				return err
			}
			defer unserve()
			claimed()
		}
	}
}

func (w *realWorld) now() time.Time { return time.Now() }

func (w *realWorld) spawn(work func(context.Context), then func()) {
	w.spawned.Go(func() {
		work(w.ctx)
		w.post(then)
	})
}

func (w *realWorld) post(event func()) {
	if w.ctx.Err() != nil {
		return
	}
	select {
	case w.events <- event:
	case <-w.ctx.Done():
	}
}

func (w *realWorld) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *realWorld) emit(effects machine.Effects, answers []answer) {
	for _, reply := range effects.Replies {
		w.store.Reply(reply.To, reply.Data, nil)
	}
	for _, a := range answers {
		w.store.Reply(a.to, a.data, a.err)
	}
	for _, notice := range effects.Notices {
		w.store.Notify(notice.Topic, notice.Data)
	}
	for _, line := range effects.Logs {
		telemetry.Log(w.logger, line)
	}
	for _, measure := range effects.Measures {
		w.meter.Record(measure)
	}
	for _, fault := range effects.Faults {
		w.logger.Error("fault", "kind", fault.Kind, "error", fault.Err)
		w.meter.Record(machine.Measure{Name: "baton.faults", Value: 1, Labels: []string{"kind", fault.Kind}})
	}
}

func (w *realWorld) measure(instrument machine.Instrument, name string, value float64) {
	w.meter.Record(machine.Measure{Instrument: instrument, Name: name, Value: value})
}
