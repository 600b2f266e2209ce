// Package keys serves KeyService: it rotates the keys that sign tokens, and keeps the record of who still uses old ones.
package keys

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	directorylog "github.com/baton/baton/services/gateway/directory"
	"github.com/baton/baton/services/gateway/edge"
)

const (
	// defaultOverlap lets every token that was given no lifetime run out by itself.
	defaultOverlap = edge.DefaultLifetime
	longestOverlap = 10 * 365 * 24 * time.Hour
)

// Service serves KeyService.
type Service struct {
	Store     *store.Store
	Directory *directorylog.Log
	Tokens    *edge.Tokens
	Uses      *Uses
}

// ListKeys implements the RPC.
func (s Service) ListKeys(ctx context.Context, _ *batonv1.ListKeysRequest) (*batonv1.ListKeysResponse, error) {
	if err := s.Tokens.Keys.Refresh(ctx); err != nil {
		return nil, err
	}
	uses, _, err := s.Uses.read(ctx)
	if err != nil {
		return nil, err
	}
	keys, now, answer := s.Tokens.Keys.Current(), time.Now(), &batonv1.ListKeysResponse{}
	for _, key := range slices.Backward(keys) {
		shown := &batonv1.SigningKey{Number: key.Number, Created: people.Instant(key.Created), Until: people.Instant(key.Until)}
		switch {
		case key == keys.Signing():
			shown.State = batonv1.SigningKey_STATE_SIGNING
		case keys.Accepts(key.Number, now):
			shown.State, shown.Callers = batonv1.SigningKey_STATE_ACCEPTED, uses.GetByKey()[key.Number].GetCallers()
		default:
			shown.State = batonv1.SigningKey_STATE_RETIRED
		}
		answer.Keys = append(answer.Keys, shown)
	}
	return answer, nil
}

// RotateKeys implements the RPC.
func (s Service) RotateKeys(ctx context.Context, r *batonv1.RotateKeysRequest) (*batonv1.RotateKeysResponse, error) {
	overlap, err := overlapOf(r)
	if err != nil {
		return nil, err
	}
	// Hanging up must not leave the rotation half done.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	now := time.Now()
	answer := &batonv1.RotateKeysResponse{Until: timestamppb.New(now.Add(overlap))}
	err = s.change(ctx, func(keys store.TokenKeys) (store.TokenKeys, error) {
		keys = keys.Rotated(now, overlap)
		answer.Number = keys.Signing().Number
		return keys, nil
	})
	if err != nil {
		return nil, err
	}
	if !r.GetNow() {
		edge.Note(ctx, "key %d signs; earlier tokens end by %s", answer.Number, answer.Until.AsTime().Format(time.RFC3339))
		return answer, nil
	}
	// The services that have no keys learn of it so: pushes stop, and nobody is offered work that they cannot see.
	if _, err := s.Directory.Change(ctx, directory.Change{Revoke: &recordv1.Revocation{Everyone: true}}, false); err != nil {
		edge.Note(ctx, "key %d signs; earlier tokens have ended, but their subscriptions to push may not have", answer.Number)
		return nil, err
	}
	caller := edge.CallerOf(ctx)
	grant := edge.Grant{Name: caller.Name, Person: caller.Person, ID: s.Tokens.NewID(), Expires: caller.Expires}
	edge.Note(ctx, "key %d signs; earlier tokens have ended; token %s", answer.Number, grant.ID)
	answer.Token, err = edge.Sign(s.Tokens.Keys.Current().Numbered(answer.Number), grant, s.Directory.Standing(grant.Name, grant.Person).Epoch)
	return answer, err
}

func overlapOf(r *batonv1.RotateKeysRequest) (time.Duration, error) {
	switch overlap := r.GetOverlap().AsDuration(); {
	case r.GetNow() && r.GetOverlap() != nil:
		return 0, refusal.New(refusal.Invalid, "give an overlap or `now`, and not both")
	case r.GetNow():
		return 0, nil
	case r.GetOverlap() == nil:
		return defaultOverlap, nil
	case overlap < time.Second || overlap > longestOverlap:
		return 0, refusal.At(refusal.Invalid, "overlap", "must be from a second to ten years; for none, give `now`")
	default:
		return overlap, nil
	}
}

// RetireKey implements the RPC.
func (s Service) RetireKey(ctx context.Context, r *batonv1.RetireKeyRequest) (*batonv1.RetireKeyResponse, error) {
	return &batonv1.RetireKeyResponse{}, s.change(ctx, func(keys store.TokenKeys) (store.TokenKeys, error) {
		switch number := r.GetNumber(); {
		case keys.Numbered(number) == nil:
			return nil, refusal.At(refusal.NotFound, "number", "there is no key %d; `baton keys` lists them", number)
		case number == keys.Signing().Number:
			return nil, refusal.At(refusal.Conflict, "number", "key %d is the one that signs; `baton keys rotate` replaces it", number)
		case number == edge.CallerOf(ctx).Key():
			return nil, refusal.At(refusal.Conflict, "number", "your own token is of key %d; first get another with `baton token operator`", number)
		}
		return keys.Retired(r.GetNumber(), time.Now()), nil
	})
}

// change checks the caller against the stored keys, since this gateway may not have heard that theirs has been retired.
func (s Service) change(ctx context.Context, change func(store.TokenKeys) (store.TokenKeys, error)) error {
	err := s.Store.ChangeTokenKeys(ctx, func(keys store.TokenKeys) (store.TokenKeys, error) {
		if !keys.Accepts(edge.CallerOf(ctx).Key(), time.Now()) {
			return nil, edge.ErrRetiredKey
		}
		return change(keys)
	})
	if err != nil {
		return err
	}
	return s.Tokens.Keys.Refresh(ctx)
}
