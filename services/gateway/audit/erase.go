package audit

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/store"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Find returns the keys of the records that pass a test.
func (t *Trail) Find(ctx context.Context, passes func(*batonv1.AuditRecord) bool) (keys []string, err error) {
	_, err = t.bucket.Changes(ctx, ">", 0, func(key string, entry jetstream.KeyValueEntry) {
		if entry != nil && !store.IsInternalKey(key) && passes(recordIn(entry)) {
			keys = append(keys, key)
		}
	})
	return keys, err
}

// recordIn returns an empty record for one that cannot be read, which List reports.
func recordIn(entry jetstream.KeyValueEntry) *batonv1.AuditRecord {
	record := &batonv1.AuditRecord{}
	_ = proto.Unmarshal(entry.Value(), record)
	return record
}

// Erase leaves of a record who did what and when, and the ids of what they did it to.
func (t *Trail) Erase(ctx context.Context, key, erasure string) error {
	entry, err := t.bucket.Get(ctx, key)
	if err != nil {
		return err
	}
	record := recordIn(entry)
	if record.Request, record.Result = nil, "its details went with the erasure "+erasure; record.Subject != nil {
		record.Subject.Ref, record.Subject.Correlation = "", ""
	}
	return t.put(ctx, key, record)
}

// Scrub takes what Erase has replaced off the disk, and puts those records back in their places.
func (t *Trail) Scrub(ctx context.Context) error {
	times := map[uint64]time.Time{}
	timeOf := func(entry jetstream.KeyValueEntry) time.Time {
		if _, known := times[entry.Revision()]; !known {
			times[entry.Revision()] = recordIn(entry).Time.AsTime()
		}
		return times[entry.Revision()]
	}
	return t.bucket.Scrub(ctx, func(a, b jetstream.KeyValueEntry) int { return timeOf(a).Compare(timeOf(b)) })
}
