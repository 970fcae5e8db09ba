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
