package eval

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
)

// addIssuedSums gives an incumbent's sums its members' forecasts added up, at the steps of a fold
// for which it has none of their own.
func (p *Plan) addIssuedSums(in *incumbent, fold Fold) {
	for position := p.hierarchy.Series; position < len(p.panel.Series); position++ {
		at, s := cutPoint{position, fold.steps[position]}, p.panel.Series[position]
		f, ok := in.forecasts[at]
		if !ok {
			f = Issued{ID: s.ID}.on(s.Timeline.Shift(at.steps), p.horizon)
		}
		added := make([]float64, p.horizon)
		for _, member := range p.hierarchy.Members(position) {
			for step, mean := range p.addends(in, member, s.Timeline.At(at.steps)) {
				added[step] += mean
			}
		}
		for step, mean := range f.Mean {
			if !known(mean) {
				f.Mean[step] = added[step]
			}
		}
		in.forecasts[at] = f
	}
}

// addends returns what an incumbent's forecast of the horizon from a time on adds to a sum or a
// total, at each step. It is NaN where the incumbent lacks a step that counts.
func (p *Plan) addends(in *incumbent, position int, from data.Time) []float64 {
	s := p.panel.Series[position]
	first, _ := s.Timeline.Index(from)
	means, isNew := unknown(p.horizon), !slices.ContainsFunc(s.Values[:min(max(first, 0), len(s.Values))], known)
	copy(means, in.forecasts[cutPoint{position, first}].Mean)
	for step, mean := range means {
		// Every model is told of a closure, but none that a series is about to end.
		told := position < p.hierarchy.Series && p.source.Series[position].IsClosed(first+step)
		if told || !known(mean) && (isNew || s.IsClosed(first+step)) {
			means[step] = 0
		}
	}
	return means
}

// issuedTotal returns an incumbent's total of the series or the sum at a position; NaN if it lacks a step.
func (p *Plan) issuedTotal(in *incumbent, position int, from data.Time) (total float64) {
	if members := p.hierarchy.Members(position); members != nil && p.table.Totals != nil {
		for _, member := range members {
			total += p.issuedTotal(in, member, from)
		}
		return total
	}
	return floats.Sum(p.addends(in, position, from)[:p.totalSteps(position)])
}
