package effect

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

type shape int

const (
	straight  shape = iota // the input, so many steps before
	hinge                  // its distance from a knot
	logarithm              // of its distance from a knot just below zero, for an input that the target may be proportional to
	drift                  // time itself, or a pattern alone: it only keeps trend and season out of the other terms
)

// A term is one function of one input.
type term struct {
	column     int
	shape      shape
	lag, width int       // the input is a mean over 1+width steps, which end lag steps before
	knot       float64   // of a hinge
	tilt       float64   // is taken off a hinge, so that the straight term keeps the slope of a line through all
	low, high  float64   // a hinge is flat outside them; of a logarithm, low is the input's zero
	pattern    []float64 // multiplies it in each place of a season; nil if it is the same in all

	// Of a past input: its level, in each place of a season if that matters; and of its departures
	// from that, their size and their correlation with the step before.
	means           []float64
	sd, persistence float64

	marginal    float64 // of a recent mean: the sign of its input's effect, taken alone
	shared      float64 // the coefficient that it starts from, where effects multiply
	coefficient float64
}

// direct reports whether the term is the input itself.
func (t term) direct() bool {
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
		if value = t.shaped(value); t.pattern != nil {
			value *= t.pattern[(from+i)%len(t.pattern)]
		}
		values[i] = value
	}
	return values
}

func (t *term) meanAt(step int) float64 { return t.means[step%len(t.means)] }

// shaped returns the term for one value of its input.
func (t *term) shaped(u float64) float64 {
	switch t.shape {
	case straight:
		return u
	case logarithm:
		return math.Log(max(u, t.low)-t.knot) + min(u-t.low, 0)/(t.low-t.knot) // a straight line below zero
	}
	u = min(max(u, t.low), t.high)
	return math.Abs(u-t.knot) - t.tilt*u
}

const (
	mostDirectTerms = 24 // so that cost grows only linearly with the inputs
	mostShaped      = 4  // inputs that may bend and lag
)

// addTerms adds the terms that are worth trying.
func (p *problem) addTerms(seasons []int) {
	for i, c := range p.columns {
		if !c.Past {
			p.addTerm(term{column: i, shared: c.Shared})
		} else if p.known > 2 {
			p.addLeadingTerm(i, seasons)
		}
	}
	p.screen()
	season := 0
	if len(seasons) > 0 && seasons[0] < p.known/8 {
		season = seasons[0]
	}
	for _, t := range slices.Clone(p.terms[:min(len(p.terms), mostShaped)]) {
		switch c := p.columns[t.column]; {
		case len(p.steps) == 0:
		case c.Past:
			if p.method == Multiscale && !c.Flag {
				at := p.quantiles(t.column)
				for _, share := range [...]float64{0.15, 0.5, 0.85} {
					p.addHinge(t, at, share)
				}
			}
		case c.Flag:
			p.addTerm(term{column: t.column, lag: 1})
			p.addTerm(term{column: t.column, lag: -1})
		default:
			p.addShapes(t.column, max(season, 4))
		}
	}
	p.addTerm(term{shape: drift})
}

// quantiles returns the quantile function of an input over the rows' span.
func (p *problem) quantiles(column int) func(share float64) float64 {
	seen := slices.Sorted(slices.Values(p.inputs[column][p.steps[0]:p.known]))
	return func(share float64) float64 { return seen[int(share*float64(len(seen)-1))] }
}

func (p *problem) addShapes(column, season int) {
	at, last := p.quantiles(column), math.NaN()
	hingeOfMean := func(width int, share float64) { p.addHinge(term{column: column, width: width}, at, share) }
	for _, share := range []float64{0.15, 0.5, 0.8, 0.95} {
		if knot := at(share); knot != last && knot > at(0) && knot < at(1) {
			hingeOfMean(0, share)
			last = knot
		}
	}
	if c := p.columns[column]; p.method == Multiscale && !c.Log && c.Low >= 0 {
		const offset = 0.05 // of its mean
		zero := -c.Centre / c.Scale
		p.addTerm(term{column: column, shape: logarithm, low: zero, knot: (1 + offset) * zero})
	}
	p.addTerm(term{column: column, lag: 1})
	p.addTerm(term{column: column, width: season - 1, marginal: floats.Dot(p.rowsOf(term{column: column}), p.deviations)})
	hingeOfMean(season-1, 0.5)
	if season >= longSeason { // heat builds up over hours and over days
		p.addTerm(term{column: column, lag: -1})
		p.addTerm(term{column: column, width: season / 4})
		p.addTerm(term{column: column, lag: -season / 2, width: season - 1})
		hingeOfMean(season/4, 0.5)
		hingeOfMean(season/4, 0.85)
		hingeOfMean(season-1, 0.8)
		hingeOfMean(3*season-1, 0.5)
	}
}

// addHinge adds a straight term's distance from a quantile of its input.
func (p *problem) addHinge(t term, at func(share float64) float64, share float64) {
	line := p.centred(p.rowsOf(t))
	t.shape, t.knot, t.low, t.high = hinge, at(share), at(0), at(1)
	if p.method == Multiscale && !p.columns[t.column].Past { // there the whole effect levels off instead
		t.low, t.high = math.Inf(-1), math.Inf(1)
	}
	bent, size := p.centred(p.rowsOf(t)), positiveOr1(floats.Dot(line, line))
	t.tilt = floats.Dot(bent, line) / size
	// A hinge that hardly leaves the line would need a huge coefficient, and magnify the few rows where it does.
	if floats.Dot(bent, bent)/size-t.tilt*t.tilt > 0.01 {
		p.addTerm(t)
	}
}

func (p *problem) addTerm(t term) {
	if t.lag < 0 && p.columns[t.column].Sign != 0 { // it would let a plan change the adjusted history
		return
	}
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
			if x[i] = float64(step) / float64(p.lag*blockSize); t.pattern != nil {
				x[i] = t.pattern[step%len(t.pattern)]
			}
		}
		return x
	}
	values := t.values(p.inputs[t.column], p.steps[0], p.known)
	for i, step := range p.steps {
		x[i] = values[step-p.steps[0]]
	}
	return x
}

// explainedBy returns the sum of squares of the deviations that x alone explains.
func (p *problem) explainedBy(x []float64) float64 {
	x = p.centred(x)
	if dot := floats.Dot(x, p.deviations); dot != 0 {
		return dot * dot / floats.Dot(x, x)
	}
	return 0
}

// screen sorts the terms by what each explains alone, and keeps the first and those that are shared.
func (p *problem) screen() {
	type entry struct {
		term
		x         []float64
		explained float64
	}
	entries := make([]entry, len(p.terms))
	for j, t := range p.terms {
		entries[j] = entry{t, p.design[j], p.explainedBy(p.design[j])}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.explained, a.explained) })
	p.terms, p.design, p.tried = p.terms[:0], p.design[:0], len(entries)
	for j, e := range entries {
		if j < mostDirectTerms || e.shared != 0 || e.shape == drift {
			p.terms, p.design = append(p.terms, e.term), append(p.design, e.x)
		}
	}
}
