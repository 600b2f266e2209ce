package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Sink reads the deliveries or the history stream. Each item is there once, in its source's order.
// What has been erased is left out, as erasures.go describes.
type Sink struct {
	store  *Store
	stream Stream
	name   machine.Service
}

// Sink returns the deliveries or the history.
func (s *Store) Sink(name machine.Service) Sink { return Sink{s, SinkStream(s.log, name), name} }

// Deliveries holds a recordv1.Delivery in each item.
func (s *Store) Deliveries() Sink { return s.Sink(machine.Deliveries) }

// History holds, in each item, the entry type of the batch's source.
func (s *Store) History() Sink { return s.Sink(machine.History) }

// Batch is one message of a sink. Its sequence and an item's index name that item for good.
type Batch struct {
	Sequence uint64
	Time     time.Time // when it was stored
	Source   machine.Address
	Items    []*recordv1.StreamItem
	// Missed is how many messages just before this one retention removed before they were read.
	Missed uint64
	// Unreadable is set, and there are no items, if Baton did not write this message.
	Unreadable error
	// Erasures is how many there had been when it was read.
	Erasures int
}

// Tail yields the batches after a sequence, and waits for more. It rides out NATS's troubles, and
// ends with an error: ctx ended, the store closed, or a batch is in a newer format.
func (k Sink) Tail(ctx context.Context, after uint64) iter.Seq2[Batch, error] {
	return k.batches(ctx, after, noEnd)
}

// Read is Tail that stops, with no error, at what is now the end of the stream.
func (k Sink) Read(ctx context.Context, after uint64) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		if first, last, err := k.Bounds(ctx); err != nil {
			yield(Batch{}, err)
		} else if first <= last {
			k.batches(ctx, after, last)(yield)
		}
	}
}

func (k Sink) batches(ctx context.Context, after, until uint64) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		for r, err := range k.store.tail(ctx, k.stream, after, until) {
			var batch Batch
			if err == nil {
				batch, err = k.decode(ctx, r)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// Get returns the batch at a sequence, or ErrNotFound.
func (k Sink) Get(ctx context.Context, sequence uint64) (Batch, error) {
	m, err := k.stream.Get(ctx, k.stream.Subject+".*.*", sequence)
	if err != nil {
		return Batch{}, err
	}
	return k.decode(ctx, read{Message: m})
}

// Bounds gives the first and last sequence kept; if none is, first is last+1. Retention has
// overtaken a cursor below first-1. Not every sequence is a batch, so use Read to catch up.
// It waits for NATS until ctx ends.
func (k Sink) Bounds(ctx context.Context) (first, last uint64, err error) {
	var extent Extent
	err = k.store.Await(ctx, func(ctx context.Context) (err error) {
		extent, err = k.store.Extent(ctx, k.stream)
		return err
	})
	return extent.First, extent.Last, err
}

// KeptFrom returns the time before which messages may have expired, or zero if none ever has.
func (k Sink) KeptFrom(ctx context.Context) (time.Time, error) {
	extent, err := k.store.Extent(ctx, k.stream)
	if err != nil || extent.First <= 1 {
		return time.Time{}, err
	}
	return time.Now().Add(-extent.Retention), nil
}

// StoredAfter returns when the first message beyond a sequence was stored, or ErrNotFound.
func (k Sink) StoredAfter(ctx context.Context, sequence uint64) (time.Time, error) {
	m, err := k.stream.Log.From(ctx, k.stream.Name, ">", sequence+1)
	return m.Time, err
}

// Erasures returns how many there have been, so that a reader can tell whether a batch that it has kept is stale.
func (k Sink) Erasures(ctx context.Context) (int, error) { return k.store.erasures.Count(ctx) }

func (k Sink) decode(ctx context.Context, r read) (Batch, error) {
	erasures, err := k.Erasures(ctx)
	if err != nil {
		return Batch{}, err
	}

	var stored recordv1.StreamBatch
	if err := Decode(r.Message, &stored); errors.Is(err, ErrDamaged) {
		return Batch{Sequence: r.Sequence, Time: r.Time, Missed: r.missed, Unreadable: err, Erasures: erasures}, nil
	} else if err != nil {
		return Batch{}, err
	}
	source := machine.Address{Service: machine.Service(stored.Service), Partition: int(stored.Partition)}
	k.redact(r.Sequence, stored.Items)
	return Batch{r.Sequence, r.Time, source, stored.Items, r.missed, nil, erasures}, nil
}
