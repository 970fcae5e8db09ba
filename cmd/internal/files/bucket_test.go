package files

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

func TestFoldersAndBucketsAgree(t *testing.T) {
	for name, location := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "bucket": testenv.Bucket} {
		t.Run(name, func(t *testing.T) {
			objects, err := OpenObjects(t.Context(), Join(location(t), "new"))
			must(t, err)
			for _, key := range []string{"a/b/c", "a/d", "ab", "b/a", "gone"} {
				must(t, objects.Write(t.Context(), key, []byte(key)))
			}
			must(t, errors.Join(objects.Delete(t.Context(), "gone"), objects.Delete(t.Context(), "gone")))
			for prefix, want := range map[string]string{"": "a/b/c a/d ab b/a", "a": "a/b/c a/d ab", "a/": "a/b/c a/d", "a/d": "a/d", "c/": ""} {
				keys, err := objects.List(t.Context(), prefix)
				if slices.Sort(keys); err != nil || strings.Join(keys, " ") != want {
					t.Errorf("under %q: %q, %v", prefix, keys, err)
				}
			}
			if content, err := objects.Read(t.Context(), "a/b/c"); string(content) != "a/b/c" {
				t.Errorf("read %q, %v", content, err)
			}
			if _, err := objects.Read(t.Context(), "gone"); !errors.Is(err, os.ErrNotExist) {
				t.Error(err)
			}
		})
	}
}

func TestASilentServerIsAskedAgain(t *testing.T) {
	location := testenv.Bucket(t) + "/sales.csv"
	must(t, Write(t.Context(), location, text("whole")))
	var requests atomic.Int32
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch requests.Add(1) {
		case 1: // no answer
		case 2: // half of one
			w.Header().Set("Content-Length", "5")
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, md5.Sum([]byte("whole"))))
			_, _ = io.WriteString(w, "wh")
			w.(http.Flusher).Flush()
		default:
			server.ServeHTTP(w, r)
			return
		}
		<-r.Context().Done()
	})
	file, err := Open(t.Context(), location+"?timeout=500ms")
	must(t, err)
	defer file.Close()
	if got, err := io.ReadAll(file); err != nil || string(got) != "whole" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestAnInterruptedUploadLeavesNoParts(t *testing.T) {
	location := testenv.Bucket(t) + "/large.csv"
	ctx, interrupt := context.WithCancel(t.Context())
	var aborted atomic.Bool
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("partNumber") {
			interrupt()
			return
		}
		if r.Method == http.MethodDelete && r.URL.Query().Has("uploadId") {
			aborted.Store(true)
		}
		server.ServeHTTP(w, r)
	})
	stuck, written := make(chan struct{}), make(chan error)
	go func() {
		written <- Write(ctx, location, func(w io.Writer) error {
			_, err := w.Write(make([]byte, 17<<20))
			<-stuck
			return err
		})
	}()
	<-ctx.Done()
	if Abandon(); !aborted.Load() {
		t.Error("the upload was not aborted")
	}
	close(stuck)
	if err := <-written; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestBadParametersAreNamedWithoutTheirValues(t *testing.T) {
	for query, want := range map[string]string{"regoin=secret": `"regoin"`, "use_path_style=secret": "true or false", "timeout=secret": "duration"} {
		_, err := OpenBucket(t.Context(), "s3://bucket?"+query)
		if !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", query, err)
		}
	}
}
