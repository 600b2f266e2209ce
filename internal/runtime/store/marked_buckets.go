package store

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// markedBucket is a key-value bucket whose writes raise its mark.
type markedBucket struct {
	jetstream.KeyValue
	store *Store
}

// marked follows a write. On a cluster the mark is left to watch, since it is saved no sooner.
func (b markedBucket) marked(ctx context.Context, written error) error {
	if s, stream := b.store, "KV_"+b.Bucket(); written == nil && s.server != nil && isMarked(stream) {
		if info, err := s.streamInfo(context.WithoutCancel(ctx), stream); err == nil {
			s.marks.update(stream, func(m *mark) { m.observe(info) })
		}
	}
	return written
}

func (b markedBucket) Put(ctx context.Context, key string, value []byte) (uint64, error) {
	revision, err := b.KeyValue.Put(ctx, key, value)
	b.store.connection.reach.noteOutcome(b.Bucket(), err)
	return revision, b.marked(ctx, err)
}

func (b markedBucket) PutString(ctx context.Context, key, value string) (uint64, error) {
	return b.Put(ctx, key, []byte(value))
}

func (b markedBucket) Update(ctx context.Context, key string, value []byte, last uint64) (uint64, error) {
	revision, err := b.KeyValue.Update(ctx, key, value, last)
	b.store.connection.reach.noteOutcome(b.Bucket(), err)
	return revision, b.marked(ctx, err)
}

func (b markedBucket) Delete(ctx context.Context, key string, options ...jetstream.KVDeleteOpt) error {
	return b.marked(ctx, b.KeyValue.Delete(ctx, key, options...))
}

// A bucket's keys become fewer only by a purge, which says so under purgeKey. Otherwise it would be taken for damage.
const (
	purgeKey = "_purge"
	purging  = "under way"
	purged   = "done"
)

func (b markedBucket) PurgeDeletes(ctx context.Context, options ...jetstream.KVPurgeOpt) error {
	return b.purge(ctx, func() error { return b.KeyValue.PurgeDeletes(ctx, options...) })
}

func (b markedBucket) purge(ctx context.Context, remove func() error) error {
	if _, err := b.PutString(ctx, purgeKey, purging); err != nil {
		return err
	}
	if err := remove(); err != nil {
		return err
	}
	_, err := b.PutString(ctx, purgeKey, purged)
	return err
}
