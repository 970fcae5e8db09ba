package effect

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

type shape int

const (
	straight shape = iota // the input, so many steps before
	bend                  // its distance from a knot
	drift                 // time itself, which only keeps a trend out of the other terms
)

// A term is one function of one input.
type term struct {
	column     int
	shape      shape
	lag, width int       // the input is a mean over 1+width steps, which end lag steps before
	knot       float64   // of a bend
	tilt       float64   // is taken off a bend, so that the straight term keeps the slope of a line through all
	low, high  float64   // a bend is flat outside what the series has seen
	pattern    []float64 // multiplies it in each place of a season; nil if it is the same in all

	mean, persistence float64 // of a past input: its level, and its correlation with the step before
	alone             float64 // of a recent mean: the sign of its input's effect, taken alone
	shared            float64 // the coefficient that it starts from, where effects multiply
	coefficient       float64
}

func (t term) plain() bool {
	return t.shape == straight && t.lag == 0 && t.width == 0 && t.pattern == nil
}

// values returns the term from one step up to another. The input holds still beyond its ends.
func (t term) values(u []float64, from, to int) []float64 {
	at := func(step int) float64 { return u[min(max(step-t.lag, 0), len(u)-1)] }
	values, sum := make([]float64, to-from), 0.0
	if len(u) == 0 {
		return values
	}
	for back := 1; back <= t.width; back++ {
		sum += at(from - back)
	}
	for i := range values {
		value := at(from + i)
		if t.width > 0 {
			sum += value
			value, sum = sum/float64(t.width+1), sum-at(from+i-t.width)
		}
		if t.shape == bend {
			value = min(max(value, t.low), t.high)
			value = math.Abs(value-t.knot) - t.tilt*value
		}
		if t.pattern != nil {
			value *= t.pattern[(from+i)%len(t.pattern)]
		}
		values[i] = value
	}
	return values
}

const (
	mostPlainTerms = 24 // so that cost grows only linearly with the inputs
	mostShaped     = 4  // inputs that may bend and lag
	longestLag     = 28 // of a past input
)

// newProblem returns a series' rows, with the terms that are worth trying on them.
func newProblem(columns []Column, s Series, known int) *problem {
	p := newRows(columns, s, known)
	for i, c := range columns {
		if !c.Past {
			p.addTerm(term{column: i, shared: c.Shared})
		} else if known > 2 {
			p.addLeadingTerm(i)
		}
	}
	p.screen()
	season := 0
	if len(s.Seasons) > 0 && s.Seasons[0] < known/8 {
		season = s.Seasons[0]
	}
	for _, t := range slices.Clone(p.terms[:min(len(p.terms), mostShaped)]) {
		switch c := columns[t.column]; {
		case c.Past || len(p.steps) == 0:
		case c.Flag:
			p.addTerm(term{column: t.column, lag: 1})
			p.addTerm(term{column: t.column, lag: -1})
		default:
			p.addShapes(t.column, max(season, 4))
		}
	}
	p.addTerm(term{shape: drift})
	return p
}

func (p *problem) addShapes(column, season int) {
	seen := slices.Sorted(slices.Values(p.inputs[column][p.steps[0]:p.known]))
	at := func(share float64) float64 { return seen[int(share*float64(len(seen)-1))] }
	for _, knot := range slices.Compact([]float64{at(0.15), at(0.5), at(0.8), at(0.95)}) {
		if knot > at(0) && knot < at(1) {
			p.addBend(term{column: column, shape: bend, knot: knot, low: at(0), high: at(1)})
		}
	}
	p.addTerm(term{column: column, lag: 1})
	p.addTerm(term{column: column, width: season - 1, alone: floats.Dot(p.rowsOf(term{column: column}), p.deviations)})
	bendMean := func(width int, share float64) {
		p.addBend(term{column: column, shape: bend, width: width, knot: at(share), low: at(0), high: at(1)})
	}
	bendMean(season-1, 0.5)
	if season >= longSeason { // heat builds up over hours and over days
		p.addTerm(term{column: column, lag: -1})
		p.addTerm(term{column: column, width: season / 4})
		p.addTerm(term{column: column, lag: -season / 2, width: season - 1})
		bendMean(season/4, 0.5)
		bendMean(season/4, 0.85)
		bendMean(season-1, 0.8)
		bendMean(3*season-1, 0.5)
	}
}

func (p *problem) addBend(t term) {
	line := p.centred(p.rowsOf(term{column: t.column, width: t.width}))
	bent, size := p.centred(p.rowsOf(t)), positiveOr1(floats.Dot(line, line))
	t.tilt = floats.Dot(bent, line) / size
	// A bend that hardly leaves the line would need a huge coefficient, and magnify the few rows where it does.
	if floats.Dot(bent, bent)/size-t.tilt*t.tilt > 0.01 {
		p.addTerm(t)
	}
}

// addLeadingTerm adds a past input at the lag where it says most.
func (p *problem) addLeadingTerm(column int) {
	u := p.inputs[column][:p.known]
	best, most := term{}, -1.0
	for lag := 1; lag <= min(longestLag, max(p.known/8, 1)); lag++ {
		t := term{column: column, lag: lag}
		if likeness := p.likeness(p.rowsOf(t)); likeness > most {
			best, most = t, likeness
		}
	}
	best.mean = stat.Mean(u[max(len(u)-usualSteps, 0):], nil)
	if r := stat.Correlation(u[1:], u[:len(u)-1], nil); r > 0 {
		best.persistence = min(r, 1)
	}
	p.addTerm(best)
}

func (p *problem) addTerm(t term) {
	p.terms, p.design = append(p.terms, t), append(p.design, p.rowsOf(t))
}

// rowsOf returns a term's value in each row.
func (p *problem) rowsOf(t term) []float64 {
	x := make([]float64, len(p.steps))
	if len(x) == 0 {
		return x
	}
	if t.shape == drift {
		for i, step := range p.steps {
			x[i] = float64(step) / float64(p.lag*groupSize)
		}
		return x
	}
	values := t.values(p.inputs[t.column], p.steps[0], p.known)
	for i, step := range p.steps {
		x[i] = values[step-p.steps[0]]
	}
	return x
}

// likeness returns the squared correlation of x with the target, within groups.
func (p *problem) likeness(x []float64) float64 {
	x = p.centred(x)
	if dot := floats.Dot(x, p.deviations); dot != 0 {
		return dot * dot / floats.Dot(x, x)
	}
	return 0
}

// screen sorts the terms by what each says alone, and keeps the first and those that are shared.
func (p *problem) screen() {
	type entry struct {
		term
		x        []float64
		likeness float64
	}
	entries := make([]entry, len(p.terms))
	for j, t := range p.terms {
		entries[j] = entry{t, p.design[j], p.likeness(p.design[j])}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.likeness, a.likeness) })
	p.terms, p.design, p.tried = p.terms[:0], p.design[:0], len(entries)
	for j, e := range entries {
		if j < mostPlainTerms || e.shared != 0 || e.shape == drift {
			p.terms, p.design = append(p.terms, e.term), append(p.design, e.x)
		}
	}
}
