package anomaly_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// A process gives the value of an hourly series at a step, after the value before it.
type process func(r *rand.Rand, step int, last float64) float64

func day(step int) float64 { return math.Sin(2 * math.Pi * float64(step) / 24) }

func seasonal(r *rand.Rand, step int, _ float64) float64 { return 50 + 10*day(step) + r.NormFloat64() }

func generate(p process, seed uint64, rows int) []float64 {
	r, values, last := rand.New(rand.NewPCG(seed, 0)), make([]float64, rows), 0.0
	for step := range values {
		last = p(r, step, last)
		values[step] = last
	}
	return values
}

// ordinary returns processes without anomalies.
func ordinary() map[string]process {
	return map[string]process{
		"white":     func(r *rand.Rand, _ int, _ float64) float64 { return r.NormFloat64() },
		"uniform":   func(r *rand.Rand, _ int, _ float64) float64 { return r.Float64() },
		"lognormal": func(r *rand.Rand, _ int, _ float64) float64 { return math.Exp(0.7 * r.NormFloat64()) },
		"sticky":    func(r *rand.Rand, _ int, last float64) float64 { return 0.9*last + r.NormFloat64() },
		"walk":      func(r *rand.Rand, _ int, last float64) float64 { return last + r.NormFloat64() },
		"seasonal":  seasonal,
		"student": func(r *rand.Rand, step int, _ float64) float64 {
			return distuv.StudentsT{Mu: 20 + 5*day(step), Sigma: 1, Nu: 3, Src: r}.Rand()
		},
		"growing": func(r *rand.Rand, step int, _ float64) float64 {
			return (100 + float64(step)/20) * (1 + 0.3*day(step)) * (1 + 0.03*r.NormFloat64())
		},
		"counts": func(r *rand.Rand, step int, _ float64) float64 {
			return distuv.Poisson{Lambda: 3 + 2*day(step), Src: r}.Rand()
		},
		"pareto": func(r *rand.Rand, _ int, _ float64) float64 { return distuv.Pareto{Xm: 1, Alpha: 1.5, Src: r}.Rand() },
		"rare":   func(r *rand.Rand, _ int, _ float64) float64 { return distuv.Poisson{Lambda: 0.1, Src: r}.Rand() },
	}
}

// heavyTailed returns processes without anomalies whose first rows understate their range.
func heavyTailed() map[string]process {
	all := ordinary()
	return map[string]process{
		"lognormal": all["lognormal"], "student": all["student"], "pareto": all["pareto"], "rare": all["rare"],
		"cauchy": func(r *rand.Rand, _ int, _ float64) float64 { return r.NormFloat64() / r.NormFloat64() },
		"lumpy": func(r *rand.Rand, _ int, _ float64) float64 {
			return float64(r.IntN(10)/9) * math.Ceil(5*math.Exp(r.NormFloat64()))
		},
	}
}

func hour(step int) time.Time { return time.Date(2024, 1, 1, step, 0, 0, 0, time.UTC) }

func hourly(t testing.TB, series ...[]float64) data.Panel {
	t.Helper()
	frequency, err := data.ParseFrequency("h")
	check(t, err)
	timeline, err := data.NewTimeline(data.WallClock(hour(0)), frequency)
	check(t, err)
	panel := data.Panel{Frequency: frequency}
	for i, values := range series {
		panel.Series = append(panel.Series, data.Series{ID: strconv.Itoa(i), Timeline: timeline, Values: values})
	}
	return panel
}

func detect(t testing.TB, d anomaly.Detector, panel data.Panel) []anomaly.Detection {
	t.Helper()
	found, err := d.Detect(t.Context(), panel)
	check(t, err)
	return found
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
