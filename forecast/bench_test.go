package forecast_test

import (
	"testing"

	"github.com/plume-forecast/plume/forecast"
)

// BenchmarkPredictNearTheFloor times the distribution, where the floor cuts every step.
func BenchmarkPredictNearTheFloor(b *testing.B) {
	random := seeded()
	panel := daily(b, 1000, 60, func(int, int) float64 { return random.ExpFloat64() })
	predictor := fit(b, forecast.Model{Kind: forecast.SeasonalNaive, Horizon: 28, Threads: 1}, panel)
	for b.Loop() {
		predict(b, predictor, panel)
	}
}

// BenchmarkTotals predicts a part of a panel that is large enough to get the fewest past cutoffs.
func BenchmarkTotals(b *testing.B) {
	panel := waves(b, 1000, 1000)
	predictor := fit(b, forecast.Model{Horizon: 28, Tune: new(false), Threads: 1, Outputs: forecast.Outputs{Total: 28}}, panel)
	panel.Series = panel.Series[:100]
	for b.Loop() {
		for _, f := range predict(b, predictor, panel) {
			if _, err := f.Total(28); err != nil {
				b.Fatal(err)
			}
		}
	}
}
