package store

import (
	"testing"
	"time"
)

func TestTheServersClockCountsWhereThisOneIsOut(t *testing.T) {
	for name, c := range map[string]struct{ serverAhead, answerTakes, want time.Duration }{
		"they agree":         {-time.Millisecond, time.Millisecond, 0},
		"this one is behind": {time.Hour, time.Millisecond, time.Hour},
		"this one is ahead":  {-time.Hour, time.Millisecond, -time.Hour},
		"the answer is slow": {-time.Minute, time.Minute, 0},
	} {
		var clock serverClock
		heard := time.Now()
		clock.hear(heard.Round(0).Add(c.serverAhead), heard.Add(-c.answerTakes), heard)
		later := heard.Add(time.Minute)
		if got := clock.at(later).Sub(later); got != c.want {
			t.Errorf("%s: the time is %v from this machine's, want %v", name, got, c.want)
		}
	}
}
