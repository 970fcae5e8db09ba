package pretrain

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// Each course returns the slow part of a signal, in which a usual noise has a size of about ½.

// wandering has a level that walks, trends and departs, and that now and then changes outright.
func (g *generator) wandering() []float64 {
	x := g.level()
	if g.chance(0.15) {
		floats.Scale(g.sized(0.03, 0.5), x)
	}
	g.addChanges(x, max(g.seasons.Short, 4))
	return x
}

// flat hardly changes its level or its seasons.
func (g *generator) flat() []float64 {
	x := g.level()
	g.steady = true
	floats.Scale(g.sized(0.0001, 0.1), x)
	return x
}

// gliding changes only slowly, with little noise, as a temperature does.
func (g *generator) gliding() []float64 {
	period := max(g.seasons.Short, 4)
	g.smooth = true
	return blur(blur(g.level(), period*g.sized(0.2, 5)), period*g.sized(0.2, 5))
}

// randomWalk is a price: it has quiet and wild times, and little else.
func (g *generator) randomWalk() []float64 {
	moves := g.shocks(g.steps, 0.7)
	if g.priced = true; g.chance(0.6) {
		floats.Mul(moves, g.swell(g.steps, g.within(0.1, 0.7), g.sized(5, float64(g.steps)/4+6)))
	}
	floats.AddConst(oneOf(g.dice, 0, 0, 0.15*(0.5+g.NormFloat64())), moves)
	floats.Scale(g.sized(2, 100), moves)
	return floats.CumSum(moves, moves)
}

// momentum has changes that persist or oscillate around a drift, with setbacks, as an economy does.
func (g *generator) momentum() []float64 {
	n := g.steps
	moves := g.shocks(n, 0.6)
	if g.chance(0.5) {
		floats.Mul(moves, g.swell(n, g.within(0.1, 0.7), g.sized(5, float64(n)/4+6)))
	}
	keep, swing := g.within(0, 0.92), oneOf(g.dice, 0, 0, 2*math.Pi/g.sized(5, 80))
	for t := 2; t < n; t++ {
		if swing > 0 {
			moves[t] += 2*keep*math.Cos(swing)*moves[t-1] - keep*keep*moves[t-2]
		} else {
			moves[t] += keep * moves[t-1]
		}
	}
	standardised(moves)
	floats.AddScaled(moves, g.sized(0.05, 1.5), g.wander(n, g.sized(5, float64(n)+6), 0))
	drift, fades := g.sign(0.85)*g.sized(0.05, 3), 0.0
	if g.chance(0.3) { // it returns to a level, as a rate of unemployment does
		drift, fades = 0, 1/g.sized(5, float64(n)/2+6)
	}
	if length := g.sized(1, float64(n)/25+2); g.chance(0.5) {
		floats.AddScaled(moves, -g.sign(0.8)*(math.Abs(drift)+g.sized(0.5, 3)), g.spells(n, length, length*g.sized(4, 25)))
	}
	for t := 1; t < n; t++ {
		moves[t] += drift + (1-fades)*moves[t-1]
	}
	floats.Scale(g.sized(0.5, 40), moves)
	return moves
}

// plateaus step between a few levels, as a server's load does.
func (g *generator) plateaus() []float64 {
	x := make([]float64, g.steps)
	for range g.count(1, 3) {
		length := g.sized(2, float64(g.steps)/6+3)
		floats.AddScaled(x, g.sign(0.7)*g.sized(2, 100), blur(g.spells(g.steps, length, length*g.sized(0.3, 20)), oneOf(g.dice, 0, g.sized(0.1, length/2))))
	}
	floats.AddScaled(x, g.sized(0.02, 1), g.level())
	return x
}

