package distribution

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestMatchesKnownDistributions(t *testing.T) {
	negativeBinomial := func(mean, variance float64) func(float64) float64 {
		return func(k float64) float64 { return mathext.RegIncBeta(mean*mean/(variance-mean), k+1, mean/variance) }
	}
	for _, c := range []struct {
		mean, variance, tolerance float64
		cdf                       func(float64) float64
	}{
		{0.1, 2, 1e-7, negativeBinomial(0.1, 2)},
		{6, 15, 1e-7, negativeBinomial(6, 15)},
		{3, 3, 1e-7, distuv.Poisson{Lambda: 3}.CDF},
		{480, 480, 1e-7, distuv.Poisson{Lambda: 480}.CDF},
		{4, 2.4, 1e-7, distuv.Binomial{N: 10, P: 0.4}.CDF},
		{2000, 90_000, 1e-3, negativeBinomial(2000, 90_000)}, // the gamma stands in
	} {
		d := NegativeBinomial(c.mean, c.variance)
		crps, y := 0.0, math.Round(1.1*c.mean)
		for k := 0.0; k < 2*c.mean+100; k++ {
			want := c.cdf(k)
			if got := d.CDF(k + 0.5); math.Abs(got-want) > c.tolerance {
				t.Fatalf("mean %v, variance %v: CDF(%v) = %v, want %v", c.mean, c.variance, k, got, want)
			}
			if k >= y {
				want--
			}
			crps += want * want
		}
		if got := d.CRPS(y); math.Abs(got/crps-1) > 10*c.tolerance {
			t.Errorf("mean %v, variance %v: CRPS = %v, want %v", c.mean, c.variance, got, crps)
		}
		if k := d.Quantile(0.975); c.cdf(k) < 0.975-c.tolerance || (k > 0 && c.cdf(k-1) > 0.975+c.tolerance) {
			t.Errorf("mean %v, variance %v: the 97.5%% quantile is not %v", c.mean, c.variance, k)
		}
	}
}

func TestWithoutVarianceAllMassIsAtTheMean(t *testing.T) {
	for _, mean := range []float64{0, 1, 7, 400} {
		if d := NegativeBinomial(mean, 0); math.Abs(d.Quantile(0.1)-mean) > mean/300 || math.Abs(d.Quantile(0.9)-mean) > mean/300 {
			t.Errorf("mean %v: the quantiles are %v and %v", mean, d.Quantile(0.1), d.Quantile(0.9))
		}
	}
}
