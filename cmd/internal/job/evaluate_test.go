package job_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func orFail[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readReal(t *testing.T, name string, opts data.Options) data.Panel {
	t.Helper()
	panel, _, err := data.ReadFile(t.Context(), testenv.RealData(t, name), opts)
	if err != nil {
		t.Fatal(err)
	}
	return panel
}

func TestSeasonalNaiveScoresAsPublished(t *testing.T) {
	for name, c := range map[string]struct {
		season, horizon int
		mase            float64
	}{"m4-hourly": {24, 48, 1.193}, "tourism-monthly": {12, 24, 1.631}} {
		opts := data.Options{Season: c.season}
		train, test := readReal(t, name+"/train.csv.gz", opts), readReal(t, name+"/test.csv.gz", opts)
		whole := data.Panel{Frequency: train.Frequency, Season: c.season}
		for i, s := range train.Series {
			whole.Series = append(whole.Series, data.Series{ID: s.ID, Timeline: s.Timeline, Values: slices.Concat(s.Values, test.Series[i].Values)})
		}
		backtest := eval.Backtest{Folds: 1, Models: []eval.Candidate{{Model: forecast.Model{Kind: forecast.SeasonalNaive, Horizon: c.horizon}}}}
		e := orFail(backtest.Run(t.Context(), whole)).Models[0]
		if math.Abs(e.Overall.MASE-c.mase) > 0.0005 || e.Scored != len(whole.Series) {
			t.Errorf("%s: MASE %.4f on %d series, want %.3f on %d", name, e.Overall.MASE, e.Scored, c.mase, len(whole.Series))
		}
	}
}

func TestTheReferenceOnHalfHourlyLoadIsTheWeek(t *testing.T) {
	backtest := eval.Backtest{Models: []eval.Candidate{{Model: forecast.Model{Kind: forecast.SeasonalNaive, Horizon: 48}}}}
	r := orFail(backtest.Run(t.Context(), readReal(t, "real/uk-load.csv.gz", data.Options{})))
	if got := r.Baseline.Rule.Describe(r.Panel.Frequency); got != "repeating the last week" {
		t.Errorf("the reference is %s", got)
	}
}

func TestTheWindowNetworksBiasOnRetailIsInTheVerdict(t *testing.T) {
	panel := readReal(t, "real/online-retail.csv.gz", data.Options{ID: []string{"StockCode"}, Gaps: data.GapsZero})
	model := forecast.Model{Horizon: 14, Hidden: []int{16}, Steps: 10, Passes: new(2)}
	r := orFail(eval.Backtest{Models: []eval.Candidate{{Model: model}}}.Run(t.Context(), panel))
	want := "it ran " + report.Percent(-r.Models[0].Overall.Bias/100) + " too low"
	if got := report.BacktestPage(r, report.Source{}).Verdict; !strings.Contains(got, want) {
		t.Errorf("the verdict is %q, and lacks %q", got, want)
	}
}

// notebookScores repeats the arithmetic of Masaya Ogushi's notebook, slips and
// all, on a reconstruction made as it makes them.
func notebookScores(r forecast.Reconstruction, output, membersVariance []float64) (rmse, variance float64) {
	square := func(x float64) float64 { return x * x }
	lo, hi := slices.Min(r.Actual), slices.Max(r.Actual)
	windows := len(r.Actual)/r.Window - 2 // it leaves out the last two
	for w := range windows {
		first := w * r.Window
		fourLater := r.Actual[(w+2)*r.Window+2]
		rmse += square(output[first]-fourLater) / float64(windows)
		for i := first; i < first+r.Window; i++ {
			scaledInput := (r.Actual[i] - lo) / (hi - lo)
			variance += (square(scaledInput-output[i]) + membersVariance[i]) / float64(windows*r.Window)
		}
	}
	return math.Sqrt(rmse), math.Sqrt(variance)
}

func TestDropoutListsOnMelbourne(t *testing.T) {
	j := job.Job{Config: orFail(config.Load(filepath.Join(testenv.Root(t), "configs", "dropout-lists.yaml")))}
	panel := readReal(t, "files/melbourne-500.csv", j.Options())
	plan := orFail(orFail(j.Backtest(t.Context())).Plan(panel))
	// The notebook's test part has 86 of its 88 windows. Cut alike, the training part has
	// 386, so each epoch ends in a batch of two, whose noise slows the highest rates.
	training := panel.Heads(func(data.Series) int { return 398 })
	// Under a new id the test part gets a scaler of its own, as in the notebook.
	refitted := data.FromValues("test part", panel.Series[0].Values[400:])

	published := []struct{ rmse, variance float64 }{{1.4165, 10.1799}, {1.5987, 9.5052}, {2.8866, 8.1506}}
	var outcomes []eval.Outcome
	for i, want := range published {
		predictor := orFail(plan.Model(i).Fit(t.Context(), training))
		outcomes = append(outcomes, orFail(plan.Predict(t.Context(), i, predictor)))

		dropoutOff := orFail(predictor.With(func(m *forecast.Model) { m.Passes = new(0) }))
		r := orFail(dropoutOff.Reconstruct(t.Context(), refitted))[0]
		rmse, variance := notebookScores(r, r.Mean, r.VarMembers)
		t.Logf("the notebook's arithmetic on %v: RMSE %.4f, Variance %.4f", plan.Model(i).Dropout, rmse, variance)
		if !(math.Abs(rmse/want.rmse-1) <= 0.06 && math.Abs(variance/want.variance-1) <= 0.03) {
			t.Errorf("row %d: RMSE %.4f and Variance %.4f, want %v within 6%% and 3%%", i+1, rmse, variance, want)
		}
		if rmse, variance := notebookScores(r, r.Actual, make([]float64, len(r.Actual))); math.Abs(rmse-1.4464) > 1e-4 || math.Abs(variance-10.30) > 0.01 {
			t.Errorf("a perfect network scores %.4f and %.2f, want 1.4464 and 10.30", rmse, variance)
		}
	}

	var before eval.Scores
	for i, e := range orFail(plan.Score(t.Context(), outcomes)).Models {
		s := e.Overall
		t.Logf("%s: RMSE %.4f, Variance %.4f, Coverage %.4f", e.Label, s.RMSE, s.Variance, s.Coverage())
		if !(s.RMSE > before.RMSE && s.Variance > before.Variance && s.Coverage() >= 0.9) || i == 0 && s.RMSE > 0.3 {
			t.Errorf("%s: RMSE should start within 0.3 and rise, Variance should rise, and Coverage reach 0.9", e.Label)
		}
		before = s
	}
}
