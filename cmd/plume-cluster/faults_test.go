package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// A site is one test's queue and store, and a job that trains for many checkpoints.
type site struct {
	t            testing.TB
	queue, store string
	env          []string
	job          []string
}

func newSite(t *testing.T) *site {
	s := &site{t: t, queue: testenv.Queue(t), store: testenv.Bucket(t)}
	t.Parallel()
	steps := "20000" // about a second for each member
	if testenv.Race() {
		steps = "2500"
	}
	s.job = []string{
		"forecast", filepath.Join(testenv.Root(t), "configs", "sales.csv"), "--horizon=7", "--details", "--dropout=0.05,0.1",
		"--set=model.hidden=[16]", "--set=model.window=56", "--set=train.batch=32", "--set=train.steps=" + steps,
		"--set=cluster.shard=2", "--set=cluster.checkpoint=0.05", "--set=cluster.heartbeat=5",
	}
	return s
}

func (s *site) worker() *process {
	return start(s.t, s.env, "plume-cluster", "worker", "--threads=1", "--queue", s.queue)
}

func (s *site) client(flags ...string) *process {
	return start(s.t, s.env, slices.Concat([]string{"plume-cluster"}, s.job, []string{"--queue", s.queue, "--store", s.store}, flags)...)
}

// temporal runs Temporal's own client.
func (s *site) temporal(args ...string) string {
	s.t.Helper()
	if _, err := exec.LookPath("temporal"); err != nil {
		s.t.Skip(`no temporal program: run eval "$(.ci/servers start)"`)
	}
	return start(s.t, s.env, append([]string{"temporal"}, args...)...).output(0)
}

// midTraining returns once a member has a checkpoint, and fails if training is over by then.
func (s *site) midTraining() {
	s.t.Helper()
	var keys string
	eventually(s.t, "a checkpoint", func() bool {
		keys = strings.Join(objects(s.t, s.store), " ")
		return strings.Contains(keys, "/checkpoints/")
	})
	if strings.Contains(keys, "/models/") {
		s.t.Fatal("training ended before it could be disturbed")
	}
}

// undisturbed is one machine's output for the job that every site starts with.
var undisturbed struct {
	sync.Once
	forecast string
}

// expectUndisturbed requires one machine's output from the client, and nothing left in the store.
func (s *site) expectUndisturbed(client *process) {
	s.t.Helper()
	got := client.output(0)
	undisturbed.Do(func() { undisturbed.forecast = start(s.t, nil, append([]string{"plume"}, s.job...)...).output(0) })
	want := undisturbed.forecast
	if got != want || strings.Count(want, "\n") != 29 {
		s.t.Errorf("the cluster gave\n%s\nand one machine\n%s", got, want)
	}
	eventually(s.t, "an empty store", func() bool { return len(objects(s.t, s.store)) == 0 })
}

func TestAKilledWorkersMemberResumesElsewhere(t *testing.T) {
	s := newSite(t)
	doomed, client := s.worker(), s.client()
	s.midTraining()
	doomed.kill()
	heir := s.worker()
	s.expectUndisturbed(client)
	if !heir.said("from its checkpoint") {
		t.Error("the member started again from nothing")
	}
}

func TestAJobOutlivesARestartOfTemporal(t *testing.T) {
	s := newSite(t)
	s.temporal("--version")
	free := listen(t, "127.0.0.1:0")
	_, port, _ := net.SplitHostPort(free.Addr().String())
	s.env = []string{"TEMPORAL_ADDRESS=" + free.Addr().String()}
	free.Close()
	serve := []string{"temporal", "server", "start-dev", "--headless", "--ip=127.0.0.1", "--port", port, "--db-filename", filepath.Join(t.TempDir(), "temporal.db")}
	server := start(t, s.env, serve...)
	eventually(t, "Temporal", func() bool { return strings.Contains(server.stdout.String(), ":"+port) })

	s.worker()
	client := s.client()
	s.midTraining()
	server.kill()
	time.Sleep(time.Second)
	start(t, s.env, serve...)
	s.expectUndisturbed(client)
}

