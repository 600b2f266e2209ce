package store

import (
	"testing"

	"github.com/baton/baton/internal/runtime/machine"
)

func TestASlowFollowerMissesNothing(t *testing.T) {
	log := openQuietly(t, Options{Dir: t.TempDir()}).Log()
	input := InputStream(log, machine.Address{Service: machine.RuleBroker})
	follower, err := log.Follow(t.Context(), input.Name, "", 0)
	noError(t, err)
	defer follower.Close()
	sub := follower.(*jetFollower).sub
	noError(t, sub.SetPendingLimits(2, -1))
	for range 3 {
		_, err := input.Append(t.Context(), input.Subject, []byte("input"), nil)
		noError(t, err)
	}
	eventually(t, "a message is dropped", func() bool {
		dropped, _ := sub.Dropped()
		return dropped > 0
	})
	for want := uint64(1); want <= 3; want++ {
		if m, err := follower.Next(t.Context()); err != nil || m.Sequence != want {
			t.Fatalf("got message %d, %v, want %d", m.Sequence, err, want)
		}
	}
}
