package distribution

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var shares = []float64{0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98}

// arbitrary returns a distribution of any shape, which its floor and cap may cut anywhere.
func arbitrary(random *rand.Rand) Distribution {
	d := New(Normal{}, 10*random.NormFloat64(), math.Exp(1.5*random.NormFloat64()))
	whole := random.IntN(3) == 0
	switch mean := math.Exp(2 * random.NormFloat64()); random.IntN(8) {
	case 0, 1, 2, 3:
		quantiles := make([]float64, len(shares))
		for i := 1; i < len(quantiles); i++ {
			quantiles[i] = quantiles[i-1] + max(random.NormFloat64()+0.7, 0) // some stretches are flat
		}
		d.Shape, d.Rounded = NewCurve(shares, quantiles, max(random.NormFloat64(), 0), random.ExpFloat64()), whole
	case 4, 5:
		d.Rounded = whole
	case 6:
		d, whole = NegativeBinomial(mean, mean*(0.5+2*random.Float64())), true
	default:
		d, whole = NegativeBinomial(600+mean, 2000), true
	}
	uncut := d
	if random.IntN(2) == 0 {
		d.Floor = uncut.Quantile(0.001 + 0.7*random.Float64())
	}
	if random.IntN(3) == 0 {
		d.Cap = uncut.Quantile(0.75 + 0.249*random.Float64())
	}
	if whole {
		d.Floor, d.Cap = math.Round(d.Floor), math.Round(d.Cap)
	}
	return d
}

// The truth is an even grid of quantiles before the cut, cut and rounded by hand.
func TestEverySummaryIsThatOfTheValues(t *testing.T) {
	const n = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for range 120 {
		d := arbitrary(random)
		var values, weights []float64
		for i := range n {
			// The grid is denser in the tails, which carry much of the variance.
			from, to := (1-math.Cos(math.Pi*float64(i)/n))/2, (1-math.Cos(math.Pi*float64(i+1)/n))/2
			x := min(max(d.Location+d.Scale*d.Shape.Quantile((from+to)/2), d.Floor), d.Cap)
			if below := math.Floor(x); d.Rounded {
				values, weights = append(values, below, below+1), append(weights, (to-from)*(1-(x-below)), (to-from)*(x-below))
			} else {
				values, weights = append(values, x), append(weights, to-from)
			}
		}
		stat.SortWeighted(values, weights)
		wantMean, wantVariance := stat.PopMeanVariance(values, weights)
		sd := math.Sqrt(wantVariance)
		check := func(what string, got, want, tolerance float64) {
			if !(math.Abs(got-want) <= tolerance+1e-9) {
				t.Fatalf("%s is %v, want %v, for %+v with %v", what, got, want, d, d.Shape)
			}
		}
		mean, variance := d.Moments()
		check("mean", mean, wantMean, 3e-3*sd)
		check("sd", math.Sqrt(variance), sd, 5e-3*sd)
		for _, p := range []float64{0.011, 0.25, 0.61, 0.975} {
			q := d.Quantile(p)
			if d.CDF(q+1e-9) < p-1e-9 || d.CDF(q-1e-9) > p+1e-9 || (d.Rounded && q != math.Trunc(q)) {
				t.Fatalf("the quantile at %v is %v, whose CDF is %v, for %+v", p, q, d.CDF(q), d)
			}
			y := q + sd*random.NormFloat64() + 1e-6
			var below, crps, share float64
			for i, value := range values {
				if crps += weights[i] * (math.Abs(value-y) - (value-wantMean)*(2*share+weights[i]-1)); value <= y {
					below += weights[i]
				}
				share += weights[i]
			}
			check(fmt.Sprint("CDF at ", y), d.CDF(y), below, 1e-3)
			check(fmt.Sprint("CRPS at ", y), d.CRPS(y), crps, 3e-3*sd)
		}
	}
}

func TestTheShapeCanGiveWayToTheFloor(t *testing.T) {
	for _, shape := range []Shape{Normal{}, NewCurve(shares, []float64{-2, -1, -0.5, 0, 0.4, 2, 5}, 0.5, 2)} {
		for _, room := range []float64{1e-3, 0.05, 0.5, 2, 5, 50} {
			d := New(shape, 1e6, 3)
			wantMean, wantVariance := d.Moments()
			d.Floor = wantMean - 3*room
			if mean, variance := d.KeepingMoments().Moments(); math.Abs(mean-wantMean) > 1e-7 || math.Abs(variance/wantVariance-1) > 1e-5 {
				t.Errorf("%v sds over the floor: mean %v and variance %v, want %v and %v", room, mean, variance, wantMean, wantVariance)
			}
		}
	}
}

func TestCurvesKeepAShapeAtAnyLevel(t *testing.T) {
	quantiles, curves := []float64{-2, -1, -0.5, 0, 0.4, 2, 5}, NewCurves(shares, 2)
	raised := slices.Clone(quantiles)
	for i := range raised {
		raised[i] += 1e9
	}
	mean, variance := curves.Set(1, raised, 0.5, 2)
	for i, p := range shares {
		if got := New(curves.At(1), mean, math.Sqrt(variance)).Quantile(p); math.Abs(got-raised[i]) > 1e-5 {
			t.Errorf("the quantile at %v is %v, want %v", p, got, raised[i])
		}
	}
}