func TestAJobOutlivesALossOfTheBucket(t *testing.T) {
	s := newSite(t)
	server, door := strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://"), listen(t, "127.0.0.1:0")
	s.env = []string{"AWS_ENDPOINT_URL=http://" + door.Addr().String(), "AWS_MAX_ATTEMPTS=1"} // the SDK's own retries would hide it
	cut := relay(t, door, server)
	worker, client := s.worker(), s.client()
	s.midTraining()
	cut()
	worker.await("could not save a checkpoint")
	time.Sleep(4 * time.Second)
	relay(t, listen(t, door.Addr().String()), server)
	s.expectUndisturbed(client)
}

func TestAJobOutlivesItsClientAndKeepsNoSecret(t *testing.T) {
	s := newSite(t)
	const header = "a-token-for-temporal"
	s.env = []string{"TEMPORAL_GRPC_META_X_TOKEN=" + header}
	worker, first := s.worker(), s.client()
	s.midTraining()
	first.kill()
	eventually(t, "the forecasts", func() bool {
		return strings.Count(strings.Join(objects(t, s.store), " "), "/forecasts/") == 2
	})
	second := s.client()
	s.expectUndisturbed(second)
	id := regexp.MustCompile(`joining the job (\S+),`).FindStringSubmatch(second.stderr.String())
	if id == nil {
		t.Fatal("the same command did not join the job")
	}

	history := s.temporal("workflow", "show", "--workflow-id", id[1], "--output=json") + s.temporal("workflow", "show", "--workflow-id", id[1], "--detailed")
	if !strings.Contains(history, s.store) {
		t.Fatalf("the history's payloads were not decoded:\n%.2000s", history)
	}
	if strings.Contains(history, "north") {
		t.Error("the history names a series")
	}
	for _, secret := range []string{header, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")} {
		if strings.Contains(history, secret) || worker.said(secret) || first.said(secret) || second.said(secret) {
			t.Errorf("%q was given away", secret)
		}
	}
}

func TestAnInterruptStopsTheWorkers(t *testing.T) {
	s := newSite(t)
	worker, client := s.worker(), s.client("--set=train.steps=100000000")
	s.midTraining()
	must(t, client.cmd.Process.Signal(os.Interrupt))
	if printed := client.output(130); printed != "" {
		t.Errorf("it printed %q", printed)
	}
	worker.await("stopped training member")
	eventually(t, "an empty store", func() bool { return len(objects(t, s.store)) == 0 })
	s.client("--model=naive").output(0) // the worker is free again
}

// nightly turns the site's job into a nightly one, and returns where it publishes.
func (s *site) nightly(store string) (published string) {
	published = filepath.Join(s.t.TempDir(), "forecast.csv")
	s.job = slices.DeleteFunc(s.job, func(flag string) bool { return flag == "--details" })
	s.job = append(s.job, "--set=nightly.store="+store, "--set=nightly.publish="+published)
	s.job[0] = "nightly"
	return published
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func TestANightOutlivesItsWorker(t *testing.T) {
	s := newSite(t)
	published := s.nightly(t.TempDir())
	doomed, client := s.worker(), s.client()
	s.midTraining()
	doomed.kill()
	heir := s.worker()
	summary := client.output(0)
	if !heir.said("from its checkpoint") {
		t.Error("the second attempt trained from nothing")
	}
	local := s.nightly(t.TempDir())
	if start(t, nil, append([]string{"plume"}, s.job...)...).output(0) != summary || contentOf(t, published) != contentOf(t, local) {
		t.Errorf("the night differs from one machine's: %s", summary)
	}
	eventually(t, "an empty store", func() bool { return len(objects(t, s.store)) == 0 })
}

func TestOneNightAtATimeHoldsABucket(t *testing.T) {
	s := newSite(t)
	published := s.nightly(testenv.Bucket(t))
	worker, first := s.worker(), s.client("--set=train.steps=100000000")
	s.midTraining()
	for _, second := range []*process{s.client("--model=naive"), start(t, nil, slices.Concat([]string{"plume"}, s.job, []string{"--model=naive"})...)} {
		if second.output(75); !second.said("another run holds the store") {
			t.Errorf("%s gave no reason", second.cmd)
		}
	}
	if _, err := os.Stat(published); err == nil {
		t.Error("a run published without the lock")
	}

	// Cancelling the first stops its training, and frees the store.
	must(t, first.cmd.Process.Signal(os.Interrupt))
	first.output(130)
	worker.await("stopped training member")
	eventually(t, "an empty store", func() bool { return len(objects(t, s.store)) == 0 })
	s.client("--model=naive").output(0)
}
