package predictive

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// outlierScore, in sds, keeps one outlier from deciding every spread and correlation.
const outlierScore = 6

// pastLevels are those of the bands that a past follows.
var pastLevels = [2]float64{0.8, 0.95}

// A Grid says where the cutoffs of a [Past] lie.
type Grid struct {
	Cutoffs, Steps  int
	Nearest, Stride int // steps from the series' end to the latest cutoff, and between cutoffs
	Season          int
}

// A Past holds a model's errors on one series, from cutoffs a stride apart, the latest first.
// Series that end together have the same cutoffs, so their errors can be set side by side.
type Past struct {
	Grid
	Errors     []float64                // [cutoff][step]: outcome − mean; NaN where there was none
	Variances  []float64                // [cutoff][step]: what the model expected of the error's square
	HalfWidths [len(pastLevels)]float64 // half the bands' mean width, in sds
	Skew       float64                  // the steps' mean skewness, as their nearness to the floor implies
	Sampled    float64                  // the steps behind those means
	// Optimism is how much smaller than expected the squared errors were, if that may be because
	// the model was trained on them. Otherwise it is 1.
	Optimism float64
	Seed     uint64 // the same for series that end together
}

// NewPast returns a past with no errors yet.
func NewPast(g Grid, seed uint64) *Past {
	return &Past{
		Grid: g, Optimism: 1, Seed: seed,
		Errors: slices.Repeat([]float64{math.NaN()}, g.Cutoffs*g.Steps), Variances: make([]float64, g.Cutoffs*g.Steps),
	}
}

// Record adds the errors of a prediction that is not yet settled.
func (p *Past) Record(cutoff int, answer Prediction, outcomes []float64) {
	answer.Settle(func(step int, d distribution.Distribution) {
		if step >= len(outcomes) {
			return
		}
		p.Errors[cutoff*p.Steps+step], p.Variances[cutoff*p.Steps+step] = outcomes[step]-answer.Mean[step], answer.Variance(step)
		if sd := answer.SD(step); step == cutoff%p.Steps && sd > 0 { // a step of each is enough
			p.Sampled++
			p.Skew += (skewness(answer.Mean[step]-answer.Floor, sd) - p.Skew) / p.Sampled
			for k, level := range pastLevels {
				p.HalfWidths[k] += ((d.Quantile(0.5+level/2)-d.Quantile(0.5-level/2))/2/sd - p.HalfWidths[k]) / p.Sampled
			}
		}
	})
}

// typical returns the mean variance of the steps that have an error.
func (p *Past) typical() float64 {
	var sum, count float64
	for i, e := range p.Errors {
		if !math.IsNaN(e) {
			sum, count = sum+p.Variances[i], count+1
		}
	}
	return sum / max(count, 1)
}

// clipped returns an error, held to outlierScore sds, where none counts as less than the typical.
// Lumpy demand may err further, since its rare large orders are no accidents.
func (p *Past) clipped(i int, typical float64) float64 {
	limit := outlierScore * max(p.Skew, 1) * math.Sqrt(max(p.Variances[i], typical))
	return min(max(p.Errors[i], -limit), limit)
}

// Excess returns how many times the sum of their variances the square of the sum of some steps'
// errors was, and about how many independent sums show it. Both are 0 without any. Cutoffs
// count alike whatever their scale, but for those at which the model expected next to no error.
func (p *Past) Excess(from, to int) (times, evidence float64) {
	typical := p.typical()
	var squares, expected, cutoffs float64
	for start := 0; start < len(p.Errors) && typical > 0; start += p.Steps {
		var sum, variance, seen float64
		for i := start + from; i < start+to; i++ {
			if !math.IsNaN(p.Errors[i]) {
				sum, variance, seen = sum+p.clipped(i, typical), variance+p.Variances[i], seen+1
			}
		}
		if seen > 0 && to <= p.Nearest+start/p.Steps*p.Stride { // all its steps have passed
			unit := variance + seen*typical
			squares, expected, cutoffs = squares+sum*sum/unit, expected+variance/unit, cutoffs+1
		}
	}
	if expected == 0 {
		return 0, 0
	}
	// Sums that overlap hold half as much again as those that do not (Bartlett's window).
	return squares / expected / p.Optimism, cutoffs * min(1.5*float64(p.Stride)/float64(to-from), 1)
}

