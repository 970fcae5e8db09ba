package baseline_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/baseline"
)

func mustFit(t *testing.T, model baseline.Polynomial, x, y []float64) *baseline.Posterior {
	t.Helper()
	posterior, err := model.Fit(x, y)
	if err != nil {
		t.Fatal(err)
	}
	return posterior
}

func randomWalk(seed uint64, n int) []float64 {
	random, y := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := 1; i < n; i++ {
		y[i] = y[i-1] + random.NormFloat64()
	}
	return y
}

func TestEvidenceFindsDegreeAndNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	x, y := floats.Span(make([]float64, 400), -2, 2), make([]float64, 400)
	for i, v := range x {
		y[i] = 1 - 2*v + v*v*v + 0.5*random.NormFloat64()
	}
	for _, model := range []baseline.Polynomial{{}, {Alpha: 0.1}, {Beta: 4}, {Alpha: 0.1, Beta: 4}} {
		p := mustFit(t, model, x, y)
		if sd := math.Sqrt(p.NoiseVariance()); p.Degree() != 3 || math.Abs(sd-0.5) > 0.05 {
			t.Errorf("%+v: degree %d and noise %.3f, want 3 and 0.5", model, p.Degree(), sd)
		}
	}
}

func TestDefaultFitIgnoresUnits(t *testing.T) {
	x, y := noisySine(30)
	mean, variance := mustFit(t, baseline.Polynomial{}, x, y).At(0.3)
	for i := range x {
		x[i], y[i] = 2000+10*x[i], 1e9+1e3*y[i]
	}
	moved, movedVariance := mustFit(t, baseline.Polynomial{}, x, y).At(2003)
	if math.Abs((moved-1e9)/1e3-mean) > 1e-6 || math.Abs(movedVariance/1e6-variance) > 1e-6 {
		t.Errorf("%g ± %g became %g ± %g", mean, variance, moved, movedVariance)
	}
}

func TestSampledCurvesFollowThePosterior(t *testing.T) {
	x, y := noisySine(5)
	p := mustFit(t, baseline.Polynomial{Degree: new(9), Alpha: 1e-4, Beta: 11}, x, y)
	random, draws := rand.New(rand.NewPCG(3, 0)), make([]float64, 5000)
	for i := range draws {
		draws[i] = p.Sample(random, []float64{0.6})[0]
	}
	mean, variance := p.At(0.6)
	variance -= p.NoiseVariance()
	if m, v := stat.MeanVariance(draws, nil); math.Abs(m-mean) > 0.05*math.Sqrt(variance) || math.Abs(v/variance-1) > 0.07 {
		t.Errorf("draws have mean %g and variance %g, want %g and %g", m, v, mean, variance)
	}
}

func TestForecastOfPlainShapes(t *testing.T) {
	for name, c := range map[string]struct {
		y    []float64
		want float64
	}{
		"one point": {[]float64{7}, 7},
		"one known": {[]float64{nan, 7, nan}, 7},
		"two":       {[]float64{6, 8}, 7},
		"zeros":     {make([]float64, 20), 0},
		"constant":  {[]float64{1e9, 1e9, 1e9, 1e9, 1e9}, 1e9},
		"line":      {[]float64{1, 2, nan, 4, 5, nan}, 8},
		"parabola":  {[]float64{0, 1, 4, 9, 16, 25, 36, 49, 64}, 100},
	} {
		mean, variance, err := baseline.Polynomial{}.Forecast(c.y, 2)
		if err != nil || !(math.Abs(mean[1]-c.want) < 1e-6) || !(variance[1] >= 0) {
			t.Errorf("%s: got %v ± %v, %v; want %g", name, mean, variance, err, c.want)
		}
		if _, _, err := (baseline.Polynomial{Degree: new(9)}).Forecast(c.y, 2); err != nil {
			t.Errorf("%s at degree 9: %v", name, err)
		}
	}
}

func TestForecastDoesNotExplode(t *testing.T) {
	for _, n := range []int{12, 40, 200} {
		var polynomial, naive float64
		for seed := range uint64(300) {
			y := randomWalk(seed, 2*n)
			mean, _, err := baseline.Polynomial{}.Forecast(y[:n], n)
			if err != nil {
				t.Fatal(err)
			}
			polynomial = math.Hypot(polynomial, mean[n-1]-y[2*n-1])
			naive = math.Hypot(naive, y[n-1]-y[2*n-1])
		}
		if ratio := polynomial / naive; ratio > 2 {
			t.Errorf("%d steps ahead of %d, the error is %.1f times the best possible", n, n, ratio)
		}
	}
}

func TestBadSettingsAreErrors(t *testing.T) {
	for _, model := range []baseline.Polynomial{{Degree: new(-1)}, {Degree: new(51)}, {Alpha: -1}, {Beta: nan}} {
		if _, err := model.Fit([]float64{1, 2}, []float64{1, 2}); err == nil {
			t.Errorf("%+v was accepted", model)
		}
	}
	if _, _, err := (baseline.Polynomial{}).Forecast([]float64{nan}, 1); err == nil {
		t.Error("a series without values was accepted")
	}
}

func BenchmarkPolynomialForecast(b *testing.B) {
	for _, n := range []int{100, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			y := randomWalk(1, n)
			for b.Loop() {
				if _, _, err := (baseline.Polynomial{}).Forecast(y, 28); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
