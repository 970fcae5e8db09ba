package predictive

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// measured reports whether held-out errors show the correlation between steps.
func (f *Form) measured() bool { return f.Correlation != nil && len(f.Correlation.Factor()) > 0 }

// carry returns the correlation of a step's error with the one a lag before, in the random walk.
func (p Prediction) carry(step int) float64 {
	earlier := step - p.Lag
	if p.Lag == 0 || earlier < 0 || p.Variance(step) == 0 {
		return 0
	}
	return min(p.SD(earlier)/p.SD(step), 1)
}

// Samples returns n paths, as [path][step]: a Gaussian copula over the steps' distributions.
func (p Prediction) Samples(n int) [][]float64 {
	const edge = 1e-9
	switch {
	case p.Members != nil:
		return p.sumOfSamples(n)
	case p.Running != nil:
		return p.runningSamples(n)
	}
	paths := p.normalPaths(n)
	for step := range p.Mean {
		d := p.At(step)
		for _, path := range paths {
			path[step] = d.Quantile(min(max(distuv.UnitNormal.CDF(path[step]), edge), 1-edge))
		}
	}
	return paths
}

// Reached returns, for each step, the probability that the series has got to a value by then,
// from the side that its last value is on. Closed steps do not count.
func (p Prediction) Reached(value float64) []float64 {
	counts, side := make([]float64, len(p.Mean)), float64(cmp.Compare(value, p.Last))
	for _, path := range p.Samples(manyPaths) {
		for step, y := range path {
			if !p.isClosed(step) && side*(y-value) >= 0 {
				counts[step]++
				break
			}
		}
	}
	for step, count := range floats.CumSum(counts, counts) {
		counts[step] = count / manyPaths
	}
	return counts
}

// normalPaths draws n paths of standard normals that move together as the forecast's errors do.
func (p Prediction) normalPaths(n int) [][]float64 {
	const leastPaths = 400 // for their sums to show a variance
	random := rand.New(rand.NewPCG(p.Seed, 0))
	parts, measured := p.errorParts()
	if !measured {
		paths := make([][]float64, n)
		for i := range paths {
			paths[i] = p.normalPath(random)
		}
		return paths
	}
	paths, mixer := make([][]float64, max(n, leastPaths)), p.Past.mixer()
	for i := range paths {
		paths[i] = parts.draw(random)
		mixer.mix(paths[i])
	}
	p.matchTotals(paths, parts)
	return paths[:n]
}

// matchTotals changes how each step's normal is correlated with the sum of the steps before it, as
// far as is needed for every sum of the first steps to have about the variance of that total.
func (p Prediction) matchTotals(paths [][]float64, parts errorParts) {
	const slack = 1.15 // on a variance: a total's is no surer than that, and forcing it would distort the paths
	sums, normals, n := make([]float64, len(paths)), make([]float64, len(paths)), float64(len(paths))
	for step, wanted := range p.totalVariances(parts) {
		for i, path := range paths {
			normals[i] = path[step]
		}
		sd, sumSD, normalSD := p.SD(step), math.Sqrt(floats.Dot(sums, sums)/n), math.Sqrt(floats.Dot(normals, normals)/n)
		correlationFor := func(variance float64) float64 {
			return min(max((variance-sumSD*sumSD-sd*sd)/(2*sd*sumSD), -1), 1)
		}
		if is := floats.Dot(sums, normals) / (n * sumSD * normalSD); sd > 0 && is*is < 1-1e-9 {
			if to := min(max(is, correlationFor(wanted/slack)), correlationFor(wanted*slack)); to != is {
				own := math.Sqrt((1 - to*to) / (1 - is*is))
				for i, path := range paths {
					normals[i] = own*normals[i]/normalSD + (to-own*is)*sums[i]/sumSD
					path[step] = normals[i]
				}
			}
		}
		floats.AddScaled(sums, sd, normals)
	}
}

// totalVariances returns that of the sum up to each step. Far ahead only some are measured, and
// the ratio to the steps' summed variances is straight between them.
func (p Prediction) totalVariances(parts errorParts) []float64 {
	sds := p.sds(len(p.Mean))
	floats.Mul(sds, sds)
	variances, ratio := floats.CumSum(sds, sds), 1.0
	for from := 1; from < len(variances); {
		to, before := min(from+1+from/8, len(variances)), ratio
		if variances[to-1] > 0 {
			ratio = p.measuredVariance(to, parts) / variances[to-1]
		}
		for step := from; step < to; step++ {
			variances[step] *= before + (ratio-before)*float64(step+1-from)/float64(to-from)
		}
		from = to
	}
	return variances
}

// normalPath draws standard normals with the correlation of the forecast's errors.
func (p Prediction) normalPath(random *rand.Rand) []float64 {
	path := make([]float64, len(p.Mean))
	if p.measured() {
		p.Correlation.Draw(path, random)
		return path
	}
	for step := range path {
		carry := p.carry(step)
		if path[step] = math.Sqrt(1-carry*carry) * random.NormFloat64(); carry > 0 {
			path[step] += carry * path[step-p.Lag]
		}
	}
	return path
}
