package edge

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"
)

// market is partners who publish to a service of some capacity, on a virtual clock. None heeds Retry-After.
type market struct {
	shares   *Shares
	now      time.Time
	capacity float64
	backlog  float64
}

// trade is what happened in a while.
type trade struct {
	accepted, refused map[string]int
	longestWait       time.Duration
}

const step = 10 * time.Millisecond

func newMarket(capacity float64) *market {
	m := &market{shares: NewShares(DefaultRate), now: time.Unix(1e9, 0), capacity: capacity}
	m.shares.review(m.now, KeepingUp)
	return m
}

// run has each partner offer its rate, as one batch in each step.
func (m *market) run(d time.Duration, rates map[string]int) trade {
	t := trade{accepted: map[string]int{}, refused: map[string]int{}}
	for n := range int(d / step) {
		m.now = m.now.Add(step)
		for name, rate := range rates {
			caller, events := Caller{Name: name}, rate/int(time.Second/step)
			if _, err := m.shares.enter(m.now, &caller, 0); err != nil {
				t.refused[name] += events
				continue
			}
			caller.Count(events)
			caller.Leave()
			t.accepted[name] += events
			m.backlog += float64(events)
		}
		m.backlog = max(0, m.backlog-m.capacity*step.Seconds())
		wait, strain := time.Duration(m.backlog/m.capacity*float64(time.Second)), KeepingUp
		if t.longestWait = max(t.longestWait, wait); wait > DefaultBacklog.Age/4 {
			strain = FallingBehind
		} else if wait > noticeable {
			strain = Lagging
		}
		if n%25 == 24 {
			m.shares.review(m.now, strain)
		}
	}
	return t
}

func TestOnePartnerMayPublishFiftyThousandASecond(t *testing.T) {
	m := newMarket(60_000)
	m.backlog = 100_000 // As after a pause of the service.
	if got := m.run(time.Minute, map[string]int{"mill": 50_000}); got.refused["mill"] > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestABusyPartnerIsNotRefusedBesideAModestOne(t *testing.T) {
	m := newMarket(60_000)
	m.backlog = 100_000
	if got := m.run(time.Minute, map[string]int{"busy": 50_000, "mill": 100}); len(got.refused) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestFlooderIsSlowedAndOthersAreNot(t *testing.T) {
	m, rates := newMarket(30_000), map[string]int{"flood": 200_000, "mill": 100, "bolt": 1000}
	onset := m.run(10*time.Second, rates)
	got := m.run(time.Minute, rates)
	if onset.refused["mill"]+onset.refused["bolt"]+got.refused["mill"]+got.refused["bolt"] > 0 || got.refused["flood"] == 0 {
		t.Errorf("the wrong partners were refused: %+v, then %+v", onset, got)
	}
	if max(onset.longestWait, got.longestWait) > DefaultBacklog.Age/2 || got.accepted["flood"] < 60*15_000 {
		t.Errorf("the service should be busy, but far from refusing everyone: %+v, then %+v", onset, got)
	}
	m.capacity = 100_000
	m.run(10*time.Second, map[string]int{})
	if after := m.run(10*time.Second, map[string]int{"flood": 50_000}); after.refused["flood"] > 0 {
		t.Errorf("the rate has not come back: %+v", after)
	}
}

func TestFlooderAloneLeavesRoomInTheBacklog(t *testing.T) {
	if got := newMarket(10_000).run(time.Minute, map[string]int{"flood": 200_000}); got.longestWait > DefaultBacklog.Age/2 {
		t.Errorf("got %+v", got)
	}
}

func TestRequestsInFlightAreBoundedAlikeInCompany(t *testing.T) {
	m := newMarket(1e6)
	fill := func() (entered []Caller) {
		for {
			caller := Caller{Name: "flood"}
			if _, err := m.shares.enter(m.now, &caller, 0); err != nil {
				return entered
			}
			entered = append(entered, caller)
		}
	}
	alone := fill()
	for _, caller := range alone {
		caller.Leave()
	}
	m.run(time.Second, map[string]int{"flood": 20_000, "mill": 100})
	if company := fill(); len(alone) != DefaultRate.InFlight || len(company) != len(alone) {
		t.Errorf("%d got in alone, and %d in company", len(alone), len(company))
	}
	for n := range 1000 { // Filling met the first refusal.
		want := min(time.Duration(n+1)*refusalGap, longestPause)
		if pause, err := m.shares.enter(m.now, &Caller{Name: "flood"}, 0); err == nil || pause != want {
			t.Fatalf("refusal %d comes after %s, want %s: %v", n, pause, want, err)
		}
	}
}

func TestLogHoldsNoToken(t *testing.T) {
	var logged bytes.Buffer
	token := signed(t, key, "operator", 0)
	WithoutTokens(slog.New(slog.NewJSONHandler(&logged, nil))).With("service", "gateway").
		Warn("user "+token, "error", errors.New("GET /osmand?token="+token+"&lat=1"), "count", 2)
	if log := logged.String(); strings.Contains(log, "eyJ") || !strings.Contains(log, `?token=[token]&lat=1","count":2`) {
		t.Errorf("the log is %s", log)
	}
}

// BenchmarkAdmit is what every request pays before its handler runs.
func BenchmarkAdmit(b *testing.B) {
	router := &Router{tokens: NewTokens(fixed(key), withFleet()), shares: NewShares(Rate{PerSecond: 1e12, InFlight: 1})}
	token, _ := Sign(key, Grant{Name: "fleet", Expires: time.Now().Add(time.Hour)}, 1)
	for b.Loop() {
		caller, err := router.admit(b.Context(), trackers, token, 0)
		if err != nil {
			b.Fatal(err)
		}
		caller.Leave()
	}
}
