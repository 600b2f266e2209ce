package edge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
)

// Describe returns what one of these tokens says, even if it is no longer good.
func (t *Tokens) Describe(token string) (Grant, error) {
	if grant, ours := Describe(t.Keys.Current(), strings.TrimSpace(token)); ours {
		return grant, nil
	}
	return Grant{}, refusal.At(refusal.Invalid, "token", "this is not a token of this Baton")
}

// Recheck says why a verified caller's token is no longer good, if it is not.
func (t *Tokens) Recheck(caller Caller) error {
	keys, standing, now := t.Keys.Current(), t.standing(caller.claims), time.Now()
	if err := caller.claims.check(keys, standing, now); err != nil {
		return err
	}
	t.noteKey(caller, keys, now)
	if caller.Supervises() && !slices.Equal(caller.Scope.Territories, caller.claims.scope(standing, now).Territories) {
		return errScopeChanged
	}
	return nil
}

// errScopeChanged ends a supervisor's streams and downloads, which were filtered for the territories that they had.
var errScopeChanged = refusal.New(refusal.Unavailable, "the territories that you supervise have changed; ask again")

// use is a request that may go on for long after its token was verified.
type use struct {
	caller Caller
	end    context.CancelCauseFunc
}

// Sweep ends the uses of tokens that have expired or been revoked, until ctx ends.
func (t *Tokens) Sweep(ctx context.Context) error {
	for tick := time.Tick(time.Second / 2); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		for key := range t.open.Range {
			u := key.(*use)
			if err := t.Recheck(u.caller); err != nil {
				u.end(err)
			}
		}
	}
}

// while runs serve with a context that ends with the caller's token. If that is why it fails, the error says so.
func (t *Tokens) while(ctx context.Context, caller Caller, serve func(context.Context) error) error {
	good, end := context.WithCancelCause(ctx)
	defer end(nil)
	u := &use{caller, end}
	t.open.Store(u, nil)
	defer t.open.Delete(u)
	err := serve(good)
	if err != nil && good.Err() != nil && ctx.Err() == nil {
		return context.Cause(good)
	}
	return err
}
