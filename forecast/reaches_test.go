package forecast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast"
)

// The times by which a value is reached with a probability of 10%, 50% and 90% must be met that often.
func TestReachesIsCalibrated(t *testing.T) {
	const known, horizon = 80, 30
	walk := func(random *rand.Rand, drift float64) func(step int) float64 {
		level := 0.0
		return func(int) float64 { level += drift + random.NormFloat64(); return level }
	}
	line := func(random *rand.Rand, slope float64) func(step int) float64 {
		return func(step int) float64 { return slope*float64(step) + random.NormFloat64() }
	}
	for name, c := range map[string]struct {
		model    forecast.Model
		course   func(random *rand.Rand, rate float64) func(step int) float64
		rate, by float64 // by is the distance to the value from the last one
		series   int
	}{
		"naive, walks":       {forecast.Model{Kind: forecast.Naive}, walk, 0, 3, 300},
		"smoothing, walks":   {forecast.Model{Kind: forecast.Smoothing}, walk, 0, -3, 150},
		"polynomial, lines":  {forecast.Model{Kind: forecast.Polynomial, Degree: new(1)}, line, 0.2, 5, 150},
		"smoothing, lines":   {forecast.Model{Kind: forecast.Smoothing}, line, -0.2, -5, 150},
		"the network, walks": {untuned(), walk, 0, 3, 60},
		"the network, lines": {untuned(), line, 0.2, 5, 60},
	} {
		random := seeded()
		var next func(step int) float64
		panel := daily(t, c.series, known+horizon, func(_, step int) float64 {
			if step == 0 {
				next = c.course(random, c.rate)
			}
			return 1000 + next(step)
		})
		c.model.Horizon, c.model.Outputs.Joint = horizon, true
		var promised, happened [4]float64 // by each time, and by the horizon
		for i, f := range run(t, c.model, head(panel, known)) {
			values := panel.Series[i].Values
			value := values[known-1] + c.by
			first := slices.IndexFunc(values[known:], func(y float64) bool { return (y-value)*c.by >= 0 })
			reached := f.Reaches(value)
			for k, p := range []float64{0.1, 0.5, 0.9, 2} {
				step, _ := slices.BinarySearch(reached, p)
				step = min(step, horizon-1)
				promised[k] += reached[step] / float64(c.series)
				happened[k] += is(first >= 0 && first <= step) / float64(c.series)
			}
		}
		t.Logf("%s: promised %.2f, happened %.2f", name, promised, happened)
		for k, p := range promised {
			near(t, name+": the share reached", happened[k], p, 0.03+3*math.Sqrt(p*(1-p)/float64(c.series)))
		}
	}
}
