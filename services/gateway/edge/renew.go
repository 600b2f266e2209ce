package edge

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// DefaultSignInLifetime is how long a sign-in that began with a link can be renewed.
	DefaultSignInLifetime = 90 * 24 * time.Hour

	// A token outlasts the end of its sign-in by finishingTerm, and is then good only for finishing held work. If it
	// expired at the end, a phone that was in a pocket at that moment could neither report nor renew.
	finishingTerm = 4 * time.Hour
	// finishingLimit bounds the renewals after the end.
	finishingLimit = 12 * time.Hour
)

// Renewable returns the grant of a token for which nobody has named a lifetime. It lasts for a term, and if it is a
// user's, so does each renewal. A zero `ends` leaves the sign-in to begin with the first renewal, as befits a link.
func Renewable(name string, term time.Duration, now, ends time.Time) Grant {
	return Grant{Name: name, Expires: expiry(now, term, ends), Term: term, Ends: ends}
}

func expiry(now time.Time, term time.Duration, ends time.Time) time.Time {
	if !ends.IsZero() {
		left := ends.Sub(now)
		term = min(term, max(left, 0)+finishingTerm, left+finishingLimit)
	}
	return now.Add(term).Truncate(time.Second)
}

// signInEnds returns when a user's token can be renewed no more, except to finish held work.
func (t *Tokens) signInEnds(c *claims, now time.Time) time.Time {
	switch {
	case c.Term == 0:
		return c.ExpiresAt.Time
	case c.Ends == nil:
		return now.Add(t.SignInLifetime).Truncate(time.Second)
	}
	return c.Ends.Time
}

// Renew returns the next token of a verified user. It has the same id and epoch, so whatever revokes one revokes both.
// It is of the key that signs now. That is all that changes in a token that is not renewable.
func (t *Tokens) Renew(caller Caller) (token string, expires time.Time, err error) {
	key, err := t.signingKeyFor(caller)
	if err != nil {
		return "", time.Time{}, err
	}
	c := *caller.claims
	if c.Term > 0 {
		c.Ends = jwt.NewNumericDate(caller.Ends)
		c.ExpiresAt = jwt.NewNumericDate(expiry(time.Now(), time.Duration(c.Term)*time.Second, caller.Ends))
	}
	token, err = sign(key, c)
	return token, c.ExpiresAt.Time, err
}

// Finishing reports whether the caller's sign-in has ended by now, which leaves them only their held work.
func (c Caller) Finishing() bool {
	return c.claims != nil && c.claims.Ends != nil && !time.Now().Before(c.claims.Ends.Time)
}

// LastExpiry returns when the caller's token and all its renewals will have expired.
func (c Caller) LastExpiry() time.Time {
	if last := c.Ends.Add(finishingLimit); c.claims.Term > 0 && last.After(c.claims.ExpiresAt.Time) {
		return last
	}
	return c.claims.ExpiresAt.Time
}
