package store

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
)

// errNotUpgraded is worth waiting out. Until then the former release's gateways still run, and still send webhooks.
var errNotUpgraded = errors.New("the store is in an earlier release's format; the first gateway of this release upgrades it")

// upgrade raises the store's format to this binary's. From then on no earlier release starts on it, and this
// release's other services may join.
func (s *Store) upgrade(ctx context.Context) error {
	return s.Await(ctx, func(ctx context.Context) error {
		for s.metadata.Format < machine.Format {
			if err := s.raiseFormat(ctx); err != nil && !IsStale(err) {
				return fmt.Errorf("upgrading the store: %w", err)
			}
		}
		return nil
	})
}

// raiseFormat reads the metadata again, since another gateway may have been first.
func (s *Store) raiseFormat(ctx context.Context) error {
	entry, err := s.bucket.Get(ctx, metadataKey)
	if err != nil {
		return err
	}
	if err := s.adoptMetadata(entry.Value()); err != nil || s.metadata.Format == machine.Format {
		return err
	}
	raised := s.Metadata()
	raised.Format = machine.Format
	data, err := proto.Marshal(raised)
	if err != nil {
		return err
	}
	if _, err := s.bucket.Update(ctx, metadataKey, data, entry.Revision()); err != nil {
		return err
	}
	s.logger.Info("upgraded the store; earlier releases now refuse it", "from", s.metadata.Format, "to", raised.Format)
	s.metadata = raised
	return nil
}
