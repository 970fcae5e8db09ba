package effect

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// addLeadingTerm adds a past input at the lag where it explains most.
func (p *problem) addLeadingTerm(column int, seasons []int) {
	u := p.inputs[column][:p.known]
	t := term{column: column, means: []float64{stat.Mean(u[max(len(u)-usualSteps, 0):], nil)}}
	if p.method == Multiscale {
		t.lag = p.bestLag(u)
		if means := p.method.usual(u, p.shapedSeason(seasons)); len(means) > 1 { // or its season would fade too
			t.means, u = means, slices.Clone(u)
			subtractUsual(u, means)
		}
	} else {
		t.lag = p.bestShortLag(column)
	}
	if r := stat.Correlation(u[1:], u[:len(u)-1], nil); r > 0 {
		t.persistence = min(r, 1)
	}
	t.sd = stat.StdDev(u[max(len(u)-usualSteps, 0):], nil)
	p.addTerm(t)
}

func (p *problem) bestShortLag(column int) (best int) {
	const longest = 28
	most := -1.0
	for lag := 1; lag <= min(longest, max(p.known/8, 1)); lag++ {
		if explained := p.explainedBy(p.rowsOf(term{column: column, lag: lag})); explained > most {
			best, most = lag, explained
		}
	}
	return best
}

// lagEvidence is what a long lag needs beyond a short one, since there are so many more to try.
func lagEvidence(lag int) float64 { return 3 * math.Log(float64(lag)) }

// bestLag searches all lags up to half the rows' span, by cross-correlating the departures of the
// target and of the input from their local levels.
func (p *problem) bestLag(u []float64) int {
	if len(p.steps) < 4 {
		return 1
	}
	longest := (p.known - p.steps[0]) / 2
	first := max(p.steps[0]-longest, 0)
	x, y := make([]float64, p.known-first), make([]float64, p.known-first)
	for i := range x {
		if i >= p.lag { // as [problem.centred] would, but on every step
			x[i] = p.discount * (x[i-p.lag] + u[first+i] - u[first+i-p.lag])
		}
	}
	// A trend departs from its level by a constant, and a stray value would outweigh all others.
	deviations := clipped(p.deviations)
	mean := stat.Mean(deviations, nil)
	for i, step := range p.steps {
		y[step-first] = deviations[i] - mean
	}
	floats.AddConst(-stat.Mean(x, nil), x)
	carried := min(persistence(x)*persistence(y), 0.98)
	independent := float64(len(p.steps)) * (1 - carried) / (1 + carried)
	best, most := 1, math.Inf(-1)
	for lag, r := range correlations(x, y, longest) {
		overlap := 1 - float64(lag)/float64(len(x))
		if evidence := independent*overlap*r*r/max(1-r*r, 1e-9) - lagEvidence(lag); lag > 0 && evidence > most {
			best, most = lag, evidence
		}
	}
	return best
}

// clipped holds values to eight times their usual size.
func clipped(x []float64) []float64 {
	sizes := make([]float64, len(x))
	for i, value := range x {
		sizes[i] = math.Abs(value)
	}
	limit := 8 * positiveMedian(sizes)
	for i, value := range x {
		sizes[i] = min(max(value, -limit), limit)
	}
	return sizes
}

// correlations returns, for each lag from 0 to the longest, the correlation of y with x so many
// steps before, over the steps where they overlap. Both have a mean of zero and the same length.
func correlations(x, y []float64, longest int) []float64 {
	n, size := len(x), 1<<bits.Len(uint(len(x)+longest))
	fft, padded := fourier.NewFFT(size), make([]float64, size)
	copy(padded, x)
	spectrum := fft.Coefficients(nil, padded)
	copy(padded, y)
	for i, c := range fft.Coefficients(nil, padded) {
		spectrum[i] = c * cmplx.Conj(spectrum[i])
	}
	all := fft.Sequence(padded, spectrum)[:longest+1]
	xx, yy := floats.Dot(x, x), floats.Dot(y, y)
	least := 1e-6 * xx * yy // below it, what is left of the sums is rounding
	for lag := range all {
		if all[lag] /= float64(size) * math.Sqrt(xx*yy); !(xx*yy > least) {
			all[lag] = 0
		}
		xx, yy = xx-x[n-1-lag]*x[n-1-lag], yy-y[lag]*y[lag]
	}
	return all
}
