package predictive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// A Member is one of the series that a sum adds up.
type Member struct {
	ID string
	Prediction
}

// MeanRange returns the least and the greatest mean to which a step may be moved. They stop short of
// the bounds, where no spread would be left.
func (p Prediction) MeanRange(step int) (low, high float64) {
	const kept = 0.25
	least, most := p.bounds()
	mean := p.Mean[step]
	if p.isClosed(step) || p.Knots != nil { // a running total that was moved might fall
		return mean, mean
	}
	return mean - (1-kept)*(mean-least), mean + min((1-kept)*(most-mean), (1/kept-1)*(mean-least))
}

// Move gives a step of a settled prediction another mean, within its range. The distribution is
// stretched from its floor, or shifted if it has none. Where that is all, a quantile q becomes
// offset + factor·q, and exact is true.
func (p Prediction) Move(step int, mean float64) (offset, factor float64, exact bool) {
	if p.Location == nil {
		p.Location, p.Scale = slices.Clone(p.Mean), p.sds(len(p.Mean))
	}
	least, most := p.bounds()
	offset, factor = mean-p.Mean[step], 1
	if !math.IsInf(least, -1) {
		factor = (mean - least) / (p.Mean[step] - least)
		offset = least * (1 - factor)
	}
	variance := p.Variance(step) * factor * factor
	p.Location[step], p.Scale[step] = offset+factor*p.Location[step], factor*p.Scale[step]
	if p.Lifts != nil {
		p.Lifts[step] *= factor
	}
	if exact = !p.Whole() && math.IsInf(most, 1); !exact {
		variance = p.shiftToMean(step, mean+p.lift(step, step+1))
	}
	p.Mean[step] = mean
	p.SetVariance(step, variance)
	return offset, factor, exact
}

// shiftToMean shifts a step's shape until it has a mean once it is cut, and returns its variance then.
func (p Prediction) shiftToMean(step int, wanted float64) float64 {
	const mostTries, tolerance = 30, 1e-7
	slope := 1.0
	mean, variance := p.At(step).Moments()
	for try := 0; try < mostTries && math.Abs(wanted-mean) > tolerance*p.Scale[step]; try++ {
		shift, before := min(max((wanted-mean)/slope, -p.Scale[step]), p.Scale[step]), mean
		p.Location[step] += shift
		mean, variance = p.At(step).Moments()
		slope = max((mean-before)/shift, 1e-3)
	}
	return variance
}

// underCap moves and stretches a step's shape so that, cut at its cap, it has a mean, and as much
// of the variance that it has uncut as the bounds allow. It returns the distribution then.
func (p Prediction) underCap(step int, mean float64) distribution.Distribution {
	const mostTries, tolerance = 8, 0.01
	d := p.At(step)
	uncut := d
	uncut.Cap = math.Inf(1)
	free, wanted := uncut.Moments()
	if cut, _ := d.Moments(); cut == free {
		return d
	}
	if mean >= d.Cap {
		p.Location[step], p.Scale[step] = d.Cap, 0
		return p.At(step)
	}
	// Only values that all lie on the bounds have twice this variance (Bhatia and Davis, 2000).
	if most := (mean - d.Floor) * (d.Cap - mean) / 2; wanted > most {
		p.Scale[step], wanted = p.Scale[step]*math.Sqrt(most/wanted), most
	}
	for try := 0; ; try++ {
		variance := p.shiftToMean(step, mean)
		if try == mostTries || variance == 0 || variance > (1-tolerance)*wanted {
			return p.At(step)
		}
		p.Scale[step] *= min(math.Sqrt(wanted/variance), 2)
	}
}

// onlyOpen returns the member of a sum that is alone in being open at any of some steps. The sum is then that member.
func (f *Form) onlyOpen(from, to int) (only Prediction, ok bool) {
	for _, m := range f.Members {
		if m.Closed == nil || slices.Contains(m.Closed[from:to], false) {
			if ok {
				return Prediction{}, false
			}
			only, ok = m.Prediction, true
		}
	}
	return only, ok
}

