package store

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

func bucketAt(t *testing.T, location string, term time.Duration) *bucket {
	t.Helper()
	backend, err := OpenBackend(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	b := backend.(*bucket)
	b.lease.term = term
	t.Cleanup(func() { b.Close() })
	return b
}

func expectError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestOneOfManyRunsGetsABucket(t *testing.T) {
	location := testenv.Bucket(t)
	for round := range 5 { // the lock is absent at first, and then free
		runs, errs := make([]*bucket, 6), make([]error, 6)
		var group sync.WaitGroup
		for i := range runs {
			runs[i] = bucketAt(t, location, 6*time.Second)
			group.Go(func() { errs[i] = runs[i].Lock(t.Context()) })
		}
		group.Wait()
		winners := 0
		for i, err := range errs {
			if runs[i].Close(); err == nil {
				winners++
			} else {
				expectError(t, "a loser", err, ErrBusy)
			}
		}
		if winners != 1 {
			t.Fatalf("round %d: %d runs got the lock", round, winners)
		}
	}
}

func TestAStalledRunLosesABucketAndCannotCommit(t *testing.T) {
	location, ctx := testenv.Bucket(t), t.Context()
	stalled, next := bucketAt(t, location, time.Hour), bucketAt(t, location, 2*time.Second)
	expectError(t, "locking", stalled.Lock(ctx), nil)
	expectError(t, "the first commit", stalled.MovePointer(ctx, pointerKey, []byte("1")), nil)
	expectError(t, "taking over", next.Lock(ctx), nil)

	// By its own clock the stalled run still holds the lease, so only the pointer's tag can stop it.
	expectError(t, "a stalled commit", stalled.MovePointer(ctx, pointerKey, []byte("stale")), ErrBusy)
	stalled.lease.renewed = time.Now().Add(-time.Hour)
	expectError(t, "a stalled pruning", stalled.Delete(ctx, pointerKey), ErrBusy)
	stalled.Close()

	expectError(t, "the next commit", next.MovePointer(ctx, pointerKey, []byte("2")), nil)
	expectError(t, "a third run", bucketAt(t, location, 6*time.Second).Lock(ctx), ErrBusy)
	if content, err := next.Read(ctx, pointerKey); string(content) != "2" {
		t.Errorf("the pointer holds %q (%v)", content, err)
	}
}

func TestALostAnswerIsNotALostRace(t *testing.T) {
	location := testenv.Bucket(t)
	var lost atomic.Bool
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, pointerKey) && !lost.Swap(true) {
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	b := bucketAt(t, location, leaseTerm)
	expectError(t, "locking", b.Lock(t.Context()), nil)
	for _, content := range []string{"1", "2"} {
		expectError(t, "committing", b.MovePointer(t.Context(), pointerKey, []byte(content)), nil)
	}
	if !lost.Load() {
		t.Error("no answer was lost")
	}
}

func TestAServerThatIgnoresConditionsIsRefused(t *testing.T) {
	location := testenv.Bucket(t)
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		answer := httptest.NewRecorder()
		if r.Method != http.MethodPut {
			server.ServeHTTP(w, r)
		} else if server.ServeHTTP(answer, r); answer.Code != http.StatusPreconditionFailed {
			w.WriteHeader(answer.Code)
		}
	})
	expectError(t, "locking", bucketAt(t, location, leaseTerm).Lock(t.Context()), data.ErrInvalid)
}

func TestAConflictIsNotALostRace(t *testing.T) {
	location := testenv.Bucket(t)
	var puts atomic.Int32
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && puts.Add(1)%3 != 0 {
			http.Error(w, "<Error><Code>ConditionalRequestConflict</Code></Error>", http.StatusConflict)
			return
		}
		server.ServeHTTP(w, r)
	})
	b := bucketAt(t, location, time.Hour)
	expectError(t, "locking", b.Lock(t.Context()), nil)
	expectError(t, "committing", b.MovePointer(t.Context(), pointerKey, []byte("1")), nil)
	if content, err := b.Read(t.Context(), pointerKey); string(content) != "1" {
		t.Errorf("the pointer holds %q (%v)", content, err)
	}
}

func TestAStalledRunCannotPublishOverTheNext(t *testing.T) {
	for _, published := range []string{testenv.Bucket(t) + "/forecast.csv", filepath.Join(t.TempDir(), "forecast.csv")} {
		for _, afterGuard := range []bool{false, true} {
			location, ctx := testenv.Bucket(t), t.Context()
			stalled, next := bucketAt(t, location, time.Hour), bucketAt(t, location, 100*time.Millisecond)
			expectError(t, "locking", stalled.Lock(ctx), nil)
			stall := sync.OnceFunc(func() {
				expectError(t, "taking over", next.Lock(ctx), nil)
				files.Sweep(published)
				expectError(t, "publishing", New(next, "").Publish(ctx, published, files.Bytes([]byte("newer "+location))), nil)
			})
			err := files.WriteGuarded(ctx, published, func(ctx context.Context) error {
				if !afterGuard {
					stall()
				}
				defer stall()
				return stalled.Guard()(ctx)
			}, files.Bytes([]byte("older")))
			file := must(files.Open(ctx, published))
			if got := string(must(io.ReadAll(file))); err == nil || got != "newer "+location {
				t.Errorf("%s holds %q, and the stalled run got %v", published, got, err)
			}
			file.Close()
			next.Close()
		}
	}
}
