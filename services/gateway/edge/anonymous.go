package edge

import (
	"context"
	"errors"
	"math"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/baton/baton/internal/base/pause"
	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/telemetry"
)

const (
	// DefaultAnonymousRate is how many requests with no valid token one address may make in a second.
	DefaultAnonymousRate = 10
	// An address can save up this many seconds' worth, since a whole office may sign in at once.
	anonymousSaving = 60
	mostAddresses   = 1 << 16
	// One subscriber to IPv6 has at least a network of this size, and can send from all of it.
	subscriberBits = 64
)

// Anonymous limits, for each address, the requests that have no valid token. A request is counted only once its token
// or signature has failed, so nobody who has a good one suffers for a neighbour.
type Anonymous struct {
	perSecond int
	// allowances forgets the address that has been quiet for longest, which then starts afresh.
	allowances *lru.Cache[source, *allowance]
}

type source struct {
	network netip.Prefix
	// Signing in has an allowance of its own, or one tracker with a dead token could keep its whole site from it.
	signingIn bool
}

// NewAnonymous returns a limit of so many requests a second.
func NewAnonymous(perSecond int) *Anonymous {
	allowances, _ := lru.New[source, *allowance](mostAddresses) // It fails only for a size below 1.
	return &Anonymous{perSecond, allowances}
}

// ErrTooManyAnonymous is among the causes of a refusal by [Anonymous].
var ErrTooManyAnonymous = refusal.New(refusal.Overloaded, "too many requests with no valid token have come from your address")

// Screen returns the error with which to refuse a request from an address. It is err, unless that is for want of a
// valid token and the address is past its limit. Screen then blocks for a moment, until ctx ends.
func (a *Anonymous) Screen(ctx context.Context, address string, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.Unauthenticated && !a.admit(ctx, address, false) {
		return errors.Join(refusal.New(refusal.Overloaded, "%v; as for this one: %v", ErrTooManyAnonymous, refused), ErrTooManyAnonymous)
	}
	return err
}

func (a *Anonymous) admit(ctx context.Context, address string, signingIn bool) bool {
	admitted, wait := a.take(time.Now(), address, signingIn)
	if !admitted {
		telemetry.Count("baton.anonymous.limited", 1)
		_ = pause.For(ctx, wait)
	}
	return admitted
}

func (a *Anonymous) take(now time.Time, address string, signingIn bool) (admitted bool, wait time.Duration) {
	ip := parseAddress(address)
	network, _ := ip.Prefix(min(ip.BitLen(), subscriberBits))
	from := source{network, signingIn}
	found, known := a.allowances.Get(from)
	if !known {
		found = &allowance{rate: float64(a.perSecond), saving: anonymousSaving, room: math.MaxInt}
		if earlier, raced, _ := a.allowances.PeekOrAdd(from, found); raced {
			found = earlier
		}
	}
	refused, wait := found.enter(now, 1)
	if refused == nil {
		found.leave(1)
	}
	return refused == nil, wait
}
