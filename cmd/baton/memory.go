package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector keeps a large heap from doubling between collections, as it does by default: most of it is sleeping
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

// growthPercent goes from 100 to 33 as the live heap goes from 256 to 768 MiB.
func growthPercent(live uint64) int {
	const ample = 256 << 20
	return int(max(100*ample/max(live, ample), 33))
}
