package assemble

import (
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// FillAbsent gives future covariates to the steps that `gaps: zero` adds: flags and events are off, and
// a quantity such as a price carries on. Left missing, they would be missing exactly when nothing was
// sold, and a network would learn that a known covariate, as in every forecast, means a sale.
func (d *Draft) FillAbsent(r *records.Records, g *grid.Grid) error {
	last := r.LastRow(r.HasTarget)
	if !d.Rules.ZeroGaps || !r.HasFutureRows() || last < 0 {
		return nil
	}
	history, end := stepTime(r, g, last), stepTime(r, g, r.LastRow(anyRow))
	room, guessed := budget{limit: r.MaxCells}, 0
	for c, covariate := range d.Future {
		own := r.Covariates[len(d.Past)+c]
		if own.Index < 0 || own.Role == load.Available { // the second file's rows do not depend on sales
			continue
		}
		off := offValue(covariate, own, r.Rows)
		for i := range d.Series {
			s := &d.Series[i]
			values, err := ownFuture(s, c, end, &room, r.Log)
			if err != nil {
				return err
			}
			guessed += fillSteps(s, values, s.StepsUntil(history), off)
		}
	}
	if guessed > 0 {
		r.Log.Warnf("%d values of future covariates after %s have no row, and repeat the step before", guessed, history)
	}
	return nil
}

// offValue returns the value of a flag or an event that is off, or NaN for any other covariate. Events have an empty
// category, or one such as "none". Numbers are off at 0 if they are all 0 or 1, or are often 0, as a discount is.
func offValue(covariate timeseries.Covariate, own *load.Covariate, rows int) float64 {
	if covariate.Categories != nil {
		for _, word := range []string{"", "none", "no", "n", "off", "false", "0"} {
			if i := slices.IndexFunc(covariate.Categories, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 && (word != "n" || len(covariate.Categories) == 2) {
				return float64(i)
			}
		}
		return math.NaN()
	}
	zeros, ones, known := 0, 0, 0
	for row := range rows {
		switch x := own.At(row); {
		case math.IsNaN(x):
			continue
		case x == 0:
			zeros++
		case x == 1:
			ones++
		}
		known++
	}
	if zeros > 0 && (zeros+ones == known || zeros*5 >= known) {
		return 0
	}
	return math.NaN()
}

// fillSteps fills the steps without a row, and counts those from step future on that repeat the step before.
func fillSteps(s *timeseries.Series, values []float64, future int, off float64) (guessed int) {
	for step := 1; step < len(values); step++ {
		switch {
		case !math.IsNaN(values[step]) || step < len(s.Values) && !s.Rows.IsAbsent(step):
		case !math.IsNaN(off):
			values[step] = off
		case !math.IsNaN(values[step-1]):
			if values[step] = values[step-1]; step >= future {
				guessed++
			}
		}
	}
	return guessed
}

// ownFuture gives a series its own copy of a future covariate, and returns the part of it up to end.
func ownFuture(s *timeseries.Series, c int, end timeseries.Time, room *budget, log *findings.Log) ([]float64, error) {
	n := max(0, min(s.StepsUntil(end), len(s.Values)+maxLead))
	if err := room.spend(n, log); err != nil {
		return nil, err
	}
	s.Future = slices.Clone(s.Future)
	s.Future[c] = slices.Concat(s.Future[c], column.Missing(max(0, n-len(s.Future[c]))))
	return s.Future[c][:n], nil
}

func stepTime(r *records.Records, g *grid.Grid, row int) timeseries.Time {
	return timeseries.Time(g.StepTime(r.Axis.TimeAt(row)))
}

func anyRow(int) bool { return true }
