package eval_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func TestFoldIsTheForecastAtItsCutoff(t *testing.T) {
	for name, panel := range map[string]data.Panel{"ending together": daily(70, 70, 70, 60), "ending apart": daily(70, 90)} {
		candidates := everyKind(7)
		for m, e := range run(t, eval.Backtest{Models: candidates, Folds: 2}, panel).Models[:len(candidates)] {
			for _, f := range slices.Concat(e.Forecasts...) {
				forecasts := must(candidates[m].Model.Forecast(t.Context(), panel.Until(f.Timeline.At(-1))))
				if got, want := numbers(f.Forecast), numbers(forecasts[f.Series]); got != want {
					t.Errorf("%s, %s, fold %d:\n got %s\nwant %s", name, e.Label, f.Fold, got, want)
				}
			}
		}
	}
}

// tampered returns the panel with other values from each series' step first(s) on.
func tampered(panel data.Panel, first func(data.Series) int) data.Panel {
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		panel.Series[i].Values = slices.Clone(s.Values)
		for step := max(first(s), 0); step < len(s.Values); step++ {
			panel.Series[i].Values[step] = -1000 * float64(step%5)
		}
	}
	return panel
}

func TestNothingAfterACutoffReachesItsForecast(t *testing.T) {
	for name, c := range map[string]struct {
		panel  data.Panel
		models []eval.Candidate
	}{
		"ending together":   {daily(70, 70, 70), everyKind(7)},
		"ending apart":      {daily(60, 75, 90), everyKind(7)},
		"many ends":         {daily(40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 80), tiny(3, forecast.LSTM)},
		"numbered steps":    {numbered(0, weekly(1, 70), weekly(2, 90)), everyKind(7)},
		"season from later": {numbered(0, append(make([]float64, 30), weekly(3, 60)...)), everyKind(28)},
	} {
		backtest := eval.Backtest{Models: c.models, Folds: 2}
		honest := run(t, backtest, c.panel)
		for _, folds := range honest.Models[0].Forecasts {
			cutoff, fold, series := folds[0].Timeline.At(-1), folds[0].Fold, folds[0].Series
			changed := run(t, backtest, tampered(c.panel, func(s data.Series) int {
				if _, dated := cutoff.Calendar(); !dated {
					return len(s.Values) - (2-fold)*honest.Horizon
				}
				step, _ := s.Timeline.Index(cutoff)
				return step + 1
			}))
			for m, e := range honest.Models[:len(c.models)] {
				before, after := e.Forecasts[series], changed.Models[m].Forecasts[series]
				if numbers(before[0].Forecast) != numbers(after[0].Forecast) {
					t.Errorf("%s, %s: values after %s changed the forecast of s%d", name, e.Label, cutoff, series)
				}
				if numbers(before[1].Forecast) == numbers(after[1].Forecast) {
					t.Errorf("%s, %s: the next fold of s%d should have seen the change", name, e.Label, series)
				}
			}
		}
	}
}

func TestReconstructionTrainsOnTheFirstPartOnly(t *testing.T) {
	backtest := eval.Backtest{Split: 60, Models: []eval.Candidate{{Model: forecast.Model{
		Task: forecast.TaskReconstruct, Hidden: []int{8}, Window: 3, Smooth: 5, Steps: 10, Passes: new(4),
	}}}}
	panel := numbered(0, weekly(1, 80))
	honest := run(t, backtest, panel).Models[0]
	if windows := 20 - 4 - 2; honest.Overall.Points != 3*windows || len(honest.ByStep) != 3 {
		t.Errorf("scored %d values at %d positions, want %d at 3", honest.Overall.Points, len(honest.ByStep), 3*windows)
	}
	changed := run(t, backtest, tampered(panel, func(data.Series) int { return 60 })).Models[0]
	if fmt.Sprint(honest.Curves) != fmt.Sprint(changed.Curves) || len(honest.Curves) == 0 {
		t.Error("the test part changed the training")
	}
	changed = run(t, backtest, tampered(panel, func(data.Series) int { return 67 })).Models[0]
	if before, after := honest.Forecasts[0][0], changed.Forecasts[0][0]; !slices.Equal(before.Mean[:3], after.Mean[:3]) {
		t.Errorf("later test values moved the first window from %v to %v", before.Mean[:3], after.Mean[:3])
	}
}

