package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

type interval struct{ low, high float64 }

// findEvidence takes each input's range in the first known steps. Where the panel shares the
// effect, its evidence goes as far as any one series has moved.
func (e *Estimate) findEvidence(known int) {
	e.evidence = make([]interval, len(e.columns))
	for i, c := range e.columns {
		if c.Past || known == 0 || !e.Uses(i) {
			e.evidence[i] = interval{math.Inf(-1), math.Inf(1)}
			continue
		}
		low, high := floats.Min(e.Inputs[i][:known]), floats.Max(e.Inputs[i][:known])
		if e.Multiplies && c.Shared != 0 {
			panel := c.standardise([]float64{c.Low, c.High})
			low, high = min(low, max(high-c.Span, panel[0])), max(high, min(low+c.Span, panel[1]))
		}
		e.evidence[i] = interval{low, high}
	}
}

// splitAtEvidence returns the standardised inputs held within their evidence, and as they are. The
// second is nil if they all lie within it.
func (e *Estimate) splitAtEvidence(raw [][]float64) (inside, beyond [][]float64) {
	inside = slices.Clone(e.Inputs)
	for i, seen := range e.evidence {
		if !slices.ContainsFunc(inside[i], func(u float64) bool { return u < seen.low || u > seen.high }) {
			continue
		}
		if beyond == nil {
			beyond = slices.Clone(e.Inputs)
		}
		beyond[i], inside[i] = e.columns[i].standardiseUnclipped(raw[i]), slices.Clone(inside[i])
		for step, u := range inside[i] {
			inside[i][step] = min(max(u, seen.low), seen.high)
		}
	}
	return inside, beyond
}

// findHeadroom lets an effect go as far again as the evidence reaches, and a factor at most threefold.
func (e *Estimate) findHeadroom(known int) float64 {
	if e.evidence == nil || known == 0 {
		return 0
	}
	headroom := floats.Max(e.total[:known]) - floats.Min(e.total[:known])
	for _, t := range e.terms {
		if seen := e.evidence[t.column]; t.direct() && !e.columns[t.column].Past {
			headroom = max(headroom, math.Abs(t.coefficient)*(seen.high-seen.low))
		}
	}
	if e.Multiplies {
		return min(headroom, math.Log(3))
	}
	return headroom
}

// levelOff passes a small excess on whole, and never more than the headroom.
func (e *Estimate) levelOff(excess float64) float64 {
	if e.headroom == 0 {
		return 0
	}
	return e.headroom * math.Tanh(excess/e.headroom)
}

// Doubt returns the standard deviation that a step's effect gains from inputs beyond their
// evidence. The truth may lie anywhere from no further effect to an unchecked one.
func (e *Estimate) Doubt(step int) float64 {
	if e.excess == nil {
		return 0
	}
	return min(math.Abs(e.excess[step]), 1.5*e.headroom) / 2
}
