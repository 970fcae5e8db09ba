package forecast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// counter returns values that rise by about 10 a step from a start, and start from 0 again where reset says.
func counter(random *rand.Rand, start float64, reset func(step int) bool) func(int, int) float64 {
	total := start
	return func(_, step int) float64 {
		if reset != nil && reset(step) {
			total = 0
		}
		total += distuv.Gamma{Alpha: 4, Beta: 0.4, Src: random}.Rand()
		return total
	}
}

func TestWhichSeriesAreRunningTotals(t *testing.T) {
	random := seeded()
	cleaned, glitched := counter(random, 0, nil), counter(random, 0, nil)
	for name, c := range map[string]struct {
		value func(_, step int) float64
		want  bool
	}{
		"from zero":           {counter(random, 0, nil), true},
		"an old meter":        {counter(random, 1e6, nil), true},
		"restarted":           {counter(random, 1e6, func(step int) bool { return step == 150 }), true},
		"one reading of 0":    {func(_, step int) float64 { return glitched(0, step) * is(step != 90) }, true},
		"a line":              {func(_, step int) float64 { return float64(step) }, false},
		"a steep noisy line":  {func(_, step int) float64 { return 500 + 5*float64(step) + random.NormFloat64() }, false},
		"steady growth":       {func(_, step int) float64 { return math.Exp(0.02*float64(step) + 0.002*random.NormFloat64()) }, false},
		"a disk once cleaned": {func(_, step int) float64 { return cleaned(0, step) - 800*is(step >= 100) }, false},
		"a price":             {func(_, step int) float64 { return float64(5 + step/50) }, false},
		"rare sales":          {func(int, int) float64 { return float64(random.IntN(3) * random.IntN(5)) }, false},
	} {
		if f := run(t, forecast.Model{Kind: forecast.Naive, Horizon: 1}, daily(t, 1, 200, c.value))[0]; f.Cumulative != c.want {
			t.Errorf("%s: taken for a running total: %v", name, f.Cumulative)
		}
	}
}

func TestARunningTotalFallsOnlyAtSeasonalResets(t *testing.T) {
	const known, horizon = 200, 21 // the horizon starts on 19 July
	date := func(step int) time.Time { return time.Date(2020, 1, 1+step, 0, 0, 0, 0, time.UTC) }
	resets := map[string]func(step int) bool{
		"never":       func(int) bool { return false },
		"crashes":     func(step int) bool { return step == 41 || step == 130 || step == 193 },
		"monthly":     func(step int) bool { return date(step).Day() == 1 },
		"on the 25th": func(step int) bool { return date(step).Day() == 25 },
		"every 10":    func(step int) bool { return step%10 == 4 },
	}
	for _, m := range []forecast.Model{untuned(), tiny(), {Kind: forecast.Smoothing}, {Kind: forecast.MovingAverage}} {
		for name, reset := range resets {
			m.Horizon = horizon
			panel := daily(t, 1, known, counter(seeded(), 0, reset))
			values := panel.Series[0].Values
			values[60], values[61] = math.NaN(), math.NaN()
			f := predict(t, load(t, saved(t, fit(t, m, panel))), panel)[0]
			what, want, added := name+" by "+f.Method, values[known-1], 0.0
			for step, mean := range f.Mean {
				if reset(known + step) {
					want, added = 0, 0
				}
				want, added = want+10, added+10
				near(t, what+": mean", mean, want, 2+0.3*added)
				if band := f.Intervals[1]; band.Lo[step] > want || band.Hi[step] < want || band.Hi[step]-band.Lo[step] > 20+2*added {
					t.Errorf("%s: step %d has the band %v to %v, around %v", what, step, band.Lo[step], band.Hi[step], want)
				}
			}
			for _, line := range append(f.Samples(20), f.Mean, f.Intervals[0].Lo, f.Intervals[1].Lo, f.Intervals[1].Hi) {
				for step, before := range append([]float64{values[known-1]}, line[:horizon-1]...) {
					if line[step] < before && !reset(known+step) {
						t.Fatalf("%s falls at step %d: %v", what, step, line)
					}
				}
			}
		}
	}
}

func TestAStatedRunningTotalKeepsItsBoundsAndItsGaps(t *testing.T) {
	panel := data.FromValues("meter", []float64{100, 110, 120, 118, 128, 138, math.NaN(), math.NaN()})
	f := run(t, forecast.Model{Kind: forecast.MovingAverage, Horizon: 3, Cumulative: new(true), Minimum: new(50.0), Maximum: new(180.0)}, panel)[0]
	if !slices.Equal(f.Mean, []float64{168, 178, 180}) {
		t.Errorf("got %v", f.Mean)
	}
}
