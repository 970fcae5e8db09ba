package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// LeastFactor is where a factor stops scaling a value and starts hiding it, as on a closed day.
const LeastFactor = 0.04

// An Estimate is the effect of the inputs on one series.
type Estimate struct {
	// Multiplies says that a value is its adjusted value times the exponential of the effect.
	// Otherwise it is the sum of the two.
	Multiplies bool
	// Explained is the share of the variance around the local level that the effect accounts for.
	Explained float64
	// Inputs holds the standardised inputs, as [column][step]. A withheld one is all zeros.
	Inputs [][]float64

	method   Method
	columns  []Column
	terms    []term
	known    int        // the steps that it was fitted to
	scale    float64    // the mean size of the series' values
	seen     []interval // for each column, the inputs that the series has had; nil if effects do not level off
	evidence []interval // the same, with those whose effect the panel has shown
	headroom float64    // the most that inputs beyond their evidence can add
	oneWay   []bool     // for each column, whether its effect keeps to one direction

	raw, inputs [][]float64 // as given, and standardised
	total       []float64   // at each step, with the true values of past inputs
	usual       []float64   // in each place of a season; it is taken off, so that a usual step has no effect
	excess      []float64   // at each step, what inputs beyond their evidence would add unchecked; nil if none is

	withheld []int     // columns
	shown    *Estimate // of the others; nil if none is withheld
	resting  []int     // past columns that are taken to be at their means ahead
	guessed  []float64 // at each step, the variance that guessed inputs add; nil if none is
}

func (p *problem) estimate(best solution, s Series) *Estimate {
	e := &Estimate{
		Multiplies: best.multiplies, Explained: best.explained, Inputs: p.inputs,
		method: p.method, columns: p.columns, known: p.known, scale: p.scale, raw: s.Inputs, inputs: p.inputs,
	}
	for j, t := range p.terms {
		if t.coefficient = best.coefficients[j]; t.coefficient != 0 && t.shape != drift {
			if !e.Multiplies {
				t.coefficient *= p.scale
			}
			e.terms = append(e.terms, t)
		}
	}
	if p.method == Multiscale {
		e.findEvidence()
		e.oneWay = p.oneWayColumns(best)
	}
	steps := len(s.Values)
	for i, c := range e.columns {
		if !c.Past {
			steps = max(steps, len(e.inputs[i]))
		}
	}
	e.evaluate(steps)
	e.usual, e.headroom = p.method.usual(e.total[:p.known], p.shapedSeason(s.Seasons)), e.findHeadroom()
	e.finish()
	return e
}

// With returns the same effects under other values of the inputs, for as many steps.
func (e *Estimate) With(inputs [][]float64) *Estimate {
	other := *e
	other.raw, other.inputs = inputs, standardiseAll(e.columns, inputs)
	other.evaluate(len(e.total))
	other.finish()
	if other.Inputs = other.inputs; e.shown != nil {
		other.shown, other.Inputs = e.shown.With(inputs), other.shownInputs()
	}
	return &other
}

// Resting returns the estimate with some past columns at their means, wherever [Estimate.Ahead] looks.
func (e *Estimate) Resting(columns []int) *Estimate {
	other := *e
	if other.resting = columns; e.shown != nil {
		other.shown = e.shown.Resting(columns)
	}
	return &other
}

// evaluate sums the terms with the inputs held within their evidence, and finds what the rest would add.
func (e *Estimate) evaluate(steps int) {
	inside, beyond := e.splitAtSeen()
	if e.total, e.excess = e.sum(inside, steps), nil; beyond != nil {
		e.addSharedBeyondSeen(e.total)
		e.excess = e.sum(beyond, steps)
		floats.Sub(e.excess, e.total)
	}
}

func (e *Estimate) finish() {
	for step, excess := range e.excess {
		e.total[step] += e.levelOff(excess)
	}
	subtractUsual(e.total, e.usual)
}

func (e *Estimate) sum(inputs [][]float64, steps int) []float64 {
	sum := make([]float64, steps)
	for _, t := range e.terms {
		floats.AddScaled(sum, t.coefficient, t.values(inputs[t.column], 0, steps))
	}
	return sum
}

// Observed returns the effect at each step whose inputs were all known by then.
func (e *Estimate) Observed() []float64 { return e.total }

// Ahead returns the effect at a step as seen after so many known steps. Past inputs that are not
// known by then fade from their last value to their mean.
func (e *Estimate) Ahead(step, known int) float64 {
	last := min(step, len(e.total)-1)
	sum := e.total[last]
	for i := range e.terms {
		t := &e.terms[i]
		if !e.columns[t.column].Past {
			continue
		}
		u, from := e.inputs[t.column], max(step-t.lag, 0)
		value := u[min(from, known-1)]
		if unknown := from - (known - 1); slices.Contains(e.resting, t.column) {
			value = t.meanAt(from)
		} else if unknown > 0 {
			value = t.meanAt(from) + math.Pow(t.persistence, float64(unknown))*(value-t.meanAt(known-1))
		}
		sum += t.coefficient * (t.shaped(value) - t.shaped(u[min(max(last-t.lag, 0), len(u)-1)]))
	}
	return sum
}

// Uses reports whether a column has any part in the effect.
func (e *Estimate) Uses(column int) bool {
	return slices.ContainsFunc(e.terms, func(t term) bool { return t.column == column })
}

// Unknown returns the standard deviation of the part of a step's effect that comes from past
// inputs which are not known after so many steps. It is 0 while their lags cover the lead.
func (e *Estimate) Unknown(step, known int) float64 {
	variance := 0.0
	for i := range e.terms {
		t := &e.terms[i]
		if unknown := step - t.lag - (known - 1); unknown > 0 && e.columns[t.column].Past && t.shape == straight {
			variance += t.coefficient * t.coefficient * t.sd * t.sd * (1 - math.Pow(t.persistence, 2*float64(unknown)))
		}
	}
	return math.Sqrt(variance)
}

// Reach returns the lead up to which a past column says much of the target: its lag, and as long
// again as its last value keeps half its weight, up to twice the lag. It is 0 for an unused column.
func (e *Estimate) Reach(column int) int {
	i := slices.IndexFunc(e.terms, func(t term) bool { return t.column == column })
	if i < 0 {
		return 0
	}
	t := e.terms[i]
	return t.lag + int(min(math.Ln2/math.Abs(math.Log(t.persistence)), 2*float64(t.lag)))
}
