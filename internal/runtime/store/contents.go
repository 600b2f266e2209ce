package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Extent is what a stream holds. If that is nothing, First is Last+1.
type Extent struct {
	First, Last uint64
	Retention   time.Duration // 0 for ever
}

// Extent asks a stream's leader what it holds.
func (s *Store) Extent(ctx context.Context, stream Stream) (Extent, error) {
	info, err := s.streamInfo(ctx, stream.Name)
	if err != nil {
		return Extent{}, err
	}
	return Extent{firstOf(info.State), info.State.LastSeq, info.Config.MaxAge}, nil
}

// streamInfo asks a stream's leader to describe it, with its holes if it is no bucket.
func (s *Store) streamInfo(ctx context.Context, name string) (*jetstream.StreamInfo, error) {
	return s.log.streamInfo(ctx, name)
}

func (l *jetLog) streamInfo(ctx context.Context, name string) (*jetstream.StreamInfo, error) {
	info, err := exchange(ctx, l.connection, name, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		found, err := l.js.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		if info := found.CachedInfo(); isBucket(name) || holesIn(info.State) == 0 {
			return info, nil
		}
		return found.Info(ctx, jetstream.WithDeletedDetails(true))
	})
	if err != nil {
		return nil, fmt.Errorf("finding the stream %s: %w", name, err)
	} else if !hasLeader(info) {
		return nil, fmt.Errorf("the stream %s has no leader just now", name)
	}
	return info, nil
}

// leaderSureFor is less than the 4 s after which followers may elect another leader.
const leaderSureFor = 3 * time.Second

// hasLeader matters since any replica answers during an election, however far behind it is. So does a leader that is cut
// off, for seconds after the others have replaced it.
func hasLeader(info *jetstream.StreamInfo) bool {
	if info.Cluster == nil || info.Config.Replicas <= 1 {
		return true
	}
	heard := 1
	for _, peer := range info.Cluster.Replicas {
		// Active is 0 for one that has never been heard.
		if peer.Active < leaderSureFor && (peer.Active > 0 || peer.Current) {
			heard++
		}
	}
	return info.Cluster.Leader != "" && heard > info.Config.Replicas/2
}

// Value is a key of one of the store's buckets.
type Value struct {
	Bucket, Key string
	Data        []byte
}

// Values visits the secrets, and every key of the buckets that Bucket has made.
func (s *Store) Values(ctx context.Context, visit func(Value) error) error {
	names, err := s.named(ctx, "KV_")
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isMarked("KV_" + name) }) {
		if err := s.valuesOf(ctx, name, visit); err != nil {
			return fmt.Errorf("reading the bucket %s: %w", name, err)
		}
	}
	return nil
}

func (s *Store) valuesOf(ctx context.Context, name string, visit func(Value) error) error {
	bucket, err := s.existingBucket(ctx, name)
	if err != nil {
		return err
	}
	entries, err := bucket.Scan(ctx, ">")
	if err != nil {
		return err
	}
	if name == bucketName {
		delete(entries, metadataKey)
	}
	maps.DeleteFunc(entries, func(key string, _ jetstream.KeyValueEntry) bool { return IsInternalKey(key) })
	// In the order of their writing, by which the audit trail is listed.
	byRevision := func(a, b jetstream.KeyValueEntry) int { return cmp.Compare(a.Revision(), b.Revision()) }
	for _, entry := range slices.SortedFunc(maps.Values(entries), byRevision) {
		if err := visit(Value{name, entry.Key(), entry.Value()}); err != nil {
			return err
		}
	}
	return nil
}

// PutValue stores what Values gave.
func (s *Store) PutValue(ctx context.Context, v Value) error {
	bucket, err := s.openBucket(ctx, jetstream.KeyValueConfig{Bucket: v.Bucket})
	if err == nil {
		_, err = bucket.Put(ctx, v.Key, v.Data)
	}
	return err
}

// ObjectStores names the store's object stores, which are those whose names begin with BATON_.
func (s *Store) ObjectStores(ctx context.Context) ([]string, error) { return s.named(ctx, "OBJ_") }

func (s *Store) named(ctx context.Context, prefix string) (names []string, err error) {
	infos, err := s.streamInfos(ctx)
	for _, stream := range slices.Sorted(maps.Keys(infos)) {
		if name, ok := strings.CutPrefix(stream, prefix); ok {
			names = append(names, name)
		}
	}
	return names, err
}
