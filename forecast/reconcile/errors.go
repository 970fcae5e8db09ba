package reconcile

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// Before any past error is seen, the best share of a gap to close is known to about a quarter for a
// level, and each sum's lies as near to its level's.
const priorPrecision = 16

// An estimate is what past errors say of the share of a gap that the members should close.
type estimate struct{ share, precision float64 }

func (e estimate) from(prior float64) float64 {
	return min(max((e.precision*e.share+priorPrecision*prior)/(e.precision+priorPrecision), 0), 1)
}

// A shareEstimate holds the estimates for one sum: from its whole level, and from itself.
type shareEstimate struct{ level, own estimate }

// share returns the share to close, given the summed variances of the members and the sum's own.
// The prior is MinT's for independent errors, but at least a half: where the sum's variance is the
// greater, the members share shocks, and adding them up is no surer than its own forecast.
func (w shareEstimate) share(members, own float64) float64 {
	prior := 0.5
	if members > own {
		prior = members / (members + own)
	}
	return w.own.from(w.level.from(prior))
}

// A regression holds the sums of products of gaps and of the errors of the members' sums.
type regression struct{ gapGap, gapError, errorError, count float64 }

func (r *regression) add(gap, e, unit float64) {
	*r = regression{r.gapGap + gap*gap/unit, r.gapError + gap*e/unit, r.errorError + e*e/unit, r.count + 1}
}

// estimate allows for the steps of one forecast sharing much of their error.
func (r regression) estimate(steps int) estimate {
	if r.gapGap == 0 || r.count < 2 {
		return estimate{}
	}
	share := r.gapError / r.gapGap
	residual := max((r.errorError-share*r.gapError)/(r.count-1), 1e-12)
	return estimate{share, r.gapGap / residual / math.Sqrt(float64(steps))}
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

// estimateShares returns the estimates of each sum of a level.
func (r *reconciliation) estimateShares(level Level) []shareEstimate {
	shareEstimates, steps := make([]shareEstimate, level.To-level.From), len(r.means[0])
	if !r.measured || !r.learns() {
		return shareEstimates
	}
	const outlier = 36 // variances, from which an error counts for less
	var all regression
	for w := range shareEstimates {
		var alone regression
		own := r.predictions[level.From+w].Past
		errors, _ := r.pastOfMembers(level.From + w)
		for i, e := range errors {
			gap := e - own.Errors[i]
			if unit := own.Variances[i] + (e*e+gap*gap)/outlier; unit > 0 {
				all.add(gap, e, unit)
				alone.add(gap, e, unit)
			}
		}
		shareEstimates[w].own = alone.estimate(steps)
	}
	for w := range shareEstimates {
		shareEstimates[w].level = all.estimate(steps)
	}
	return shareEstimates
}

// narrowPastGaps does to the members' past forecasts what is done to the present ones.
func (r *reconciliation) narrowPastGaps(position int, w shareEstimate, trusts []float64) {
	own := r.predictions[position].Past
	moves, variances := r.pastOfMembers(position)
	for i, e := range moves {
		if moves[i] = 0; variances[i] > 0 && !math.IsNaN(e) {
			moves[i] = trusts[i%own.Steps] * w.share(variances[i], own.Variances[i]) * (e - own.Errors[i]) / variances[i]
		}
	}
	for _, m := range r.sumAt(position).members {
		past := r.predictions[m].Past
		for i, move := range moves {
			past.Errors[i] -= move * past.Variances[i]
		}
	}
}

// openPast gives each step of a sum's past the reconciled errors of the members that are not absent
// at that step of the horizon, and the variances that ofOpen makes of its own.
func (r *reconciliation) openPast(position int, ofOpen func(step int, open spread, own float64) float64) {
	own := r.predictions[position].Past
	errors, spreads := make([]float64, len(own.Errors)), make([]spread, len(own.Errors))
	for _, m := range r.sumAt(position).members {
		past := r.predictions[m].Past
		for step := range own.Steps {
			if r.isAbsent(m, step) {
				continue
			}
			for i := step; i < len(errors); i += own.Steps {
				if e := past.Errors[i]; !math.IsNaN(e) {
					errors[i] += e
					spreads[i].add(past.Variances[i])
				}
			}
		}
	}
	for i, e := range own.Errors {
		if !math.IsNaN(e) {
			own.Errors[i], own.Variances[i] = errors[i], ofOpen(i%own.Steps, spreads[i], own.Variances[i])
		}
	}
}

// sumPast gives a sum its open members' past, and returns the factor on each step's variance that it calls for.
func (r *reconciliation) sumPast(position int, ofOpen func(step int, open spread, own float64) float64) []float64 {
	own, members := r.predictions[position].Past, r.sumAt(position).members
	factors := slices.Repeat([]float64{1}, len(r.means[0]))
	if !r.measured {
		return factors
	}
	r.openPast(position, ofOpen)
	own.Optimism = 0
	for _, m := range members {
		own.Optimism += r.predictions[m].Past.Optimism / float64(len(members))
	}
	if !r.learns() || r.predictions[position].Whole() { // the bands of small counts are too coarse to measure by
		return factors
	}
	const near = 2 // steps on either side that are pooled, besides half the lead
	for step := 0; step < own.Steps; {
		next := min(step+1+step/8, own.Steps)
		times, evidence := own.BandExcess(max(step/2-near, 0), min(next+step/2+near, own.Steps))
		for ; step < next; step++ {
			factors[step] = predictive.Shrunk(times, evidence, 1)
		}
	}
	for i := range own.Variances {
		own.Variances[i] *= factors[i%own.Steps]
	}
	return factors
}
