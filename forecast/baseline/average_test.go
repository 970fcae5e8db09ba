package baseline_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/baseline"
)

func TestMovingAverageChoosesItsWindow(t *testing.T) {
	const n, horizon = 4000, 10
	random := rand.New(rand.NewPCG(1, 2))
	noise, walk := make([]float64, n), make([]float64, n)
	for i := range noise {
		noise[i], walk[i] = 1e9+random.NormFloat64(), walk[max(i-1, 0)]+random.NormFloat64()
	}
	mean, variance, window := baseline.MovingAverage(noise, 7, horizon)
	if want := stat.Mean(noise[max(n-window, 0):], nil); window < 200 || window%7 != 0 || math.Abs(mean[9]-want) > 1e-4 || math.Abs(variance[9]-1) > 0.1 {
		t.Errorf("noise: a window of %d gave %v ± %v, want a long one, %v and 1", window, mean[9], variance[9], want)
	}
	// The mean of a walk's last two values misses step h with the variance h + 1/4.
	mean, variance, window = baseline.MovingAverage(walk, 1, horizon)
	if window != 2 || math.Abs(mean[0]-(walk[n-1]+walk[n-2])/2) > 1e-9 || math.Abs(variance[0]/1.25-1) > 0.1 || math.Abs(variance[9]/10.25-1) > 0.15 {
		t.Errorf("walk: a window of %d gave the variances %.2f", window, variance)
	}
}

func TestMovingAverageOfFewValues(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		y              []float64
		mean, variance float64
	}{{[]float64{3}, 3, 9}, {[]float64{1, 3}, 2, 4}, {[]float64{nan, 1, nan, 3, nan}, 2, 4}, {[]float64{5, 5, 5}, 5, 0}} {
		if mean, variance, _ := baseline.MovingAverage(c.y, 7, 2); mean[0] != c.mean || variance[0] != c.variance {
			t.Errorf("%v: got %v and %v, want %v and %v", c.y, mean[0], variance[0], c.mean, c.variance)
		}
	}
	for _, y := range [][]float64{nil, {nan}} {
		if mean, _, _ := baseline.MovingAverage(y, 7, 2); !math.IsNaN(mean[1]) {
			t.Errorf("%v: got %v", y, mean)
		}
	}
}
