package nightly

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

const (
	childVariable = "PLUME_TEST_NIGHTLY_JOB"
	failed        = `"} 0` + "\n# HELP plume_nightly_attempt" // in the metrics
)

// TestMain lets the test binary be a nightly run that a test can kill.
func TestMain(m *testing.M) {
	path := os.Getenv(childVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	c, err := config.Load(path)
	if err == nil {
		fmt.Println("starting")
		j := &job.Job{Config: c, ConfigPath: path, Stdin: os.Stdin}
		var runs *Runs
		if runs, err = Open(context.Background(), j); err == nil {
			runs.now = morning
			_, err = runs.tonight(context.Background(), job.Local(j), Options{})
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// start starts a run in a process of its own, and returns as it begins.
func (s *site) start() (child *exec.Cmd, stdin io.WriteCloser) {
	program, err := os.Executable()
	s.check(err)
	child = exec.CommandContext(s.Context(), program)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+s.path("job.yaml")), os.Stderr
	stdin, err = child.StdinPipe()
	s.check(err)
	stdout, err := child.StdoutPipe()
	s.check(errors.Join(err, child.Start()))
	_, err = bufio.NewReader(stdout).ReadString('\n')
	s.check(err)
	return child, stdin
}

// eve returns a site before a night that trains, promotes and prunes, and its files before and after.
func eve(t *testing.T) (s *site, before, after map[string]string) {
	s = newSite(t, strings.Replace(network, "steps: 60", "steps: 3", 1)+"nightly: {retrain: 2, keep: 2, metrics: job.prom}\n").onDisk()
	g := weekly(1, 32)
	s.night(g.csv(30))
	s.night(g.csv(31))
	s.put("data.csv", g.csv(32))
	before = s.files()
	if summary := s.night(g.csv(32)); !summary.Promoted {
		t.Fatalf("%+v", summary.Training)
	}
	return s, before, s.files()
}

// requireRecovery checks the site after a run that was stopped, and after the next.
func (s *site) requireRecovery(before, after map[string]string, when string) {
	s.Helper()
	for _, name := range []string{"forecast.csv", "forecast.html"} {
		if got := s.get(name); got != before[name] && got != after[name] && !strings.HasPrefix(verdictOf(got), "bad: Failed") {
			s.Fatalf("%s: %s is neither the old one nor the new", when, name)
		}
	}
	if _, err := s.try(Options{}); err != nil {
		s.Fatalf("%s: the next run: %v", when, err)
	}
	s.requireFiles(after, when)
}

func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	s, before, after := eve(t)
	s.restore(before)
	whole, _ := s.start()
	began := time.Now()
	s.check(whole.Wait())
	random, span := rand.New(rand.NewPCG(1, 2)), time.Since(began)
	committed, recovered := 0, map[string]bool{}
	for kills := 0; kills < 60; {
		s.restore(before)
		child, _ := s.start()
		delay := time.Duration(random.Int64N(int64(span)))
		time.Sleep(delay)
		_ = child.Process.Kill() // it may have finished
		// The span settles where about one run in ten finishes, on a machine of any speed.
		if child.Wait() == nil {
			span = span * 9 / 10
			s.requireFiles(after, "undisturbed")
			continue
		}
		kills, span = kills+1, span*101/100
		if s.get("runs/current.json") == after["runs/current.json"] {
			committed++
		}
		// A run follows from the files alone, so each state that kills leave is tried once.
		if left := stateOf(s.files()); !recovered[left] {
			recovered[left] = true
			s.requireRecovery(before, after, fmt.Sprint("killed after ", delay))
		}
	}
	t.Logf("%d of 60 had moved the pointer; %d states; span %v", committed, len(recovered), span)
}

var randomEnding = regexp.MustCompile(`[0-9A-Za-z]+\.tmp$`)

// stateOf describes files, but for the random part of a temporary name.
func stateOf(files map[string]string) string {
	var lines []string
	for name, content := range files {
		lines = append(lines, randomEnding.ReplaceAllString(name, "")+" "+digest(content))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// faulty fails one change to the store, before or after it takes effect.
type faulty struct {
	store.Backend
	fault func(change func() error) error
}

func (f faulty) Write(ctx context.Context, key string, content []byte) error {
	return f.fault(func() error { return f.Backend.Write(ctx, key, content) })
}

func (f faulty) MovePointer(ctx context.Context, key string, content []byte) error {
	return f.fault(func() error { return f.Backend.MovePointer(ctx, key, content) })
}

func (f faulty) Delete(ctx context.Context, key string) error {
	return f.fault(func() error { return f.Backend.Delete(ctx, key) })
}

// A fullDisk takes a few bytes and no more.
type fullDisk struct{ io.Writer }

func (f fullDisk) Write(p []byte) (int, error) {
	n, _ := f.Writer.Write(p[:len(p)/2])
	return n, syscall.ENOSPC
}

// runFailing fails the change with a number: as a disk that fills and stays full, or as one
// that does the change and reports an error.
func (s *site) runFailing(number int, full bool) error {
	runs, changes := s.open(), 0
	backend, err := store.OpenBackend(s.Context(), runs.settings.store)
	s.check(err)
	fault := func(change func() error) error {
		if changes++; changes >= number && full {
			return syscall.ENOSPC
		} else if changes == number {
			return errors.Join(change(), syscall.EIO)
		}
		return change()
	}
	runs.store = store.New(faulty{backend, fault}, "runs")
	runs.write = func(ctx context.Context, location string, write func(io.Writer) error) error {
		if full && changes+1 >= number {
			return files.Write(ctx, location, func(w io.Writer) error { return write(fullDisk{w}) })
		}
		return fault(func() error { return files.Write(ctx, location, write) })
	}
	defer runs.Close()
	_, err = runs.tonight(s.Context(), s.engine, Options{})
	return err
}

func TestAFailureAtEveryWrite(t *testing.T) {
	t.Parallel()
	s, before, after := eve(t)
	for full, cause := range map[bool]error{true: syscall.ENOSPC, false: syscall.EIO} {
		number := 1
		for ; ; number++ {
			s.restore(before)
			err := s.runFailing(number, full)
			if err == nil {
				break
			}
			if !errors.Is(err, cause) || (!full && !strings.Contains(s.get("job.prom"), failed)) {
				t.Errorf("write %d: %v, and the metrics are\n%s", number, err, s.get("job.prom"))
			}
			s.requireRecovery(before, after, fmt.Sprintf("%v at write %d", cause, number))
		}
		if t.Logf("%v at each of %d writes", cause, number-1); number < 12 {
			t.Error("too few writes were reached")
		}
	}
}

func TestAnOutputThatCannotBeWrittenShowsInTheMetrics(t *testing.T) {
	s, file := newSite(t, baseline+"nightly: {metrics: job.prom}\n"), weekly(1, 20).csv(20)
	s.night(file)
	s.configure(baseline + "nightly: {metrics: job.prom, publish: unmounted/forecast.csv}\n")
	if _, err := s.try(Options{}); err == nil || !strings.Contains(s.get("job.prom"), failed) {
		t.Errorf("%v, and the metrics are\n%s", err, s.get("job.prom"))
	}
	for _, name := range []string{"data.csv", "forecast.csv"} {
		before := s.get(name)
		s.configure(baseline + "nightly: {metrics: " + name + "}\n")
		if _, err := s.try(Options{}); err == nil || s.get(name) != before {
			t.Errorf("metrics in %s: %v, and it holds\n%s", name, err, s.get(name))
		}
	}
}

func TestASecondRunIsRefusedUntilTheFirstDies(t *testing.T) {
	s := newSite(t, baseline+"data: {path: '-'}\n").onDisk()
	child, stdin := s.start()
	// More than a pipe holds, so the child is reading, and has the lock, when this returns.
	_, err := io.WriteString(stdin, weekly(100, 200).csv(200))
	s.check(err)
	s.configure(baseline)
	s.put("data.csv", weekly(1, 20).csv(20))
	if _, err := s.try(Options{}); !errors.Is(err, store.ErrBusy) || s.get("forecast.csv") != "" {
		t.Errorf("beside a live run: %v", err)
	}
	s.check(child.Process.Kill())
	_ = child.Wait()
	if summary, err := s.try(Options{}); err != nil || summary.Run != 1 {
		t.Errorf("after a dead run: %+v, %v", summary, err)
	}
}

func TestNothingNewTouchesOnlyTheReportAndTheMetrics(t *testing.T) {
	s, _, after := eve(t)
	long := time.Unix(1e9, 0)
	for name := range after {
		s.check(os.Chtimes(s.path(name), long, long))
	}
	if summary, err := s.try(Options{}); err != nil || summary.Changed || summary.Trained || summary.Run != 3 {
		t.Errorf("%+v, %v", summary, err)
	}
	s.requireFiles(after, "run again")
	for name := range after {
		if info, err := os.Stat(s.path(name)); err != nil || info.ModTime().Equal(long) == (name == "forecast.html" || name == "job.prom") {
			t.Errorf("%s was last written at %v", name, info.ModTime())
		}
	}
}

func TestABucketThatStallsFailsTheRunAndFreesTheStore(t *testing.T) {
	location := testenv.Bucket(t)
	var stalled atomic.Bool
	testenv.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !stalled.Load() || r.Method != http.MethodPut || !strings.Contains(r.URL.Path, "/objects/") {
			server.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	g, s := weekly(2, 41), newSite(t, baseline+"nightly: {store: '"+location+"?timeout=1s', metrics: job.prom}\n").onDisk()
	s.night(g.csv(40))
	stalled.Store(true)
	s.put("data.csv", g.csv(41))
	if _, err := s.try(Options{}); !errors.Is(err, os.ErrDeadlineExceeded) || !strings.Contains(s.get("job.prom"), failed) || !strings.Contains(s.firstScreen(), "Last good run Run 1") {
		t.Errorf("%v, and the page says %s", err, s.firstScreen())
	}
	stalled.Store(false)
	if got := s.night(g.csv(41)); got.Run != 2 {
		t.Errorf("%+v", got)
	}
}
