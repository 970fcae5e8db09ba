// Package effect estimates what covariates do to a series, so that the analog network can compare
// steps as though their covariates had been equal.
//
// Steps are compared only within small groups of neighbours in the same place of a season, which
// keeps trend and season from passing for an effect. Effects either add or multiply, and may bend
// and lag. A term enters only as far as the evidence for it goes.
package effect

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Column is what a panel has shown of one numeric input.
type Column struct {
	Past bool // it is known only up to the cutoff
	Flag bool // it has two values at most
	Log  bool // it acts through its logarithm, as a price does

	Low, High     float64 // the values seen
	Centre, Scale float64 // after any logarithm; the scale is that within a series

	// Shared is the logarithm of the factor by which one Scale more multiplies the panel's series.
	// A series departs from it only as far as its own evidence goes.
	Shared float64
}

// A Series is a target and its inputs, in the order of a model's columns. Inputs have no gaps;
// those known ahead run on past the values.
type Series struct {
	Values  []float64
	Inputs  [][]float64
	Seasons []int // the lags at which steps may be alike, beside 1
}

// Describe measures one input over the known steps of some series.
func Describe(inputs [][]float64, past bool) Column {
	const widestRatio = 8 // within a series, for a logarithm to suit
	c := Column{Past: past, Flag: true, Log: true, Low: math.Inf(1), High: math.Inf(-1)}
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(x []float64) bool { return len(x) == 0 })
	if len(inputs) == 0 {
		return Column{Past: past, Flag: true, Scale: 1}
	}
	wide := 0
	for _, x := range inputs {
		low, high := floats.Min(x), floats.Max(x)
		if c.Low, c.High = min(c.Low, low), max(c.High, high); high > widestRatio*low {
			wide++
		}
	}
	for _, x := range inputs {
		c.Flag = c.Flag && !slices.ContainsFunc(x, func(v float64) bool { return v != c.Low && v != c.High })
	}
	if c.Flag {
		return Column{Past: past, Flag: true, Low: c.Low, High: c.High, Centre: c.Low, Scale: positiveOr1(c.High - c.Low)}
	}
	c.Log, c.Scale = c.Low > 0 && 2*wide < len(inputs), 1
	var centre, variance float64
	for _, x := range inputs {
		mean, v := stat.PopMeanVariance(c.standardise(x), nil)
		centre, variance = centre+mean/float64(len(inputs)), variance+v/float64(len(inputs))
	}
	c.Centre, c.Scale = centre, positiveOr1(math.Sqrt(variance))
	return c
}

func positiveOr1(x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return x
	}
	return 1
}

// standardise lets an input go one whole range beyond what was seen, and no further.
func (c Column) standardise(x []float64) []float64 {
	low, high := 2*c.Low-c.High, 2*c.High-c.Low
	if c.Log {
		low = c.Low / 4
	}
	u := make([]float64, len(x))
	for t, v := range x {
		if v = min(max(v, low), high); c.Log {
			v = math.Log(v)
		}
		u[t] = (v - c.Centre) / c.Scale
	}
	return u
}

// LeastFactor is where a factor stops scaling a value and starts hiding it, as on a closed day.
const LeastFactor = 0.04

// An Estimate is the effect of the inputs on one series.
type Estimate struct {
	// Multiplies says that a value is its plain part times the exponential of the effect.
	// Otherwise it is the sum of the two.
	Multiplies bool
	// Explained is the share of the variance among like steps that the effect accounts for.
	Explained float64
	// Inputs holds the standardised inputs, as [column][step].
	Inputs [][]float64

	columns []Column
	terms   []term
	usual   []float64 // in each place of a season; it is taken off, so that a usual step has no effect
	total   []float64 // at each step, with the true values of past inputs
}

