package forecast_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestDropoutIsOnWhenPredicting(t *testing.T) {
	panel := waves(t, 6, 120)
	varDropout := func(rate float64, passes int, site forecast.Site) float64 {
		m := tiny()
		m.Dropout, m.Passes, m.DropoutOn, m.Steps = []float64{rate}, &passes, []forecast.Site{site}, 100
		sum := 0.0
		for _, f := range run(t, m, panel) {
			sum += mean(f.VarDropout)
		}
		return sum
	}
	for _, site := range []forecast.Site{forecast.Input, forecast.Recurrent, forecast.Output} {
		low, high := varDropout(0.02, 50, site), varDropout(0.3, 50, site)
		if low <= 0 || high <= 2*low {
			t.Errorf("%s: var_dropout is %g at 2%% and %g at 30%%", site, low, high)
		}
		if off := varDropout(0.3, 0, site); off != 0 {
			t.Errorf("%s: var_dropout is %g without passes", site, off)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	panel := waves(t, 9, 100)
	for _, kind := range []forecast.Kind{forecast.LSTM, forecast.GRU} {
		var files [][]byte
		var outputs []string
		for _, threads := range []int{1, 2, 5} {
			m := tiny()
			m.Kind, m.Threads, m.Batch, m.Pretrain = kind, threads, 128, 3
			predictor := fit(t, m, panel)
			files, outputs = append(files, saved(t, predictor)), append(outputs, numbers(predict(t, predictor, panel)...))
		}
		if len(slices.CompactFunc(files, bytes.Equal)) != 1 || len(slices.Compact(outputs)) != 1 {
			t.Errorf("%s: the model or its forecasts depend on the threads", kind)
		}
	}
}

func TestForecastIgnoresOtherSeries(t *testing.T) {
	panel := waves(t, 9, 100)
	predictor := fit(t, tiny(), panel)
	all := predict(t, predictor, panel)
	var group sync.WaitGroup // also shows the race detector a shared predictor
	for _, order := range [][]int{{4}, {8, 4, 0}, {8, 7, 6, 5, 4, 3, 2, 1, 0}} {
		group.Go(func() {
			some := data.Panel{Frequency: panel.Frequency}
			for _, i := range order {
				some.Series = append(some.Series, panel.Series[i])
			}
			forecasts, err := predictor.Predict(t.Context(), some)
			if err != nil {
				t.Error(err)
			}
			for i, f := range forecasts {
				if numbers(f) != numbers(all[order[i]]) {
					t.Errorf("%s differs among the series %v", f.ID, order)
				}
			}
		})
	}
	group.Wait()
}

func TestForecastFollowsUnits(t *testing.T) {
	panel := waves(t, 3, 150)
	want := run(t, tiny(), panel)[0]
	for _, change := range []struct{ times, plus float64 }{{1e9, 0}, {1e-9, 0}, {1, 1e9}} {
		moved := daily(t, 3, 150, func(i, step int) float64 { return panel.Series[i].Values[step]*change.times + change.plus })
		got := run(t, tiny(), moved)[0]
		for step := range want.Mean {
			near(t, "mean", (got.Mean[step]-change.plus)/change.times, want.Mean[step], 0.02)
			near(t, "upper bound", (got.Intervals[1].Hi[step]-change.plus)/change.times, want.Intervals[1].Hi[step], 0.05)
		}
	}
}

func TestUnfamiliarWindowIsLessCertain(t *testing.T) {
	m := tiny()
	m.Steps, m.Hidden, m.Passes = 300, []int{24}, nil
	panel := waves(t, 20, 200)
	predictor := fit(t, m, panel)
	doubt := func(panel data.Panel) (variance float64) {
		forecasts := predict(t, predictor, panel)
		for _, f := range forecasts {
			variance += (mean(f.VarDropout) + mean(f.VarMembers)) / float64(len(forecasts))
		}
		return variance
	}
	strange := daily(t, 20, 200, func(i, step int) float64 {
		if step < 170 {
			return panel.Series[i].Values[step]
		}
		return 90 + 2*float64((step+i)%11) // as high as the waves, but a saw with another period
	})
	if usual, unusual := doubt(panel), doubt(strange); unusual < 5*usual {
		t.Errorf("var_dropout + var_members is %.3g on familiar windows and %.3g on strange ones", usual, unusual)
	}
}

func TestResidualVarianceIsHeldOutError(t *testing.T) {
	m := tiny()
	m.Variance, m.Passes, m.Steps = forecast.Residual, new(0), 100
	noise := 0.0
	for _, f := range run(t, m, waves(t, 20, 300)) {
		noise += mean(f.VarNoise) / 20
	}
	near(t, "var_noise of noise with variance 1", noise, 1.1, 0.15)
}

func TestNewestDataReachesTheWeights(t *testing.T) {
	panel := waves(t, 3, 100)
	changed := daily(t, 3, 100, func(i, step int) float64 { return panel.Series[i].Values[step] + float64(max(step-98, 0)) })
	m := tiny()
	before, after := predict(t, fit(t, m, panel), panel)[0], predict(t, fit(t, m, changed), panel)[0]
	if slices.Equal(before.Mean, after.Mean) {
		t.Error("the last value did not change the networks")
	}
}

func TestWarmStartContinues(t *testing.T) {
	panel, m := waves(t, 6, 150), tiny()
	m.Steps = 200
	first := fit(t, m, head(panel, 140))
	m.Steps, m.From = 2, first
	warm := run(t, m, panel)[0]
	old := predict(t, first, panel)[0]
	near(t, "sd after two more steps", warm.SD(0), old.SD(0), 0.02)
	near(t, "reach of the band", (warm.Intervals[1].Hi[0]-warm.Mean[0])/warm.SD(0), (old.Intervals[1].Hi[0]-old.Mean[0])/old.SD(0), 1e-9)
	if numbers(warm) == numbers(old) {
		t.Error("nothing was learned")
	}
	m.Horizon = 2 * week
	other := numbers(run(t, m, panel)...)
	if m.From = nil; other != numbers(run(t, m, panel)...) {
		t.Error("a model with another horizon did not start afresh")
	}
}

func TestWildLearningRateGivesNoNaN(t *testing.T) {
	m, panel := tiny(), waves(t, 3, 100)
	m.LearningRate = 1e12
	forecasts, err := m.Forecast(t.Context(), panel)
	if err != nil && !strings.Contains(err.Error(), "train.learning_rate") {
		t.Errorf("the error does not name its cause: %v", err)
	}
	if text := numbers(forecasts...); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
		t.Errorf("the forecast is not finite:\n%s", text)
	}
}

func TestProgressAndCancelling(t *testing.T) {
	m, panel := tiny(), waves(t, 3, 100)
	var last forecast.Progress
	m.Progress = func(p forecast.Progress) {
		if p.Done <= last.Done {
			t.Errorf("progress went from %v to %v", last, p)
		}
		last = p
	}
	members := len(fit(t, m, panel).Model().Dropout)
	if want := members * m.Steps; last.Done != want || last.Total != want {
		t.Errorf("progress ended at %v, want %d", last, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	m.Steps, m.Progress = 100_000, func(forecast.Progress) { cancel() }
	if _, err := m.Fit(ctx, panel); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit returned %v", err)
	}
}

func TestAutoencoderRebuildsItsWindow(t *testing.T) {
	panel := daily(t, 1, 200, func(_, step int) float64 { return 20 + 5*math.Sin(float64(step)/9) })
	m := forecast.Model{Task: forecast.TaskReconstruct, Hidden: []int{24}, Smooth: 3, Epochs: 100, LearningRate: 0.01, Dropout: []float64{0.01}}
	predictor := fit(t, m, panel)
	all, err := predictor.Reconstruct(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	r, values := all[0], panel.Series[0].Values
	if want := (200 - 2 - 2) * 3; len(r.Mean) != want || r.Timeline.At(0).String() != "2020-01-02" {
		t.Fatalf("%d values from %s, want %d from 2020-01-02", len(r.Mean), r.Timeline.At(0), want)
	}
	near(t, "second window's last value", r.Actual[5], mean(values[3:6]), 1e-12)
	near(t, "error", rmse(r.Forecast, func(i int) float64 { return r.Actual[i] }), 0, 0.35)
	if _, err := predictor.Predict(t.Context(), panel); !errors.Is(err, data.ErrInvalid) {
		t.Errorf("an autoencoder's Predict returned %v", err)
	}
}
