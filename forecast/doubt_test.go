package forecast_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func doubt(f forecast.Forecast, step int) float64 { return f.VarDropout[step] + f.VarMembers[step] }

func TestDoubtIsLargerWhereErrorsAre(t *testing.T) {
	const series, length, horizon = 30, 200, 4 * week
	random := seeded()
	// Weekends are noisier, and the level wanders, so steps differ in how well they can be known.
	values := make([][]float64, series)
	for i := range values {
		for step, level := 0, 100.0; step < length+horizon; step++ {
			level += random.NormFloat64()
			values[i] = append(values[i], level+random.NormFloat64()*[week]float64{1, 1, 1, 1, 1, 8, 8}[step%week])
		}
	}
	panel := daily(t, series, length, func(i, step int) float64 { return values[i][step] })
	var correlations []float64
	for i, f := range run(t, forecast.Model{Horizon: horizon, Steps: 10, Batch: 64}, panel) {
		var doubts, misses []float64
		for step, mean := range f.Mean {
			doubts, misses = append(doubts, math.Sqrt(doubt(f, step))), append(misses, math.Abs(values[i][length+step]-mean))
		}
		correlations = append(correlations, stat.Correlation(doubts, misses, nil))
	}
	mean, sd := stat.MeanStdDev(correlations, nil)
	t.Logf("the correlation within a series is %.2f", mean)
	if mean < 3*sd/math.Sqrt(series) {
		t.Errorf("the correlation is %.2f, which could be chance", mean)
	}
}

func TestDoubtGrowsAfterAnUnfamiliarPast(t *testing.T) {
	const series, length = 10, 200
	plain := waves(t, series, length)
	odd := daily(t, series, length, func(i, step int) float64 {
		return plain.Series[i].Values[step] + 8*max(float64(step-length+5), 0) // a ramp in the last days
	})
	predictor, err := forecast.Model{Horizon: week, Steps: 10, Batch: 64}.Fit(t.Context(), plain)
	if err != nil {
		t.Fatal(err)
	}
	var sums [2]float64
	for k, panel := range []data.Panel{plain, odd} {
		forecasts, err := predictor.Predict(t.Context(), panel)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range forecasts {
			for step := range f.Mean {
				sums[k] += doubt(f, step)
			}
		}
	}
	t.Logf("it grows %.0f times", sums[1]/sums[0])
	if !(sums[1] > 4*sums[0]) {
		t.Errorf("the doubt goes from %g to only %g", sums[0], sums[1])
	}
}

func TestACertainFirstStepDoesNotWidenTheOthers(t *testing.T) {
	random := seeded()
	panel := daily(t, week, 40*week, func(series, step int) float64 {
		return max(math.Sin(2*math.Pi*float64(step+series)/week), 0) * random.Float64() // three days of each week are zero
	})
	for _, f := range run(t, forecast.Model{Horizon: week, Tune: new(false)}, panel) {
		for step := range f.Mean {
			if !(math.Sqrt(doubt(f, step)) < 0.1) {
				t.Errorf("%s never passes 1, and at step %d the model's own sd is %.3g", f.ID, step, math.Sqrt(doubt(f, step)))
			}
		}
	}
}