// Fit estimates the effects from the first known steps of s.
func (m Method) Fit(columns []Column, s Series, known int) *Estimate {
	p := newProblem(columns, s, known)
	e := &Estimate{Inputs: p.inputs, columns: columns}
	best := p.solve(false)
	if p.nonNegative {
		const clearly = 0.97 // factors keep a series above zero, and can be shared
		if factors := p.solve(true); !(best.misfit < clearly*factors.misfit) {
			best, e.Multiplies = factors, true
		}
	}
	if p.vary(best, columns, s.Seasons) {
		best = p.solve(e.Multiplies)
	}
	e.Explained = best.explained
	for j, t := range p.terms {
		if t.coefficient = best.coefficients[j]; t.coefficient != 0 && t.shape != drift {
			e.terms = append(e.terms, t)
		}
	}
	// What the inputs do in the same way every day is the day's pattern, and is left to the views.
	if e.usual = []float64{0}; len(s.Seasons) > 0 && s.Seasons[0] >= longSeason && known >= leastTurns*s.Seasons[0] {
		e.usual = make([]float64, s.Seasons[0])
	}
	e.add(len(s.Values), known)
	return e
}

// With returns the same effects under other values of the inputs.
func (e *Estimate) With(inputs [][]float64) *Estimate {
	other := *e
	other.Inputs = standardiseAll(e.columns, inputs)
	other.add(len(e.total), 0)
	return &other
}

func standardiseAll(columns []Column, inputs [][]float64) [][]float64 {
	all := make([][]float64, len(columns))
	for i, c := range columns {
		all[i] = c.standardise(inputs[i])
	}
	return all
}

// add sums the terms over at least so many steps, and centres them on the first known.
func (e *Estimate) add(steps, known int) {
	for i, c := range e.columns {
		if !c.Past {
			steps = max(steps, len(e.Inputs[i]))
		}
	}
	e.total = make([]float64, steps)
	for _, t := range e.terms {
		floats.AddScaled(e.total, t.coefficient, t.values(e.Inputs[t.column], 0, steps))
	}
	season := len(e.usual)
	for back := 1; back <= min(season, known); back++ {
		var recent []float64
		for step := known - back; step >= max(known-max(usualSteps, 28*season), 0); step -= season {
			recent = append(recent, e.total[step])
		}
		slices.Sort(recent)
		e.usual[(known-back)%season] = recent[len(recent)/2]
	}
	for step := range e.total {
		e.total[step] -= e.usual[step%season]
	}
}

const usualSteps = 512

// Observed returns the effect at each step whose inputs were all known by then.
func (e *Estimate) Observed() []float64 { return e.total }

// Ahead returns the effect at a step as seen after so many known steps. Past inputs that are not
// known by then fade from their last value to their mean.
func (e *Estimate) Ahead(step, known int) float64 {
	sum := e.total[min(step, len(e.total)-1)]
	for _, t := range e.terms {
		if !e.columns[t.column].Past {
			continue
		}
		u := e.Inputs[t.column]
		value := u[min(max(step-t.lag, 0), known-1)]
		if unknown := step - t.lag - (known - 1); unknown > 0 {
			value = t.mean + math.Pow(t.persistence, float64(unknown))*(value-t.mean)
		}
		sum += t.coefficient * (value - u[min(max(min(step, len(e.total)-1)-t.lag, 0), len(u)-1)])
	}
	return sum
}

// Rank returns the columns that are known ahead, from the one that says most alone.
func (m Method) Rank(columns []Column, series []Series) (order []int) {
	says := make([]float64, len(columns))
	for _, s := range series {
		p := newRows(columns, s, len(s.Values))
		total := positiveOr1(floats.Dot(p.deviations, p.deviations))
		for i := range columns {
			says[i] += p.likeness(p.rowsOf(term{column: i})) / total
		}
	}
	for i, c := range columns {
		if !c.Past {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(says[b], says[a]) })
	return order
}

// Share sets each column's shared effect, from the series that are never negative.
func (m Method) Share(columns []Column, series []Series) {
	all := problem{nonNegative: true}
	for i, c := range columns {
		if columns[i].Shared = 0; !c.Past {
			all.terms = append(all.terms, term{column: i})
		}
	}
	all.terms = append(all.terms, term{shape: drift})
	all.design = make([][]float64, len(all.terms))
	for _, s := range series {
		if p := newRows(columns, s, len(s.Values)); p.nonNegative {
			all.stack(p)
		}
	}
	all.screen()
	for j, coefficient := range all.solve(true).coefficients {
		if t := all.terms[j]; t.shape != drift {
			columns[t.column].Shared = coefficient
		}
	}
}
