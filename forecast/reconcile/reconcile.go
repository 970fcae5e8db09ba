package reconcile

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// A reconciliation is one in progress. Its slices are indexed as the panel is.
type reconciliation struct {
	*Hierarchy
	forecasts   []forecast.Forecast
	predictions []predictive.Prediction // views of the forecasts
	means       [][]float64             // where each series has been moved to so far
	measured    bool                    // every forecast has past errors
}

// Reconcile changes, in place, the forecasts of [Hierarchy.Question], so that each sum's means and
// samples are the sums of its members'. Time and memory grow with the series times the levels.
//
// It is MinT (Wickramasuriya, Athanasopoulos and Hyndman, 2019) in its form as a regression of the
// series' errors on the gaps between levels, taken a level at a time, from the finest up. A sum's
// gap is split among its members by their variances, and no mean is moved past a bound.
func (h *Hierarchy) Reconcile(ctx context.Context, forecasts []forecast.Forecast) error {
	if len(h.sums) == 0 {
		return nil
	}
	r, err := h.begin(forecasts)
	if err != nil {
		return err
	}
	finestFirst := func(a, b Level) int { return (b.To - b.From) - (a.To - a.From) }
	for _, level := range slices.SortedStableFunc(slices.Values(h.Levels), finestFirst) {
		shareEstimates := r.estimateShares(level)
		// The sums of a level share no member.
		if err := r.each(ctx, level.From, level.To, func(i int) { r.narrowGap(i, shareEstimates[i-level.From]) }); err != nil {
			return err
		}
	}
	if err := r.each(ctx, 0, h.Series, r.move); err != nil {
		return err
	}
	return r.each(ctx, h.Series, len(forecasts), r.addUp)
}

func (h *Hierarchy) begin(forecasts []forecast.Forecast) (*reconciliation, error) {
	if len(forecasts) != len(h.Panel.Series) {
		return nil, fmt.Errorf("reconcile: %d forecasts for %d series and sums", len(forecasts), len(h.Panel.Series))
	}
	r := &reconciliation{h, forecasts, make([]predictive.Prediction, len(forecasts)), make([][]float64, h.Series), true}
	for i := range forecasts {
		f, form := &forecasts[i], predictive.FormOf(&forecasts[i])
		if steps := len(forecasts[0].Mean); len(f.Mean) != steps || min(len(f.VarDropout), len(f.VarMembers), len(f.VarNoise)) != steps {
			return nil, fmt.Errorf("reconcile: the forecast of %q lacks a mean and variances for each of %d steps", f.ID, steps)
		}
		if form == nil {
			form = predictive.NewForm()
			form.NegativeBinomial = f.Counts
			predictive.SetForm(f, form)
		}
		moments := ensemble.Moments{Mean: f.Mean, VarDropout: f.VarDropout, VarMembers: f.VarMembers, VarNoise: f.VarNoise}
		r.predictions[i], r.measured = predictive.Prediction{Moments: moments, Form: form}, r.measured && form.Past != nil
		if i < h.Series {
			r.means[i] = slices.Clone(f.Mean)
		} else {
			rescale(r.predictions[i], r.sumAt(i).scale)
		}
	}
	return r, nil
}

func rescale(p predictive.Prediction, scale float64) {
	floats.Scale(scale, p.Mean)
	for _, variances := range [][]float64{p.VarDropout, p.VarMembers, p.VarNoise} {
		floats.Scale(scale*scale, variances)
	}
	if p.Past != nil {
		floats.Scale(scale, p.Past.Errors)
		floats.Scale(scale*scale, p.Past.Variances)
	}
}

func (h *Hierarchy) sumAt(position int) sum { return h.sums[position-h.Series] }

func (r *reconciliation) each(ctx context.Context, from, to int, do func(position int)) error {
	return parallel.Each(ctx, to-from, r.model.Threads, func(i int) error {
		do(from + i)
		return nil
	})
}

// isNew reports whether a series has no values, so that its sums' own forecasts leave it out.
func (r *reconciliation) isNew(member int) bool { return r.Panel.Series[member].Observed() == 0 }

