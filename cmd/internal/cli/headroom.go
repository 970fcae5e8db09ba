package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// narrowHeadroom keeps a large heap from doubling between collections, unless GOGC says otherwise.
// Such a heap is mostly numbers, which the collector does not scan, so more collections cost little.
func narrowHeadroom() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(headroomPercent(live[0].Value.Uint64()))
	// The next collection frees this, and so calls again.
	runtime.AddCleanup(new(*int), func(struct{}) { narrowHeadroom() }, struct{}{})
}

// headroomPercent lets a small heap double, and a large one grow by 128 MB or a third, whichever is more.
func headroomPercent(live uint64) int {
	const enough, least = 128 << 20, 33
	return int(min(max(100*enough/max(live, 1), least), 100))
}
