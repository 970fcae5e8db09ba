package eval

import (
	"context"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// byLevel is the first breakdown of a backtest with groups. Its segments are seriesLevel, then
// each level of sums.
const byLevel = "level"

// seriesLevel names the level of the series themselves.
const seriesLevel = "series"

// setPanel adds the sums that the first model's outputs ask for, and finds the series to score.
func (p *Plan) setPanel(b Backtest) (err error) {
	if outputs := p.common.Outputs; p.reconstructs() && (outputs.Groups != nil || outputs.Totals() || outputs.Quantiles != nil || outputs.Above != nil || outputs.Reaches != nil) {
		return data.Invalidf("a reconstruction has no groups, totals, quantiles or thresholds; remove them, or model.task")
	}
	if p.table, err = p.common.Outputs.Table(p.source, p.horizon); err != nil {
		return err
	}
	if p.hierarchy, err = reconcile.New(p.source, p.common); err != nil {
		return err
	}
	if p.grouped() && b.Split > 0 {
		return data.Invalidf("sums need one cutoff for all series; use evaluate.folds in place of evaluate.split")
	}
	p.hierarchy.Prepare(&p.common)
	for i := range p.models {
		p.models[i].Model.Outputs = p.common.Outputs
	}
	p.panel = p.hierarchy.Panel
	p.position, p.chosen = make(map[string]int, len(p.panel.Series)), make(map[string]bool, len(b.Series))
	for i, s := range p.panel.Series {
		if _, repeated := p.position[s.ID]; repeated {
			return data.Invalidf("two series have the id %q", s.ID)
		}
		p.position[s.ID] = i
	}
	for _, id := range b.Series {
		p.chosen[id] = true
	}
	if p.grouped() {
		p.by = slices.Concat([]Grouping{levelsOf(p.hierarchy)}, p.by)
	}
	_, err = p.panel.Select(b.Series...)
	return err
}

func (p *Plan) grouped() bool { return len(p.hierarchy.Levels) > 0 }

func levelsOf(h *reconcile.Hierarchy) Grouping {
	g := Grouping{Name: byLevel, Segment: make(map[string]string, len(h.Panel.Series))}
	for i, s := range h.Panel.Series {
		g.Segment[s.ID] = LevelOf(h, i)
	}
	return g
}

// LevelOf names the level of the series or the sum at a position.
func LevelOf(h *reconcile.Hierarchy, position int) string {
	if i := slices.IndexFunc(h.Levels, func(l reconcile.Level) bool { return l.From <= position && position < l.To }); i >= 0 {
		return h.Levels[i].Name
	}
	return seriesLevel
}

// hierarchyAt returns the sums as they were known at a fit's cutoff, of the series that can be forecast.
func (p *Plan) hierarchyAt(fit Fit) (*reconcile.Hierarchy, error) {
	past := p.bridged(p.training(fit))
	h, err := reconcile.New(past, p.common)
	if err != nil {
		return nil, err
	}
	covered := h.Panel
	covered.Series = slices.Clone(covered.Series[:h.Series])
	if covered, err = p.covered(covered); err != nil || len(covered.Series) == h.Series {
		return h, err
	}
	ids := make([]string, len(covered.Series))
	for i, s := range covered.Series {
		ids[i] = s.ID
	}
	if past, err = past.Select(ids...); err != nil {
		return nil, err
	}
	return reconcile.New(past, p.common)
}

// reconciled makes the answers to a fit's question add up, and returns those that are scored.
func (p *Plan) reconciled(ctx context.Context, fit Fit, forecasts []forecast.Forecast) ([]forecast.Forecast, error) {
	if !p.grouped() {
		return forecasts, nil
	}
	h, err := p.hierarchyAt(fit)
	if err == nil {
		err = h.Reconcile(ctx, forecasts)
	}
	return slices.DeleteFunc(forecasts, func(f forecast.Forecast) bool { return !p.scores(fit, f.ID) }), err
}
