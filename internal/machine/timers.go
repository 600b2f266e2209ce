package machine

import (
	"math"
	"time"
)

type timer struct {
	due   int64
	order uint64
	entry *entry
}

func (t timer) before(u timer) bool { return t.due < u.due || t.due == u.due && t.order < u.order }

// timerHeap is a binary heap whose entries know their place, so that moving or cancelling a timer
// costs O(log n). container/heap would allocate for each one.
type timerHeap []timer

func (h *timerHeap) set(t timer) {
	if t.entry.timer == 0 {
		*h = append(*h, t)
		t.entry.timer = int32(len(*h))
	}
	h.sift(int(t.entry.timer-1), t)
}

func (h *timerHeap) cancel(e *entry) {
	if e.timer == 0 {
		return
	}
	hole, last := int(e.timer-1), len(*h)-1
	moved := (*h)[last]
	(*h)[last] = timer{}
	*h = (*h)[:last]
	e.timer = 0
	if hole < last {
		h.sift(hole, moved)
	}
}

// sift moves a hole up or down until t fits it.
func (h *timerHeap) sift(hole int, t timer) {
	timers := *h
	fill := func(from int) {
		timers[hole] = timers[from]
		timers[hole].entry.timer = int32(hole + 1)
		hole = from
	}
	for hole > 0 && t.before(timers[(hole-1)/2]) {
		fill((hole - 1) / 2)
	}
	for child := 2*hole + 1; child < len(timers); child = 2*hole + 1 {
		if child+1 < len(timers) && timers[child+1].before(timers[child]) {
			child++
		}
		if !timers[child].before(t) {
			break
		}
		fill(child)
	}
	timers[hole] = t
	t.entry.timer = int32(hole + 1)
}

var earliest, latest = instant(math.MinInt64), instant(math.MaxInt64)

// nanos saturates, so that a deadline in the year 9999 does not wrap into the past.
func nanos(t time.Time) int64 {
	switch {
	case t.After(latest):
		return math.MaxInt64
	case t.Before(earliest):
		return math.MinInt64
	}
	return t.UnixNano()
}

func instant(nanos int64) time.Time { return time.Unix(0, nanos).UTC() }
