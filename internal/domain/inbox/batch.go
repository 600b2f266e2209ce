package inbox

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Parcel is a delivery, and the trace that it belongs to. Its readers share it, and must not change it.
type Parcel struct {
	*recordv1.Delivery
	Trace string
}

// erased reports whether only its id and its receivers are left.
func (p Parcel) erased() bool { return p.GetEvent() == nil }

// batch is one message of the deliveries stream, decoded.
type batch struct {
	parcels []Parcel
	// byReceiver has, in order, the indexes of each receiver's parcels.
	byReceiver map[string][]int
	stored     time.Time
	// erasures is how many there had been when it was read.
	erasures int
	// size is about how much memory it takes.
	size int
	// unreadable says what could not be decoded. That is in nobody's inbox, and keeps nothing else out of one.
	unreadable []error
}

func decodeBatch(stored store.Batch) *batch {
	b := &batch{parcels: make([]Parcel, len(stored.Items)), byReceiver: map[string][]int{}, stored: stored.Time, erasures: stored.Erasures, size: 400}
	for i, item := range stored.Items {
		p := &b.parcels[i]
		*p = Parcel{&recordv1.Delivery{}, item.GetTrace()}
		if err := proto.Unmarshal(item.GetData(), p.Delivery); err != nil {
			b.unreadable = append(b.unreadable, fmt.Errorf("delivery %d of message %d: %w", i, stored.Sequence, err))
			continue
		}
		for _, receiver := range p.GetReceivers() {
			b.byReceiver[receiver] = append(b.byReceiver[receiver], i)
		}
		b.size += len(item.GetData()) + 300 + 50*len(p.GetReceivers())
	}
	return b
}

// recent keeps the batches last stored or read, so that a partner who keeps up costs the store nothing.
type recent struct {
	mu      sync.Mutex
	batches *simplelru.LRU[uint64, *batch]
	size    int
}

const recentSize = 16 << 20

func newRecent() *recent {
	r := &recent{}
	// It fails only for a size below 1.
	r.batches, _ = simplelru.NewLRU(math.MaxInt, func(_ uint64, b *batch) { r.size -= b.size })
	return r
}

func (r *recent) get(sequence uint64) *batch {
	r.mu.Lock()
	defer r.mu.Unlock()
	b, _ := r.batches.Get(sequence)
	return b
}

func (r *recent) add(sequence uint64, b *batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches.Remove(sequence) // It may be from before an erasure.
	r.batches.Add(sequence, b)
	for r.size += b.size; r.size > recentSize && r.batches.Len() > 1; {
		r.batches.RemoveOldest()
	}
}
