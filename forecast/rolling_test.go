package forecast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func rollValues(t *testing.T, m forecast.Model, values []float64, season, known int) forecast.Forecast {
	t.Helper()
	panel := data.FromValues("y", values)
	panel.Season = season
	f, err := m.Roll(t.Context(), panel, panel.Series[0], known)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRollRepeatsTheLastObservedSeason(t *testing.T) {
	nan := math.NaN()
	f := rollValues(t, forecast.Model{Kind: forecast.SeasonalNaive}, []float64{1, 5, 2, 7, nan, 4, 3, 9}, 2, 4)
	for step, want := range []float64{nan, nan, 1, 5, nan, 7, 2, 4} {
		if got := f.Mean[step]; got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("step %d: got %v, want %v", step, got, want)
		}
	}
	if got, want := f.VarNoise[6], (1+4+9)/3.0; math.Abs(got-want) > 1e-12 {
		t.Errorf("variance %v, want %v", got, want)
	}
}

// No forecast can beat the noise of an autoregression, so one that did would have looked ahead.
func TestRollFollowsAfterAConstantStart(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 3000)
	for step := 100; step < len(values); step++ {
		values[step] = -0.8*values[step-1] + r.NormFloat64()
	}
	for _, c := range []struct {
		model  forecast.Model
		method string
		worst  float64 // RMSE
	}{
		{forecast.Model{}, "lstm", 1.6}, // it has not trained on the series, but must beat its mean
		{forecast.Model{Hidden: []int{16}, Window: 32, Patch: 8, Batch: 32, LearningRate: 0.01}, "lstm", 1.2},
	} {
		f := rollValues(t, c.model, values, 1, 50)
		var squares, inside float64
		for step := 2000; step < len(values); step++ {
			miss := values[step] - f.Mean[step]
			squares += miss * miss
			if band := f.Intervals[0]; values[step] >= band.Lo[step] && values[step] <= band.Hi[step] {
				inside++
			}
		}
		if rmse := math.Sqrt(squares / 1000); f.Method != c.method || rmse < 0.93 || rmse > c.worst || math.Abs(inside-800) > 30 {
			t.Errorf("%s: RMSE %.2f against noise of 1 and a swing of 1.67; %v of 1000 in the 80%% band", f.Method, rmse, inside)
		}
	}
}
