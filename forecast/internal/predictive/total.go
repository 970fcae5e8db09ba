package predictive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// Total returns the prediction, as one step, of the sum of the first steps of a settled one. Its
// variance is shared among the three parts as their sums are.
func (p Prediction) Total(steps int) Prediction {
	if only, ok := p.onlyOpen(0, steps); ok {
		return only.Total(steps)
	}
	open, last := 0.0, 0
	for step := range steps {
		if !p.isClosed(step) {
			open, last = open+1, step
		}
	}
	if open == 1 {
		return p.step(last)
	}
	total := NewPrediction(1)
	total.Method, total.Mean[0] = p.Method, floats.Sum(p.Mean[:steps])
	if open == 0 {
		total.Close(0)
		return total
	}
	least, most := p.bounds()
	counts := p.NegativeBinomial || (p.Rounded && least >= 0)
	lift := p.lift(0, steps)
	*total.Form = Form{
		NegativeBinomial: counts, Rounded: p.Rounded && !counts, Floor: least * open, Cap: most * open,
		KeepMoments: true, KeepMean: true, Lifts: []float64{lift}, Seed: p.Seed,
	}
	dropout, members, noise := floats.Sum(p.VarDropout[:steps]), floats.Sum(p.VarMembers[:steps]), floats.Sum(p.VarNoise[:steps])
	sum := dropout + members + noise
	var variance float64
	switch parts, measured := p.errorParts(); {
	case sum == 0: // a binomial only comes near to certainty
		total.NegativeBinomial, total.Rounded = false, p.Whole()
		return total
	case measured && p.Knots == nil:
		variance = p.measuredVariance(steps, parts)
		total.Curves = skewedShape(total.Mean[0]+lift-total.Floor, math.Sqrt(variance), counts)
	default:
		total.NegativeBinomial, total.Rounded = false, p.Whole()
		total.Knots = make([][]float64, 1)
		total.Knots[0], variance = p.sampledTotal(steps, total.Mean[0]+lift, total.Floor)
	}
	growth := variance / sum
	total.VarDropout[0], total.VarMembers[0], total.VarNoise[0] = growth*dropout, growth*members, growth*noise
	return total
}

// step returns one step of a settled prediction, as a settled prediction of its own.
func (p Prediction) step(step int) Prediction {
	one := NewPrediction(1)
	one.Mean[0], one.VarDropout[0], one.VarMembers[0], one.VarNoise[0] = p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step]
	location, scale := p.place(step)
	one.Method, *one.Form = p.Method, Form{
		NegativeBinomial: p.NegativeBinomial, Curves: p.Curves, Calibration: p.Calibration, Knots: p.Knots, First: p.First + step,
		Rounded: p.Rounded, Floor: p.Floor, Cap: p.Cap, KeepMoments: p.KeepMoments, Seed: p.Seed,
		Location: []float64{location}, Scale: []float64{scale},
	}
	return one
}

func (p Prediction) sds(steps int) []float64 {
	sds := make([]float64, steps)
	for step := range sds {
		sds[step] = p.SD(step)
	}
	return sds
}

// measuredVariance returns the variance of the sum of the first steps, by the series' past errors.
func (p Prediction) measuredVariance(steps int, parts errorParts) float64 {
	sds := p.sds(steps)
	sum, together := floats.Dot(sds, sds), floats.Sum(sds)
	if sum == 0 {
		return 0
	}
	least, _ := p.bounds()
	lift := p.lift(0, steps)
	room := floats.Sum(p.Mean[:steps]) + lift - least*float64(steps)
	times, evidence := p.Past.Excess(0, steps)
	// Before its own sums are seen, the series' steps say how errors build up, and so do the held-out errors of all series.
	prior := parts.sumVariance(sds) / sum
	if p.measured() {
		prior += (p.Correlation.SumVariance(sds)/sum - prior) * p.Correlation.Weight(steps)
	}
	growth := Shrunk(times, evidence, prior)
	growth *= kurtosisFactor(skewness(room, math.Sqrt(growth*sum)), evidence)
	variance := min(growth*sum, max(prior*sum, widestSD*widestSD*room*room))
	if lift > 0 { // the band must reach down to the forecast
		const halfGaussian = math.Pi - 1 // its variance over its squared mean
		variance = max(variance, halfGaussian*lift*lift*lift/room)
	}
	apart := max(2*floats.Max(sds)-together, 0)
	return min(max(variance, apart*apart), together*together) // as any correlation allows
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
