package pretrain

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// draws holds a series under several draws of its last noise, and then their expected values.
// The first is what happened. The others teach the quantiles and the mean far sooner than it alone.
type draws [targets + 1][]float64

func (d draws) happened() []float64 { return d[0] }

func (d draws) expected() []float64 { return d[targets] }

func (d draws) multiply(factors []float64) {
	for _, values := range d {
		floats.Mul(values, factors)
	}
}

// noise returns two draws of the same size at each step. It is symmetric, so their opposites are as likely.
func (g *generator) noise() [2][]float64 {
	shocks, size := g.shocks(2*g.steps, 0.55), g.sized(0.1, 1.5)
	if g.smooth || g.chance(0.12) {
		size = g.sized(0.005, 0.1)
	}
	sizes := ones(g.steps)
	if !g.steady && g.chance(0.4) {
		sizes = g.swell(g.steps, 0.5, g.sized(3, 200))
	}
	if short := g.seasons.Short; short > 1 && g.chance(0.25) { // some places in a season are noisier
		strength := g.within(0.2, 0.8)
		for t, x := range g.season(short, 0) {
			sizes[t] *= math.Exp(strength * min(x, 2))
		}
	}
	for t := range shocks {
		shocks[t] *= size * sizes[t%g.steps]
	}
	if rate, size := g.sized(0.002, 0.03), g.sized(3, 20); !g.smooth && g.chance(0.15) {
		for t := range shocks {
			if g.chance(rate) {
				shocks[t] += size * g.NormFloat64()
			}
		}
	}
	return [2][]float64{shocks[:g.steps], shocks[g.steps:]}
}

// A link turns a standardised signal into what a file might hold.
type link struct {
	of             func(z float64) float64
	signed, capped bool
	height         float64 // of an additive path
}

// link returns the signal at some height, its exponential, a share that saturates, or the signal
// cut off at zero and perhaps at a cap. The noise has the given share of the signal's spread.
func (g *generator) link(noiseShare float64) link {
	kind := g.Float64()
	if len(g.inputs) > 0 && g.chance(0.1) {
		kind = g.within(0.81, 0.9)
	}
	height, growth, cut := g.sized(2, 50), g.sized(0.06, 1.3), g.within(-0.7, 1.5)
	steadyHeight := max(noiseShare*g.sized(8, 600), g.sized(3, 10)) // a noisy series seldom keeps to a course
	switch {
	case g.path != nil && g.additive:
		height = steadyHeight / max(floats.Min(g.path[:g.known]), floats.Max(g.path[:g.known])/4)
		if g.chance(0.25) && !g.counts {
			offset := height * g.path[g.IntN(g.steps)] * oneOf(g.dice, 0.0, 1)
			return link{of: func(z float64) float64 { return z - offset }, signed: true, height: height}
		}
		return link{of: func(z float64) float64 { return max(z, 0) }, height: height}
	case g.path != nil && kind < 0.85 || g.steady && kind < 0.32 && kind >= 0.08:
		return link{of: func(z float64) float64 { return max(z+steadyHeight, 0) }}
	case g.path != nil:
		return link{of: func(z float64) float64 { return math.Exp(min(max(z*growth/2, -8), 6)) }}
	case kind < 0.08 && !g.counts:
		height = g.NormFloat64() * 2
		return link{of: func(z float64) float64 { return z + height }, signed: true}
	case kind < 0.32:
		return link{of: func(z float64) float64 { return max(z+height, 0) }}
	case kind < 0.81 || g.priced:
		return link{of: func(z float64) float64 { return math.Exp(min(max(z*growth, -8), 6)) }}
	case kind < 0.85:
		top := g.within(0.5, 2.5)
		return link{of: func(z float64) float64 { return min(max(z+cut, 0), top) }, capped: true}
	case kind < 0.9:
		steep := g.sized(0.7, 4)
		return link{of: func(z float64) float64 { return 1 / (1 + math.Exp(-steep*(z+cut-0.4))) }, capped: true}
	default:
		return link{of: func(z float64) float64 { return max(z+cut, 0) }}
	}
}

// linked passes a signal, its noise and the inputs' effects through a link, and applies the factors.
func (g *generator) linked(l link, x, factors []float64, noise [2][]float64) (d draws) {
	inputsAdd := l.capped || g.chance(0.35)
	mean, sd := stat.PopMeanStdDev(x, nil)
	sd = math.Hypot(sd, stat.PopStdDev(noise[0], nil)) + 1e-9
	for i := range d {
		d[i] = make([]float64, g.steps)
	}
	for t := range x {
		z, factor, effects := (x[t]-mean)/sd, factors[t], 0.0
		for _, in := range g.inputs {
			effects += in.effect[t]
		}
		if l.height > 0 {
			z += l.height * g.path[t]
		} else if g.path != nil {
			factor *= max(g.path[t], 0)
		}
		switch {
		case l.signed:
			z, factor = z+3*math.Log(min(max(factor, 0.1), 10))+4*max(effects, -2), 1
		case inputsAdd && effects > -2:
			z += 4 * effects
		case effects != 0:
			factor *= math.Exp(min(effects, 5))
		}
		for i := 0; i < targets && factor >= 1e-8; i++ {
			d[i][t] = factor * l.of(z+float64(1-2*(i%2))*noise[i/2][t]/sd)
			d.expected()[t] += d[i][t] / targets
		}
	}
	return d
}

