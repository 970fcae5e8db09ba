package baseline_test

import (
	"math"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/baseline"
)

var nan = math.NaN()

func TestSeasonalNaive(t *testing.T) {
	type values = []float64
	for name, c := range map[string]struct {
		season            int
		y, mean, variance values
	}{
		"random walk":           {1, values{1, 3, 1}, values{1, 1, 1}, values{4, 8, 12}},
		"seasonal":              {2, values{1, 10, 2, 13}, values{2, 13, 2}, values{5, 5, 10}},
		"missing end":           {1, values{1, 3, nan}, values{3, 3}, values{8, 12}},
		"change across a gap":   {1, values{0, nan, 4}, values{4}, values{8}},
		"missing in the season": {2, values{1, 10, 2, nan}, values{2, 10}, values{1, 2}},
		"phase never seen":      {2, values{1, nan, 3, nan}, values{3, 3}, values{4, 6}},
		"shorter than a season": {7, values{1, 3}, values{3, 3}, values{4, 8}},
		"exactly one season":    {2, values{1, 3}, values{1, 3}, values{4, 4}},
		"constant":              {2, values{5, 5, 5}, values{5, 5}, values{0, 0}},
		"one point":             {12, values{3}, values{3, 3}, values{9, 18}},
	} {
		mean, variance := baseline.SeasonalNaive(c.y, c.season, len(c.mean))
		if !slices.Equal(mean, c.mean) || !slices.Equal(variance, c.variance) {
			t.Errorf("%s: got %v ± %v, want %v ± %v", name, mean, variance, c.mean, c.variance)
		}
	}
}

func TestNaiveWithNothingObserved(t *testing.T) {
	for _, y := range [][]float64{nil, {nan, nan}} {
		if mean, _ := baseline.Naive(y, 1); !math.IsNaN(mean[0]) {
			t.Errorf("Naive(%v) = %v, want NaN", y, mean)
		}
	}
}
