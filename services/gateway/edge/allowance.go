package edge

import (
	"math"
	"sync"
	"time"

	"github.com/baton/baton/internal/base/refusal"
)

// allowance is what one caller may still send: a token bucket, and a count of requests under way.
//
// A request is let in while the bucket holds anything, and may overdraw it. So a batch is never refused for its size,
// which is not known before it is read, and yet every event in it is paid for.
type allowance struct {
	mu sync.Mutex
	// rate is in events a second. The bucket holds what comes in `saving` seconds.
	rate, saving, balance float64
	filled                time.Time
	// room is how much may be in flight.
	room, inFlight int
	// spent is since the last review.
	spent   int
	average float64
	// told is when the last refusal so far is to be sent.
	told time.Time
}

func newAllowance(r Rate) *allowance {
	return &allowance{rate: float64(r.PerSecond), saving: 1, room: r.InFlight}
}

// enter takes a request's cost, or refuses it. The refusal is to be sent after a pause.
func (a *allowance) enter(now time.Time, cost int) (refused *refusal.Error, pause time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if elapsed := now.Sub(a.filled); elapsed > 0 {
		a.balance, a.filled = min(a.balance+a.rate*elapsed.Seconds(), a.rate*a.saving), now
	}
	switch {
	case a.balance < 1:
		refused = refusal.New(refusal.Overloaded, "you may send %.0f events or requests a second just now; nothing of this was stored", a.rate)
		refused.RetryAfter = time.Duration((1 - a.balance) / a.rate * float64(time.Second))
	case a.inFlight >= a.room:
		refused = refusal.New(refusal.Overloaded, "you have too many requests under way; nothing of this one was stored")
	default:
		a.balance, a.spent, a.inFlight = a.balance-float64(cost), a.spent+cost, a.inFlight+cost
		return nil, 0
	}
	pause = min(max(a.told.Sub(now), 0), longestPause)
	a.told = now.Add(pause + refusalGap)
	return refused, pause
}

func (a *allowance) leave(cost int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inFlight -= cost
}

func (a *allowance) spend(events int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.balance, a.spent = a.balance-float64(events), a.spent+events
}

// usage takes the seconds since it was last called. It returns what is spent in a second.
func (a *allowance) usage(elapsed float64) float64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A busy partner's pause must not pass for a modest partner's pace.
	a.average, a.spent = max(float64(a.spent)/elapsed, a.average*math.Exp(-elapsed)), 0
	return a.average
}

// cut halves the rate, or what was used of it, and takes away what was saved up at the higher one.
func (a *allowance) cut(used float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rate, a.balance = max(min(a.rate, leastRate), min(a.rate, used)/2), min(a.balance, 0)
}

func (a *allowance) ease(most float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rate = min(a.rate*1.25, most)
}

func (a *allowance) restore(most float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rate = most
}
