package partition

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const (
	// readAhead is how many messages wait decoded while a full commit waits its turn.
	readAhead = 8
	// tickLull is how long the input must be quiet before a tick is worth a write: any message tells the time.
	tickLull = 2 * time.Millisecond
)

type input struct {
	stream   store.Stream
	follower store.Follower // belongs to the read in flight
	reading  bool
	read     uint64 // the last sequence read
	queue    []machine.Arrival
	stored   time.Time // of the last message handled
	heard    time.Time // when it was, by our clock

	feedUntil time.Time

	ticking    bool
	tick       uint64 // the sequence of our last tick
	tickStored time.Time
	tickHeard  time.Time

	trimming  bool
	trimmed   uint64
	trimmedAt time.Time
	untrimmed int // bytes
}

func (in *input) resume(cursor uint64) { in.read, in.trimmed = cursor, cursor }

// read keeps one read in flight, which also decodes, so that the loop does not have to.
func (l *loop) read() {
	in := &l.input
	if in.reading || len(in.queue) >= readAhead {
		return
	}
	in.reading = true
	r := reading{stream: in.stream, follower: in.follower, after: in.read}
	l.persist("read the input", r.next, func() {
		in.reading, in.follower, in.read = false, r.follower, r.message.Sequence
		in.untrimmed += len(r.message.Data)
		if r.message.Sequence > r.after+1 {
			l.suspect("gap", fmt.Errorf("messages %d to %d of %s were removed unread, from outside Baton",
				r.after+1, r.message.Sequence-1, in.stream.Name))
		}
		if r.unreadable != nil {
			l.suspect("undecodable", r.unreadable)
		}
		arrival := machine.Arrival{Sequence: r.message.Sequence, Batch: r.batch}
		if r.batch != nil {
			// A part tells no time: after a restore, it may belong to a batch that is far older.
			arrival.Time = r.message.Time
		}
		in.queue = append(in.queue, arrival)
	})
}

// reading is one read of the input.
type reading struct {
	stream   store.Stream
	follower store.Follower
	after    uint64

	message    store.Message
	batch      *recordv1.StreamBatch // nil for a part, or a message that cannot be read
	unreadable error
}

func (r *reading) next(ctx context.Context) (err error) {
	if r.follower == nil {
		if r.follower, err = r.stream.Log.Follow(ctx, r.stream.Name, "", r.after); err != nil {
			return err
		}
	}
	if err = r.decodeNext(ctx); err != nil {
		r.follower.Close()
		r.follower = nil
	}
	return err
}

func (r *reading) decodeNext(ctx context.Context) (err error) {
	if r.message, err = r.follower.Next(ctx); err != nil || r.message.IsPart() {
		return err
	}
	batch := new(recordv1.StreamBatch)
	if r.message, err = r.stream.Join(ctx, r.message); err == nil {
		err = store.Decode(r.message, batch)
	}
	switch {
	case err == nil:
		r.batch = batch
	case errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrDamaged):
		// Its writer was told that it failed, or was not Baton.
		r.unreadable, err = fmt.Errorf("message %d of %s was passed over: %w", r.message.Sequence, r.stream.Name, err), nil
	}
	return err
}

// feed handles what has been read, until the next commit is full or the time for it is up.
func (l *loop) feed() error {
	in := &l.input
	if l.relay.bytes() > l.pacing.relayBytes {
		return nil
	}
	in.feedUntil = l.world.now().Add(l.pacing.feedFor)
	for len(in.queue) > 0 && !l.stopping {
		arrival := in.queue[0]
		if done, err := l.core.Feed(arrival); err != nil || !done {
			if !l.core.Full() {
				l.wake = in.feedUntil // No commit may follow, to wake the loop.
			}
			return err
		}
		in.queue[0], in.queue = machine.Arrival{}, in.queue[1:]
		if arrival.Batch == nil {
			continue
		}
		in.stored, in.heard = arrival.Time, l.world.now()
		l.snapshots.scrub = l.snapshots.scrub || arrival.Batch.Scrub
		if items := len(arrival.Batch.GetItems()); items > 0 {
			l.world.measure(machine.Counter, "baton.inputs", float64(items))
			l.world.measure(machine.Histogram, "baton.input.lag", max(in.heard.Sub(in.stored), 0).Seconds())
		} else {
			in.tickStored, in.tickHeard = in.stored, in.heard
			l.journal.urgent = true // Store.Settle writes an empty message too, to have the cursors committed.
		}
	}
	return nil
}

// tick writes an empty message when a timer is due. The timer fires when that is read, which
// proves that no earlier event is still unread.
func (l *loop) tick() {
	in := &l.input
	due, set := l.core.NextTimer()
	if !set || in.ticking || l.core.Cursor() < in.tick || len(in.queue) > 0 {
		return
	}
	if left := due.Sub(l.clock()); left > 0 {
		l.reached(l.world.now().Add(max(left, tickLull)))
		return
	}
	// This stream's leader may be behind that clock, and the last tick shows by how much.
	byServer := in.tickHeard.Add(min(due.Sub(in.tickStored), time.Second))
	if !l.reached(byServer) || !l.reached(in.heard.Add(tickLull)) {
		return
	}
	in.ticking = true
	var sequence uint64
	stream := in.stream
	l.persist("write a tick", func(ctx context.Context) (err error) {
		sequence, err = stream.Write(ctx, stream.Subject, &recordv1.StreamBatch{Format: machine.Format}, nil)
		return err
	}, func() { in.ticking, in.tick = false, sequence })
}

// trimInput stays behind the committed cursor. No limit of the stream could: it would overtake a stalled one.
func (l *loop) trimInput() {
	in := &l.input
	cursor, stored := l.journal.cursor, l.journal.cursorStored
	if in.trimming || cursor <= in.trimmed {
		return
	}
	if in.untrimmed < l.pacing.trimAfter && !l.reached(in.trimmedAt.Add(l.pacing.trimEvery)) {
		return
	}
	in.trimming, in.untrimmed = true, 0
	stream := in.stream
	l.persist("trim the input", func(ctx context.Context) error { return stream.TrimRead(ctx, cursor, stored) },
		func() { in.trimming, in.trimmed, in.trimmedAt = false, cursor, l.world.now() })
}
