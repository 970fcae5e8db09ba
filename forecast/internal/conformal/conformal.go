// Package conformal learns from held-out errors how far intervals must reach, and how
// errors move together along the horizon.
package conformal

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

const (
	// A group of horizon steps is calibrated on its own if it has this many independent errors.
	groupPaths = 60
	// At this many independent paths, a side's own quantile counts as much as both sides'
	// together. With few, the difference between the sides is mostly one stretch's bias.
	sidePaths = 30
	// At this many, the errors count as much as a prior: Student's t with 5 degrees of freedom.
	// One short stretch may have been unusually quiet, or wild.
	priorPaths = 15
)

// Errors are the held-out errors of one model. Methods are safe for concurrent use.
type Errors struct {
	Steps int `json:"steps"` // in a path
	// Values counts the distinct held-out values. Paths from nearby cutoffs share most of theirs.
	Values int `json:"values"`

	Scores []float32 `json:"-"` // [path][step]: (outcome − mean)/sd; NaN where there was no outcome

	once   sync.Once
	shapes []*distribution.Curve // [step]

	factorOnce sync.Once
	factor     [][]float64
}

// None stands for no errors at all, whose shape is the prior's.
var None = &Errors{Steps: 1}

// A sample is a set of standardised errors.
type sample struct {
	signed, sizes []float32 // sorted
	independent   float64   // about how many of them are
}

func newSample(scores []float32, independent float64) sample {
	s := sample{signed: scores, sizes: make([]float32, len(scores)), independent: min(independent, float64(len(scores)))}
	slices.Sort(s.signed)
	for i, lo, hi := len(scores)-1, 0, len(scores)-1; i >= 0; i-- {
		if -scores[lo] > scores[hi] {
			s.sizes[i], lo = -scores[lo], lo+1
		} else {
			s.sizes[i], hi = scores[hi], hi-1
		}
	}
	return s
}

// rank returns ⌈(n+1)p⌉: of n exchangeable errors, the one with this rank is at least a
// new one with probability p. Above n, no error is large enough.
func rank(n int, p float64) int { return int(math.Ceil(float64(n+1)*p - 1e-9)) }

// reach returns how many standard deviations an interval must reach on each side for a
// share p, of at least one half, to fall short of that side's bound. It rises with p. The prior is
// the reach without any errors.
func (s sample) reach(p, prior float64) (below, above float64) {
	n, gaussian := len(s.signed), distuv.UnitNormal.Quantile(p)
	if n == 0 {
		return prior, prior
	}
	side := func(at func(rank int) float32, p float64, both bool) float64 {
		if r := rank(n, p); r <= n {
			return float64(at(max(r, 1)))
		}
		// Too few errors: carry on from the largest as a Gaussian's tail would.
		last := float64(n) / float64(n+1)
		if both {
			last = (1 + last) / 2
		}
		return float64(at(n)) + max(gaussian-distuv.UnitNormal.Quantile(last), 0)
	}
	both := side(func(r int) float32 { return s.sizes[r-1] }, 2*p-1, true)
	above = side(func(r int) float32 { return s.signed[r-1] }, p, false)
	below = side(func(r int) float32 { return -s.signed[n-r] }, p, false)

	own, weight := s.independent/(s.independent+sidePaths), s.independent/(s.independent+priorPaths)
	blend := func(reach float64) float64 { return weight*max(own*reach+(1-own)*both, 0) + (1-weight)*prior }
	return blend(below), blend(above)
}

// Enough reports whether the held-out values are enough to show the share p.
func (e *Errors) Enough(p float64) bool { return rank(e.Values, p) <= e.Values }

// DropWild forgets errors far beyond the rest. Among the errors of a few series, one outlier
// or level shift is seen from every cutoff before it, and would pass for a common event.
func (e *Errors) DropWild() {
	const wild = 12 // times the median: 8 sd of a Gaussian
	sizes := newSample(slices.DeleteFunc(slices.Clone(e.Scores), isNaN), 0).sizes
	for i, score := range e.Scores {
		if !isNaN(score) && max(score, -score) > wild*max(sizes[len(sizes)/2], 0.67) {
			e.Scores[i] = float32(math.NaN())
		}
	}
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

// Shape returns the distribution of a step's error, in units of the sd that the scores were
// divided by. Its mean is 0. Steps past the end of a path start again from the first.
func (e *Errors) Shape(step int) *distribution.Curve {
	e.once.Do(e.split)
	return e.shapes[step%e.Steps]
}

// paths returns about how many independent stretches of so many steps were held out.
func (e *Errors) paths(steps int) float64 { return float64(e.Values) / float64(steps) }

// split gives one shape to each group of neighbouring steps.
func (e *Errors) split() {
	byStep, total := make([][]float32, e.Steps), 0
	for i, score := range e.Scores {
		if !isNaN(score) {
			byStep[i%e.Steps] = append(byStep[i%e.Steps], score)
			total++
		}
	}
	count := min(max(int(e.paths(e.Steps)/groupPaths), 1), e.Steps)
	pools, seen := make([][]float32, 0, count), 0
	group := make([]int, e.Steps)
	for step, scores := range byStep {
		// A new group starts once the earlier ones have their share, if enough is left for it.
		if step == 0 || (seen*count >= total*len(pools) && 2*count*(total-seen) > total) {
			pools = append(pools, nil)
		}
		last := len(pools) - 1
		pools[last], group[step], seen = append(pools[last], scores...), last, seen+len(scores)
	}
	shapes := make([]*distribution.Curve, len(pools))
	for i, pool := range pools {
		// Steps of one path are far from independent, but not wholly alike either.
		shapes[i] = newSample(pool, e.paths(e.Steps)*math.Sqrt(float64(e.Steps/len(pools)))).curve()
	}
	for _, i := range group {
		e.shapes = append(e.shapes, shapes[i])
	}
}

// Add records the path of one forecast of e.Steps steps, whose outcomes may be fewer. It is
// called only before any other method.
func (e *Errors) Add(outcomes, means []float64, sd func(step int) float64) {
	const limit = 1e6 // well within float32
	for step, mean := range means {
		score, spread := math.NaN(), sd(step)/sd(0)
		if step < len(outcomes) && spread > 0 && spread < math.MaxFloat32 {
			score = min(max((outcomes[step]-mean)/sd(step), -limit), limit)
		}
		e.Scores = append(e.Scores, float32(score))
	}
}
