package conformance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/partition"
	"github.com/baton/baton/internal/runtime/store"
	"github.com/baton/baton/internal/runtime/virtual"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// jetStream runs the machines in the partition loop, on a real server and a virtual clock. The clock moves only while
// all is idle. A twin in memory gets the same inputs, and tells only where the clock has to stop for a timer.
type jetStream struct {
	t     *testing.T
	store *store.Store
	twin  *virtual.System
	now   atomic.Int64

	err error
	// busy is set from a write until all is idle again.
	busy                bool
	deliveries, history uint64
	pushes              chan []byte
	untaken             virtual.Output
}

func (j *jetStream) start(machines virtual.Machines, partitions int) (err error) {
	quiet := slog.New(slog.DiscardHandler)
	if j.twin, err = virtual.New(machines, virtual.Options{Partitions: partitions}); err != nil {
		return err
	}
	j.now.Store(j.twin.Now().UnixNano())
	if j.store, err = store.Open(j.t.Context(), store.Options{Dir: j.t.TempDir(), Partitions: partitions, Logger: quiet}); err != nil {
		return err
	}
	j.t.Cleanup(j.store.Close)
	options := partition.Options{Logger: quiet, Log: stampedLog{j.store.Log(), j.Now}, Now: j.Now}
	for name, factory := range machines {
		service := partition.Start(j.store, name, factory, options)
		j.t.Cleanup(func() {
			if err := service.Stop(context.WithoutCancel(j.t.Context())); err != nil {
				j.t.Error(err)
			}
		})
	}
	j.pushes, j.busy = make(chan []byte, 1000), true
	_, err = j.store.Subscribe(machine.PushTopic, func(notice []byte) { j.pushes <- notice })
	return errors.Join(err, j.Settle())
}

// stampedLog gives each message the virtual time at which it is read, which is also that at which it was written.
type stampedLog struct {
	store.Log
	now func() time.Time
}

func (l stampedLog) Follow(ctx context.Context, stream, subject string, after uint64) (store.Follower, error) {
	follower, err := l.Log.Follow(ctx, stream, subject, after)
	if err != nil {
		return nil, err
	}
	return stampedFollower{follower, l.now}, nil
}

type stampedFollower struct {
	store.Follower
	now func() time.Time
}

func (f stampedFollower) Next(ctx context.Context) (store.Message, error) {
	m, err := f.Follower.Next(ctx)
	m.Time = f.now()
	return m, err
}

func (j *jetStream) wrote(errs ...error) { j.busy, j.err = true, errors.Join(append(errs, j.err)...) }

func (j *jetStream) Submit(to machine.Service, home machine.Home, input proto.Message) {
	j.twin.Submit(to, home, input)
	j.wrote(j.store.Submit(j.t.Context(), to, home, input))
}

func (j *jetStream) Broadcast(to machine.Service, input proto.Message) {
	j.twin.Broadcast(to, input)
	j.wrote(j.store.Broadcast(j.t.Context(), to, input))
}

func (j *jetStream) Call(to machine.Service, home machine.Home, input, answer proto.Message) error {
	j.wrote(j.twin.Call(to, home, input, proto.Clone(answer)), j.store.Call(j.t.Context(), to, home, input, answer))
	return j.Settle()
}

func (j *jetStream) Settle() error {
	if err := errors.Join(j.err, j.twin.Settle()); err != nil || !j.busy {
		return err
	}
	j.twin.Take()
	ctx, cancel := context.WithTimeout(j.t.Context(), 2*time.Minute)
	defer cancel()
	for ; j.busy; <-time.After(5 * time.Millisecond) {
		idle, err := j.isIdle(ctx)
		if j.busy = !idle; err != nil {
			return err
		}
	}
	return j.read(ctx)
}

