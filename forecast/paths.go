package forecast

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/count"
)

// A pathModel says how a forecast's errors move together along the horizon: as held-out
// errors did, or without any as a random walk does that takes a step every lag steps.
// With a lag of 0 they are independent.
type pathModel struct {
	errors     *conformal.Errors
	lag        int
	calibrated bool
	seed       uint64
}

// measured reports whether held-out errors show the correlation between steps.
func (m pathModel) measured() bool { return m.errors != nil && len(m.errors.Factor()) > 0 }

// carry returns the correlation of a step's error with the one a lag before, in the random walk.
func (f Forecast) carry(step int) float64 {
	earlier := step - f.paths.lag
	if f.paths.lag == 0 || earlier < 0 || f.variance(step) == 0 {
		return 0
	}
	return min(f.SD(earlier)/f.SD(step), 1)
}

// Total returns the forecast, as one step, of the sum of the next steps. Its time is the last
// of them. The variance allows for errors that persist, and is shared among the three parts
// as their sums are.
func (f Forecast) Total(steps int) (Forecast, error) {
	if steps < 1 || steps > len(f.Mean) {
		return Forecast{}, data.Invalidf("a total of %d steps does not fit the horizon; use 1 to %d", steps, len(f.Mean))
	}
	levels := make([]float64, len(f.Intervals))
	for i, interval := range f.Intervals {
		levels[i] = interval.Level
	}
	total := newForecast(data.Series{ID: f.ID, Keys: f.Keys, Timeline: f.Timeline.Shift(steps - 1)}, 1, levels)
	total.Method, total.Counts, total.Spread, total.Minimum = f.Method, f.Counts, f.Spread, f.Minimum*float64(steps)
	total.whole, total.paths.seed, total.Mean[0] = f.whole, f.paths.seed, floats.Sum(f.Mean[:steps])
	dropout, members, noise := floats.Sum(f.VarDropout[:steps]), floats.Sum(f.VarMembers[:steps]), floats.Sum(f.VarNoise[:steps])
	if sum := dropout + members + noise; sum > 0 {
		growth := f.sumVariance(steps) / sum
		total.VarDropout[0], total.VarMembers[0], total.VarNoise[0] = growth*dropout, growth*members, growth*noise
	}
	stretch := gaussianStretch(levels)
	if f.paths.calibrated && f.paths.errors != nil && !f.Counts {
		stretch = sampleStretch(f.paths.errors.Total(steps), levels)
	}
	total.setBounds(stretch)
	return total, nil
}

func (f Forecast) sumVariance(steps int) float64 {
	sds := make([]float64, steps)
	for step := range sds {
		sds[step] = f.SD(step)
	}
	if f.paths.measured() {
		return f.paths.errors.SumVariance(sds)
	}
	// From the end, sds gathers how much each step's own shock moves the sum.
	variance := 0.0
	for step := steps - 1; step >= 0; step-- {
		carry := f.carry(step)
		if variance += sds[step] * sds[step] * (1 - carry*carry); carry > 0 {
			sds[step-f.paths.lag] += carry * sds[step]
		}
	}
	return variance
}

// Samples returns n whole paths, as [path][step]. Each step follows the distribution that
// its intervals show, and errors are correlated across steps as held-out errors were.
// The same forecast always gives the same paths.
func (f Forecast) Samples(n int) [][]float64 {
	random := rand.New(rand.NewPCG(f.paths.seed, 0))
	paths := make([][]float64, n)
	for i := range paths {
		paths[i] = f.normalPath(random)
	}
	var table count.Distribution
	for step, mean := range f.Mean {
		if f.Counts {
			f.counts(step, &table)
		}
		for _, path := range paths {
			z := path[step]
			if f.Counts {
				path[step] = table.Quantile(min(distuv.UnitNormal.CDF(z), 1-1e-9))
			} else if path[step] = mean + f.SD(step)*f.paths.warp(step, z); f.whole {
				path[step] = math.Round(path[step])
			}
			path[step] = max(path[step], f.floor())
		}
	}
	return paths
}

// normalPath draws standard normals with the correlation of the forecast's errors.
func (f Forecast) normalPath(random *rand.Rand) []float64 {
	path := make([]float64, len(f.Mean))
	if f.paths.measured() {
		f.paths.errors.Draw(path, random)
		return path
	}
	for step := range path {
		carry := f.carry(step)
		if path[step] = math.Sqrt(1-carry*carry) * random.NormFloat64(); carry > 0 {
			path[step] += carry * path[step-f.paths.lag]
		}
	}
	return path
}

// warp turns a standard normal into the standardised error of the same rank at a step.
func (m pathModel) warp(step int, z float64) float64 {
	if !m.calibrated || m.errors == nil {
		return z
	}
	return m.errors.Warp(step, z)
}
