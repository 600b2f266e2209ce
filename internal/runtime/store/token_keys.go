package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

const (
	tokenKeysSecret = "tokens"

	// TokenKeySize is that of a new key. Keys made in format 1 are shorter, which is how their tokens are known.
	TokenKeySize = 64
	// mostTokenKeys keeps their record within one message. Past it, a rotation forgets the oldest key that has ended.
	mostTokenKeys = 1000
)

// TokenKeys are the keys of a store's tokens, oldest first. No method changes its receiver.
type TokenKeys []*recordv1.TokenKey

// Signing returns the key of new tokens.
func (k TokenKeys) Signing() *recordv1.TokenKey { return k[len(k)-1] }

// Numbered returns nil if there is no such key.
func (k TokenKeys) Numbered(number uint32) *recordv1.TokenKey {
	for _, key := range slices.Backward(k) {
		if key.Number == number {
			return key
		}
	}
	return nil
}

// Accepts reports whether the tokens of a key are good at some time.
func (k TokenKeys) Accepts(number uint32, now time.Time) bool {
	key := k.Numbered(number)
	return key != nil && !key.Retired && (key.Until == 0 || now.UnixNano() < key.Until)
}

// Rotated adds a key, and ends all the others within the overlap. It never puts an end off.
func (k TokenKeys) Rotated(now time.Time, overlap time.Duration) TokenKeys {
	var next TokenKeys
	for i, key := range k {
		if len(k)-i >= mostTokenKeys && !k.Accepts(key.Number, now) {
			continue
		}
		next = append(next, endedBy(key, now.Add(overlap), overlap == 0))
	}
	return append(next, newTokenKey(k.Signing().Number+1, now))
}

// Retired ends one key at once.
func (k TokenKeys) Retired(number uint32, now time.Time) TokenKeys {
	next := slices.Clone(k)
	for i, key := range k {
		if key.Number == number {
			next[i] = endedBy(key, now, true)
		}
	}
	return next
}

func endedBy(key *recordv1.TokenKey, until time.Time, retired bool) *recordv1.TokenKey {
	key = proto.CloneOf(key)
	if key.Retired = key.Retired || retired; key.Until == 0 || until.UnixNano() < key.Until {
		key.Until = until.UnixNano()
	}
	return key
}

func newTokenKey(number uint32, now time.Time) *recordv1.TokenKey {
	key := &recordv1.TokenKey{Number: number, Secret: make([]byte, TokenKeySize), Created: now.UnixNano()}
	_, _ = rand.Read(key.Secret) // It never fails.
	return key
}

// EnsureTokenKeys makes the first key if there is none. It waits for NATS until ctx ends.
func (s *Store) EnsureTokenKeys(ctx context.Context) (TokenKeys, error) {
	stored, err := s.Secret(ctx, tokenKeysSecret, func() ([]byte, error) {
		return proto.Marshal(&recordv1.TokenKeys{Keys: TokenKeys{newTokenKey(1, time.Now())}})
	})
	if err != nil {
		return nil, err
	}
	return s.decodeTokenKeys(stored)
}

// TokenKeys returns the keys as they are now.
func (s *Store) TokenKeys(ctx context.Context) (TokenKeys, error) {
	keys, _, err := s.readTokenKeys(ctx)
	return keys, err
}

// ChangeTokenKeys stores what change makes of the keys. It calls that again if someone else changes them first.
func (s *Store) ChangeTokenKeys(ctx context.Context, change func(TokenKeys) (TokenKeys, error)) error {
	for {
		keys, revision, err := s.readTokenKeys(ctx)
		if err != nil {
			return err
		}
		if keys, err = change(keys); err != nil {
			return err
		}
		data, err := proto.Marshal(&recordv1.TokenKeys{Keys: keys})
		if err != nil {
			return err
		}
		if _, err = s.bucket.Update(ctx, secretPrefix+tokenKeysSecret, data, revision); !IsStale(err) {
			return err
		}
	}
}

func (s *Store) readTokenKeys(ctx context.Context) (_ TokenKeys, revision uint64, err error) {
	entry, err := s.bucket.Get(ctx, secretPrefix+tokenKeysSecret)
	if err != nil {
		return nil, 0, fmt.Errorf("reading the keys of tokens: %w", err)
	}
	keys, err := s.decodeTokenKeys(entry.Value())
	return keys, entry.Revision(), err
}

func (s *Store) decodeTokenKeys(stored []byte) (TokenKeys, error) {
	if len(stored) > 0 && len(stored) <= TokenKeySize { // Format 1 stored its one key bare.
		return TokenKeys{{Number: 1, Secret: stored, Created: s.metadata.Created}}, nil
	}
	var record recordv1.TokenKeys
	if proto.Unmarshal(stored, &record) != nil || len(record.Keys) == 0 {
		return nil, fmt.Errorf("the secret %q of the bucket %s %w", tokenKeysSecret, bucketName, ErrDamaged)
	}
	return record.Keys, nil
}

// TokenLineage changes with each restore that ends the earlier tokens. It tells a service that has no keys of that.
func (s *Store) TokenLineage() string { return s.metadata.TokenLineage }

// replaceTokenKey keeps a restored store's tokens from opening the original, which may still be running.
func (s *Store) replaceTokenKey(ctx context.Context) error {
	if _, err := s.EnsureTokenKeys(ctx); err != nil {
		return err
	}
	return s.ChangeTokenKeys(ctx, func(keys TokenKeys) (TokenKeys, error) {
		fresh := newTokenKey(keys.Signing().Number+1, time.Now())
		if s.options.KeepTokens {
			return append(keys, fresh), nil
		}
		return TokenKeys{fresh}, nil
	})
}
