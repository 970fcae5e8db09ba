package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// turningEvidence is the squared t statistic that a term needs if it makes an effect change
// direction. Most effects keep to one, and a plan that relies on a chance turn is silly.
const turningEvidence = 25

// oneWay reports whether more of an input always moves the target in one direction, both at once
// and when the change lasts. That must be the user's sign, or else the panel's, if there is one.
// Under the user's sign not even a lagged term may pull the other way.
func (p *problem) oneWay(column int, coefficient func(j int) float64) bool {
	c := p.columns[column]
	terms, points := p.pieces(column, coefficient)
	rises, falls := c.Sign > 0 || c.Shared > 0, c.Sign < 0 || c.Shared < 0
	judge := func(counts func(term) bool) {
		for _, u := range points {
			var slope, seasonal float64
			for _, t := range terms {
				if counts(t) && t.pattern == nil {
					slope += t.slope(u)
				} else if counts(t) {
					seasonal += math.Abs(t.slope(u)) * floats.Norm(t.pattern, math.Inf(1))
				}
			}
			rises, falls = rises || slope+seasonal > 0, falls || slope-seasonal < 0
		}
	}
	judge(func(term) bool { return true })
	judge(func(t term) bool { return t.lag == 0 && t.width == 0 })
	if c.Sign != 0 {
		for _, one := range terms {
			judge(func(t term) bool { return t.lag == one.lag && t.width == one.width })
		}
	}
	return !rises || !falls
}

// pieces returns an input's terms, and the ends of each smooth piece of their effect.
func (p *problem) pieces(column int, coefficient func(j int) float64) (terms []term, points []float64) {
	points = []float64{math.Inf(1)}
	for j, t := range p.terms {
		if t.column == column && t.shape != drift {
			if t.coefficient = coefficient(j); t.coefficient != 0 {
				terms = append(terms, t)
			}
			if t.coefficient != 0 && t.shape == hinge {
				points = append(points, t.knot, math.Nextafter(t.knot, math.Inf(1)))
			} else if t.coefficient != 0 && t.shape == logarithm {
				points = append(points, t.low)
			}
		}
	}
	return terms, points
}

// slope is that of the term's effect just below u.
func (t term) slope(u float64) float64 {
	switch {
	case t.shape == straight:
		return t.coefficient
	case t.shape == logarithm:
		return t.coefficient / (max(u, t.low) - t.knot)
	case u > t.knot:
		return t.coefficient * (1 - t.tilt)
	}
	return t.coefficient * (-1 - t.tilt)
}

// turns returns the evidence that a change of coefficients needs for the directions that it
// breaks: none, turningEvidence, or under a user's sign more than any.
func (p *problem) turns(before, after []float64) (needed float64) {
	var judged []int
	for j, t := range p.terms {
		if before[j] == after[j] || t.shape == drift || slices.Contains(judged, t.column) {
			continue
		}
		judged = append(judged, t.column)
		if !p.oneWay(t.column, func(j int) float64 { return after[j] }) && p.oneWay(t.column, func(j int) float64 { return before[j] }) {
			if needed = turningEvidence; p.columns[t.column].Sign != 0 {
				return math.Inf(1)
			}
		}
	}
	return needed
}

func (p *problem) oneWayColumns(s solution) []bool {
	oneWay := make([]bool, len(p.columns))
	for i := range oneWay {
		oneWay[i] = p.oneWay(i, func(j int) float64 { return s.coefficients[j] })
	}
	return oneWay
}

// Withhold keeps the planned values of one-directional columns from the network, which forecasts as
// though they were usual. Their effect is put on afterwards, so no weights can turn it round.
//
// An on/off flag's effect comes whole or not at all, and the network should see a large one, which
// changes the noise too. So a flag is withheld only if the user gave it a sign and it does little, or
// if the panel knows its effect and the series has hardly seen it, when the network could only hedge.
func (e *Estimate) Withhold() {
	const fewSteps = 4
	for i, oneWay := range e.oneWay {
		c := e.columns[i]
		withhold := oneWay && (c.Sign != 0 || c.Shared != 0 || e.Uses(i))
		if c.Flag && c.Low == 0 {
			large := slices.ContainsFunc(e.terms, func(t term) bool {
				size := e.sizeOf(t.coefficient)
				return t.column == i && t.direct() && max(size.Rise, size.Fall) > 1
			})
			withhold = c.Sign != 0 && !large || c.Shared != 0 && floats.Sum(e.inputs[i][:e.known]) < fewSteps
		}
		if withhold && !c.Past {
			e.withheld = append(e.withheld, i)
		}
	}
	if e.withheld == nil {
		return
	}
	shown := e.only(func(t term) bool { return !slices.Contains(e.withheld, t.column) })
	shown.evaluate(len(e.total))
	shown.usual = e.method.usual(shown.total[:e.known], len(e.usual))
	shown.finish()
	e.shown, e.Inputs = shown, e.shownInputs()
}

func (e *Estimate) shownInputs() [][]float64 {
	inputs, zeros := slices.Clone(e.inputs), make([]float64, len(e.total))
	for _, column := range e.withheld {
		inputs[column] = zeros
	}
	return inputs
}

// Shown is [Estimate.Ahead] with the withheld columns at their usual values.
func (e *Estimate) Shown(step, known int) float64 {
	if e.shown == nil {
		return e.Ahead(step, known)
	}
	return e.shown.Ahead(step, known)
}
