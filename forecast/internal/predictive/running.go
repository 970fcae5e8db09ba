package predictive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// manyPaths are drawn for whatever has no formula. They fix a probability to within 0.03.
const manyPaths = 1000

// knotShares are those at which a distribution is read off its samples.
var knotShares = []float64{
	0.0005, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5,
	0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99, 0.995, 0.9975, 0.9985, 0.9995,
}

// A Running total is a start, plus the increments that follow it.
type Running struct {
	Increments Prediction // settled, and never negative
	Start      float64
	Unrecorded int    // steps between the start and the first increment
	Resets     []bool // the steps at which it starts from 0 again
}

// Prediction returns the total's settled prediction, held to within bounds. Its distributions are
// read off its paths, none of which falls but at a reset, so no mean or quantile does.
func (r Running) Prediction(floor, most float64) Prediction {
	from := r.Increments
	p := NewPrediction(len(from.Mean))
	if !slices.Contains(r.Resets, true) {
		floor = min(max(floor, r.Start), most)
	}
	p.Method, *p.Form = from.Method, Form{
		Running: &r, Rounded: from.Whole() && r.Start == math.Trunc(r.Start), Floor: floor, Cap: most, Lag: 1, Seed: from.Seed,
	}
	r.Sum(p.VarDropout, from.VarDropout)
	r.Sum(p.VarMembers, from.VarMembers)
	p.describeSamples()
	if from.Past != nil { // for the sums of series that it is part of
		past := *from.Past
		past.Errors, past.Variances = make([]float64, len(past.Errors)), make([]float64, len(past.Errors))
		for i := 0; i < len(past.Errors); i += past.Steps {
			r.Sum(past.Errors[i:][:past.Steps], from.Past.Errors[i:][:past.Steps])
			for step := range past.Steps {
				past.Variances[i+step] = p.Variance(step)
			}
		}
		p.Past = &past
	}
	return p
}

// Sum adds up one number for each step, from the last reset on. A NaN stays one, and adds nothing.
func (r Running) Sum(to, steps []float64) {
	sum := 0.0
	for step, value := range steps {
		if r.Resets[step] {
			sum = 0
		}
		if to[step] = sum + value; !math.IsNaN(value) {
			sum = to[step]
		}
	}
}

func (p Prediction) runningSamples(n int) [][]float64 {
	r := p.Running
	least, most := p.bounds()
	paths := r.Increments.Samples(n)
	for _, path := range paths {
		total := r.Start + float64(r.Unrecorded)*stat.Mean(path, nil)
		if p.Rounded {
			total = math.Round(total)
		}
		for step, increment := range path {
			if r.Resets[step] {
				total = 0
			}
			total += increment
			path[step] = min(max(total, least), most)
		}
	}
	return paths
}

// describeSamples gives each step the distribution of its samples.
func (p Prediction) describeSamples() {
	paths, values := p.Samples(manyPaths), make([]float64, manyPaths)
	p.Knots = make([][]float64, len(p.Mean))
	for step := range p.Knots {
		for i, path := range paths {
			values[i] = path[step]
		}
		p.Knots[step] = knotsOf(values)
		mean, variance := momentsOf(p.Knots[step], p.Rounded)
		p.Mean[step] = mean
		p.SetVariance(step, variance)
	}
}

func momentsOf(knots []float64, rounded bool) (mean, variance float64) {
	origin, centred := math.Floor(knots[0]), slices.Clone(knots) // so that a high level keeps its spread
	if !rounded {
		origin = knots[0]
	}
	floats.AddConst(-origin, centred)
	d := distribution.New(distribution.NewCurve(knotShares, centred, 0, 0), 0, 1)
	d.Rounded = rounded
	mean, variance = d.Moments()
	return origin + mean, variance
}

// knotsOf sorts the samples of one value, and returns their quantiles.
func knotsOf(values []float64) []float64 {
	slices.Sort(values)
	knots := make([]float64, len(knotShares))
	for i, share := range knotShares {
		knots[i] = values[int(share*float64(len(values)))]
	}
	return knots
}

// sampledTotal returns the quantiles of the samples' sums over the first steps, moved to have a mean
// without leaving the floor of the sum, and their variance.
func (p Prediction) sampledTotal(steps int, mean, floor float64) (knots []float64, variance float64) {
	if p.Knots == nil && p.Members != nil { // its own spread has the shocks that its members' paths lack
		p.Form = new(*p.Form)
		p.Members = nil
	}
	sums := make([]float64, manyPaths)
	for i, path := range p.Samples(manyPaths) {
		sums[i] = floats.Sum(path[:steps])
	}
	knots = knotsOf(sums)
	sampled, _ := momentsOf(knots, false)
	for i, knot := range knots {
		if knots[i] += mean - sampled; !math.IsInf(floor, -1) && sampled > floor {
			knots[i] = floor + (knot-floor)*(mean-floor)/(sampled-floor)
		}
	}
	_, variance = momentsOf(knots, p.Whole())
	return knots, variance
}