// isIdle reports whether all input is handled, committed and relayed. Nothing says so at once of all partitions, so
// nothing may be written while it looks.
func (j *jetStream) isIdle(ctx context.Context) (bool, error) {
	var stored int64
	for look := range 3 {
		load, err := j.store.Load(ctx)
		behind := slices.ContainsFunc(load.Backlogs, func(b store.Backlog) bool { return !b.Owned || b.Messages > 0 || b.Unrelayed > 0 })
		if err != nil || behind || look > 0 && load.DiskUsed != stored {
			return false, err
		}
		if stored = load.DiskUsed; look > 0 {
			continue
		}
		// An answer, even a refusal, leaves only once all is committed. By the second, Load knows of that commit's outputs.
		for _, address := range slices.Repeat(j.store.Addresses(), 2) {
			err := j.ask(address.Service, address.Partition, &emptypb.Empty{}, &emptypb.Empty{})
			if _, refused := errors.AsType[store.QueryError](err); err != nil && !refused {
				return false, err
			}
		}
	}
	return true, nil
}

func (j *jetStream) read(ctx context.Context) error {
	for batch, err := range j.store.Deliveries().Read(ctx, j.deliveries) {
		for _, item := range batch.Items {
			delivery := new(recordv1.Delivery)
			err = errors.Join(err, proto.Unmarshal(item.GetData(), delivery))
			j.untaken.Deliveries = append(j.untaken.Deliveries, delivery)
		}
		if j.deliveries = batch.Sequence; err != nil {
			return err
		}
	}
	for batch, err := range j.store.History().Read(ctx, j.history) {
		for _, item := range batch.Items {
			j.untaken.History = append(j.untaken.History, virtual.Message{From: batch.Source, Data: item.GetData()})
		}
		if j.history = batch.Sequence; err != nil {
			return err
		}
	}
	// Notices come in order, so an empty one marks their end.
	j.store.Notify(machine.PushTopic, nil)
	for push := <-j.pushes; len(push) > 0; push = <-j.pushes {
		j.untaken.Notices = append(j.untaken.Notices, machine.Notice{Topic: machine.PushTopic, Data: push})
	}
	return nil
}

func (j *jetStream) Take() (out virtual.Output) {
	out, j.untaken = j.untaken, out
	return out
}

func (j *jetStream) AskPartition(to machine.Service, n int, query, answer proto.Message) error {
	if err := j.Settle(); err != nil {
		return err
	}
	return j.ask(to, n, query, answer)
}

func (j *jetStream) ask(to machine.Service, n int, query, answer proto.Message) error {
	var home machine.Home
	for key := 0; home.Partition(j.Partitions()) != n; key++ {
		home = machine.HomeOf(fmt.Sprint(key))
	}
	return j.store.Ask(j.t.Context(), to, home, query, answer)
}

func (j *jetStream) Partitions() int              { return j.store.Partitions() }
func (j *jetStream) Now() time.Time               { return time.Unix(0, j.now.Load()).UTC() }
func (j *jetStream) NextTimer() (time.Time, bool) { return j.twin.NextTimer() }

func (j *jetStream) Jump(d time.Duration) {
	j.twin.Jump(d)
	j.now.Store(j.twin.Now().UnixNano())
	j.tick()
}

func (j *jetStream) AdvanceTo(end time.Time) error {
	for {
		if err := j.Settle(); err != nil || !j.Now().Before(end) {
			return err
		}
		stop, due := j.NextTimer()
		if due = due && !stop.After(end); !due {
			stop = end
		}
		j.err = j.twin.AdvanceTo(stop)
		if j.now.Store(stop.UnixNano()); due {
			j.tick()
		}
	}
}

// tick does for every partition what its loop does once it has waited for a timer.
func (j *jetStream) tick() {
	for _, address := range j.store.Addresses() {
		input := store.InputStream(j.store.Log(), address)
		_, err := input.Write(j.t.Context(), input.Subject, &recordv1.StreamBatch{Format: machine.Format}, nil)
		j.wrote(err)
	}
}
