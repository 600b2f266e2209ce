package store

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func TestAProcessMovesOnlyFromALastingSilence(t *testing.T) {
	for name, c := range map[string]struct {
		silent func(second int) bool
		every  int
		moves  []int
	}{
		"elections":         {func(s int) bool { return s%10 != 0 }, 1, nil},
		"a lost route":      {func(s int) bool { return s < 15 }, 1, []int{10}},
		"two lost routes":   {func(s int) bool { return s%100 < 15 }, 1, []int{10, 110}},
		"a service is down": {func(int) bool { return true }, 1, []int{10, 20, 30, 50, 90, 170}},
		"rare requests":     {func(int) bool { return true }, 60, nil},
	} {
		var r reach
		var moves []int
		for second := range 200 {
			now := time.Unix(int64(second), 0)
			if r.note("another stream", true, now); second%c.every == 0 {
				r.note("a stream", !c.silent(second), now)
			}
			if r.due(now) != "" {
				moves = append(moves, second)
			}
		}
		if !slices.Equal(moves, c.moves) {
			t.Errorf("%s: it moved at %v, want %v", name, moves, c.moves)
		}
	}
}

func TestARefusalIsAnAnswer(t *testing.T) {
	for err, silent := range map[error]bool{
		jetstream.ErrMsgNotFound: false, &jetstream.APIError{ErrorCode: jetstream.JSErrCodeStreamWrongLastSequence}: false,
		context.Canceled: false, errDisconnected: false,
		context.DeadlineExceeded: true, nats.ErrNoResponders: true, jetstream.ErrNoStreamResponse: true, &jetstream.APIError{ErrorCode: noLeader}: true,
	} {
		var r reach
		if r.noteOutcome("a stream", err); (len(r.silent) > 0) != silent {
			t.Errorf("%v: want silent to be %t", err, silent)
		}
	}
}

func TestALeaderThatIsCutOffIsNotBelieved(t *testing.T) {
	for _, c := range []struct {
		leader string
		heard  [2]time.Duration
		want   bool
	}{
		{"n0", [2]time.Duration{time.Second, time.Hour}, true},
		{"n0", [2]time.Duration{4 * time.Second, 5 * time.Second}, false},
		{"n0", [2]time.Duration{4 * time.Second, 0}, false},
		{"", [2]time.Duration{time.Second, time.Second}, false},
	} {
		peers := []*jetstream.PeerInfo{{Active: c.heard[0]}, {Active: c.heard[1]}}
		info := &jetstream.StreamInfo{Config: jetstream.StreamConfig{Replicas: 3}, Cluster: &jetstream.ClusterInfo{Leader: c.leader, Replicas: peers}}
		if hasLeader(info) != c.want {
			t.Errorf("with the leader %q, and followers last heard %v ago, want %t", c.leader, c.heard, c.want)
		}
	}
}