// outbreaks come in waves of differing height, each season or at no set time, as an infection does.
func (g *generator) outbreaks() []float64 {
	period, jitter := g.sized(float64(g.known)/10+4, float64(g.known)/2+5), 0.3
	if year := arith.DaysPerYear / g.frequency.stepDays(); year > 10 && year < min(400, float64(g.known)) && g.chance(0.7) {
		period, jitter = year, g.within(0.02, 0.1)
	}
	g.path = make([]float64, g.steps)
	floats.AddConst(g.sized(0.005, 0.4), g.path)
	width, unlike, sharp := period*g.sized(0.025, 0.15), g.within(0.1, 0.9), g.within(1, 2)
	for centre := -period * g.Float64(); centre < float64(g.steps)+period; centre += period {
		peak, height := centre+period*jitter*g.NormFloat64(), math.Exp(unlike*g.NormFloat64())
		rise, fall := width*g.sized(0.7, 1.4), width*g.sized(0.7, 2.2)
		for t := max(int(peak-8*rise), 0); t < min(int(peak+8*fall), g.steps); t++ {
			far := max((peak-float64(t))/rise, (float64(t)-peak)/fall)
			g.path[t] += height * math.Exp((1-math.Pow(1+far*far, sharp/2))/sharp)
		}
	}
	floats.Mul(g.path, g.swell(g.steps, g.sized(0.03, 0.4), g.sized(1, period/3+2)))
	return g.flat()
}

// trending keeps to a curve. Its pace may wobble or change, and its past may have knees and resets.
func (g *generator) trending() []float64 {
	n, known, curve := g.steps, float64(g.known), g.curve()
	pace := ones(n)
	if g.chance(0.2) {
		floats.AddScaled(pace, g.sized(0.05, 1), g.wander(n, known*g.sized(0.02, 0.5)+1, 0))
	}
	if g.chance(0.1) {
		floats.Scale(g.within(-0.4, 1.8), pace[g.IntN(n):])
	}
	kneeAt, kneeSlope := known*g.within(0.15, 0.95), 0.0
	if g.chance(0.22) {
		kneeSlope = g.sign(0.75) * g.sized(0.15, 4) * curve(kneeAt/known)
		if kneeSlope < 0 {
			kneeSlope /= 5
		}
	}
	g.path = make([]float64, n)
	time := 0.0
	for t := range g.path {
		time += pace[t] / known
		g.path[t] = curve(max(time, 0)) + kneeSlope*max(time-kneeAt/known, 0)
	}
	if g.chance(0.18) {
		g.reset(g.path)
	}
	g.additive = g.chance(0.35)
	return g.flat()
}

// curve returns a function of the time, which is 0 at the first step and 1 at the cutoff.
func (d dice) curve() func(time float64) float64 {
	switch kind := d.Float64(); {
	case kind < 0.22:
		slope := d.sized(0.05, 60)
		return func(u float64) float64 { return 1 + slope*u }
	case kind < 0.36:
		slope := d.sized(0.04, 0.9)
		return func(u float64) float64 { return 1 - slope*u }
	case kind < 0.6:
		rate := d.sign(0.55) * d.sized(0.15, 5)
		return func(u float64) float64 { return math.Exp(min(rate*u, 12)) }
	case kind < 0.66:
		power, start := d.within(-1, 2.5), d.sized(0.01, 1)
		return func(u float64) float64 { return math.Pow(1+u/start, power) }
	case kind < 0.75: // it approaches a level
		from, rate := oneOf(d, d.Float64(), d.sized(1.2, 10)), d.sized(1, 12)
		return func(u float64) float64 { return 1 + (from-1)*math.Exp(-rate*u) }
	case kind < 0.99: // an S, up or down
		middle, rate, least, skew := d.within(0.1, oneOf(d, 0.65, 0.65, 0.65, 1.2)), d.sign(0.8)*d.sized(4, 25), d.sized(0.01, 2), d.sized(0.5, 3)
		return func(u float64) float64 { return least + math.Pow(1+math.Exp(min(rate*(middle-u), 50)), -skew) }
	}
	peak, least := d.sized(0.1, 1.2), d.sized(0.01, 1) // a product's life
	return func(u float64) float64 { return least + u/peak*math.Exp(1-u/peak) }
}

// reset takes back some of what a path has gained, once or again and again, as cleaning a disk does.
func (g *generator) reset(path []float64) {
	gap, until := float64(g.known)*g.within(0.2, 0.9), g.known
	if g.chance(0.2) {
		gap, until = float64(g.known)*g.sized(0.05, 0.4)+2, g.steps
	}
	for at := gap; int(at) < until; at += gap * g.sized(0.7, 1.4) {
		floats.AddConst(-g.within(0.2, 1)*(path[int(at)]-path[0]), path[int(at):])
		if until == g.known && g.chance(0.7) {
			return
		}
	}
}
