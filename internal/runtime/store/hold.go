package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/base/pause"
)

// holdLasts is how long trimming waits for a backup that has died.
const holdLasts = 30 * time.Second

// holds has a message for as long as trimming must wait. Its messages expire.
func holds(log Log) Stream { return Stream{log, "BATON_HOLDS", "baton.holds"} }

// HoldTrimming keeps every journal and input from being trimmed, until ctx ends.
// A trim that is already under way removes nothing that a commit read after this call needs.
func (s *Store) HoldTrimming(ctx context.Context) error {
	stream := holds(s.log)
	own := stream.Subject + "." + rand.Text()
	if _, err := stream.Append(ctx, own, nil, nil); err != nil {
		return err
	}
	go func() {
		for pause.For(ctx, holdLasts/10) == nil && s.ctx.Err() == nil {
			_, _ = stream.Append(ctx, own, nil, nil) // If the hold lapses, the reader finds the hole.
		}
		if held, err := s.log.stream(s.ctx, stream.Name); err == nil {
			_ = held.Purge(s.ctx, jetstream.WithPurgeSubject(own)) // Failing that, it expires.
		}
	}()
	return nil
}

func (l *jetLog) checkHolds(ctx context.Context) error {
	stream := holds(l)
	switch _, err := l.From(ctx, stream.Name, ">", 1); {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	return ErrHeld
}
