package edge

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/domain/directory"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const day = 24 * time.Hour

// phone holds the latest token of a user's sign-in, under a virtual clock.
type phone struct {
	*testing.T
	tokens *Tokens
	token  string
}

func signIn(t *testing.T, grant Grant) *phone {
	d := &lagging{directory.New(nil), []*recordv1.DirectoryEntry{{Revision: 1, Users: []*batonv1.User{{Name: "ana"}}}}}
	token, err := Sign(key, grant, 1)
	if err != nil {
		t.Fatal(err)
	}
	return &phone{t, NewTokens(fixed(key), d), token}
}

// renewAfter lets time pass, and returns the caller that the next token stands for.
func (p *phone) renewAfter(d time.Duration) (Caller, error) {
	<-time.After(d)
	caller, err := p.tokens.Verify(p.Context(), p.token)
	if err != nil {
		return caller, err
	}
	if p.token, _, err = p.tokens.Renew(caller); err != nil {
		p.Fatal(err)
	}
	return p.tokens.Verify(p.Context(), p.token)
}

func TestASignInInUseLastsToItsEndAndThenOnlyFinishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ends := time.Now().Add(7 * day)
		grant := Renewable("ana", 12*time.Hour, time.Now(), ends)
		grant.ID = "FIRST"
		p := signIn(t, grant)
		for {
			caller, err := p.renewAfter(30 * time.Minute)
			if err != nil {
				if !errors.Is(err, errExpiredToken) || time.Since(ends) != 12*time.Hour {
					t.Errorf("%v after the end: %v", time.Since(ends), err)
				}
				return
			}
			if caller.TokenID != "FIRST" || caller.Epoch() != 1 || !caller.Ends.Equal(ends) || caller.Finishing() != (time.Since(ends) >= 0) ||
				caller.Expires.After(caller.LastExpiry()) || caller.Finishing() && time.Until(caller.Expires) > 4*time.Hour {
				t.Fatalf("%v after the end: %+v", time.Since(ends), caller)
			}
		}
	})
}

func TestASignInThatIsNotUsedExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := signIn(t, Renewable("ana", 12*time.Hour, time.Now(), time.Now().Add(7*day)))
		if _, err := p.renewAfter(12 * time.Hour); !errors.Is(err, errExpiredToken) {
			t.Error(err)
		}
	})
}

func TestALinksSignInBeginsWithItsFirstRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, want := signIn(t, Renewable("ana", DefaultLifetime, time.Now(), time.Time{})), time.Now().Add(119*day)
		for range 4 {
			if caller, err := p.renewAfter(29 * day); err != nil || !caller.Ends.Equal(want) || caller.Finishing() {
				t.Fatalf("%+v, %v", caller, err)
			}
		}
		// The phone is in a pocket when the sign-in ends, and an app link is open.
		before, _ := p.tokens.Verify(t.Context(), p.token)
		narrow, _ := p.tokens.Narrow(before, "job", 10*day)
		caller, err := p.renewAfter(time.Until(want) + 3*time.Hour)
		app, appErr := p.tokens.Verify(t.Context(), narrow)
		if err != nil || appErr != nil || !caller.Finishing() || !app.Finishing() {
			t.Errorf("%+v, %v; the app: %+v, %v", caller, err, app, appErr)
		}
	})
}

func TestAGivenLifetimeIsNeverLengthened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expires := time.Now().Add(time.Hour)
		p := signIn(t, Grant{Name: "ana", Expires: expires})
		first := p.token
		if caller, err := p.renewAfter(59 * time.Minute); err != nil || p.token != first || !caller.Ends.Equal(expires) || !caller.LastExpiry().Equal(expires) {
			t.Errorf("%+v, %v", caller, err)
		}
		if _, err := p.renewAfter(time.Minute); !errors.Is(err, errExpiredToken) {
			t.Error(err)
		}
	})
}
