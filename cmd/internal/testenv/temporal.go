package testenv

import (
	"crypto/rand"
	"os"
	"testing"
)

// Queue returns an unused task queue on the Temporal server that .ci/servers starts.
// Without that server the test is skipped, so that it never reaches a real one.
func Queue(t testing.TB) string {
	t.Helper()
	if os.Getenv("PLUME_TEST_BUCKET") == "" || os.Getenv("TEMPORAL_ADDRESS") == "" {
		t.Skip(`no Temporal server: run eval "$(.ci/servers start)"`)
	}
	return "test-" + rand.Text()[:8]
}