// BandExcess returns by what the variances of some steps should have been multiplied for their bands
// to hold, and about how many independent errors that is worth. It goes by the bands, since rare
// values may make up most of a variance and none of a few hundred errors.
func (p *Past) BandExcess(from, to int) (times, evidence float64) {
	var scores []float64
	for i, e := range p.Errors {
		if step := i % p.Steps; from <= step && step < to && !math.IsNaN(e) && p.Variances[i] > 0 {
			scores = append(scores, math.Abs(e)/math.Sqrt(p.Variances[i]))
		}
	}
	if len(scores) == 0 || p.HalfWidths[0] == 0 {
		return 0, 0
	}
	slices.Sort(scores)
	times = 1 / p.Optimism
	for k, level := range pastLevels {
		times *= scores[min(int(level*float64(len(scores))), len(scores)-1)] / p.HalfWidths[k]
	}
	return times, float64(len(scores)) / math.Sqrt(float64(to-from))
}

// Discount records that the model was trained on these errors, which may then show that it is
// worse than it expects, and how steps move together, but never that it is better.
func (p *Past) Discount() {
	typical := p.typical()
	var squares, expected float64
	for i, variance := range p.Variances {
		if e := p.clipped(i, typical); typical > 0 && !math.IsNaN(e) {
			squares, expected = squares+e*e/(variance+typical), expected+variance/(variance+typical)
		}
	}
	if squares > 0 {
		p.Optimism = min(squares/expected, 1)
	}
}

// Shrunk blends a ratio of variances, measured from so many independent errors, with a prior
// one. The measure counts for more the further it lies outside its own sampling error, and the
// result allows for that error, as Student's t does.
func Shrunk(measured, evidence, prior float64) float64 {
	if evidence == 0 {
		return prior
	}
	distance := math.Pow(math.Log(max(measured/prior, 1e-6)), 2)
	weight := distance / (distance + 2/evidence) * evidence / (evidence + 1)
	return (weight*measured + (1-weight)*prior) * (1 + weight/(evidence+1))
}

// A mixer draws paths of standard normals as random blends of a series' past errors. Every series
// blends its cutoffs with the same weights, so paths share the shocks that the errors shared.
type mixer struct {
	rows   [][]float64 // [cutoff][step]
	own    []float64   // [step]: the weight of noise of the series' own, since few errors show few shapes
	random *rand.Rand
}

func (p *Past) mixer() mixer {
	m := mixer{own: make([]float64, p.Steps), random: rand.New(rand.NewPCG(p.Seed, 1))}
	typical, scores := p.typical(), make([]float64, len(p.Errors))
	for step := range p.Steps {
		var squares, count float64
		for i := step; i < len(scores) && typical > 0; i += p.Steps {
			if e := p.clipped(i, typical); !math.IsNaN(e) {
				scores[i] = e / math.Sqrt(p.Variances[i]+typical)
				squares, count = squares+scores[i]*scores[i], count+1
			}
		}
		if m.own[step] = 1; squares > 0 {
			independent := count * min(1.5*float64(p.Stride)/float64(step+1), 1) // as in Excess
			m.own[step] = math.Sqrt(1 / (1 + independent))
			for i := step; i < len(scores); i += p.Steps {
				scores[i] *= math.Sqrt(independent / (1 + independent) / squares)
			}
		}
	}
	m.rows = slices.Collect(slices.Chunk(scores, p.Steps))
	return m
}

// mix turns a path of the series' own noise into the next draw.
func (m mixer) mix(path []float64) {
	floats.Mul(path, m.own)
	for _, row := range m.rows {
		floats.AddScaled(path, m.random.NormFloat64(), row)
	}
}
