package testenv

import (
	"crypto/rand"
	"os"
	"testing"
)

// Bucket returns an unused s3:// prefix, with no slash at its end, on the server that
// .ci/servers starts. Without that server the test is skipped.
func Bucket(t testing.TB) string {
	t.Helper()
	bucket := os.Getenv("PLUME_TEST_BUCKET")
	if bucket == "" || os.Getenv("AWS_ENDPOINT_URL") == "" {
		t.Skip(`no S3 server: run eval "$(.ci/servers start)"`)
	}
	return bucket + "/" + rand.Text()
}
