package testenv

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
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

// Intercept sends the test's later connections to the server of [Bucket] by way of a handler.
func Intercept(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	target, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	if err != nil {
		t.Fatal(err)
	}
	server := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}
