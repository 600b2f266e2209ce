package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/runtime/machine"
)

// errNotLaidOut is worth waiting out: services start in any order.
var errNotLaidOut = errors.New("there is no store yet; the first gateway to start creates it")

// join is layOut for a machine, which may create nothing.
func (s *Store) join(ctx context.Context) (err error) {
	// The leases are made last, so with them everything is there.
	if _, err = s.log.js.KeyValue(ctx, leasesName); err == nil {
		// A machine may read this one key, which only a direct get can be limited to. A stale answer means more waiting.
		s.bucket, err = s.log.js.KeyValue(ctx, bucketName)
	}
	var entry jetstream.KeyValueEntry
	if err == nil {
		entry, err = s.bucket.Get(ctx, metadataKey)
	}
	if errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrKeyNotFound) {
		return errNotLaidOut
	} else if err != nil {
		return fmt.Errorf("reading the store's %s: %w", metadataKey, err)
	}
	if err := s.adoptMetadata(entry.Value()); err != nil {
		return err
	}
	if s.metadata.Format < machine.Format {
		return errNotUpgraded
	}
	if s.options.Machine == Courier {
		_, err = s.log.stream(ctx, s.Directory().stream.Name) // Another service's key is refused here.
		return err
	}
	own := JournalStream(s.log, machine.Address{Service: s.options.Machine, Partition: s.Partitions() - 1})
	if s.options.Machine == machine.History {
		own = SinkStream(s.log, machine.History)
	}
	_, err = s.log.stream(ctx, own.Name)
	return err
}

// explainRefusal makes a failure of the start permanent if NATS has refused a subject, which otherwise shows only as a timeout.
func (s *Store) explainRefusal(err error) error {
	if refused := s.conn.LastError(); err != nil && errors.Is(refused, nats.ErrPermissionViolation) {
		return permanent{fmt.Errorf("the NATS credentials are another service's, or were made for fewer partitions than the store has: %w", refused)}
	}
	return err
}
