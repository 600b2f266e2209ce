package inbox

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/runtime/store"
)

// Walk offers a receiver's events after a position to take, in order, until that declines one. It returns where the
// next walk starts. The zero position stands for the oldest event that is kept.
func (in *Inboxes) Walk(ctx context.Context, receiver string, end Position, take func(Position, Parcel) bool) (Position, error) {
	// An expired cursor is refused at once, and not after the whole stream has been indexed.
	if end.Sequence != 0 && end.Before(in.Oldest()) {
		return end, ErrExpired
	}
	ahead, err := in.pageAhead(ctx, receiver, end)
	if err != nil {
		return end, err
	}
	for _, p := range ahead {
		if !take(p.at, p.Parcel) {
			in.noteRead(receiver, end)
			return end, nil
		}
		end = p.at
	}
	from, err := in.reach(ctx, receiver, end.Sequence)
	if err != nil {
		return end, err
	}
	found := in.index.from(receiver, from)
	if end.Sequence != 0 && end.Sequence < found.first {
		return end, ErrExpired
	}
	defer func() { in.noteRead(receiver, end) }()
	if len(found.sequences) > 0 {
		if err := in.settle(ctx, found.next); err != nil {
			return end, err
		}
	}
	for _, sequence := range found.sequences {
		b, err := in.batch(ctx, sequence)
		if errors.Is(err, ErrExpired) && end.Sequence == 0 {
			continue
		} else if err != nil {
			return end, err
		}
		for _, i := range b.byReceiver[receiver] {
			if at := (Position{sequence, i + 1}); end.Before(at) {
				if !b.parcels[i].erased() && !take(at, b.parcels[i]) {
					return end, nil
				}
				end = at
			}
		}
	}
	// Moving past other receivers' events keeps a quiet partner's cursor from expiring.
	if found.next > end.Sequence {
		end = Position{Sequence: found.next}
	}
	return end, nil
}

// settle waits until the directory has all that the events before a sequence follow from. A change to it is stored before
// any such event, so one look serves all that is indexed.
func (in *Inboxes) settle(ctx context.Context, next uint64) error {
	if next <= in.settled.Load() {
		return nil
	}
	err := in.directory.Settle(ctx)
	if err == nil {
		in.settled.Store(next)
	}
	return err
}

// ErrErased means that an event has been erased since Walk gave its position.
var ErrErased = errors.New("the event has been erased")

// Get returns the event at a position that Walk gave.
func (in *Inboxes) Get(ctx context.Context, at Position) (Parcel, error) {
	b, err := in.batch(ctx, at.Sequence)
	if err != nil {
		return Parcel{}, err
	}
	if p := b.parcels[at.Passed-1]; !p.erased() {
		return p, nil
	}
	return Parcel{}, ErrErased
}

// Oldest returns the first position that is not known to have expired.
func (in *Inboxes) Oldest() Position { return Position{Sequence: in.index.from("", 0).first} }

// Arrival returns a channel that is closed once a receiver has events after the end of a complete walk, or sooner.
func (in *Inboxes) Arrival(receiver string, end Position) <-chan struct{} {
	return in.index.arrival(receiver, end.Sequence)
}

func (in *Inboxes) batch(ctx context.Context, sequence uint64) (*batch, error) {
	if b := in.recent.get(sequence); b != nil {
		if erasures, err := in.stream.Erasures(ctx); err != nil || erasures == b.erasures {
			return b, err
		}
	}
	stored, err := in.stream.Get(ctx, sequence)
	if errors.Is(err, store.ErrNotFound) {
		in.index.trim(sequence + 1)
		return nil, ErrExpired
	} else if err != nil {
		return nil, err
	}
	b := decodeBatch(stored)
	in.recent.add(sequence, b)
	return b, nil
}
