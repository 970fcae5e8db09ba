package assemble

import (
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
