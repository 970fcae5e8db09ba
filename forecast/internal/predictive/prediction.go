// Package predictive holds a series' predictive distribution over the horizon, and what follows
// from it: sample paths, totals of steps, sums of series, and the past errors that shape them.
package predictive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
)

// A Prediction is what a family says of one series. Each step is the form's shape, moved to
// the step's mean and scaled by its sd, then cut and perhaps rounded.
type Prediction struct {
	Method string // the kind, or the fallback that stood in for it
	ensemble.Moments
	*Form
	// Of a series with at most one value: what its plan multiplies its level by, at each step and at
	// that value's. Nil and 0 mean 1.
	Factors   []float64
	OwnFactor float64
}

// A Form is all of a forecast's distribution but its moments.
type Form struct {
	// At most one of these three sets the shape, which is otherwise Gaussian.
	NegativeBinomial bool
	Curves           *distribution.Curves // each step's own
	Calibration      *conformal.Errors    // that of held-out errors, which also corrects the spread

	Rounded    bool    // to whole numbers, keeping the mean
	Floor, Cap float64 // infinite where there is none
	// KeepMoments has the shape give way to the floor. Otherwise the floor raises the mean
	// and lowers the variance.
	KeepMoments bool
	// KeepBand is for a baseline. A mean on or very near the floor leaves a band no width, so
	// such a step is simply cut, and what stands as its mean is its median. For an Intermittent
	// series a small mean is no accident, and only the floor itself counts.
	KeepBand, Intermittent bool

	// Errors move together along the horizon as those of Correlation did. Without any they
	// build up as a random walk's that takes a step every Lag steps; with 0 they are independent.
	Correlation *conformal.Errors
	Lag         int

	// The rest is not a family's to set.
	KeepMean        bool        // it is a sum of other means, so the shape gives way to the cap too
	Seed            uint64      // of the samples
	Closed          []bool      // the steps that are exactly 0, whatever the bounds; nil if none is
	Past            *Past       // the series' own past errors, if they were measured
	Members         []Member    // of a sum of series
	Location, Scale []float64   // of the shape; nil where they are the mean and the sd
	Lifts           []float64   // how far each true mean is above the forecast, under KeepBand; nil for 0
	Dormant         bool        // the series has been at its floor for far longer than ever before
	Last            float64     // the series' last value
	Running         *Running    // of a running total
	Knots           [][]float64 // [step]: the quantiles of its samples, in place of a shape
	First           int         // the step of Curves, Calibration or Knots that its first one has
}

// A Holder is embedded in a public type, to keep a form out of that type's API.
type Holder struct{ form *Form }

func (h Holder) get() *Form      { return h.form }
func (h *Holder) set(form *Form) { h.form = form }

// FormOf returns the form of a value that embeds a [Holder], or nil.
func FormOf[T interface{ get() *Form }](v T) *Form { return v.get() }

// SetForm gives a form to a value that embeds a [Holder].
func SetForm(v interface{ set(form *Form) }, form *Form) { v.set(form) }

// NewPrediction returns zeros for so many steps: Gaussian, independent, and without bounds.
func NewPrediction(steps int) Prediction {
	return Prediction{Moments: ensemble.NewMoments(steps), Form: NewForm()}
}

// NewForm returns the form of independent Gaussians without bounds.
func NewForm() *Form { return &Form{Floor: math.Inf(-1), Cap: math.Inf(1)} }

// Whole reports whether every value is a whole number.
func (f *Form) Whole() bool { return f.NegativeBinomial || f.Rounded }

// bounds returns the least and the greatest value.
func (f *Form) bounds() (least, most float64) {
	if f.Whole() {
		least = math.Ceil(f.Floor)
		return least, max(math.Floor(f.Cap), least)
	}
	return f.Floor, f.Cap
}

func (f *Form) shape(step int) distribution.Shape {
	switch {
	case f.Curves != nil:
		return f.Curves.At(f.First + step)
	case f.Calibration == nil:
		return distribution.Normal{}
	}
	return f.Calibration.Shape(f.First + step)
}

// Close makes a step exactly 0.
func (p Prediction) Close(step int) {
	if p.Closed == nil {
		p.Closed = make([]bool, len(p.Mean))
	}
	p.Closed[step], p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = true, 0, 0, 0, 0
}

func (f *Form) isClosed(step int) bool { return f.Closed != nil && f.Closed[step] }

func (p Prediction) place(step int) (location, scale float64) {
	if p.Location != nil {
		return p.Location[step], p.Scale[step]
	}
	return p.Mean[step], p.SD(step)
}

func (f *Form) lift(from, to int) float64 {
	if f.Lifts == nil {
		return 0
	}
	return floats.Sum(f.Lifts[from:to])
}

// At returns the distribution of a step.
func (p Prediction) At(step int) (d distribution.Distribution) {
	if p.isClosed(step) {
		return distribution.New(distribution.Normal{}, 0, 0)
	}
	if only, ok := p.onlyOpen(step, step+1); ok {
		return only.At(step)
	}
	location, scale := p.place(step)
	least, most := p.bounds()
	switch {
	case p.Knots != nil:
		d = distribution.New(distribution.NewCurve(knotShares, p.Knots[p.First+step], 0, 0), 0, 1)
		d.Rounded = p.Rounded
	case p.NegativeBinomial:
		origin := 0.0
		if p.KeepMoments {
			origin = max(least, 0)
		}
		d = distribution.NegativeBinomial(location-origin, scale*scale)
		d.Location += origin
	default:
		d = distribution.New(p.shape(step), location, scale)
		d.Rounded = p.Rounded
	}
	d.Floor, d.Cap = least, most
	return d
}
