package forecast_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast"
)

func TestIntermittentSeriesKeepTheirMean(t *testing.T) {
	const chance = 0.2
	for _, size := range []float64{8, 25.5, 500, 1e6} {
		random := seeded()
		panel := daily(t, 1, 600, func(int, int) float64 {
			if random.Float64() < chance {
				return size
			}
			return 0
		})
		predictor := fit(t, tiny(), panel)
		f := predict(t, predictor, panel)[0]
		near(t, "mean", mean(f.Mean), chance*size, 0.25*chance*size)
		total, err := f.Total(week)
		if err != nil || f.Method != "intermittent" || f.Intervals[0].Lo[0] != 0 {
			t.Fatalf("events of %v: %v %s", size, err, numbers(f))
		}
		sd := size * math.Sqrt(week*chance*(1-chance))
		near(t, "sd of the total", total.SD(0), sd, 0.15*sd)
		if hi := f.Intervals[1].Hi[0]; (hi == math.Trunc(hi)) != (size == math.Trunc(size)) {
			t.Errorf("events of %v have the bound %v", size, hi)
		}
	}
}

func TestOneEventAmongZerosSpoilsNothing(t *testing.T) {
	clean := run(t, tiny(), waves(t, 2, 200))
	for _, size := range []float64{1, 20, 90, 5000, 1e12} {
		panel := waves(t, 3, 200)
		clear(panel.Series[2].Values)
		panel.Series[2].Values[190] = size
		forecasts := run(t, tiny(), panel)
		near(t, "mean", mean(forecasts[2].Mean), size/200, size/200)
		if numbers(forecasts[:2]...) != numbers(clean...) {
			t.Errorf("an event of %v changed the others' forecasts", size)
		}
	}
}

func TestRegularEventsStayWithTheNetworks(t *testing.T) {
	random := seeded()
	panel := daily(t, 1, 20*week, func(_, step int) float64 {
		if step%week < 2 {
			return 300 + random.NormFloat64()
		}
		return 0
	})
	f := run(t, tiny(), panel)[0]
	near(t, "market day", f.Mean[0], 300, 10)
	near(t, "other day", f.Mean[3], 0, 10)
}

func TestCountsThatGrewLargeAreCountsNoMore(t *testing.T) {
	random := seeded()
	panel := daily(t, 1, 200, func(_, step int) float64 {
		if step > 140 {
			return distuv.Poisson{Lambda: 500, Src: random}.Rand()
		}
		return distuv.Poisson{Lambda: 3, Src: random}.Rand()
	})
	f := run(t, forecast.Model{Horizon: week, Passes: new(8)}, panel)[0]
	near(t, "mean", mean(f.Mean), 500, 25)
	if f.Counts || slices.Max(f.Intervals[1].Hi) > 650 {
		t.Errorf("got %s", numbers(f))
	}
}

func TestYoungAndNewItemsAmongCounts(t *testing.T) {
	random := seeded()
	panel := daily(t, 6, 400, func(i, step int) float64 {
		return distuv.Poisson{Lambda: float64(1+i) * (0.4 + 0.2*float64(step%week)), Src: random}.Rand()
	})
	panel.Series[4].Values, panel.Series[5].Values = []float64{3, 4, 7, 4, 3, 3, 4, 2, 3, 0}, nil
	forecasts := run(t, forecast.Model{Horizon: 2 * week, Network: forecast.WindowNetwork, Steps: 300, Passes: new(8)}, panel)
	for _, mean := range forecasts[4].Mean {
		near(t, "mean of the young item", mean, 3, 1)
	}
	if hi := forecasts[5].Intervals[0].Hi[0]; !forecasts[5].Counts || hi != math.Trunc(hi) {
		t.Errorf("the new item has the bound %v", hi)
	}
}
