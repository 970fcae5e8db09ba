package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The methods differ in a row's local level. Under Neighbours it is the mean of the row's block, so
// a change that falls between two blocks is never seen. Under Multiscale it is the exponentially
// smoothed mean of all rows so far in the same place of a season, with the discount that
// forecasts best. A steady level then shows what an input does over a long time.

// discounts are those that Multiscale tries. The first remembers about as much as a block.
var discounts = [...]float64{0.7, 0.88, 0.96, 0.99}

func (m Method) firstDiscount() float64 {
	if m == Multiscale {
		return discounts[0]
	}
	return 1
}

// gains returns each row's weight over that of its group up to it. Nil weights are equal.
func (p *problem) gains(weights []float64) []float64 {
	gains, totals := make([]float64, len(p.target)), make([]float64, p.groups.count)
	for i, g := range p.groups.of {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		if totals[g] = p.discount*totals[g] + weight; totals[g] > 0 {
			gains[i] = weight / totals[g]
		}
	}
	return gains
}

// levelsInto sets the local level of x at each row, the row included. It is a running mean, so
// that equal values leave exactly nothing.
func (p *problem) levelsInto(levels, x, gains []float64) []float64 {
	means := make([]float64, p.groups.count)
	for i, g := range p.groups.of {
		means[g] += gains[i] * (x[i] - means[g])
		levels[i] = means[g]
	}
	if p.method == Neighbours {
		for i, g := range p.groups.of {
			levels[i] = means[g]
		}
	}
	return levels
}

func (p *problem) levels(x []float64) []float64 {
	return p.levelsInto(make([]float64, len(x)), x, p.even)
}

func (p *problem) centreInto(centred, x, gains []float64) []float64 {
	return floats.SubTo(centred, x, p.levelsInto(centred, x, gains))
}

func (p *problem) centred(x []float64) []float64 {
	return p.centreInto(make([]float64, len(x)), x, p.even)
}

// chance is about the share by which two misfits may differ through noise alone.
func (p *problem) chance() float64 { return 1 / math.Sqrt(float64(len(p.target)/max(p.series, 1)+1)) }

// chooseLevel takes the lag under which a solution forecasts best, and the longest memory that is
// about as good as any, and reports whether they changed. It comes after a first solution, since
// until then a slow input looks like a level that wanders. Without seasons the lag stays.
func (p *problem) chooseLevel(s solution, seasons []int) bool {
	firstLag, firstDiscount, adjusted := p.lag, p.discount, p.adjust(s.multiplies, s.coefficients)
	misfits := func() (all []float64) {
		for _, p.discount = range discounts {
			all = append(all, p.forecastError(adjusted))
		}
		return all
	}
	bestLag, best := p.lag, misfits()
	for _, lag := range slices.Concat([]int{1}, seasons) {
		if seasons == nil || lag == firstLag {
			continue
		}
		if p.groups = p.partition(lag, p.known); p.enoughRows() {
			if other := misfits(); floats.Min(other) < floats.Min(best) {
				bestLag, best = lag, other
			}
		}
	}
	p.discount = firstDiscount
	for i, misfit := range best {
		if misfit <= (1+p.chance())*floats.Min(best) {
			p.discount = discounts[i]
		}
	}
	if seasons != nil {
		p.regroup(bestLag)
	} else {
		p.setDiscount(p.discount)
	}
	return bestLag != firstLag || p.discount != firstDiscount
}

// An adjustment is the target without its effects: target = values·factors + an effect that adds.
type adjustment struct {
	values, factors []float64
	trend           []float64 // is still in the values
	multiplies      bool
}

func (p *problem) adjust(multiplies bool, coefficients []float64) adjustment {
	a := adjustment{values: p.combine(coefficients), factors: make([]float64, len(p.target)), trend: make([]float64, len(p.target)), multiplies: multiplies}
	if j := slices.IndexFunc(p.terms, func(t term) bool { return t.shape == drift && t.pattern == nil }); j >= 0 {
		floats.Sub(a.values, floats.ScaleTo(a.trend, coefficients[j], p.design[j]))
	}
	mean := floats.Sum(a.values) / float64(len(a.values))
	for i, effect := range a.values {
		if a.values[i], a.factors[i] = p.target[i]-effect, 1; multiplies {
			a.factors[i] = boundedExp(effect - mean)
			a.values[i] = p.target[i] / a.factors[i]
		}
	}
	return a
}

