package baseline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/baseline"
)

func TestSmoothingFollowsATrendAndASeason(t *testing.T) {
	const n, horizon = 400, 14
	truth := func(step int) float64 { return 1e6 + 0.5*float64(step) + 20*math.Sin(2*math.Pi*float64(step)/7) }
	random, y := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range y {
		if y[i] = truth(i) + random.NormFloat64(); i%50 == 9 || i >= n-3 {
			y[i] = math.NaN()
		}
	}
	mean, variance := baseline.Smoothing(y, 7, horizon)
	for step := range mean {
		if math.Abs(mean[step]-truth(n+step)) > math.Sqrt(variance[step]) || variance[step] < 0.7 || variance[step] > 2 {
			t.Errorf("step %d: %.2f ± %.2f, want %.2f and about the noise's 1", step, mean[step], variance[step], truth(n+step))
		}
	}
}

func TestSmoothingOfRareSalesHasTheRightTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var total float64
	for range 200 {
		y := make([]float64, 200)
		for i := range y {
			y[i] = 50 * float64(random.IntN(10)/9)
		}
		mean, _ := baseline.Smoothing(y, 7, 7)
		total += mean[3] / 200
	}
	if math.Abs(total-5) > 0.5 {
		t.Errorf("the mean forecast is %.2f, want 5", total)
	}
}

func TestSmoothingOfFewValues(t *testing.T) {
	nan := math.NaN()
	for _, y := range [][]float64{{3}, {1, 3}, {nan, 1, nan, 3, nan}, {5, 5, 5}, {0, 0, 1}, {1e-200, 3e-200, 2e-200}, slices.Repeat([]float64{1, 2, 3}, 9)} {
		for _, season := range []int{0, 1, 3, 500} {
			mean, variance := baseline.Smoothing(y, season, 20)
			if !(mean[19] >= 0 && mean[19] <= 5 && variance[19] >= 0 && variance[19] < 1000) {
				t.Errorf("%v, season %d: got %v and %v", y, season, mean[19], variance[19])
			}
		}
	}
	for _, y := range [][]float64{nil, {nan}} {
		if mean, _ := baseline.Smoothing(y, 7, 2); !math.IsNaN(mean[1]) {
			t.Errorf("%v: got %v", y, mean)
		}
	}
}

func TestSmoothingFollowsALineAtAnyHorizon(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{12, 60, 400} {
		for _, horizon := range []int{1, n / 2, 2 * n, 10 * n} {
			for _, c := range []struct{ slope, noise, swing float64 }{{0.5, 0, 0}, {-3, 0, 0}, {0.5, 0.002 * float64(n), 0}, {0.5, 0, 0.05 * float64(n/60*60)}} {
				truth := func(step int) float64 {
					return 10 + c.slope*float64(step) + c.swing*math.Sin(2*math.Pi*float64(step)/7)
				}
				y := make([]float64, n)
				for step := range y {
					y[step] = truth(step) + c.noise*random.NormFloat64()
				}
				mean, variance := baseline.Smoothing(y, 7, horizon)
				miss := math.Abs(mean[horizon-1] - truth(n+horizon-1))
				if miss > 1e-3+c.noise*(1+5*float64(horizon)/float64(n)) || miss > 1e-3+3*math.Sqrt(variance[horizon-1]) {
					t.Errorf("%d steps of %+v: off by %.3g after %d, with a variance of %.3g", n, c, miss, horizon, variance[horizon-1])
				}
			}
		}
	}
}
