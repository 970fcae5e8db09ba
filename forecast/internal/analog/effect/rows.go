package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	blockSize = 6
	mostRows  = 10_000 // of one series: the latest
	// Effects drift, so a row this old, or seven seasons old, counts half as much as the last.
	halfWeightSteps = 600
)

// A problem is a regression of each row's departure from its local level.
type problem struct {
	method      Method
	columns     []Column
	inputs      [][]float64 // standardised
	known       int
	series      int // that were stacked, if any
	nonNegative bool

	steps      []int     // of each row, rising
	target     []float64 // in units of scale
	logs       []float64 // of the target, if factors are fitted to them
	deviations []float64 // from the local level
	recency    []float64
	scale      float64

	lag      int       // between the steps that share a level
	blocks   partition // a few such steps in a row
	groups   partition // the rows that share a level
	discount float64   // on a group's earlier rows, at each new one
	even     []float64 // the gains of rows of equal weight

	terms  []term
	design [][]float64 // [term][row]
	tried  int         // inputs
	among  int         // as in Series
}

// A partition numbers the part that each row belongs to.
type partition struct {
	of    []int
	count int
}

// newRows groups the observed steps by whichever lag makes them most alike.
func (m Method) newRows(columns []Column, s Series, known int) *problem {
	p := &problem{method: m, columns: columns, inputs: standardiseAll(columns, s.Inputs), known: known, nonNegative: true, discount: m.firstDiscount(), among: s.Among}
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
		if p.regroup(lag); p.enoughRows() {
			if scatter := p.scatter(); scatter < least {
				best, least = lag, scatter
			}
		}
	}
	p.regroup(best)
	return p
}

// free returns the rows that are left when each group has given one to its level.
func (p *problem) free() int { return len(p.target) - p.groups.count }

func (p *problem) enoughRows() bool { return 2*p.free() >= len(p.target) }

// scatter compares how far the rows lie from their levels under different lags.
func (p *problem) scatter() float64 {
	if p.method == Multiscale {
		return p.misfit(false, make([]float64, len(p.terms)))
	}
	return floats.Norm(p.deviations, 1) / math.Sqrt(float64(p.free()))
}

func (p *problem) regroup(lag int) {
	p.lag, p.blocks = lag, p.partition(lag, blockSize)
	if p.groups = p.blocks; p.method == Multiscale {
		p.groups = p.partition(lag, p.known)
	}
	p.setDiscount(p.discount)
}

func (p *problem) setDiscount(discount float64) {
	p.discount = discount
	p.even = p.gains(nil)
	p.deviations = p.centred(p.target)
}

// partition puts so many steps, a lag apart, in each part, counting back from the last known one.
func (p *problem) partition(lag, size int) partition {
	parts := partition{of: make([]int, len(p.steps))}
	if len(p.steps) == 0 {
		return parts
	}
	numbers := make([]int, p.known-p.steps[0]+lag) // one more than each part's
	for i, step := range p.steps {
		back := p.known - 1 - step
		key := back/(lag*size)*lag + back%lag
		if numbers[key] == 0 {
			parts.count++
			numbers[key] = parts.count
		}
		parts.of[i] = numbers[key] - 1
	}
	return parts
}

func (parts *partition) stack(other partition) {
	for _, part := range other.of {
		parts.of = append(parts.of, parts.count+part)
	}
	parts.count += other.count
}

// means returns the mean of x in each part.
func (parts partition) means(x []float64) []float64 {
	means, counts := make([]float64, parts.count), make([]float64, parts.count)
	for i, part := range parts.of {
		counts[part]++
		means[part] += 1 / counts[part] * (x[i] - means[part])
	}
	return means
}

// stack adds the rows of another series.
func (p *problem) stack(other *problem) {
	for j, t := range p.terms {
		p.design[j] = append(p.design[j], other.rowsOf(t)...)
	}
	p.series++
	p.blocks.stack(other.blocks)
	p.groups.stack(other.groups)
	p.target, p.deviations = append(p.target, other.target...), append(p.deviations, other.deviations...)
	p.recency, p.even = append(p.recency, other.recency...), append(p.even, other.even...)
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

// takeLogs has factors fitted by least squares on the logarithms, if the series keeps well away from
// zero. Its noise then mostly grows with its level, and a Poisson likelihood would let a few peaks decide.
func (p *problem) takeLogs() {
	if p.method == Multiscale && len(p.target) > 0 && floats.Min(p.target) > 0 {
		p.logs = make([]float64, len(p.target))
		for i, y := range p.target {
			p.logs[i] = math.Log(y)
		}
	}
}
