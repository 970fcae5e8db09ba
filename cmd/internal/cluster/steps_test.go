package cluster

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/testsuite"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/distributed"
)

// sendJob puts a job of three series, a shard each, in a folder on disk.
func sendJob(t *testing.T, change func(*parcel)) *folder {
	panel := data.Panel{Series: []data.Series{{ID: "a", Values: []float64{1, 2}}, {ID: "b", Values: []float64{3, 5}}, {ID: "c", Values: []float64{8}}}}
	p, err := pack([]request{{model: forecast.Model{Kind: forecast.Naive, Horizon: 1}, train: &panel, ask: &panel}}, 1)
	must(t, err)
	change(p)
	f, err := address{t.TempDir(), "plume-job-test"}.open(t.Context())
	must(t, err)
	must(t, p.send(t.Context(), f))
	return f
}

// take runs an activity with no server.
func take(activity, argument any) error {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet())
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(activity)
	_, err := env.ExecuteActivity(activity, argument)
	return err
}

func expectFailure(t *testing.T, err error, text string) {
	t.Helper()
	if f := failureOf(err); f == nil || !strings.Contains(f.Message, text) || strings.Contains(f.Message, "a step failed") {
		t.Errorf("got %v, want a final failure about %q", err, text)
	}
}

func TestPredictingNeedsOneShardAndCanBeRepeated(t *testing.T) {
	f, r := sendJob(t, func(*parcel) {}), new(runner)
	s := step{settings: settings{Folder: f.address}, Part: 1}
	must(t, take(r.planFit, s))
	for _, other := range []int{0, 2} {
		must(t, f.objects.Delete(t.Context(), r.spec.Fits[0].Ask.key(other)))
	}
	var written []string
	for _, worker := range []*runner{r, new(runner)} {
		must(t, take(worker.predictShard, s))
		answer, err := f.read(t.Context(), answerKey(0, 1))
		must(t, err)
		written = append(written, string(answer))
	}
	if written[0] != written[1] {
		t.Error("the step wrote other bytes the second time")
	}
	if r.panel.ok || r.plan.ok {
		t.Error("the worker still holds the training panel")
	}
}

func TestAShardGivesTheSameBytesWithItsLeaderInAnother(t *testing.T) {
	random, flow := rand.New(rand.NewPCG(1, 1)), make([]float64, 203)
	for step := range flow {
		flow[step] = 100 + 10*random.NormFloat64()
	}
	panel := data.Panel{Series: []data.Series{{ID: "upper", Values: flow[3:]}, {ID: "lower", Values: flow[:200]}}}
	model := forecast.Model{Horizon: 4, Tune: new(false)}
	predictor, err := model.Fit(t.Context(), panel)
	must(t, err)
	if !slices.Equal(predictor.Leaders(), []string{"upper"}) {
		t.Fatalf("the leaders are %q", predictor.Leaders())
	}
	local, err := eval.Answer(t.Context(), predictor, panel)
	must(t, err)
	want, err := distributed.MarshalResults(local[1:])
	must(t, err)

	p, err := pack([]request{{model: model, train: &panel, ask: &panel}}, 1)
	must(t, err)
	f, err := address{t.TempDir(), "plume-job-test"}.open(t.Context())
	must(t, err)
	must(t, p.send(t.Context(), f))
	s := step{settings: settings{Folder: f.address}, Part: 1}
	must(t, take(new(runner).planFit, s))
	must(t, take(new(runner).predictShard, s))
	got, err := f.read(t.Context(), answerKey(0, 1))
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Error("the follower's shard differs from its forecast on one machine")
	}
}

func TestAWorkerRefusesAnotherRelease(t *testing.T) {
	f := sendJob(t, func(p *parcel) { p.Release = "v0.0.1" })
	expectFailure(t, take(new(runner).planFit, step{settings: settings{Folder: f.address}}), "comes from plume-cluster v0.0.1")
}

func TestAWorkerNamesAFolderThatItDoesNotShare(t *testing.T) {
	for _, store := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		expectFailure(t, take(new(runner).planFit, step{settings: settings{Folder: address{store, "plume-job-test"}}}), "cluster.store")
	}

	f, runs := sendJob(t, func(*parcel) {}), filepath.Join(t.TempDir(), "runs")
	o := order{Config: config.Portable{Settings: config.Config{Nightly: config.Nightly{Store: config.Path(runs)}}}}
	must(t, writeJSON(t.Context(), f, orderKey, o))
	expectFailure(t, take(nightlyRunner{}.run, night{settings: settings{Folder: f.address}}), "nightly.store: a worker does not see")
	if _, err := os.Stat(runs); err == nil {
		t.Error("the worker began a store of its own")
	}
}

func TestCleaningRemovesOnlyAJobsFolder(t *testing.T) {
	f := sendJob(t, func(*parcel) {})
	must(t, os.Mkdir(filepath.Join(f.Store, "mine"), 0o777))
	for _, name := range []string{"", "mine", "plume-job-test/../mine"} {
		expectFailure(t, take(removeFolder, address{f.Store, name}), "is not the name of a job's folder")
	}
	must(t, take(removeFolder, f.address))
	if left, err := os.ReadDir(f.Store); err != nil || len(left) != 1 || left[0].Name() != "mine" {
		t.Errorf("the store holds %v (%v)", left, err)
	}
}

// A schedule's order outlives the release that wrote it.
func TestAnOrderOfFormat1StillReads(t *testing.T) {
	f, err := address{"testdata", "plume-nightly-format1"}.open(t.Context())
	must(t, err)
	o, err := readJSON[order](t.Context(), f, orderKey)
	must(t, err)
	j := o.job()
	const want = "data:\n  path: s3://bucket/sales.csv\nforecast:\n  horizon: 7\n  minimum: none\nmodel:\n  passes: 0\nnightly:\n  store: s3://bucket/runs\n"
	if got := j.Config.YAML(); got != want || j.Config.Origin("forecast.horizon") != "job.yaml:2" || j.ConfigPath != "/srv/job.yaml" {
		t.Errorf("got %+v:\n%s", o, got)
	}
}
