package lead_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/lead"
)

const steps = 600

func panel(series int, value func(series, step int) float64) [][]float64 {
	all := make([][]float64, series)
	for i := range all {
		for step := range steps {
			all[i] = append(all[i], value(i, step))
		}
	}
	return all
}

func TestUnrelatedSeriesHaveNoLeaders(t *testing.T) {
	random, walk := rand.New(rand.NewPCG(1, 1)), 0.0
	for name, value := range map[string]func(series, step int) float64{
		"walks": func(int, int) float64 { walk += random.NormFloat64(); return walk },
		"a trend and a week, out of phase": func(series, step int) float64 {
			return float64(100+step) * (2 + float64((step+series)%7)) * (1 + 0.03*random.NormFloat64())
		},
		"paydays and a week, out of phase": func(series, step int) float64 {
			return 100 + 10*math.Sin(2*math.Pi*float64(step+series)/7) + 30*float64(step%30/29) + random.NormFloat64()
		},
		"paydays":    func(_, step int) float64 { return 10*float64(step%30/29) + random.NormFloat64() },
		"rare sales": func(int, int) float64 { return float64(random.IntN(100) / 99) },
		"lines":      func(series, step int) float64 { return float64(series * step) },
		"gaps":       func(int, int) float64 { return math.NaN() },
	} {
		for i, leads := range lead.Find(panel(30, value), []int{7}) {
			if len(leads) > 0 {
				t.Errorf("%s: series %d follows %v", name, i, leads)
			}
		}
	}
}

func TestTwoTributaries(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	all := panel(5, func(int, int) float64 { return random.NormFloat64() })
	for step := 40; step < steps; step++ {
		all[2][step] = 0.3*all[2][step] + all[0][step-2] - 0.7*all[4][step-40]
	}
	all[0][100], all[2][300] = math.NaN(), math.NaN()
	for i, leads := range lead.Find(all, nil) {
		if found := len(leads) == 2 && leads[0].Series == 0 && leads[0].Lag == 2 && leads[1].Series == 4 && leads[1].Lag == 40; found != (i == 2) || !found && len(leads) > 0 {
			t.Errorf("series %d follows %v", i, leads)
		}
	}
}