func TestCutoffs(t *testing.T) {
	for name, c := range map[string]struct {
		backtest eval.Backtest
		panel    data.Panel
		want     string // for each fold: cutoffs, trainings, and series scored/without history/without truth
	}{
		"together":       {eval.Backtest{}, daily(60, 60), "2024-01-20 x1 2/0/0, 2024-01-30 x1 2/0/0, 2024-02-09 x1 2/0/0, 2024-02-19 x1 2/0/0"},
		"one stopped":    {eval.Backtest{Folds: 2}, daily(60, 60, 45), "2024-02-09 x1 3/0/0, 2024-02-19 x1 2/0/1"},
		"one runs on":    {eval.Backtest{Folds: 1}, daily(60, 60, 90), "2024-02-19 x1 3/0/0"},
		"a ragged edge":  {eval.Backtest{Folds: 1}, daily(58, 59, 60), "2024-02-19 x1 3/0/0"},
		"apart":          {eval.Backtest{Folds: 1}, daily(5, 40, 50, 60), "2024-01-30..2024-02-19 x3 3/1/0"},
		"many ends":      {eval.Backtest{Folds: 1}, daily(20, 25, 30, 35, 40, 45, 50, 55, 60, 65), "2024-01-10..2024-02-24 x8 10/0/0"},
		"numbered":       {eval.Backtest{Folds: 1}, numbered(1, weekly(1, 30), weekly(2, 30), weekly(3, 50)), "19..39 x1 3/0/0"},
		"short":          {eval.Backtest{}, daily(35), "2024-01-15 x1 1/0/0, 2024-01-25 x1 1/0/0"},
		"given":          {eval.Backtest{Cutoffs: []data.Time{data.Date(2024, 2, 25), data.Date(2024, 2, 3), data.Date(2025, 1, 1)}}, daily(60), "2024-02-03 x1 1/0/0, 2024-02-25 x1 1/0/0"},
		"split":          {eval.Backtest{Split: 20}, daily(60, 15), "2024-01-20 x1 1/0/1"},
		"narrowed to s1": {eval.Backtest{Folds: 1, Series: []string{"s1"}}, daily(60, 60), "2024-02-19 x1 1/0/0"},
	} {
		c.backtest.Models = tiny(10, forecast.Naive)
		var folds []string
		for _, f := range must(c.backtest.Plan(c.panel)).Folds {
			cutoffs := f.Earliest.String()
			if !f.Shared() {
				cutoffs += ".." + f.Latest.String()
			}
			folds = append(folds, fmt.Sprintf("%s x%d %d/%d/%d", cutoffs, f.Trainings(), f.Scored, f.NoHistory, f.NoTruth))
		}
		if got := strings.Join(folds, ", "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSeriesWithoutFutureCovariatesIsLeftOutOfEveryModel(t *testing.T) {
	panel := daily(70, 70, 70)
	panel.Future = []data.Covariate{{Name: "price"}}
	for i, s := range panel.Series {
		panel.Series[i].Future = [][]float64{weekly(9, len(s.Values))}
		s.Values[60], panel.Series[i].Future[0][60] = math.NaN(), math.NaN() // a day without rows is no end
	}
	panel.Series[1].Future[0][65] = math.NaN() // a hole, which is filled
	for step := 63; step < 70; step++ {
		panel.Series[2].Future[0][step] = math.NaN()
	}
	for _, e := range run(t, eval.Backtest{Models: tiny(7, forecast.LSTM, forecast.Naive), Folds: 2}, panel).Models {
		if e.Uncovered != 1 || e.Overall.Points != 5*7-3 {
			t.Errorf("%s: %d left out and %d values scored, want 1 and 32", e.Label, e.Uncovered, e.Overall.Points)
		}
	}
	if !math.IsNaN(panel.Series[0].Future[0][60]) {
		t.Error("the backtest changed its panel")
	}
}

func TestStepsAndThreadsGiveTheSameResult(t *testing.T) {
	panel, backtest := daily(70, 70, 70), eval.Backtest{Models: tiny(7, forecast.LSTM, forecast.Polynomial), Folds: 3}
	describe := func(r *eval.Result) (text string) {
		for _, e := range r.Models {
			text += fmt.Sprintln(e.Label, e.Overall, e.BySeries, e.ByStep, e.BySegment, e.PIT, e.Gain)
		}
		return text
	}
	plan := must(backtest.Plan(panel))
	outcomes := make([]eval.Outcome, len(plan.Fits))
	for i := range slices.Backward(plan.Fits) {
		outcomes[i] = must(plan.Predict(t.Context(), i, must(plan.Model(i).Fit(t.Context(), plan.Training(i)))))
	}
	want := describe(must(plan.Score(t.Context(), outcomes)))
	for _, backtest.Threads = range []int{1, 2, 7} {
		var last forecast.Progress
		backtest.Progress = func(p forecast.Progress) { last = p }
		if got := describe(run(t, backtest, panel)); got != want {
			t.Errorf("%d threads:\n got %s\nwant %s", backtest.Threads, got, want)
		}
		if last.Done == 0 || last.Done != last.Total {
			t.Errorf("%d threads: progress ended at %v", backtest.Threads, last)
		}
	}
}

func TestFittedPredictorIsScoredWithoutTraining(t *testing.T) {
	panel := daily(70, 70)
	predictor := must(tiny(7, forecast.LSTM)[0].Model.Fit(t.Context(), panel.Until(data.Date(2024, 2, 10))))
	var cutoffs []data.Time
	for day := 10; day < 30; day += 2 {
		cutoffs = append(cutoffs, data.Date(2024, 2, day))
	}
	e := run(t, eval.Backtest{Cutoffs: cutoffs, Models: []eval.Candidate{{Fitter: eval.Fitted(predictor)}}}, panel).Models[0]
	for i, cutoff := range cutoffs {
		if want := must(predictor.Predict(t.Context(), panel.Until(cutoff)))[1]; numbers(e.Forecasts[1][i].Forecast) != numbers(want) {
			t.Errorf("the forecast from %s is not the predictor's", cutoff)
		}
	}
	if e.Gain.Folds != 3 || !math.IsNaN(e.Gain.P) {
		t.Errorf("ten cutoffs within three horizons should count as three, too few for a p-value: %+v", e.Gain)
	}
}

func TestOwnModelIsChecked(t *testing.T) {
	for want, mean := range map[string][]float64{"shorter than the horizon": {1}, "not a number": {1, nan}} {
		b := eval.Backtest{Horizon: 2, Models: []eval.Candidate{own("mine", func(s data.Series) forecast.Forecast { return forecast.New(s, mean, nil) })}}
		if _, err := b.Run(t.Context(), daily(30)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "mine, fold 1") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPointForecastsHaveNoBandsToScore(t *testing.T) {
	b := eval.Backtest{Horizon: 2, Models: []eval.Candidate{own("mine", func(s data.Series) forecast.Forecast { return forecast.New(s, []float64{50, 50, 50}, nil) })}}
	s := run(t, b, daily(30)).Models[0].Overall
	if s.Points != 16 || !(s.MASE > 0) || !math.IsNaN(s.Coverage()) || !math.IsNaN(s.Variance) || !math.IsNaN(s.MSIS) {
		t.Errorf("got %+v", s)
	}
}

func TestLabels(t *testing.T) {
	candidates := tiny(2, forecast.LSTM, forecast.GRU, forecast.LSTM, forecast.LSTM, forecast.Polynomial, forecast.Polynomial, forecast.Naive, forecast.Naive)
	candidates[2].Model.Dropout = []float64{0.01, 0.07, 0.125}
	candidates[3].Name = "mine"
	candidates[5].Model.Degree = new(2)
	var got []string
	for _, e := range run(t, eval.Backtest{Models: candidates, Folds: 1}, daily(40)).Models[:len(candidates)] {
		got = append(got, e.Label)
	}
	if want := []string{"10% (lstm)", "10% (gru)", "1,7,12.5%", "mine", "polynomial", "polynomial (degree 2)", "naive", "naive #2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabelsTellNetworksApart(t *testing.T) {
	candidates := append(tiny(2, forecast.LSTM), eval.Candidate{Model: forecast.Model{Horizon: 2, Dropout: []float64{0.1}, Tune: new(false)}})
	r := run(t, eval.Backtest{Models: candidates, Folds: 1}, daily(40))
	if window, analog := r.Models[0].Label, r.Models[1].Label; !strings.HasPrefix(window, "10% (window") || !strings.HasPrefix(analog, "10% (analog") {
		t.Errorf("the labels are %q and %q", window, analog)
	}
}

func TestImpossibleBacktests(t *testing.T) {
	naive := tiny(10, forecast.Naive)
	named := func(names ...string) (candidates []eval.Candidate) {
		for _, name := range names {
			candidates = append(candidates, eval.Candidate{Name: name, Model: naive[0].Model})
		}
		return candidates
	}
	for want, backtest := range map[string]eval.Backtest{
		"has 0 models":         {},
		"number of steps":      {Models: tiny(0, forecast.Naive)},
		"lower the horizon":    {Models: tiny(30, forecast.Naive)},
		"lower evaluate.folds": {Models: naive, Folds: 3},
		"give 1 to 1000":       {Models: naive, Folds: 1e9},
		"both sides":           {Models: naive, Split: 30},
		"makes one fold":       {Models: naive, Split: 10, Folds: 2},
		"same horizon":         {Models: append(tiny(5, forecast.Naive), naive...)},
		"same task":            {Models: append([]eval.Candidate{{Model: forecast.Model{Task: forecast.TaskReconstruct}}}, naive...)},
		"two entries named":    {Models: named("a", "a")},
		"is a column":          {Models: named("y")},
		`no series "absent"`:   {Models: naive, Series: []string{"absent"}},
	} {
		if _, err := backtest.Run(t.Context(), daily(30)); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an invalid input with %q", err, want)
		}
	}
}

func BenchmarkBaselineBacktest(b *testing.B) {
	panel := daily(slices.Repeat([]int{200}, 10_000)...)
	for b.Loop() {
		run(b, eval.Backtest{Models: tiny(28, forecast.Polynomial, forecast.SeasonalNaive)}, panel)
	}
}