// observe turns a signal into outcomes.
func (g *generator) observe(x, factors []float64) draws {
	noise := g.noise()
	noiseSize := stat.PopStdDev(noise[0], nil)
	l := g.link(noiseSize / (math.Hypot(stat.PopStdDev(x, nil), noiseSize) + 1e-9))
	scatter := g.scatter(g.counts, l.signed)
	if scatter != nil && g.chance(0.65) {
		clear(noise[0])
		clear(noise[1])
	}
	if g.path != nil && g.chance(0.04) { // an exact curve
		clear(x)
		clear(noise[0])
		clear(noise[1])
	}
	d := g.linked(l, x, factors, noise)
	if !l.signed && !g.priced && g.chance(0.04+0.12*arith.OneIf[float64](g.frequency.perDay > 1)) {
		d.multiply(g.dimming(d.expected()))
	}
	if g.counts && !g.steady && g.chance(0.5) { // an item's demand fades more often than it grows
		d.multiply(floats.LogSpan(make([]float64, g.steps), 1, math.Exp(-g.sign(0.85)*g.sized(0.2, 3))))
	}
	if level := stat.Mean(d.expected(), nil); g.counts && level > 0 {
		rate := oneOf(g.dice, g.sized(0.03, 10), g.sized(0.5, 500)) / level
		for _, values := range d {
			floats.Scale(rate, values)
		}
	}
	for i := 0; scatter != nil && i < targets; i++ {
		for t := min(i, 1) * g.known; t < g.steps; t++ {
			d[i][t] = scatter(d[i][t])
		}
	}
	if !g.counts && g.chance(0.1+0.4*arith.OneIf[float64](g.smooth)) {
		g.round(d)
	}
	return d
}

// dimming returns a wandering share of a series, as clouds leave of sunlight, which never passes 1.
// The series may have a rough forecast of that share, or of what it leaves, as an input.
func (g *generator) dimming(undimmed []float64) []float64 {
	bright, steep, memory := g.within(-0.6, 1.2), g.sized(1, 4), g.sized(0.1, 2)*max(float64(g.frequency.perDay), 2)
	shares, foreseen := g.wander(g.steps, memory, 0), g.wander(g.steps, memory*g.sized(0.2, 1), 0)
	roughness, least := g.sized(0.2, 1.2), g.within(0, 0.3)
	for t, x := range shares {
		shares[t], foreseen[t] = 1/(1+math.Exp(-steep*(x+bright))), least+1/(1+math.Exp(-1.5*(x+roughness*foreseen[t]+bright)))
	}
	if g.chance(0.5) {
		floats.Mul(foreseen, undimmed)
	}
	if g.chance(0.6) {
		g.inputs = append(g.inputs, input{values: foreseen})
	}
	return shares
}

// round keeps only the digits that an instrument would show.
func (g *generator) round(d draws) {
	values := d.happened()
	lag := min(max(int(g.seasons.Short), 1), len(values)-1)
	digit := g.sized(0.05, 2) * floats.Distance(values[lag:], values[:len(values)-lag], 1) / float64(len(values))
	scale := oneOf(g.dice, 1, 0.1) // whole numbers, or not
	for t := 0; digit > 0 && t < len(values); t++ {
		for i := range targets {
			d[i][t] = math.Round(d[i][t]/digit) * scale
		}
		d.expected()[t] *= scale / digit
	}
}

// scatter returns a draw whose mean is its argument: a count, a share more or less, or a lump.
// It is nil for a series that has only its symmetric noise.
func (g *generator) scatter(counts, signed bool) func(mean float64) float64 {
	if signed || g.priced || g.smooth || !counts && g.chance(0.7+0.15*arith.OneIf[float64](g.path != nil)) {
		return nil
	}
	spread, occurs := g.sized(0.01, 0.6), 1.0
	switch {
	case counts && g.chance(0.3):
		spread = 0
	case g.chance(0.3):
		spread, occurs = g.within(0.3, 1.3), oneOf(g.dice, 1, g.within(0.05, 1))
	case counts:
		spread = g.sized(0.05, 0.9)
	}
	return func(mean float64) float64 {
		if mean == 0 || !g.chance(occurs) {
			return 0
		}
		if mean *= math.Exp(spread*(g.NormFloat64()-spread/2)) / occurs; counts {
			return distuv.Poisson{Lambda: mean, Src: g.Rand}.Rand()
		}
		return mean
	}
}
