package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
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

// Total returns the prediction, as one step and not yet settled, of the sum of the first
// steps of a settled one. Its variance is shared among the three parts as their sums are.
func (p Prediction) Total(steps int) Prediction {
	if only, ok := p.onlyOpen(0, steps); ok {
		return only.Total(steps)
	}
	total := NewPrediction(1)
	total.Method, total.Mean[0] = p.Method, floats.Sum(p.Mean[:steps])
	least, most := p.bounds()
	counts := p.NegativeBinomial || (p.Rounded && least >= 0)
	open := 0.0
	for step := range steps {
		if !p.isClosed(step) {
			open++
		}
	}
	if open == 0 {
		total.Close(0)
		return total
	}
	*total.Form = Form{
		NegativeBinomial: counts, Rounded: p.Rounded && !counts, Floor: least * open, Cap: most * open,
		KeepMoments: true, KeepMean: true, KeepBand: p.KeepBand, Seed: p.Seed, Summed: steps,
	}
	var times, evidence float64
	if p.Past != nil {
		times, evidence = p.Past.Excess(0, steps)
	}
	if !counts && evidence == 0 {
		total.Calibration = p.Calibration
	}
	sds := make([]float64, steps)
	for step := range sds {
		if sds[step] = p.SD(step); total.Calibration != nil {
			_, correction := p.shape(step).Moments() // the total's shape makes its own
			sds[step] /= math.Sqrt(correction)
		}
	}
	dropout, members, noise := floats.Sum(p.VarDropout[:steps]), floats.Sum(p.VarMembers[:steps]), floats.Sum(p.VarNoise[:steps])
	if sum := dropout + members + noise; sum > 0 {
		growth := p.sumVariance(sds) / sum
		if evidence > 0 {
			room, prior := total.Mean[0]-total.Floor, p.priorGrowth(growth, steps)
			growth = Shrunk(times, evidence, prior)
			growth *= kurtosisFactor(skewness(room, math.Sqrt(growth*sum)), evidence)
			growth = min(growth, max(prior, widestSD*widestSD*room*room/sum))
			total.Curves = skewedShape(room, math.Sqrt(growth*sum), counts)
		}
		total.VarDropout[0], total.VarMembers[0], total.VarNoise[0] = growth*dropout, growth*members, growth*noise
	} else if counts { // a binomial only comes near to certainty
		total.NegativeBinomial, total.Rounded = false, true
	}
	return total
}

// widestSD, in a total's distances from its floor, is where a gamma's 95% quantile peaks. Past errors
// widen a total no further: with the mean kept, that would pile it on the floor and order nothing.
const widestSD = 3

// skewedShape returns the shape of a total that lies some way above its floor: as skewed as a
// random number of orders of random sizes, so that it may well be the floor itself. It is nil far
// from the floor, and for counts, which have their own.
func skewedShape(room, sd float64, counts bool) *distribution.Curves {
	const least = 0.05
	if skew := skewness(room, sd); skew > least && !counts {
		return distribution.Skewed(skew)
	}
	return nil
}

// kurtosisFactor returns the factor on a skewed total's variance that allows for its rare large
// values, which so few past totals have mostly missed. It follows a gamma's excess kurtosis.
func kurtosisFactor(skew, evidence float64) float64 {
	const mostKurtosis = 3
	return 1 + min(1.5*skew*skew, mostKurtosis)/(evidence+1)
}

func skewness(room, sd float64) float64 {
	const most = 4
	if sd == 0 {
		return 0
	}
	return min(1.5*sd/max(room, 0), most)
}

// priorGrowth returns how many times the summed variances a total's is, before the series' own
// errors are seen: as the held-out errors of all series say, or else as for noise around a level
// that is known from a hundred values.
func (p Prediction) priorGrowth(pooled float64, steps int) float64 {
	noise := 1 + float64(steps-1)/100
	if !p.measured() {
		return noise
	}
	return noise + (pooled-noise)*p.Correlation.Weight(steps)
}

// sumVariance returns the variance of the sum of steps with these sds, which it overwrites.
func (p Prediction) sumVariance(sds []float64) (variance float64) {
	if p.measured() {
		return p.Correlation.SumVariance(sds)
	}
	// From the end, sds gathers how much each step's own shock moves the sum.
	for step := len(sds) - 1; step >= 0; step-- {
		carry := p.carry(step)
		if variance += sds[step] * sds[step] * (1 - carry*carry); carry > 0 {
			sds[step-p.Lag] += carry * sds[step]
		}
	}
	return variance
}

// Samples returns n paths, as [path][step]: a Gaussian copula over the steps' distributions.
func (p Prediction) Samples(n int) [][]float64 {
	const edge = 1e-9
	if p.Members != nil {
		return p.sumOfSamples(n)
	}
	random := rand.New(rand.NewPCG(p.Seed, 0))
	paths := make([][]float64, n)
	for i := range paths {
		paths[i] = p.normalPath(random)
	}
	if p.Past != nil {
		mixer := p.Past.mixer()
		for _, path := range paths {
			mixer.mix(path)
		}
	}
	for step := range p.Mean {
		d := p.At(step)
		for _, path := range paths {
			path[step] = d.Quantile(min(max(distuv.UnitNormal.CDF(path[step]), edge), 1-edge))
		}
	}
	return paths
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
