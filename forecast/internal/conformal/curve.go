package conformal

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// A grid is where a sample's quantiles are tabled: at the bounds of every band of a whole
// percentage, and of 99.5, 99.8 and 99.9.
type grid struct {
	shares []float64
	priors []float64 // Student's t with 5 degrees of freedom, above the median
}

var theGrid = sync.OnceValue(func() (g grid) {
	var upper []float64
	for level := 1.0; level < 100; level++ {
		upper = append(upper, 0.5+level/200)
	}
	upper = append(upper, 0.9975, 0.999, 0.9995)
	for _, p := range upper {
		g.shares, g.priors = append(g.shares, 1-p), append(g.priors, distuv.StudentsT{Sigma: 1, Nu: 5}.Quantile(p))
	}
	slices.Reverse(g.shares)
	g.shares = slices.Concat(g.shares, []float64{0.5}, upper)
	return g
})

const (
	// Beyond the 95% band a tail is no heavier than one whose variance is just finite, or a
	// few wild errors would set every series' sd.
	tailLevel = 95
	// Only inside the 80% band are quantiles moved to keep the forecast's mean.
	coreLevel = 80
)

// curve returns the sample's distribution, with a mean of 0.
func (s sample) curve() *distribution.Curve {
	g := theGrid()
	middle, last := len(g.priors), 2*len(g.priors)
	quantiles := make([]float64, len(g.shares))
	for i, prior := range g.priors {
		level := i + 1 // and the knot's distance from the middle
		p := g.shares[middle+level]
		below, above := s.reach(p, prior)
		if level > tailLevel {
			growth := math.Sqrt(g.shares[middle-tailLevel] / (1 - p))
			below, above = min(below, -growth*quantiles[middle-tailLevel]), min(above, growth*quantiles[middle+tailLevel])
		}
		quantiles[middle-level], quantiles[middle+level] = min(-below, quantiles[middle-i]), max(above, quantiles[middle+i])
	}
	// The tails carry on at the slope of the knots beyond the 95% band.
	decay := math.Log(g.shares[middle-tailLevel] / g.shares[0])
	lower, upper := (quantiles[middle-tailLevel]-quantiles[0])/decay, (quantiles[last]-quantiles[middle+tailLevel])/decay
	return centred(g.shares, quantiles, lower, upper)
}

// centred returns the curve with its mean brought to 0. Held-out errors set the bands and leave
// the forecast's mean alone, so the core's weight slides to one side, and the whole curve
// moves only by what that cannot make up.
func centred(shares, quantiles []float64, lower, upper float64) *distribution.Curve {
	const mostSlide, halvings = 8, 40
	original, middle := distribution.NewCurve(shares, quantiles, lower, upper), len(shares)/2
	from, to := middle-coreLevel, middle+coreLevel
	low, high, mean := -math.Log(mostSlide), math.Log(mostSlide), 0.0
	for range halvings {
		slide := (low + high) / 2
		odds := math.Exp(slide)
		for i := from + 1; i < to; i++ {
			u := float64(i-from) / float64(to-from)
			quantiles[i] = original.Quantile(shares[from] + (shares[to]-shares[from])*odds*u/(odds*u+1-u))
		}
		if mean, _ = distribution.NewCurve(shares, quantiles, lower, upper).Moments(); mean > 0 {
			high = slide
		} else {
			low = slide
		}
	}
	for i := range quantiles {
		quantiles[i] -= mean
	}
	return distribution.NewCurve(shares, quantiles, lower, upper)
}
