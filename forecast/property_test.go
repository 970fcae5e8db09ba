package forecast_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// awkward returns a series of each history that has given, or might give, an unsound distribution.
func awkward(t *testing.T, seed uint64) data.Panel {
	t.Helper()
	const days = 140
	random, walk, total := rand.New(rand.NewPCG(seed, 0)), 500.0, 0.0
	noise := func(int) float64 { return 200 + 20*random.NormFloat64() }
	histories := []struct {
		id    string
		value func(step int) float64
	}{
		{"noise", noise},
		{"signed", func(int) float64 { return random.NormFloat64() }},
		{"walk", func(int) float64 { walk += 5 * random.NormFloat64(); return walk }},
		{"line", func(step int) float64 { return 300 - float64(step) + 3*random.NormFloat64() }},
		{"slow day", func(step int) float64 { return 1 + noise(step)*is(step != days-week) }},
		{"slow last day", func(step int) float64 { return 1 + noise(step)*is(step != days-1) }},
		{"sundays off", func(step int) float64 { return noise(step) * is(step%week != 0) }},
		{"counts", func(int) float64 { return distuv.Poisson{Lambda: 3, Src: random}.Rand() }},
		{"intermittent", func(step int) float64 { return noise(step) * is(random.IntN(3) == 0) }},
		{"dead", func(step int) float64 { return noise(step) * is(step < days-30) }},
		{"capped", func(int) float64 { return min(97+4*random.NormFloat64(), 100) }},
		{"constant", func(int) float64 { return 5 }},
		{"running total", func(int) float64 { total += 10 * random.ExpFloat64(); return total }},
		{"gaps", func(step int) float64 { return noise(step) / is(step%11 != 7) * is(step%11 != 7) }},
		{"closed", noise}, {"five values", noise}, {"one value", noise}, {"empty", noise},
	}
	panel := daily(t, len(histories), days, func(i, step int) float64 { return histories[i].value(step) })
	for i, h := range histories {
		s := &panel.Series[i]
		s.ID = h.id
		if n, short := map[string]int{"five values": 5, "one value": 1, "empty": 0}[h.id]; short {
			s.Timeline, s.Values = s.Timeline.Shift(days-n), s.Values[:n]
		} else if h.id == "closed" {
			s.Closed = append(make([]bool, days), true, false, true)
		}
	}
	return panel
}

func TestEveryOutputIsOfOneDistribution(t *testing.T) {
	plain := untuned()
	plain.Calibration = forecast.NoCalibration
	models := []forecast.Model{untuned(), plain, tiny()}
	for _, kind := range []forecast.Kind{forecast.Polynomial, forecast.Naive, forecast.SeasonalNaive, forecast.MovingAverage, forecast.Smoothing} {
		models = append(models, forecast.Model{Kind: kind})
	}
	for seed, m := range models {
		m.Horizon, m.Outputs.Joint = week, true
		for _, f := range run(t, m, awkward(t, uint64(seed))) {
			what := fmt.Sprintf("%s %s %s, %s", m.Kind, m.ChosenNetwork(), m.Calibration, f.ID)
			paths := f.Samples(1000)
			for step := range f.Mean {
				requireSoundBands(t, what, f, step)
				if hi := f.Intervals[1].Hi[step]; f.ID == "dead" && f.Mean[step] > hi {
					t.Errorf("%s: the mean %v is above the band, which ends at %v", what, f.Mean[step], hi)
				}
			}
			for _, steps := range []int{1, 2, 4, week} {
				total, err := f.Total(steps)
				if err != nil {
					t.Fatal(err)
				}
				what := fmt.Sprint(what, ", total of ", steps)
				requireSoundBands(t, what, total, 0)
				requireSumsMatch(t, what, total, paths, steps)
				if steps == 1 && (total.Mean[0] != f.Mean[0] || total.SD(0) != f.SD(0) || total.Quantile(0, 0.5) != f.Quantile(0, 0.5) || total.Intervals[1].Hi[0] != f.Intervals[1].Hi[0]) {
					t.Errorf("%s is not the first step: %s", what, numbers(total, f))
				}
			}
		}
	}
}

func requireSoundBands(t *testing.T, what string, f forecast.Forecast, step int) {
	t.Helper()
	inner, outer := f.Intervals[0], f.Intervals[1]
	if bounds := []float64{outer.Lo[step], inner.Lo[step], f.Quantile(step, 0.5), inner.Hi[step], outer.Hi[step]}; !slices.IsSorted(bounds) || floats.HasNaN(bounds) {
		t.Errorf("%s: the bounds are %v", what, bounds)
	}
	for _, band := range f.Intervals {
		if below, atMost := f.PIT(step, band.Lo[step]); band.Lo[step] == band.Hi[step] && atMost-below < band.Level/100-1e-9 {
			t.Errorf("%s: the %v%% band has no width, and holds %v", what, band.Level, atMost-below)
		}
	}
	if outer.Lo[step] < outer.Hi[step] && (f.Mean[step] < outer.Lo[step] || f.Mean[step] > outer.Hi[step]) {
		t.Errorf("%s: the forecast %v is outside %v to %v", what, f.Mean[step], outer.Lo[step], outer.Hi[step])
	}
}

// requireSumsMatch holds the quantiles of the paths' sums to the total's, within a share of its band.
func requireSumsMatch(t *testing.T, what string, total forecast.Forecast, paths [][]float64, steps int) {
	t.Helper()
	sums := make([]float64, len(paths))
	for i, path := range paths {
		sums[i] = floats.Sum(path[:steps])
	}
	slices.Sort(sums)
	slack := 0.15*(total.Intervals[1].Hi[0]-total.Intervals[1].Lo[0]) + is(total.Counts) + 1e-9
	for _, p := range []float64{0.1, 0.5, 0.9} {
		near(t, fmt.Sprint(what, ": the samples' quantile ", p), stat.Quantile(p, stat.Empirical, sums, nil), total.Quantile(0, p), slack)
	}
}
