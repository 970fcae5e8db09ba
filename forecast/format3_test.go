package forecast_test

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// The files in testdata/format3 and testdata/weights2 are never written again. Each NAME.json is
// what the model, or the weights, made of the series below.

func TestFormat3ForecastsAsReleased(t *testing.T) {
	stored := load(t, readFile(t, "testdata/format3/shops.plume"))
	requirePinned(t, "shops", pin(t, stored, promotedShops(t)), readPinned(t, "testdata/format3/shops.json"))
}

func TestWeights2ForecastAsReleased(t *testing.T) {
	m := withStoredWeights(t, "weights2/gru.weights")
	m.Kind = forecast.GRU
	for name, panel := range weights2Panels(t) {
		requirePinned(t, name, pin(t, fit(t, m, panel), panel), readPinned(t, "testdata/weights2/"+name+".json"))
	}
}

// weights2Panels adds two cycles, a curve that levels off, and a series that another one leads.
func weights2Panels(t *testing.T) map[string]data.Panel {
	t.Helper()
	const length, lag = 400, 9
	random, upstream := seeded(), make([]float64, length+lag)
	for step := 1; step < len(upstream); step++ {
		upstream[step] = 0.8*upstream[step-1] + random.NormFloat64()
	}
	panels := weights1Panels(t)
	panels["meters"] = meters(t)
	panels["courses"] = daily(t, 4, length, func(i, step int) float64 {
		at := float64(step)
		return 50 + 0.2*random.NormFloat64() + []float64{
			9*math.Sin(at/1.7) + 7*math.Sin(at/5.9), 40 - 40*math.Exp(-at/90), 5 * upstream[step+lag], 4 * upstream[step],
		}[i]
	})
	return panels
}
