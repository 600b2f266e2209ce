// Package delivery takes events to the partners that Baton does not host. Its one source is the deliveries
// stream, which has each event once with its receivers; all that it keeps besides can be rebuilt from there.
package delivery

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Stream is the deliveries stream.
type Stream interface {
	Bounds(ctx context.Context) (first, last uint64, err error)
	Get(ctx context.Context, sequence uint64) (store.Batch, error)
	Read(ctx context.Context, after uint64) iter.Seq2[store.Batch, error]
	Tail(ctx context.Context, after uint64) iter.Seq2[store.Batch, error]
}

// Directory has the types by which events are written out.
type Directory interface {
	Catalog() *types.Catalog
	// Settle waits for the changes that the gateway knows of, and Refresh for all.
	Settle(ctx context.Context) error
	Refresh(ctx context.Context) error
}

// Inboxes lets each partner read its own events, from any point that is still kept.
type Inboxes struct {
	stream    Stream
	directory Directory
	cursors   cursors
	index     *index
	recent    *recent
	// rebuilt is closed when the index has reached what was the end of the stream at the start.
	rebuilt chan struct{}
}

// NewInboxes returns inboxes that answer once Follow has caught up.
func NewInboxes(stream Stream, storeID string, d Directory, ancestors ...*batonv1.StoreMetadata_Ancestor) *Inboxes {
	return &Inboxes{stream, d, newCursors(storeID, ancestors...), newIndex(), newRecent(), make(chan struct{})}
}

// Follow builds the index, and keeps it up until ctx ends.
func (in *Inboxes) Follow(ctx context.Context) error {
	first, _, err := in.stream.Bounds(ctx)
	if err != nil {
		return err
	}
	in.index.trim(first)
	last, err := in.take(first-1, in.stream.Read(ctx, first-1))
	if err != nil {
		return err
	}
	close(in.rebuilt)
	_, err = in.take(last, in.stream.Tail(ctx, last))
	return err
}

func (in *Inboxes) take(last uint64, batches iter.Seq2[store.Batch, error]) (uint64, error) {
	for stored, err := range batches {
		if err != nil {
			return 0, err
		}
		b, err := decodeBatch(stored)
		if err != nil {
			return 0, err
		}
		if last = stored.Sequence; stored.Missed > 0 {
			in.index.trim(last)
		}
		in.recent.add(last, b)
		in.index.add(last, b)
	}
	return last, nil
}

// Forget drops from the index what retention has removed from the stream, every minute until ctx ends.
func (in *Inboxes) Forget(ctx context.Context) error {
	for tick := time.Tick(time.Minute); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
			if first, _, err := in.stream.Bounds(ctx); err == nil {
				in.index.trim(first)
			}
		}
	}
}

// page is part of an inbox, as it is being written.
type page struct {
	events []byte // CloudEvents, with commas between them.
	count  int
	// end is where the next page starts.
	end position
}

// pageBytes ends a page of large events early.
const pageBytes = 4 << 20

// read fills a page from its end on. The zero position stands for the oldest event that is kept.
func (in *Inboxes) read(ctx context.Context, receiver string, limit int, p *page) error {
	found := in.index.from(receiver, p.end.sequence)
	fromOldest := p.end.sequence == 0
	if !fromOldest && p.end.sequence < found.first {
		return errExpired
	}
	if len(found.sequences) > 0 {
		if err := in.directory.Settle(ctx); err != nil {
			return err
		}
	}
	for _, sequence := range found.sequences {
		b, err := in.batch(ctx, sequence)
		if errors.Is(err, store.ErrNotFound) {
			if in.index.trim(sequence + 1); fromOldest && p.count == 0 {
				continue
			}
			return errExpired
		} else if err != nil {
			return err
		}
		for _, i := range b.byReceiver[receiver] {
			if sequence == p.end.sequence && i < p.end.passed {
				continue
			}
			if p.count == limit || len(p.events) > pageBytes {
				return nil
			}
			if err := in.write(ctx, p, position{sequence, i + 1}, &b.parcels[i]); err != nil {
				return err
			}
		}
	}
	// Moving past other receivers' events keeps a quiet partner's cursor from expiring.
	if found.next > p.end.sequence {
		p.end = position{sequence: found.next}
	}
	return nil
}

func (in *Inboxes) batch(ctx context.Context, sequence uint64) (*batch, error) {
	if b := in.recent.get(sequence); b != nil {
		return b, nil
	}
	stored, err := in.stream.Get(ctx, sequence)
	if err != nil {
		return nil, err
	}
	b, err := decodeBatch(stored)
	if err == nil {
		in.recent.add(sequence, b)
	}
	return b, err
}

func (in *Inboxes) write(ctx context.Context, p *page, at position, d *parcel) error {
	name, catalog := d.GetEvent().GetType(), in.directory.Catalog()
	if catalog.Messages[name] == nil {
		if err := in.directory.Refresh(ctx); err != nil {
			return err
		}
		if catalog = in.directory.Catalog(); catalog.Messages[name] == nil {
			return fmt.Errorf("no deployment declares the delivered message %s", name)
		}
	}
	if p.count > 0 {
		p.events = append(p.events, ',')
	}
	var id [48]byte
	p.events = appendCloudEvent(p.events, in.cursors.append(id[:0], at), d, catalog, catalog.Messages[name])
	p.count, p.end = p.count+1, at
	return nil
}
