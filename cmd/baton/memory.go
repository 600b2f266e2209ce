package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector replaces Go's default, by which a heap doubles between collections. A small heap would then be collected
// every few hundred events, which holds some of them up. A large one would waste memory: most of it is sleeping
// instances, which are no garbage. GOGC, if it is set, decides instead.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// The next collection finds this unreachable.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// growthPercent lets the heap grow by 256 MiB, but by at least a third of what is live and at most four times that.
func growthPercent(live uint64) int {
	const ample = 256 << 20
	return int(min(max(100*ample/max(live, 1), 33), 400))
}
