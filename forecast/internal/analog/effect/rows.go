package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	groupSize = 6
	mostRows  = 10_000 // of one series: the latest
	// Effects drift, so a row this old, or seven seasons old, counts half as much as the last.
	halfWeightSteps = 600
)

// A problem is a regression with one free level for each group of rows.
type problem struct {
	inputs      [][]float64
	known       int
	lag         int // between the steps of a group
	nonNegative bool

	steps      []int // of each row, rising
	group      []int
	groups     int
	target     []float64 // in units of scale
	deviations []float64 // from the group's mean
	recency    []float64
	even       []float64 // the shares of rows of equal weight
	scale      float64

	terms  []term
	design [][]float64 // [term][row]
	tried  int         // inputs
}

// newRows groups the observed steps by whichever lag makes them most alike.
func newRows(columns []Column, s Series, known int) *problem {
	p := &problem{inputs: standardiseAll(columns, s.Inputs), known: known, nonNegative: true}
	memory := float64(halfWeightSteps)
	if len(s.Seasons) > 0 {
		memory = max(memory, 7*float64(s.Seasons[0]))
	}
	for step := max(known-mostRows, 0); step < known; step++ {
		if y := s.Values[step]; !math.IsNaN(y) {
			p.steps, p.target, p.nonNegative = append(p.steps, step), append(p.target, y), p.nonNegative && y >= 0
			p.recency = append(p.recency, 1/(1+float64(known-step)/memory))
		}
	}
	p.scale = positiveOr1(floats.Norm(p.target, 1) / float64(len(p.target)))
	floats.Scale(1/p.scale, p.target)
	best, least := 1, math.Inf(1)
	for _, lag := range slices.Concat([]int{1}, s.Seasons) {
		p.regroup(lag)
		if free := len(p.steps) - p.groups; 2*free >= len(p.steps) {
			if scatter := floats.Norm(p.deviations, 1) / math.Sqrt(float64(free)); scatter < least {
				best, least = lag, scatter
			}
		}
	}
	p.regroup(best)
	return p
}

func (p *problem) regroup(lag int) {
	p.lag, p.group, p.groups = lag, make([]int, len(p.steps)), 0
	if len(p.steps) == 0 {
		return
	}
	numbers := make([]int, p.known-p.steps[0]+lag) // one more than each group's
	for i, step := range p.steps {
		back := p.known - 1 - step
		key := back/(lag*groupSize)*lag + back%lag
		if numbers[key] == 0 {
			p.groups++
			numbers[key] = p.groups
		}
		p.group[i] = numbers[key] - 1
	}
	p.even = p.shares(nil)
	p.deviations = p.centred(p.target)
}

// stack adds the rows of another series.
func (p *problem) stack(other *problem) {
	for j, t := range p.terms {
		p.design[j] = append(p.design[j], other.rowsOf(t)...)
	}
	for _, g := range other.group {
		p.group = append(p.group, p.groups+g)
	}
	p.groups += other.groups
	p.target, p.deviations = append(p.target, other.target...), append(p.deviations, other.deviations...)
	p.recency, p.even = append(p.recency, other.recency...), append(p.even, other.even...)
}

// shares returns each row's weight over that of its group up to it. Nil weights are equal.
func (p *problem) shares(weights []float64) []float64 {
	shares, totals := make([]float64, len(p.group)), make([]float64, p.groups)
	for i, g := range p.group {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		if totals[g] += weight; totals[g] > 0 {
			shares[i] = weight / totals[g]
		}
	}
	return shares
}

// means returns the mean of x in each group, as a running one, so that equal values leave exactly nothing.
func (p *problem) means(x, shares []float64) []float64 {
	means := make([]float64, p.groups)
	for i, g := range p.group {
		means[g] += shares[i] * (x[i] - means[g])
	}
	return means
}

func (p *problem) centred(x []float64) []float64 {
	return p.centreInto(make([]float64, len(x)), x, p.even)
}

func (p *problem) centreInto(centred, x, shares []float64) []float64 {
	means := p.means(x, shares)
	for i, g := range p.group {
		centred[i] = x[i] - means[g]
	}
	return centred
}

// persistence returns the correlation of x with the row before, or 0 if it is negative.
func persistence(x []float64) float64 {
	if lagged := floats.Dot(x[1:], x[:len(x)-1]); lagged > 0 {
		return lagged / floats.Dot(x, x)
	}
	return 0
}

// positiveMedian is 0 if no value is positive.
func positiveMedian(x []float64) float64 {
	x = slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return !(v > 0) })
	if slices.Sort(x); len(x) == 0 {
		return 0
	}
	return stat.Quantile(0.5, stat.Empirical, x, nil)
}
