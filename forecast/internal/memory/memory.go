// Package memory refuses work that cannot fit, before anything is allocated for it.
package memory

import (
	"runtime/debug"
	"runtime/metrics"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// Check returns an error if so many more bytes would not fit under the process's memory limit,
// which is that of [debug.SetMemoryLimit]. What names the work, and fix a way to shrink it.
func Check(bytes float64, what, fix string) error {
	const gigabyte = 1 << 30
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	need, limit := bytes+float64(live[0].Value.Uint64()), float64(debug.SetMemoryLimit(-1))
	if need <= limit {
		return nil
	}
	return data.Invalidf("%s needs about %.1f GB of memory, and this process may use %.1f GB; %s", what, need/gigabyte, limit/gigabyte, fix)
}
