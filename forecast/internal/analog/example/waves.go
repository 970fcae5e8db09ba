package example

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A wave is a sinusoid of constant amplitude: the real part of amplitude·exp(i·frequency·step).
type wave struct {
	frequency float64
	amplitude complex128
}

// waves are the sharp lines of a series' spectrum. Analogs can follow one cycle, but of two at odd
// lengths no past step repeats both, so these are fitted and taken out.
type waves struct {
	sinusoids []wave
	origin    int // the step from which they count
}

func (w waves) at(step int) (sum float64) {
	for _, line := range w.sinusoids {
		sum += real(line.amplitude * cmplx.Rect(1, line.frequency*float64(step-w.origin)))
	}
	return sum
}

// addTo adds the wave, times a sign, to steps that count from 0.
func (w wave) addTo(x []float64, sign float64) {
	z, turn := w.amplitude*complex(sign, 0), cmplx.Rect(1, w.frequency)
	for t := range x {
		x[t], z = x[t]+real(z), z*turn
	}
}

// project returns the wave of a frequency that is in x.
func project(x []float64, frequency float64) wave {
	var sum complex128
	z, turn := complex(1, 0), cmplx.Rect(1, -frequency)
	for _, y := range x {
		sum, z = sum+complex(y, 0)*z, z*turn
	}
	return wave{frequency, sum * complex(2/float64(len(x)), 0)}
}

// strongestNear returns the highest wave near a frequency, by parabolas through ever nearer ones.
func strongestNear(x []float64, frequency float64) wave {
	for step := 1.5 / float64(len(x)); step > 0.1/float64(len(x)); step /= 3 {
		size := func(by float64) float64 { return cmplx.Abs(project(x, frequency+by).amplitude) }
		if before, at, after := size(-step), size(0), size(step); 2*at > before+after {
			frequency += step * clamp((after-before)/(2*(2*at-before-after)), -2, 2)
		}
	}
	return project(x, frequency)
}

// sharpestLine returns the frequency of the highest peak that stands far above the spectrum around it, or 0.
func sharpestLine(x []float64) float64 {
	const leastRepeats, around, clearly = 3.5, 12, 16
	power := periodogram(x)
	perLine := 2 * float64(len(power)-1) / float64(len(x)) // bins, since x was padded
	best, reach := 0, int(around*perLine)
	for i := int(leastRepeats * perLine); i < len(power)-1-int(perLine); i++ {
		if power[i] <= power[i-1] || power[i] < power[i+1] || best > 0 && power[i] < power[best] {
			continue
		}
		// Both sides are equally wide, so that a falling spectrum is not taken for a peak.
		side := min(reach, i-1, len(power)-1-i)
		near, farBelow := power[i-side:i+side+1], 0
		for _, p := range near {
			farBelow += arith.OneIf[int](power[i] > clearly*p)
		}
		if farBelow > side && power[i] > 3*stat.Mean(near, nil) { // the first says so of their median
			best = i
		}
	}
	return math.Pi * float64(best) / float64(len(power)-1)
}

// findWaves returns no sinusoids unless there are several, and they explain much of the variance at
// their own frequencies and above.
func findWaves(values []float64, seasons Seasons) waves {
	const mostLines, leastSteps, leastShare, rounding = 8, 40, 0.35, 1e-4
	w := waves{origin: max(len(values)-cycleSteps, 0)}
	if values = values[w.origin:]; len(values) < leastSteps {
		return waves{}
	}
	season := 0
	for _, lag := range seasons.Lags() {
		if 3*lag <= len(values) {
			season = lag
		}
	}
	x, unit := remainder(values, season)
	for len(w.sinusoids) < mostLines && floats.Norm(x, 1) > rounding*float64(len(x)) {
		frequency := sharpestLine(x)
		if frequency == 0 {
			break
		}
		w.sinusoids = append(w.sinusoids, strongestNear(x, frequency))
		w.sinusoids[len(w.sinusoids)-1].addTo(x, -1)
	}
	if len(w.sinusoids) < 2 {
		return waves{}
	}
	held, slowest := 0.0, math.Pi
	for i, line := range w.sinusoids { // refit each with the others removed
		line.addTo(x, 1)
		line = strongestNear(x, line.frequency)
		line.addTo(x, -1)
		held, slowest = held+math.Pow(cmplx.Abs(line.amplitude), 2)/2, min(slowest, line.frequency)
		w.sinusoids[i] = wave{line.frequency, line.amplitude * complex(unit, 0)}
	}
	power := periodogram(x)
	left := floats.Sum(power[max(int(slowest/math.Pi/2*float64(len(power))), 0):]) / float64(len(power)*len(x))
	if !(held > leastShare*(held+left)) {
		return waves{}
	}
	return w
}

// takeOutWaves makes or extends the history of what the waves leave.
func (h *History) takeOutWaves() {
	var left []float64
	if h.withoutWaves != nil {
		left = h.withoutWaves.Values
	}
	left = slices.Grow(left, len(h.adjusted)-len(left))
	for t := len(left); t < len(h.adjusted); t++ {
		if left = append(left, math.NaN()); h.observed[t] {
			left[t] = h.adjusted[t] - h.waves.at(t)
		}
	}
	if h.withoutWaves == nil {
		h.withoutWaves = summed(Series{Layout: h.Layout, Values: left, Seasons: h.Seasons, Calendar: h.Calendar}, h.fitted)
	} else {
		h.withoutWaves.Extend(left)
	}
}

// withoutWaves returns a function that adds a view of what the waves leave, with them put back at the target.
func withoutWaves(add func(*builder)) func(*builder) {
	return func(b *builder) {
		if whole := b.History; whole.withoutWaves != nil && !b.full() {
			before := b.position
			b.History, b.waveAtTarget, b.zeros = whole.withoutWaves, whole.waves.at(b.target), 0
			b.setSeasonalMean()
			add(b)
			b.History, b.waveAtTarget, b.position = whole, 0, before
		}
	}
}

func (b *builder) addSeasonOrStride() {
	if b.season > 0 && b.length() > 3*b.season {
		b.addSeason(b.Seasons.Short)
	} else {
		b.addStride()
	}
}
