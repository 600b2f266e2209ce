package edge

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/runtime/store"
)

// rotating is two gateways on one store. The first hears of each change at once, and the second only if it asks.
type rotating struct {
	*testing.T
	stored        store.TokenKeys
	first, second *Tokens
}

func newRotating(t *testing.T) *rotating {
	r := &rotating{T: t, stored: store.TokenKeys{key}}
	read := func(context.Context) (store.TokenKeys, error) { return r.stored, nil }
	r.first, r.second = NewTokens(NewKeys(r.stored, read), withFleet()), NewTokens(NewKeys(r.stored, read), withFleet())
	return r
}

func (r *rotating) rotate(overlap time.Duration) {
	r.stored = r.stored.Rotated(time.Now(), overlap)
	if err := r.first.Keys.Refresh(r.Context()); err != nil {
		r.Fatal(err)
	}
}

func (r *rotating) issue() string {
	token, err := r.first.Issue(r.Context(), Grant{Name: "fleet", Expires: time.Now().Add(365 * day)})
	if err != nil {
		r.Fatal(err)
	}
	return token
}

func (r *rotating) want(at *Tokens, token string, want error) Caller {
	r.Helper()
	caller, err := at.Verify(r.Context(), token)
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
	return caller
}

func TestEachKeyKeepsItsOwnEndAndNoRotationPutsItOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRotating(t)
		one := r.issue()
		open := r.want(r.first, one, nil)
		r.rotate(day)
		two := r.issue()
		r.rotate(10 * day)
		three := r.issue()
		if caller := r.want(r.first, one, nil); !caller.Expires.Equal(time.Now().Add(day)) {
			t.Errorf("it is said to expire at %s", caller.Expires)
		}
		time.Sleep(day) // On the test's virtual clock.
		r.want(r.first, one, ErrRetiredKey)
		if err := r.first.Recheck(open); !errors.Is(err, ErrRetiredKey) {
			t.Errorf("an open stream gets %v", err)
		}
		r.want(r.first, two, nil)

		r.rotate(time.Hour)
		four := r.issue()
		time.Sleep(time.Hour)
		r.want(r.first, two, ErrRetiredKey)
		r.want(r.first, three, ErrRetiredKey)
		r.want(r.first, four, nil)
	})
}

func TestARenewedTokenOutlastsItsFirstKeyAndAnAppLinkDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRotating(t)
		old := r.issue()
		r.rotate(time.Hour)
		caller := r.want(r.first, old, nil)
		renewed, _, _ := r.first.Renew(caller)
		link, _ := r.first.Narrow(caller, "job", day)
		r.want(r.first, link, nil)
		time.Sleep(time.Hour)
		r.want(r.first, link, ErrRetiredKey)
		if _, sure, err := r.first.ReadID(r.want(r.first, renewed, nil).TokenID); !sure {
			t.Errorf("it can no longer be revoked by its id: %v", err)
		}
	})
}

func TestAGatewayThatLagsTakesNewTokensAndGivesNoneForAnOldOne(t *testing.T) {
	r := newRotating(t)
	old := r.issue()
	r.rotate(0)
	late := r.want(r.second, old, nil)
	if _, err := r.second.Issue(WithCaller(t.Context(), late), Grant{Name: "fleet"}); !errors.Is(err, ErrRetiredKey) {
		t.Errorf("issuing gave %v", err)
	}
	if _, _, err := r.second.Renew(late); !errors.Is(err, ErrRetiredKey) {
		t.Errorf("renewing gave %v", err)
	}
	r.rotate(day)
	r.want(r.second, r.issue(), nil)
	r.want(r.second, old, ErrRetiredKey)
}
