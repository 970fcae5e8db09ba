// Package count describes a forecast of whole numbers by its mean and variance.
package count

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// Past these sizes the table of probabilities would be long, and a gamma
	// distribution rounded to whole numbers is as good.
	maxTabledMean     = 500
	maxTabledVariance = 1e5
	tail              = 1e-9 // probability left off the end of a table
)

// A Distribution is the negative binomial with a given mean and variance. Where the
// variance is not above the mean, it is that family's continuation: Poisson, then binomial.
type Distribution struct {
	cumulative []float64 // P(X ≤ k); empty where gamma stands in
	gamma      distuv.Gamma
}

// Set makes d the distribution with that mean and variance, reusing its memory.
func (d *Distribution) Set(mean, variance float64) {
	d.cumulative = d.cumulative[:0]
	mean = max(mean, tail)
	if variance < mean { // a binomial has a whole number of trials
		trials := max(math.Round(mean*mean/(mean-variance)), math.Ceil(mean))
		chance := min(mean/trials, 1-1e-6)
		mean, variance = trials*chance, trials*chance*(1-chance)
	}
	if mean > maxTabledMean || variance > maxTabledVariance {
		d.gamma = distuv.Gamma{Alpha: mean * mean / variance, Beta: mean / variance}
		return
	}
	// Panjer's recursion covers all three families: p(k+1)/p(k) = (a + b·k)/(k+1).
	b := 1 - mean/variance
	a := mean * (1 - b)
	p, sum := 1.0, 0.0
	for k := 0.0; p > 0 && (k <= mean || p > tail*sum*min(1, 1-b)); k++ {
		if p > 1e100 {
			scale(d.cumulative, 1/p)
			p, sum = 1, sum/p
		}
		sum += p
		d.cumulative = append(d.cumulative, sum)
		p *= (a + b*k) / (k + 1)
	}
	scale(d.cumulative, 1/sum)
	d.cumulative[len(d.cumulative)-1] = 1
}

func scale(values []float64, by float64) {
	for i := range values {
		values[i] *= by
	}
}

// CDF returns P(X ≤ y).
func (d *Distribution) CDF(y float64) float64 {
	switch y = math.Floor(y); {
	case y < 0:
		return 0
	case len(d.cumulative) == 0:
		return d.gamma.CDF(y + 0.5)
	case y < float64(len(d.cumulative)):
		return d.cumulative[int(y)]
	}
	return 1
}

// Quantile returns the least whole number k with P(X ≤ k) ≥ p, for 0 ≤ p < 1.
func (d *Distribution) Quantile(p float64) float64 {
	if len(d.cumulative) == 0 {
		return math.Round(d.gamma.Quantile(p))
	}
	return float64(sort.SearchFloat64s(d.cumulative, p))
}

// CRPS returns the integral over x of (P(X ≤ x) − [y ≤ x])².
func (d *Distribution) CRPS(y float64) float64 {
	if len(d.cumulative) == 0 {
		return d.gammaCRPS(y)
	}
	sum := max(-y, 0) + max(y-float64(len(d.cumulative)), 0)
	for k, below := range d.cumulative {
		before := min(max(y-float64(k), 0), 1) // the share of [k, k+1) that lies before y
		sum += before*below*below + (1-before)*(1-below)*(1-below)
	}
	return sum
}

// gammaCRPS is the closed form of Scheuerer and Möller (2015).
func (d *Distribution) gammaCRPS(y float64) float64 {
	shape, rate := d.gamma.Alpha, d.gamma.Beta
	next := distuv.Gamma{Alpha: shape + 1, Beta: rate}
	above, _ := math.Lgamma(shape + 0.5)
	below, _ := math.Lgamma(shape)
	return y*(2*d.gamma.CDF(y)-1) - shape/rate*(2*next.CDF(y)-1) - math.Exp(above-below)/math.SqrtPi/rate
}
