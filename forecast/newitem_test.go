package forecast_test

import (
	"math"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// An empty series is forecast from those in its own unit, and from no others.
func TestAnEmptySeriesAmongMixedUnits(t *testing.T) {
	random, sizes := seeded(), map[string]float64{"percent": 6, "thousand": 900}
	keys := [][]string{{"A", "percent"}, {"A", "thousand"}, {"B", "percent"}, {"B", "thousand"}, {"C", "thousand"}, {"C", "percent"}, {"C", "index"}}
	panel := daily(t, len(keys), 30, func(i, _ int) float64 { return sizes[keys[i][1]] * (1 + 0.03*random.NormFloat64()) })
	panel.IDColumns = []string{"geo", "unit"}
	for i := range keys {
		panel.Series[i].Keys = keys[i]
	}
	panel.Series[5].Values, panel.Series[6].Values = slices.Repeat([]float64{math.NaN()}, 30), nil
	for _, m := range []forecast.Model{untuned(), tiny(), {Kind: forecast.Smoothing, Horizon: week}} {
		predictor := load(t, saved(t, fit(t, m, panel)))
		forecasts := predict(t, predictor, panel)
		near(t, "the empty percent", forecasts[5].Mean[0], 6, 0.3)
		for _, unlike := range []map[string]string{m.Unlike(panel), predictor.Unlike(panel)} {
			if len(unlike) != 1 || unlike["s6"] == "" || forecasts[5].Warnings != nil || len(forecasts[6].Warnings) != 1 {
				t.Errorf("%s: only the index has nothing like it, but got %v and %v", forecasts[0].Method, unlike, forecasts[6].Warnings)
			}
		}
	}
}

func TestAnItemWithOneValue(t *testing.T) {
	const days = 120
	random := seeded()
	promoted := func(i, step int) float64 { return is((step+i)%5 == 0) }
	panelOf := func(level func(i int) float64, value float64) data.Panel {
		panel := daily(t, 12, days, func(i, step int) float64 {
			return level(i) * (1 + 2*promoted(i, step)) * (1 + 0.1*random.NormFloat64())
		})
		panel.Future = []data.Covariate{{Name: "promo"}}
		for i := range panel.Series {
			plan := make([]float64, days+week)
			for step := range plan {
				plan[step] = promoted(i, step)
			}
			panel.Series[i].Future = [][]float64{plan}
		}
		young := &panel.Series[1] // its one value was promoted, and so is its fifth step ahead
		young.Timeline, young.Values, young.Future[0] = young.Timeline.Shift(days-1), []float64{value}, young.Future[0][days-1:]
		return panel
	}
	for name, c := range map[string]struct {
		level       func(i int) float64
		value, want float64
	}{
		"among its like":  {func(int) float64 { return 40 }, 120, 40},
		"with an odd day": {func(int) float64 { return 40 }, 300, 50},
		"among all sizes": {func(i int) float64 { return math.Pow(2, float64(i)) }, 30, 10},
	} {
		f := run(t, untuned(), panelOf(c.level, c.value))[1]
		near(t, name+": a plain day", f.Mean[0], c.want, 0.3*c.want)
		near(t, name+": the promotion's factor", f.Mean[4]/f.Mean[0], 3, 0.5)
		if band := f.Intervals[1]; band.Lo[0] < 0 || band.Hi[0] < 1.2*c.want || band.Hi[0] > 5*c.want {
			t.Errorf("%s: the band is %v to %v", name, band.Lo[0], band.Hi[0])
		}
	}
	if f := run(t, untuned(), data.FromValues("alone", []float64{81}))[0]; f.Mean[6] != 81 || f.Intervals[1].Lo[6] != 0 {
		t.Errorf("alone: %v, from %v", f.Mean, f.Intervals[1].Lo)
	}
}

func TestADeadItemStaysDead(t *testing.T) {
	const days, items = 400, 6
	random := seeded()
	promoted := func(i, step int) float64 { return is((step+i)%5 == 0) }
	zeros := func(i int) int { return []int{8 * week, 16 * week, 0}[i%3] }
	panel := daily(t, items, days, func(i, step int) float64 {
		return math.Round(50*(1+2*promoted(i, step))*math.Exp(0.2*random.NormFloat64())) * is(step < days-zeros(i))
	})
	planned := panel
	planned.Future, planned.Series = []data.Covariate{{Name: "promo"}}, slices.Clone(panel.Series)
	for i := range planned.Series {
		plan := make([]float64, days+4*week)
		for step := range plan {
			plan[step] = promoted(i, step)
		}
		planned.Series[i].Future = [][]float64{plan}
	}
	m := untuned()
	m.Horizon = 4 * week
	for _, panel := range []data.Panel{panel, planned} {
		for i, f := range run(t, m, panel) {
			for step := 0; zeros(i) > 0 && step < m.Horizon; step++ {
				if hi := f.Intervals[1].Hi[step]; f.Mean[step] > min(hi, 5) {
					t.Fatalf("after %d zeros, step %d has the mean %v and the upper bound %v", zeros(i), step, f.Mean[step], hi)
				}
			}
		}
	}
}
