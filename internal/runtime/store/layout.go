package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// Retention says how long the two sinks keep what they are given. 0 leaves it as it is.
type Retention struct {
	Deliveries time.Duration // so, how long a partner may leave its inbox unread
	History    time.Duration
}

// What a new store keeps by default.
const (
	DefaultDeliveriesRetention = 7 * 24 * time.Hour
	DefaultHistoryRetention    = 30 * 24 * time.Hour
)

const (
	bucketName  = "BATON"
	leasesName  = bucketName + "_LEASES"
	metadataKey = "metadata"
)

// layOut reads or writes the metadata, then creates each stream that is missing.
func (s *Store) layOut(ctx context.Context) (err error) {
	partitions, replicas := 1, 1
	if s.conn.ConnectedClusterName() != "" {
		partitions, replicas = 4, 3
	}
	s.replicas = cmp.Or(s.options.Replicas, replicas)
	found, err := s.checkMetadata(ctx)
	if err == nil && found == 0 {
		err = s.checkOccupant(ctx)
	}
	if err != nil {
		return err
	}
	if s.origin != nil {
		for stream := range s.marks.all() {
			s.marks.forget(stream) // An unfinished restore has left them.
		}
	}
	if s.bucket, err = s.openBucket(ctx, jetstream.KeyValueConfig{Bucket: bucketName}); err != nil {
		return err
	}
	if err := s.readMetadata(ctx, cmp.Or(found, s.options.Partitions, partitions)); err != nil {
		return err
	}
	existing, err := s.streamInfos(ctx)
	if err != nil {
		return err
	}
	if info := existing["KV_"+bucketName]; info != nil {
		s.replicas = info.Config.Replicas
	}
	if s.server == nil {
		if _, err := s.openBucket(ctx, jetstream.KeyValueConfig{Bucket: marksName}); err != nil {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(8)
	ensure := func(stream Stream, maxAge, wanted time.Duration) {
		group.Go(func() error { return s.ensureStream(ctx, stream, existing[stream.Name], maxAge, wanted) })
	}
	for _, stream := range s.logs() {
		ensure(stream, 0, 0)
	}
	ensure(s.Deliveries().stream, DefaultDeliveriesRetention, s.options.Retention.Deliveries)
	ensure(s.History().stream, DefaultHistoryRetention, s.options.Retention.History)
	ensure(holds(s.log), holdLasts, 0)
	group.Go(func() error {
		_, err := s.openBucket(ctx, jetstream.KeyValueConfig{Bucket: erasuresName})
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	_, err = s.Leases(ctx) // last, for join
	return err
}

// logs lists the streams that have no retention.
func (s *Store) logs() []Stream {
	all := []Stream{s.Directory().stream, s.Directory().copy}
	for _, address := range s.Addresses() {
		all = append(all, InputStream(s.log, address), JournalStream(s.log, address))
	}
	return all
}

func (s *Store) readMetadata(ctx context.Context, partitions int) error {
	data, err := s.once(ctx, metadataKey, func() ([]byte, error) {
		return proto.Marshal(&recordv1.StoreMetadata{
			Format: machine.Format, Partitions: uint32(partitions), Id: rand.Text(), Created: time.Now().UnixNano(),
			Restoring: s.origin != nil,
		})
	})
	if err != nil {
		return err
	}
	return s.adoptMetadata(data)
}

func (s *Store) adoptMetadata(data []byte) error {
	s.metadata = new(recordv1.StoreMetadata)
	err := proto.Unmarshal(data, s.metadata)
	if err := machine.CheckFormat("this store", s.metadata.Format); err != nil {
		return err
	}
	if err != nil || s.metadata.Partitions == 0 {
		return fmt.Errorf("the key %q of the bucket %s %w", metadataKey, bucketName, ErrDamaged)
	}
	switch {
	case s.metadata.Restoring && s.origin == nil:
		return errRestoring
	case !s.metadata.Restoring && s.origin != nil:
		return errOccupied
	}
	if want := s.options.Partitions; want != 0 && want != s.Partitions() {
		return permanent{fmt.Errorf("this store was created with --partitions %d, not %d: leave the setting out, or restore a backup of it with the new number",
			s.Partitions(), want)}
	}
	return nil
}

// ensureStream sets no limit that refuses a write: services feed each other, so only the gateway may refuse.
func (s *Store) ensureStream(ctx context.Context, stream Stream, info *jetstream.StreamInfo, maxAge, wanted time.Duration) (err error) {
	switch {
	case info == nil:
		_, err = s.log.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: stream.Name, Subjects: andBelow(stream.Subject),
			Storage: jetstream.FileStorage, Replicas: s.replicas, DenyDelete: true, FirstSeq: s.origin.first(stream),
			MaxAge: cmp.Or(wanted, s.marks.of(stream.Name).Retention, maxAge), // NATS may have lost only the stream's settings.
		})
	case wanted != 0 && wanted != info.Config.MaxAge:
		info.Config.MaxAge, info.Config.Duplicates = wanted, 0
		_, err = s.log.js.UpdateStream(ctx, info.Config)
	}
	if err != nil {
		return fmt.Errorf("setting up the stream %s: %w", stream.Name, err)
	}
	return nil
}

// ours tells Baton's streams from others in the same account.
var ours = regexp.MustCompile(`^(KV_|OBJ_)?BATON(_|$)`)

// streamInfos describes Baton's streams and buckets, by name.
func (s *Store) streamInfos(ctx context.Context) (map[string]*jetstream.StreamInfo, error) {
	infos := map[string]*jetstream.StreamInfo{}
	list := s.log.js.ListStreams(ctx)
	for info := range list.Info() {
		if ours.MatchString(info.Config.Name) {
			infos[info.Config.Name] = info
		}
	}
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("listing streams: %w", err)
	}
	return infos, nil
}
