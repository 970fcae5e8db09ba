package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// errorParts splits each step's standardised error in three: noise of its own, a level that
// wanders, and a bias, such as a misjudged trend, that all steps share. Past errors show the first
// two even where the history is too short for a whole horizon, and the bias is the rest.
type errorParts []struct {
	noise, level, bias float64 // sds, whose squares add up to 1
	carry              float64 // the correlation of the level with the step before's
}

// errorParts reports false if no past error was measured.
func (p Prediction) errorParts() (errorParts, bool) {
	if p.Past == nil || p.Past.typical() == 0 {
		return nil, false
	}
	steps := len(p.Mean)
	sums := make([]float64, steps+1)
	for step := range steps {
		sums[step+1] = sums[step] + p.Variance(step)
	}
	// A season's ups and downs in the variance say nothing of how errors move together.
	smooth := func(step int) float64 {
		from, to := max(step-p.Past.Season/2, 0), min(step+1+p.Past.Season/2, steps)
		return (sums[to] - sums[from]) / float64(to-from)
	}
	first := min(max(p.Past.Season, 4), steps)
	noise, walk := p.Past.roughness(first)
	noise, walk = noise*sums[first]/float64(first), walk*sums[first]/float64(first)
	leastBias := 1 / float64(min(1+p.Past.span(), 100)) // a level is known from so many values at best
	parts := make(errorParts, steps)
	for step := range parts {
		part, variance := &parts[step], max(smooth(step), math.SmallestNonzeroFloat64)
		own := min(noise/variance, 1-leastBias)
		level := min(walk*float64(step+1)/variance, 1-leastBias-own)
		part.noise, part.level, part.bias = math.Sqrt(own), math.Sqrt(level), math.Sqrt(1-own-level)
		if step > 0 && level > 0 {
			part.carry = math.Sqrt(max(1-walk/variance/level, 0))
		}
	}
	return parts, true
}

func (parts errorParts) draw(random *rand.Rand) []float64 {
	path, level, bias := make([]float64, len(parts)), 0.0, random.NormFloat64()
	for step, part := range parts {
		if part.level > 0 {
			level = part.carry*level + math.Sqrt(1-part.carry*part.carry)*random.NormFloat64()
		}
		path[step] = part.noise*random.NormFloat64() + part.level*level + part.bias*bias
	}
	return path
}

// sumVariance returns the variance of the sum of the first steps, given their sds.
func (parts errorParts) sumVariance(sds []float64) (variance float64) {
	var carried, bias float64 // carried is how much a step's level moves the sum, through the later steps too
	for step := len(sds) - 1; step >= 0; step-- {
		part, sd := parts[step], sds[step]
		carried, bias = carried+sd*part.level, bias+sd*part.bias
		variance += sd*sd*part.noise*part.noise + carried*carried*(1-part.carry*part.carry)
		carried *= part.carry
	}
	return variance + bias*bias
}

// roughness returns the variances of the noise in the errors, and of the steps of the random walk
// beneath it, over the mean variance that the model expected at its first leads. The mean squared
// change of an error over a lag is twice the first, plus the lag times the second.
func (p *Past) roughness(leads int) (noise, walk float64) {
	typical, clipped := p.typical(), make([]float64, len(p.Errors))
	var expected, count float64
	for i := range clipped {
		if clipped[i] = p.clipped(i, typical); i%p.Steps < leads && !math.IsNaN(clipped[i]) {
			expected, count = expected+p.Variances[i], count+1
		}
	}
	variogram := func(lag int) float64 {
		var squares []float64
		for i := lag; i < len(clipped); i++ {
			if change := clipped[i] - clipped[i-lag]; i%p.Steps >= lag && !math.IsNaN(change) {
				squares = append(squares, change*change)
			}
		}
		return floats.Sum(squares) / float64(len(squares)) / (expected / count)
	}
	far := max(min(p.Steps, p.span())/4, 2)
	one, two := variogram(1), variogram(2)
	if !(one+two < math.Inf(1)) {
		return 1, 0
	}
	// A long lag tells a weak walk from noise. A strong one shows at once, beyond the sampling error.
	walk = max(two-one-2*one/math.Sqrt(float64(p.span())), 0)
	if slow := (variogram(far) - one) / float64(far-1); slow > walk {
		walk = slow
	}
	walk = min(walk, one)
	return (one - walk) / 2, walk
}

// span returns how many steps of the series the errors cover.
func (p *Past) span() int {
	last := len(p.Errors) - 1
	for last > 0 && math.IsNaN(p.Errors[last]) {
		last--
	}
	return p.Nearest + last/p.Steps*p.Stride
}
