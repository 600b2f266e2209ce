// Package inbox reads the events of the partners that Baton does not host. Its one source is the deliveries
// stream, which has each event once with its receivers. Besides that it stores only how far each partner has read.
// Partners read their inboxes through the gateway, and the courier reads them for their webhooks.
package inbox

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Stream is the deliveries stream.
type Stream interface {
	Bounds(ctx context.Context) (first, last uint64, err error)
	Erasures(ctx context.Context) (int, error)
	Get(ctx context.Context, sequence uint64) (store.Batch, error)
	Read(ctx context.Context, after uint64) iter.Seq2[store.Batch, error]
	Tail(ctx context.Context, after uint64) iter.Seq2[store.Batch, error]
}

// Directory has the types and the settings by which events are written out.
type Directory interface {
	Catalog() *types.Catalog
	Service(name string) *directory.Service
	InboxAfter(name string) uint64
	// Settle waits for the changes that rules may already be acting on, and Refresh for all.
	Settle(ctx context.Context) error
	Refresh(ctx context.Context) error
}

// Inboxes lets each partner read its own events, from any point that is still kept.
type Inboxes struct {
	// Unreadable, if it is set before Follow, is told of each "message" or "event" that is passed over.
	Unreadable func(kind string, err error)

	stream    Stream
	directory Directory
	cursors   cursors
	index     *index
	recent    *recent
	// unindexedReads has a place for each pageAhead.
	unindexedReads *semaphore.Weighted
	// opened is the last message that the stream had when the index was begun.
	opened uint64
	// settled is how far the index went when the directory was last settled.
	settled atomic.Uint64
	// marks stores who has read since a restore, and readers has those that this gateway has put there.
	marks   jetstream.KeyValue
	readers sync.Map
	// read has how far each receiver has read from this gateway. reading guards it.
	read    map[string]Position
	reading sync.Mutex
}

// Open returns inboxes that answer while Follow runs. It reads no deliveries, so it takes no longer as they grow.
// Only partners' own requests use marks.
func Open(ctx context.Context, stream Stream, marks jetstream.KeyValue, storeID string, d Directory, ancestors ...*recordv1.StoreMetadata_Ancestor) (*Inboxes, error) {
	first, last, err := stream.Bounds(ctx)
	if err != nil {
		return nil, err
	}
	return &Inboxes{
		stream: stream, directory: d, cursors: newCursors(storeID, ancestors...), index: newIndex(first, last+1), recent: newRecent(),
		opened: last, marks: marks, read: map[string]Position{}, Unreadable: func(string, error) {},
		unindexedReads: semaphore.NewWeighted(mostUnindexedReads),
	}, nil
}
