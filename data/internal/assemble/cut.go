package assemble

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Cut ends each series at its cutoff, and returns the finished panel.
func (d *Draft) Cut(r *records.Records, g *grid.Grid) (timeseries.Panel, error) {
	whole := d.Panel
	if slices.ContainsFunc(r.Covariates, func(c *load.Covariate) bool { return c.Role == load.Available }) {
		whole = withClosed(whole)
	}
	panel := whole.Heads(func(s timeseries.Series) int {
		switch asOf := r.Axis.AsOf; {
		case asOf == nil:
			return len(s.Values)
		case g.Numbered && !asOf.IsNumber(), d.Rules.EveryRow:
			return s.RowsUntil(timeseries.Time(*asOf))
		default:
			return s.StepsUntil(timeseries.Time(g.StepTime(*asOf)))
		}
	})
	if len(panel.Series) == 0 {
		return timeseries.Panel{}, r.NothingLeft()
	}
	if r.Axis.AsOf == nil && len(panel.Future) > 0 {
		noteUnlaunched(whole.Series, panel, r.Log)
	}
	return panel, nil
}

// withClosed turns the last future covariate, which is availability, into each series' closed steps.
func withClosed(p timeseries.Panel) timeseries.Panel {
	last := len(p.Future) - 1
	p.Future = append([]timeseries.Covariate(nil), p.Future[:last]...)
	for i, s := range p.Series {
		var closed []bool
		for step, x := range s.Future[last] {
			if x == 0 {
				closed = append(append(closed, make([]bool, step-len(closed))...), true)
			}
		}
		if s.Future = append([][]float64(nil), s.Future[:last]...); closed != nil {
			s = s.WithClosed(closed)
		}
		p.Series[i] = s
	}
	return p
}

// noteUnlaunched names the series of all that the cut left out because their rows begin later.
func noteUnlaunched(all []timeseries.Series, p timeseries.Panel, log *findings.Log) {
	var ids []string
	kept := p.Series
	for _, s := range all {
		if len(kept) > 0 && kept[0].ID == s.ID {
			kept = kept[1:]
		} else {
			ids = append(ids, s.ID)
		}
	}
	if len(ids) > 0 {
		log.Warnf("%d new series left out, for want of a row at the first step after %s: %s", len(ids), p.End(), words.ListFirst(ids, 5))
	}
}

// fromFirstValue drops the steps before the first value that a row gave, if there is one.
func fromFirstValue(s timeseries.Series) timeseries.Series {
	start := 0
	for start < len(s.Values) && (math.IsNaN(s.Values[start]) || s.Rows.IsAbsent(start)) {
		start++
	}
	if start == 0 || start == len(s.Values) {
		return s
	}
	later := s.Between(start, len(s.Values))
	later.Times = s.Times[min(start, len(s.Times)):]
	for step := range later.Values {
		if s.Rows.IsAbsent(start + step) {
			later.Rows.MarkAbsent(step, step+1)
		} else if s.Rows.Withheld.Has(start + step) {
			later.Rows.Withheld.Add(step)
		}
	}
	return later
}

// withhold masks a step's value. The step still counts as past, so the forecast starts after it.
func withhold(s *timeseries.Series, step int) {
	s.Values[step] = math.NaN()
	s.Rows.Withheld.Add(step)
}