// narrowGap moves a sum's members towards its own forecast.
func (r *reconciliation) narrowGap(position int, w shareEstimate) {
	own := r.predictions[position]
	members := slices.DeleteFunc(slices.Clone(r.sumAt(position).members), r.isNew)
	gaps, variances, trusts := slices.Clone(own.Mean), make([]float64, len(own.Mean)), make([]float64, len(own.Mean))
	for _, m := range members {
		floats.Sub(gaps, r.means[m])
		for step := range gaps {
			variances[step] += r.predictions[m].Variance(step)
		}
	}
	for step, absent := range r.absences(position) {
		variance := variances[step]
		trusts[step] = absent.trust(variance, own.Variance(step))
		share := trusts[step] * w.share(variance, own.Variance(step))
		if gaps[step] = (gaps[step] - absent.unforeseen) * (share / variance); variance == 0 {
			gaps[step] = 0
		}
	}
	for _, m := range members {
		p := r.predictions[m]
		for step, gap := range gaps {
			low, high := p.MeanRange(step)
			r.means[m][step] = min(max(r.means[m][step]+gap*p.Variance(step), low), high)
		}
	}
	if r.measured {
		r.narrowPastGaps(position, w, trusts)
	}
}

// move gives a series' forecast its reconciled means.
func (r *reconciliation) move(position int) {
	f, p := &r.forecasts[position], r.predictions[position]
	for step, mean := range r.means[position] {
		if mean == p.Mean[step] {
			continue
		}
		offset, factor, exact := p.Move(step, mean)
		if e := f.Explanation; e != nil {
			e.Baseline[step], e.Trend[step] = offset+factor*e.Baseline[step], offset+factor*e.Trend[step]
			for _, effect := range e.Effects {
				effect.Values[step] *= factor
			}
		}
		if !exact {
			setBounds(f, p, step)
			continue
		}
		for _, band := range f.Intervals {
			band.Lo[step], band.Hi[step] = max(offset+factor*band.Lo[step], p.Floor), max(offset+factor*band.Hi[step], p.Floor)
		}
	}
}

func setBounds(f *forecast.Forecast, p predictive.Prediction, step int) {
	d := p.At(step)
	for _, band := range f.Intervals {
		upper := 0.5 + band.Level/200
		band.Lo[step], band.Hi[step] = d.Quantile(1-upper), d.Quantile(upper)
	}
}

// addUp makes a sum's forecast that of its members together. Its spread is its own forecast's,
// which has seen the shocks that they share, less the absent members' part, and corrected by the
// reconciled errors.
func (r *reconciliation) addUp(position int) {
	f, own, positions := &r.forecasts[position], r.predictions[position], r.sumAt(position).members
	steps := len(own.Mean)
	members, means, sizes := make([]predictive.Member, len(positions)), make([]float64, steps), make([]float64, steps)
	seen, unseen := make([]spread, steps), make([]float64, steps)
	explanations := make([]*forecast.Explanation, len(positions))
	for i, m := range positions {
		explanations[i] = r.forecasts[m].Explanation
		members[i] = predictive.Member{ID: r.forecasts[m].ID, Prediction: r.predictions[m]}
		floats.Add(means, members[i].Mean)
		isNew := r.isNew(m)
		for step, mean := range members[i].Mean {
			if isNew {
				unseen[step] += members[i].Variance(step)
			} else {
				seen[step].add(members[i].Variance(step))
				sizes[step] += math.Abs(mean)
			}
		}
	}
	absences := r.absences(position)
	ofOpen := func(step int, open spread, variance float64) float64 {
		return open.ofSum(variance, absences[step], sizes[step])
	}
	variances := r.sumPast(position, ofOpen)
	for step, factor := range variances {
		if absences[step].openShare(sizes[step]) < 0.5 { // the shape is mostly that of the absent members
			own.DropCurve(step)
		}
		variances[step] = seen[step].possible(factor*ofOpen(step, seen[step], own.Variance(step))) + unseen[step]
	}
	own.SetSum(members, means, variances)
	f.Cumulative = !slices.ContainsFunc(positions, func(m int) bool { return !r.forecasts[m].Cumulative })
	f.Counts, f.Minimum, f.Explanation = own.Whole(), own.Floor, forecast.SumExplanations(explanations...)
	for step := range steps {
		setBounds(f, own, step)
	}
}
