package example

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	cycleSteps = 4096 // searched: the latest
	// A cycle's autocorrelation is at least leastLikeness, and leastRise above that of a shorter lag.
	leastLikeness, leastRise = 0.2, 0.25
)

// findCycle returns the length of a cycle other than the known seasons, or 0. It also reports
// whether the cycle is beyond what chance gives in so many steps.
func findCycle(values []float64, seasons Seasons) (cycle float64, certain bool) {
	values = values[max(len(values)-cycleSteps, 0):]
	if len(values) < 24 {
		return 0, false
	}
	x, _ := remainder(values, int(math.Round(seasons.Short)))
	likeness := autocorrelation(x)
	rises, lowest := make([]float64, len(likeness)), 1.0
	for lag := 1; lag < len(likeness)-1; lag++ {
		r := likeness[lag]
		if lowest = min(lowest, r); r >= leastLikeness && r >= likeness[lag-1] && r >= likeness[lag+1] {
			rises[lag] = r - lowest
		}
	}
	best := floats.Max(rises)
	if !(best > leastRise) {
		return 0, false
	}
	// A multiple of the cycle may be a little better by chance.
	lag := slices.IndexFunc(rises, func(rise float64) bool { return rise >= 0.88*best })
	cycle = sharpen(likeness, lag)
	for _, season := range []float64{seasons.Short, seasons.Long, seasons.Given} {
		if math.Abs(cycle-season) <= 0.03*season {
			return 0, false
		}
	}
	return cycle, likeness[lag]*math.Sqrt(float64(len(values))) > 3
}

// standardise centres x, holds its outliers in, and returns the unit that it is then in: about its mean deviation.
func standardise(x []float64) (unit float64) {
	const rounds, wildest = 3, 6
	unit = 1
	for range rounds {
		floats.AddConst(-stat.Mean(x, nil), x)
		size := floats.Norm(x, 1) / float64(len(x))
		for t := range x {
			x[t] = clamp(x[t]/(size+math.SmallestNonzeroFloat64), -wildest, wildest)
		}
		unit *= size
	}
	return unit
}

// remainder returns values without their outliers, their line and their season, and the unit that they are then in.
func remainder(values []float64, season int) (x []float64, unit float64) {
	x = slices.Clone(values)
	unit = standardise(x)
	times := floats.Span(make([]float64, len(x)), -1, 1)
	floats.AddScaled(x, -floats.Dot(x, times)/floats.Dot(times, times), times)
	if season < 2 || 3*season > len(x) {
		season = 1
	}
	for phase := range season {
		var sum, count float64
		for t := phase; t < len(x); t += season {
			sum, count = sum+x[t], count+1
		}
		for t := phase; t < len(x); t += season {
			x[t] -= sum / count
		}
	}
	return x, unit
}

// transforms keeps an FFT of each power of two, which is costly to set up.
var transforms [16]sync.Pool

// squaredSpectrum returns that of x, padded with zeros to allow for so many lags, and the FFT that
// made it, which the caller puts back.
func squaredSpectrum(x []float64, lags int) (spectrum []complex128, fft *fourier.FFT, pool *sync.Pool) {
	power := bits.Len(uint(len(x) + lags - 1))
	pool = &transforms[power]
	fft, ok := pool.Get().(*fourier.FFT)
	if !ok {
		fft = fourier.NewFFT(1 << power)
	}
	spectrum = fft.Coefficients(nil, slices.Concat(x, make([]float64, fft.Len()-len(x))))
	for i, c := range spectrum {
		spectrum[i] = complex(real(c)*real(c)+imag(c)*imag(c), 0)
	}
	return spectrum, fft, pool
}

// periodogram returns the power of x at even steps of frequency, from 0 to π.
func periodogram(x []float64) []float64 {
	spectrum, fft, pool := squaredSpectrum(x, 2*len(x)/5)
	pool.Put(fft)
	power := make([]float64, len(spectrum))
	for i, c := range spectrum {
		power[i] = real(c)
	}
	return power
}

// autocorrelation reaches to lags of two fifths of the length. It is 0 where x is only rounding.
func autocorrelation(x []float64) []float64 {
	lags := 2 * len(x) / 5
	spectrum, fft, pool := squaredSpectrum(x, lags)
	defer pool.Put(fft)
	likeness := fft.Sequence(nil, spectrum)[:lags]
	floats.Scale(1/(likeness[0]+1e-6), likeness)
	return likeness
}

// sharpen finds a peak's place to a fraction of a step, by following it to its multiples.
func sharpen(likeness []float64, lag int) float64 {
	top := func(at int) float64 {
		before, after := likeness[at-1]-likeness[at], likeness[at+1]-likeness[at]
		if before > 0 || after > 0 || before+after == 0 {
			return float64(at)
		}
		return float64(at) + (before-after)/(before+after)/2
	}
	cycle, multiple, reach := top(lag), 1.0, max(lag/16, 1)
	for k := 2.0; k <= 16; k *= 2 {
		from := int(math.Round(k*cycle)) - reach
		if from+2*reach+2 > len(likeness) {
			break
		}
		at := from + floats.MaxIdx(likeness[from:from+2*reach+1])
		if likeness[at] < likeness[lag]/2 {
			break
		}
		cycle, multiple = top(at)/k, k
	}
	if whole := math.Round(cycle); math.Abs(cycle-whole)*multiple < 0.35 {
		return whole
	}
	return cycle
}