// DropCurve makes a step Gaussian, if it had a shape of its own.
func (f *Form) DropCurve(step int) {
	if f.Curves != nil {
		f.Curves.Set(step, make([]float64, len(f.Curves.Shares)), 0, 0)
	}
}

// SetSum makes a settled prediction that of the sum of some members, with these means and
// variances. It keeps its shape, and takes its bounds from theirs.
func (p Prediction) SetSum(members []Member, means, variances []float64) {
	form := *p.Form
	form.KeepMoments, form.KeepMean, form.Location, form.Scale, form.Closed, form.Floor, form.Cap = true, true, nil, nil, nil, 0, 0
	form.Lifts, form.Dormant, form.Last, form.Running, form.Knots = nil, false, 0, nil, nil
	for _, m := range members {
		form.Last += m.Last
		least, most := m.bounds()
		if m.Closed != nil { // it is 0 at some steps
			least, most = min(least, 0), max(most, 0)
		}
		form.Floor, form.Cap = form.Floor+least, form.Cap+most
		form.Rounded, form.NegativeBinomial = form.Rounded && m.Whole(), form.NegativeBinomial && m.Whole()
	}
	*p.Form = form
	// A sum with a running total in it is read off its paths too, if those hold the shocks that its members share.
	if slices.ContainsFunc(members, func(m Member) bool { return m.Running != nil }) &&
		!slices.ContainsFunc(members, func(m Member) bool { return m.Running == nil && m.Past == nil }) {
		p.Members, p.NegativeBinomial = members, false
		p.describeSamples()
		copy(p.Mean, means)
		return
	}
	for step, mean := range means {
		_, correction := p.shape(step).Moments()
		p.Mean[step] = mean
		p.SetVariance(step, variances[step]/correction)
		if !slices.ContainsFunc(members, func(m Member) bool { return !m.isClosed(step) }) {
			p.Close(step)
		}
	}
	p.Settle(func(int, distribution.Distribution) {})
	p.Members = members
	copy(p.Mean, means)
	for step := range means {
		if only, ok := p.onlyOpen(step, step+1); ok {
			p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = only.VarDropout[step], only.VarMembers[step], only.VarNoise[step]
		}
	}
}

// sumOfSamples returns the paths of a sum, which are the sums of its members'.
func (p Prediction) sumOfSamples(n int) [][]float64 {
	paths := p.Members[0].Samples(n)
	for _, m := range p.Members[1:] {
		for i, path := range m.Samples(n) {
			floats.Add(paths[i], path)
		}
	}
	return paths
}

// TotalOfMembers is [Prediction.Total] for a sum whose members each add up their own number of
// steps, at most longest. Its variance is the share of the longest total's that past errors show.
func (p Prediction) TotalOfMembers(steps func(id string) int, longest int) Prediction {
	total := p.Total(longest)
	total.Location, total.Scale, total.Lifts, total.Knots = nil, nil, nil, nil // it is settled anew
	var mean, floor, most, partial, whole float64
	var partials, wholes []float64 // [cutoff]: sums of errors
	for _, m := range p.Members {
		own := m.Total(steps(m.ID))
		mean, partial, whole = mean+own.Mean[0], partial+own.Variance(0), whole+m.Total(longest).Variance(0)
		if !own.isClosed(0) { // a closed total has no bounds of its own
			floor, most = floor+own.Floor, most+own.Cap
		}
		if m.Past == nil {
			continue
		}
		if partials == nil {
			partials, wholes = make([]float64, len(m.Past.Errors)/m.Past.Steps), make([]float64, len(m.Past.Errors)/m.Past.Steps)
		}
		for i, e := range m.Past.Errors {
			if cutoff, step := i/m.Past.Steps, i%m.Past.Steps; step < longest && !math.IsNaN(e) {
				if wholes[cutoff] += e; step < steps(m.ID) {
					partials[cutoff] += e
				}
			}
		}
	}
	if squares := floats.Dot(wholes, wholes); squares > 0 {
		partial, whole = floats.Dot(partials, partials), squares
	}
	if total.Mean[0], total.Floor, total.Cap = mean, floor, most; whole > 0 {
		total.SetVariance(0, total.Variance(0)*partial/whole)
	}
	return total
}
