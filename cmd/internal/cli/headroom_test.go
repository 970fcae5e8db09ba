package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestHeadroomFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	narrowHeadroom()
	becomes := func(percent uint64) {
		t.Helper()
		require.Eventually(t, func() bool {
			runtime.GC()
			setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(setting)
			return setting[0].Value.Uint64() == percent
		}, time.Minute, time.Millisecond)
	}
	large := make([]byte, 400<<20) // never touched
	becomes(33)
	runtime.KeepAlive(large)
	becomes(100)
}
