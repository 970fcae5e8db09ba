package reconcile

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/family"
)

// priorPrecision says that, before any past error is seen, the best share of a gap to close is
// known to about a quarter.
const priorPrecision = 16

// A trust is what past errors say of the share of a level's gaps that its members should close.
type trust struct{ estimate, precision float64 }

// share returns that for one sum, given the summed variances of its members and its own. The prior
// is MinT's for independent errors, but at least a half: where the sum's variance is the greater,
// the members share shocks, and adding them up is no surer than its own forecast.
func (t trust) share(members, own float64) float64 {
	prior := 0.5
	if members > own {
		prior = members / (members + own)
	}
	return min(max((t.precision*t.estimate+priorPrecision*prior)/(t.precision+priorPrecision), 0), 1)
}

// pastOfMembers adds up the past errors of a sum's members, and their variances, as [cutoff][step].
// An error is NaN where the sum has none.
func (r *reconciliation) pastOfMembers(position int) (errors, variances []float64) {
	own := r.predictions[position].Past
	errors, variances = make([]float64, len(own.Errors)), make([]float64, len(own.Errors))
	for _, m := range r.sumAt(position).members {
		past := r.predictions[m].Past
		for i, e := range past.Errors {
			if !math.IsNaN(e) {
				errors[i], variances[i] = errors[i]+e, variances[i]+past.Variances[i]
			}
		}
	}
	for i, e := range own.Errors {
		if math.IsNaN(e) {
			errors[i] = e
		}
	}
	return errors, variances
}

// trustIn regresses the errors of the members' sums on the gaps, over all the sums of a level.
func (r *reconciliation) trustIn(level Level) trust {
	if !r.measured || !r.learns() {
		return trust{}
	}
	const wild = 36 // variances, from which an error counts for less
	var gapGap, gapError, errorError, count float64
	for position := level.From; position < level.To; position++ {
		own := r.predictions[position].Past
		errors, _ := r.pastOfMembers(position)
		for i, e := range errors {
			gap := e - own.Errors[i]
			if unit := own.Variances[i] + (e*e+gap*gap)/wild; unit > 0 {
				gapGap, gapError, errorError, count = gapGap+gap*gap/unit, gapError+gap*e/unit, errorError+e*e/unit, count+1
			}
		}
	}
	if gapGap == 0 {
		return trust{}
	}
	estimate := gapError / gapGap
	residual := max((errorError-estimate*gapError)/count, 1e-12)
	// The steps of one forecast share much of their error.
	return trust{estimate, gapGap / residual / math.Sqrt(float64(len(r.means[0])))}
}

// narrowPastGaps does to the members' past forecasts what is done to the present ones.
func (r *reconciliation) narrowPastGaps(position int, t trust) {
	own := r.predictions[position].Past
	moves, variances := r.pastOfMembers(position)
	for i, e := range moves {
		if moves[i] = 0; variances[i] > 0 && !math.IsNaN(e) {
			moves[i] = t.share(variances[i], own.Variances[i]) * (e - own.Errors[i]) / variances[i]
		}
	}
	for _, m := range r.sumAt(position).members {
		past := r.predictions[m].Past
		for i, move := range moves {
			past.Errors[i] -= move * past.Variances[i]
		}
	}
}

// sumPast gives a sum its members' reconciled errors, and returns the factor on each step's
// variance that they call for.
func (r *reconciliation) sumPast(position int) []float64 {
	own, members := r.predictions[position].Past, r.sumAt(position).members
	factors := slices.Repeat([]float64{1}, len(r.means[0]))
	if !r.measured {
		return factors
	}
	own.Errors, _ = r.pastOfMembers(position)
	own.Flattery = 0
	for _, m := range members {
		own.Flattery += r.predictions[m].Past.Flattery / float64(len(members))
	}
	if !r.learns() {
		return factors
	}
	const near = 2 // steps on either side that are pooled, besides half the lead
	for step := 0; step < own.Steps; {
		next := min(step+1+step/8, own.Steps)
		times, evidence := own.StepExcess(max(step/2-near, 0), min(next+step/2+near, own.Steps))
		for ; step < next; step++ {
			factors[step] = family.Shrunk(times, evidence, 1)
		}
	}
	for i := range own.Variances {
		own.Variances[i] *= factors[i%own.Steps]
	}
	return factors
}
