package cli

import (
	"math"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory tells the garbage collector how much the machine, the container and ulimit allow,
// unless GOMEMLIMIT does. Package forecast refuses work that would not fit in it.
func limitMemory() {
	const heapShare = 0.9
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	least := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromUlimit} {
		if limit, err := provider(); err == nil {
			least = min(least, limit)
		}
	}
	debug.SetMemoryLimit(int64(heapShare * float64(least)))
}
