// Package effect estimates what covariates do to a series, so that the analog network can compare
// steps as though their covariates had been equal.
//
// It is a regression in which each step is compared with a local level, that of nearby steps in the
// same place of a season, which keeps trend and season from passing for an effect. Effects either
// add or multiply, and may bend and lag. A term enters only as far as the evidence for it goes.
package effect

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Series is a target and its inputs, in the order of a model's columns. Inputs have no gaps;
// those known ahead run on past the values.
type Series struct {
	Values  []float64
	Inputs  [][]float64
	Seasons []int // the lags at which steps may be alike, beside 1
	// Among is the number of series of which this may be the one that stands out by chance. Its
	// own terms then need so much more evidence. It is 0 for a series that is taken on its own.
	Among int
}

// Fit estimates the effects from the first known steps of s.
func (m Method) Fit(columns []Column, s Series, known int) *Estimate {
	if m == Multiscale {
		columns = covering(columns, s, known)
	}
	p := m.newRows(columns, s, known)
	p.addTerms(s.Seasons)
	p.takeLogs()
	best := p.solve(false, nil)
	if p.nonNegative {
		clearly := 0.97 // factors keep a series above zero, and can be shared
		if m == Multiscale {
			clearly = min(clearly, 1/(1+p.chance()))
		}
		if factors := p.solve(true, nil); !(best.misfit < clearly*factors.misfit) {
			best = factors
		}
	}
	if m == Multiscale && p.chooseLevel(best, s.Seasons) {
		best = p.solve(best.multiplies, best.coefficients)
	}
	if start, ok := p.addSeasonalTerms(best, s.Seasons); ok {
		best = p.solve(best.multiplies, start)
	}
	return p.estimate(best, s)
}

// Rank returns the columns that are known ahead, from the one that explains most alone.
func (m Method) Rank(columns []Column, series []Series) (order []int) {
	shares := make([]float64, len(columns))
	for _, s := range series {
		p := m.newRows(columns, s, len(s.Values))
		total := positiveOr1(floats.Dot(p.deviations, p.deviations))
		for i := range columns {
			shares[i] += p.explainedBy(p.rowsOf(term{column: i})) / total
		}
	}
	for i, c := range columns {
		if !c.Past {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	return order
}

// Share sets each column's shared effect, from the series that are never negative.
func (m Method) Share(columns []Column, series []Series) {
	all := problem{method: m, columns: columns, nonNegative: true, discount: m.firstDiscount()}
	for i, c := range columns {
		if columns[i].Shared = 0; !c.Past {
			all.terms = append(all.terms, term{column: i})
		}
	}
	all.terms = append(all.terms, term{shape: drift})
	all.design = make([][]float64, len(all.terms))
	for _, s := range series {
		if p := m.newRows(columns, s, len(s.Values)); p.nonNegative {
			all.stack(p)
		}
	}
	all.screen()
	all.takeLogs()
	best := all.solve(true, nil)
	if m == Multiscale && all.chooseLevel(best, nil) {
		best = all.solve(true, best.coefficients)
	}
	for j, coefficient := range best.coefficients {
		if t := all.terms[j]; t.shape != drift {
			columns[t.column].Shared = coefficient
		}
	}
}
