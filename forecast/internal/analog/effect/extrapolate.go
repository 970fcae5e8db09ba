package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

type interval struct{ low, high float64 }

func (r interval) hold(u float64) float64 { return min(max(u, r.low), r.high) }

// findEvidence takes each input's range in the known steps. Where the panel shares the
// effect, its evidence goes as far as any one series has moved.
func (e *Estimate) findEvidence() {
	e.seen = slices.Repeat([]interval{{math.Inf(-1), math.Inf(1)}}, len(e.columns))
	e.evidence = slices.Clone(e.seen)
	for i, c := range e.columns {
		if c.Past || e.known == 0 || !e.Uses(i) {
			continue
		}
		low, high := floats.Min(e.inputs[i][:e.known]), floats.Max(e.inputs[i][:e.known])
		e.seen[i] = interval{low, high}
		if e.Multiplies && c.Shared != 0 {
			panel := c.standardise([]float64{c.Low, c.High})
			low, high = min(low, max(high-c.Span, panel[0])), max(high, min(low+c.Span, panel[1]))
		}
		e.evidence[i] = interval{low, high}
	}
}

// splitAtSeen returns the standardised inputs held within what the series has seen, and as they are.
// The second is nil if they all lie within it.
func (e *Estimate) splitAtSeen() (inside, beyond [][]float64) {
	inside = slices.Clone(e.inputs)
	for i, seen := range e.seen {
		if !slices.ContainsFunc(inside[i], func(u float64) bool { return u < seen.low || u > seen.high }) {
			continue
		}
		if beyond == nil {
			beyond = slices.Clone(e.inputs)
		}
		beyond[i], inside[i] = e.columns[i].standardiseUnclipped(e.raw[i]), slices.Clone(inside[i])
		for step, u := range inside[i] {
			inside[i][step] = seen.hold(u)
		}
	}
	return inside, beyond
}

// addSharedBeyondSeen carries effects on over values that only other series have had. It takes their
// slope: the series' own may rest on a narrow range, and be far too steep for a wide one.
func (e *Estimate) addSharedBeyondSeen(total []float64) {
	for i, seen := range e.seen {
		if e.evidence[i] == seen || !e.Uses(i) {
			continue
		}
		for step, u := range e.inputs[i][:min(len(e.inputs[i]), len(total))] {
			total[step] += e.columns[i].Shared * (e.evidence[i].hold(u) - seen.hold(u))
		}
	}
}

// findHeadroom lets an effect go as far again as the evidence reaches, and a factor at most threefold.
func (e *Estimate) findHeadroom() float64 {
	if e.evidence == nil || e.known == 0 {
		return 0
	}
	headroom := floats.Max(e.total[:e.known]) - floats.Min(e.total[:e.known])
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

// Doubt returns the variance that a step's effect gains from inputs that were guessed, or that lie
// beyond their evidence, where the truth may be anything from no further effect to an unchecked one.
func (e *Estimate) Doubt(step int) (variance float64) {
	if e.excess != nil {
		sd := min(math.Abs(e.excess[step]), 1.5*e.headroom) / 2
		variance = sd * sd
	}
	if e.guessed != nil {
		variance += e.guessed[step]
	}
	return variance
}

// Guessed records that a column was guessed at the steps after the known ones. Each error is
// the likely one, as a share of the input's standard deviation.
func (e *Estimate) Guessed(column int, errors []float64) {
	if !e.Uses(column) || errors == nil {
		return
	}
	own := e.only(func(t term) bool { return t.column == column })
	variance := stat.PopVariance(own.sum(e.inputs, e.known)[max(e.known-usualSteps, 0):], nil)
	if e.guessed == nil {
		e.guessed = make([]float64, len(e.total))
	}
	for i, share := range errors[:min(len(errors), len(e.total)-e.known)] {
		e.guessed[e.known+i] += share * share * variance
	}
}

// only returns a copy with some of the terms, which is yet to be evaluated.
func (e *Estimate) only(keep func(term) bool) *Estimate {
	other := *e
	other.terms = slices.DeleteFunc(slices.Clone(e.terms), func(t term) bool { return !keep(t) })
	return &other
}

// A Size is how far an effect takes a series from its usual level, as a share of that level. Where
// effects multiply, a fall is measured by what it divides the level by.
type Size struct {
	Rise float64 `json:"rise"`
	Fall float64 `json:"fall"`
}

// Max returns the greater rise and the greater fall.
func (s Size) Max(other Size) Size { return Size{max(s.Rise, other.Rise), max(s.Fall, other.Fall)} }

// Exceeds reports whether the size is over so many times another. A closure does not excuse a rise.
func (s Size) Exceeds(times float64, other Size) bool {
	return s.Rise > times*max(other.Rise, min(other.Fall, 1)) || s.Fall > times*max(other.Rise, other.Fall)
}

func (e *Estimate) sizeOf(effect float64) Size {
	size := math.Abs(effect) / e.scale
	if e.Multiplies {
		size = math.Expm1(min(math.Abs(effect), 100))
	}
	if effect < 0 {
		return Size{Fall: size}
	}
	return Size{Rise: size}
}

// Largest returns the size of the largest effects in the known steps.
func (e *Estimate) Largest() Size {
	return e.sizeOf(floats.Max(e.total[:e.known])).Max(e.sizeOf(floats.Min(e.total[:e.known])))
}

// Unchecked returns the size that a step's effect would have if it did not level off, and the
// column that lies furthest beyond its evidence. The size is zero if none lies beyond.
func (e *Estimate) Unchecked(step int) (size Size, column int) {
	furthest := 0.0
	for i, seen := range e.evidence {
		if u := e.inputs[i]; step < len(u) {
			if beyond := max(seen.low-u[step], u[step]-seen.high); beyond > furthest {
				furthest, column = beyond, i
			}
		}
	}
	if furthest == 0 {
		return size, 0
	}
	return e.sizeOf(e.total[step] + e.excess[step] - e.levelOff(e.excess[step])), column
}

// UncheckedShared is [Estimate.Unchecked] for a series without values, which has only the shared
// effects. Its inputs are measured against their own medians, or the nearest value seen.
func UncheckedShared(columns []Column, inputs [][]float64) func(step int) (Size, int) {
	effects := make([][]float64, len(columns))
	for i, c := range columns {
		usual := min(max(arith.Median(slices.Clone(inputs[i])), c.Low), c.High)
		effects[i] = c.standardiseUnclipped(inputs[i])
		floats.AddConst(-c.standardise([]float64{usual})[0], effects[i])
		floats.Scale(c.Shared, effects[i])
	}
	return func(step int) (size Size, column int) {
		for i := range effects {
			if math.Abs(effects[i][step]) > math.Abs(effects[column][step]) {
				column = i
			}
		}
		return (&Estimate{Multiplies: true, scale: 1}).sizeOf(effects[column][step]), column
	}
}
