package distribution

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Past these sizes the table of probabilities would be long, and a gamma distribution rounded
// to whole numbers is as good.
const (
	maxTabledMean     = 500
	maxTabledVariance = 1e5
)

// NegativeBinomial returns the distribution of counts with that mean and variance. Where the
// variance is not above the mean, it is that family's continuation: Poisson, then binomial.
func NegativeBinomial(mean, variance float64) Distribution {
	if mean < negligible {
		return New(Normal{}, 0, 0)
	}
	if variance < mean { // a binomial has a whole number of trials
		trials := max(math.Round(mean*mean/(mean-variance)), math.Ceil(mean))
		chance := min(mean/trials, 1-1e-6)
		mean, variance = trials*chance, trials*chance*(1-chance)
	}
	if mean > maxTabledMean || variance > maxTabledVariance {
		d := New(gamma{distuv.Gamma{Alpha: mean * mean / variance, Beta: mean / variance}}, 0, 1)
		d.Rounded = true
		return d
	}
	// Panjer's recursion covers all three families: p(k+1)/p(k) = (a + b·k)/(k+1).
	b := 1 - mean/variance
	a := mean * (1 - b)
	cumulative, p, sum := make([]float64, 0, 32), 1.0, 0.0
	for k := 0.0; p > 0 && (k <= mean || p > negligible*sum*min(1, 1-b)); k++ {
		if p > 1e100 {
			floats.Scale(1/p, cumulative)
			p, sum = 1, sum/p
		}
		sum += p
		cumulative = append(cumulative, sum)
		p *= (a + b*k) / (k + 1)
	}
	if len(cumulative) == 0 { // a moment was NaN
		return New(Normal{}, math.NaN(), math.NaN())
	}
	floats.Scale(1/sum, cumulative)
	cumulative[len(cumulative)-1] = 1
	t := &table{cumulative: cumulative}
	t.all = t.upTo(float64(len(cumulative) - 1))
	return New(t, 0, 1)
}

// A table is a distribution on 0, 1, 2, ….
type table struct {
	cumulative []float64 // P(X ≤ k)
	all        partial
}

func (t *table) Quantile(p float64) float64 { return float64(sort.SearchFloat64s(t.cumulative, p)) }

func (t *table) Moments() (mean, variance float64) { return t.all.moments() }

func (t *table) upTo(x float64) (sum partial) {
	if x >= float64(len(t.cumulative)) {
		return t.all
	}
	for k := 0; float64(k) <= x; k++ {
		weighted := float64(k) * (t.cumulative[k] - sum.p)
		sum = partial{t.cumulative[k], sum.first + weighted, sum.second + float64(k)*weighted}
	}
	return sum
}

func (t *table) gini(x float64) (sum float64) {
	for k := 0; k < len(t.cumulative) && float64(k) < x; k++ {
		sum += min(x-float64(k), 1) * t.cumulative[k] * (1 - t.cumulative[k])
	}
	return sum
}

type gamma struct{ distuv.Gamma }

func (g gamma) Moments() (mean, variance float64) { return g.Mean(), g.Variance() }

func (g gamma) upTo(x float64) partial {
	share := func(power float64) float64 {
		if x >= far {
			return 1
		}
		return distuv.Gamma{Alpha: g.Alpha + power, Beta: g.Beta}.CDF(x)
	}
	return partial{share(0), g.Mean() * share(1), g.Mean() * (g.Alpha + 1) / g.Beta * share(2)}
}

// gini has a closed form over the whole line (Scheuerer and Möller, 2015), and else takes the midpoint rule.
func (g gamma) gini(x float64) (sum float64) {
	const points = 256
	switch {
	case x <= 0:
		return 0
	case x >= far:
		above, _ := math.Lgamma(g.Alpha + 0.5)
		below, _ := math.Lgamma(g.Alpha)
		return math.Exp(above-below) / math.SqrtPi / g.Beta
	}
	from := g.Quantile(negligible)
	width := max(min(x, g.Quantile(1-negligible))-from, 0) / points
	for i := range points {
		p := g.CDF(from + (float64(i)+0.5)*width)
		sum += width * p * (1 - p)
	}
	return sum
}
