package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/proto"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
)

var record = flag.Bool("record", false, "write the histories in testdata anew; running jobs of the last release must still replay")

// Temporal's documented limits at which it warns. Those at which it refuses are five to eight times higher.
const (
	warnEvents  = 10_240
	warnHistory = 10 << 20
	warnPayload = 256 << 10
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rehearsal runs the real workflows on a real server, with steps that only count themselves.
type rehearsal struct {
	t *testing.T
	*Client
	mu    sync.Mutex
	taken map[stage][]step
}

func rehearse(t *testing.T, act func(context.Context, stage, step) error) *rehearsal {
	queue := testenv.Queue(t)
	temporal, err := client.Dial(client.Options{HostPort: os.Getenv("TEMPORAL_ADDRESS"), Identity: "test", Logger: quiet()})
	must(t, err)
	t.Cleanup(temporal.Close)
	r := &rehearsal{t: t, taken: map[stage][]step{}, Client: &Client{
		temporal: &connection{Client: temporal, namespace: client.DefaultNamespace}, queue: queue,
		settings: settings{Folder: address{Store: "s3://bucket/work"}, Heartbeat: time.Minute},
	}}
	for _, name := range []string{queue, stepQueue(queue)} {
		w := worker.New(temporal, name, worker.Options{MaxHeartbeatThrottleInterval: beatEvery, MaxConcurrentActivityTaskPollers: 8})
		registerWorkflows(w)
		for _, at := range []stage{planning, training, merging, predicting, running, cleaning} {
			register(w, at, func(ctx context.Context, s step) (members int, err error) {
				r.mu.Lock()
				r.taken[at] = append(r.taken[at], s)
				r.mu.Unlock()
				return 2, verdict(ctx, act(ctx, at, s), s.Fit)
			})
		}
		must(t, w.Start())
		t.Cleanup(w.Stop)
	}
	return r
}

func quiet() log.Logger { return log.NewStructuredLogger(slog.New(slog.DiscardHandler)) }

func succeed(context.Context, stage, step) error { return nil }

func (r *rehearsal) begin(workflow string, argument any) handle {
	run, err := r.temporal.ExecuteWorkflow(r.t.Context(), client.StartWorkflowOptions{
		TaskQueue: r.queue, Memo: map[string]any{statusMemo: status{}},
	}, workflow, argument)
	must(r.t, err)
	return handle{run.GetID(), run.GetRunID()}
}

func (r *rehearsal) job(shards ...int) handle {
	return r.begin(jobWorkflow, state{settings: r.fresh(), Stage: planning, Members: make([]int, len(shards)), Shards: shards})
}

// finish does as a client does, and returns the history of each run, having replayed it.
func (r *rehearsal) finish(h handle) (runs []*history.History, err error) {
	_, err = r.watch(r.t.Context(), h.id, func(sighting) {})
	must(r.t, r.cancel(r.t.Context(), h))
	r.outlast(r.t.Context(), h)
	for runID := h.firstRun; runID != ""; {
		run := new(history.History)
		for events := r.temporal.GetWorkflowHistory(r.t.Context(), h.id, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			must(r.t, err)
			run.Events, runID = append(run.Events, event), event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
		replay(r.t, run)
		runs = append(runs, run)
	}
	if cleaned := len(r.taken[cleaning]); cleaned != 1 {
		r.t.Errorf("the folder was removed %d times", cleaned)
	}
	return runs, err
}

func replay(t *testing.T, run *history.History) {
	t.Helper()
	replayer := worker.NewWorkflowReplayer()
	registerWorkflows(replayer)
	must(t, replayer.ReplayWorkflowHistory(quiet(), run))
}

// keep saves a history for TestRecordedHistoriesReplay, if -record is given.
func keep(t *testing.T, name string, run *history.History) {
	if !*record {
		return
	}
	for _, event := range run.Events { // a sticky queue bears the machine's name
		if queue := event.GetWorkflowTaskScheduledEventAttributes().GetTaskQueue(); queue.GetNormalName() != "" {
			queue.Name = "sticky"
		}
	}
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(run)
	must(t, err)
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	_, err = packer.Write(text)
	must(t, err)
	must(t, packer.Close())
	must(t, os.WriteFile(filepath.Join("testdata", name+".json.gz"), file.Bytes(), 0o666))
}

func TestRecordedHistoriesReplay(t *testing.T) {
	for _, name := range []string{"small", "continued", "last", "failed", "cancelled", "nightly"} {
		t.Run(name, func(t *testing.T) {
			file, err := os.Open(filepath.Join("testdata", name+".json.gz"))
			must(t, err)
			defer file.Close()
			text, err := gzip.NewReader(file)
			must(t, err)
			run, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
			must(t, err)
			replay(t, run)
		})
	}
}

func TestTenThousandShardsStayWithinTemporalsLimits(t *testing.T) {
	shards := 10_000
	if testenv.Race() {
		shards = runSize + 100 // the search for races needs only one change of run
	}
	r := rehearse(t, succeed)
	runs, err := r.finish(r.job(shards))
	must(t, err)
	var parts []int
	for _, s := range r.taken[predicting] {
		parts = append(parts, s.Part)
	}
	slices.Sort(parts)
	if parts = slices.Compact(parts); len(parts) != shards || parts[shards-1] != shards-1 {
		t.Errorf("%d shards were predicted", len(parts))
	}
	var events, size, largest int
	for _, run := range runs {
		events, size = max(events, len(run.Events)), max(size, proto.Size(run))
		for _, event := range run.Events {
			largest = max(largest, proto.Size(event))
		}
	}
	t.Logf("%d runs, of at most %d events and %d bytes; the largest event has %d bytes", len(runs), events, size, largest)
	if events >= warnEvents || size >= warnHistory || largest >= warnPayload {
		t.Error("Temporal would warn")
	}
	keep(t, "continued", runs[0])
	keep(t, "last", runs[len(runs)-1])
}

func TestTheLargestStateIsASmallPayload(t *testing.T) {
	text, err := json.Marshal(state{Members: slices.Repeat([]int{64}, maxFits), Shards: slices.Repeat([]int{99_999}, maxFits)})
	if err != nil || len(text) >= warnPayload {
		t.Errorf("%d bytes (%v)", len(text), err)
	}
}

func TestEachStepIsTakenOnce(t *testing.T) {
	r := rehearse(t, succeed)
	runs, err := r.finish(r.job(3, 0, 1))
	must(t, err)
	for at, want := range map[stage]int{planning: 3, training: 6, merging: 3, predicting: 4} {
		if got := len(r.taken[at]); got != want {
			t.Errorf("%s: %d steps, want %d", at, got, want)
		}
	}
	keep(t, "small", runs[0])
}

// linger is a step that ends only when it is cancelled.
func linger(ctx context.Context) error {
	defer heartbeat(ctx, new(gauge).read)()
	<-ctx.Done()
	return ctx.Err()
}

func TestBadInputStopsTheOtherMembersAndIsNotRetried(t *testing.T) {
	r := rehearse(t, func(ctx context.Context, at stage, s step) error {
		switch {
		case at != training:
			return nil
		case s.Part == 0:
			return linger(ctx)
		}
		return data.Invalidf("bad input, on attempt %d", activity.GetInfo(ctx).Attempt)
	})
	runs, err := r.finish(r.job(1))
	if f, ok := err.(*failure); !ok || f.Message != "bad input, on attempt 1" || f.Status != 2 || len(r.taken[merging]) > 0 { //nolint:errorlint // it must not be wrapped
		t.Errorf("got %#v", err)
	}
	keep(t, "failed", runs[0])
}

func TestCancellingANightlyRunCancelsItsJob(t *testing.T) {
	trains := make(chan bool, 2)
	r := rehearse(t, func(ctx context.Context, at stage, _ step) error {
		if at == training {
			trains <- true
		} else if at != running {
			return nil
		}
		return linger(ctx)
	})
	run, job := r.begin(nightlyWorkflow, night{settings: r.fresh(), Scheduled: true}), r.job(1)
	must(t, r.temporal.SignalWorkflow(t.Context(), run.id, "", jobSignal, job.id))
	<-trains
	must(t, r.cancel(t.Context(), run))
	for _, cancelled := range []struct {
		name string
		handle
	}{{"cancelled", job}, {"nightly", run}} {
		runs, err := r.finish(cancelled.handle)
		if err == nil || err.Error() != "the job was cancelled" {
			t.Errorf("%s: got %v", cancelled.name, err)
		}
		keep(t, cancelled.name, runs[0])
	}
}
