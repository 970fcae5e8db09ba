package data

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/layout"
)

// carryCovariates gives the steps that `gaps: zero` adds the future covariates of the step before.
// Left missing, they would be missing exactly when nothing was sold, and a
// network would learn that a known covariate, as in every forecast, means a sale.
func (r *reader) carryCovariates(p *Panel) error {
	if !p.rules.ZeroGaps || !r.hasFutureRows() || r.opts.EveryRow {
		return nil
	}
	history, found := r.lastTime(r.hasTarget)
	if !found {
		return nil
	}
	end, _ := r.lastTime(anyRow)
	budget, guessed := maxCells, 0
	for c, covariate := range p.Future {
		if r.covariates[len(p.Past)+c].index < 0 {
			continue // the second file's rows do not depend on sales
		}
		none := slices.Index(covariate.Categories, "")
		for i := range p.Series {
			s := &p.Series[i]
			values, err := r.ownFuture(s, c, end, &budget)
			if err != nil {
				return err
			}
			guessed += s.carry(values, s.stepsUntil(history), none)
		}
	}
	if guessed > 0 {
		r.note("%d values of future covariates after %s have no row, and repeat the step before", guessed, history)
	}
	return nil
}

// carry fills the steps without a row, and counts those that it guessed from step future on.
// There, a column of events gets its empty category, none; other columns pass -1.
func (s Series) carry(values []float64, future, none int) (guessed int) {
	for step := 1; step < len(values); step++ {
		switch {
		case !math.IsNaN(values[step]) || step < len(s.Values) && !s.rows.isAbsent(step):
		case step < future:
			values[step] = values[step-1]
		case none >= 0:
			values[step] = float64(none)
		case !math.IsNaN(values[step-1]):
			values[step] = values[step-1]
			guessed++
		}
	}
	return guessed
}

func anyRow(int) bool { return true }

// fillEvents lets the second file list only the steps with an event: up to its last time, the others have none.
func (r *reader) fillEvents(p *Panel, plan *reader, budget *int) error {
	start, found := r.lastTime(r.hasTarget)
	end, planned := plan.lastTime(anyRow)
	for c, covariate := range p.Future {
		none := slices.Index(covariate.Categories, "")
		if none < 0 || !found || !planned || plan.covariates[c].index < 0 {
			continue
		}
		for i := range p.Series {
			s := &p.Series[i]
			values, err := r.ownFuture(s, c, end, budget)
			if err != nil {
				return err
			}
			for step := max(0, s.stepsUntil(start)); step < len(values); step++ {
				if math.IsNaN(values[step]) {
					values[step] = float64(none)
				}
			}
		}
	}
	return nil
}

// ownFuture gives a series its own copy of a future covariate, and returns the part of it up to end.
func (r *reader) ownFuture(s *Series, c int, end Time, budget *int) ([]float64, error) {
	n := max(0, min(s.stepsUntil(end), len(s.Values)+maxLead))
	if err := r.spend(budget, n); err != nil {
		return nil, err
	}
	s.Future = slices.Clone(s.Future)
	s.Future[c] = slices.Concat(s.Future[c], missing(max(0, n-len(s.Future[c]))))
	return s.Future[c][:n], nil
}

func (r *reader) spend(budget *int, values int) error {
	if *budget -= values; *budget < 0 {
		return r.errorf("the covariates would take more than the limit of %d values; is a time mistyped?", maxCells)
	}
	return nil
}

// hasTarget reports whether a row is history, even if the as-of time hides its value.
func (r *reader) hasTarget(row int) bool {
	for _, numbers := range r.targets {
		if numbers.IsFilled(row) {
			return true
		}
	}
	return false
}

// lastTime returns the latest time among the rows for which keep is true.
func (r *reader) lastTime(keep func(row int) bool) (last Time, found bool) {
	for group := range r.groups.keys {
		for _, row := range slices.Backward(r.rowsOf(group)) {
			if keep(int(row)) {
				if t := r.axis.timeAt(int(row)); !found || t.Compare(last) > 0 {
					last, found = t, true
				}
				break
			}
		}
	}
	return last, found
}

// noteUnlaunched names the series of all that the cut left out because their rows begin later.
func (r *reader) noteUnlaunched(all []Series, p Panel) {
	if r.asOf != nil || len(p.Future) == 0 || len(all) == len(p.Series) {
		return
	}
	var ids []string
	kept := p.Series
	for _, s := range all {
		if len(kept) > 0 && kept[0].ID == s.ID {
			kept = kept[1:]
		} else {
			ids = append(ids, s.ID)
		}
	}
	r.note("%d new series left out, for want of a row at the first step after %s: %s", len(ids), p.End(), layout.ListFirst(ids, 5))
}