func boundedExp(x float64) float64 { return math.Exp(min(max(x, -30), 30)) }

// forecastError is the mean absolute error of forecasting each row from the earlier ones of its group.
func (p *problem) forecastError(a adjustment) float64 {
	type state struct{ level, trend, weight float64 }
	states, sum, count := make([]state, p.groups.count), 0.0, 0.0
	for i, g := range p.groups.of {
		s := &states[g]
		if s.weight > 0 {
			level, rise := s.level, a.trend[i]-s.trend
			if !a.multiplies {
				level += rise
			} else if rise != 0 {
				level *= boundedExp(rise)
			}
			sum, count = sum+math.Abs(a.values[i]-level)*a.factors[i], count+1
		}
		if a.factors[i] >= LeastFactor {
			s.weight = p.discount*s.weight + 1
			s.level, s.trend = s.level+(a.values[i]-s.level)/s.weight, s.trend+(a.trend[i]-s.trend)/s.weight
		}
	}
	return sum / max(count, 1)
}

// misfit is the error of carrying the other rows of its group to each row, as the network would.
// It counts the noise that a large factor takes from a small one.
func (p *problem) misfit(multiplies bool, coefficients []float64) (sum float64) {
	if p.method == Multiscale {
		return p.forecastError(p.adjust(multiplies, coefficients))
	}
	effects := p.centred(p.combine(coefficients))
	adjusted, seen := make([]float64, len(effects)), make([]float64, len(effects))
	totals, counts := make([]float64, p.groups.count), make([]float64, p.groups.count)
	for i, g := range p.groups.of {
		if adjusted[i], seen[i] = p.target[i]-effects[i], 1; multiplies {
			effects[i] = boundedExp(effects[i])
			if adjusted[i] = p.target[i] / effects[i]; effects[i] < LeastFactor {
				adjusted[i], seen[i] = 0, 0
			}
		}
		totals[g], counts[g] = totals[g]+adjusted[i], counts[g]+seen[i]
	}
	for i, g := range p.groups.of {
		if others := counts[g] - seen[i]; others > 0 {
			level := (totals[g] - adjusted[i]) / others
			fitted := level + effects[i]
			if multiplies {
				fitted = level * effects[i]
			}
			sum += math.Abs(p.target[i] - fitted)
		}
	}
	return sum
}

// fitted returns each row's value under its local level and the effects. Under Multiscale it also
// returns the row's gain in that level.
func (p *problem) fitted(multiplies bool, target, effects []float64) (fitted, gains []float64) {
	if multiplies && p.method == Multiscale {
		return p.smoothedUnderFactors(effects)
	}
	fitted, levels := p.centred(effects), p.levels(target)
	if !multiplies {
		floats.Add(fitted, levels)
		return fitted, p.even
	}
	for i, x := range fitted {
		fitted[i] = boundedExp(x)
	}
	floats.Div(levels, p.levels(fitted))
	floats.Mul(fitted, levels)
	return fitted, p.even
}

// smoothedUnderFactors gives each row its factor's share of the discounted total of its group.
// Factors are taken relative to the latest, so that a long trend cannot overflow.
func (p *problem) smoothedUnderFactors(effects []float64) (fitted, gains []float64) {
	type state struct{ total, factors, effect float64 }
	fitted, gains = make([]float64, len(effects)), make([]float64, len(effects))
	states := make([]state, p.groups.count)
	for i, g := range p.groups.of {
		s := &states[g]
		*s = state{p.discount*s.total + p.target[i], min(p.discount*s.factors*boundedExp(s.effect-effects[i]), 1e100) + 1, effects[i]}
		gains[i] = 1 / s.factors
		fitted[i] = gains[i] * s.total
	}
	return fitted, gains
}
