package pretrain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
)

// An input is a covariate, and what it does to the series.
type input struct {
	values []float64
	past   bool
	effect []float64 // about the logarithm of a factor
	// sibling is the effect of one unit more that other series would show, if they show any.
	sibling float64
}

// drawInputs gives some series promotions, prices, weather, supplies, closures, leading signs and mere noise.
func (g *generator) drawInputs() {
	for range g.sometimes(inputShare, 3) {
		in := oneOf(g.dice, g.promotion, g.promotion, g.price, g.weather, g.weather, g.weather, g.supply, g.closure, g.leadingSign)()
		if g.chance(0.2) {
			clear(in.effect)
			in.sibling = 0
		} else if g.chance(0.4) { // its strength drifts
			floats.Mul(in.effect, g.swell(g.steps, g.sized(0.05, 0.5), g.sized(1, float64(g.steps))))
		}
		g.inputs = append(g.inputs, in)
	}
}

func (g *generator) promotion() input {
	length, apart := g.sized(1, 10)*float64(max(g.frequency.perDay, 1)), g.sized(2, 25)
	if g.chance(0.3) { // a switch, whose states both last
		length, apart = g.sized(1, float64(g.known)/6+2), g.sized(0.5, 2)
	}
	in := input{values: g.spells(g.steps, length, length*apart), effect: make([]float64, g.steps)}
	lift, dip := g.sign(0.85)*g.sized(0.1, 3), oneOf(g.dice, 0, 0, g.within(-0.3, 0.3))
	if first := g.chance(0.15); first || g.chance(0.25) {
		in.sibling = lift * math.Exp(oneOf(g.dice, 0.05, 0.3)*g.NormFloat64())
		if first {
			clear(in.values[:g.known])
		}
	}
	for t, on := range in.values {
		in.effect[t] = lift * (on + dip*(1-on)*in.values[max(t-1, 0)])
		if on > 0 && t > g.known {
			g.notable = append(g.notable, t)
		}
	}
	return in
}

func (g *generator) price() input {
	in := input{values: make([]float64, g.steps), effect: make([]float64, g.steps)}
	changes, elasticity, usual, now := 1/g.sized(1, oneOf(g.dice, 20, 20, float64(g.known)/6+2)), -g.sized(0.3, 5), 0.0, 0.0
	for t := range in.values {
		if g.chance(changes) {
			if g.chance(0.1) {
				usual += 0.05 * (0.3 + g.NormFloat64() - 5*usual)
			}
			now = usual - oneOf(g.dice, 0, g.within(-0.1, 0.5))
		}
		in.values[t], in.effect[t] = math.Exp(now), elasticity*now
	}
	return in
}

// weather follows the series' own seasons, and its effect may bend, saturate or lag.
func (g *generator) weather() input {
	period := max(float64(g.frequency.perDay), 1)
	x := g.wander(g.steps, oneOf(g.dice, period*g.sized(0.3, 6), period*g.sized(0.3, 6), g.sized(1, float64(g.known)/12+2)), 0)
	blur(x, period*g.within(0, 0.3))
	if g.seasons.Short > 1 && g.chance(0.6) {
		floats.AddScaled(x, g.sized(0.2, 3), g.season(g.seasons.Short, 0))
	}
	in := input{values: standardised(x), effect: slices.Clone(x)}
	if g.chance(0.3) {
		blur(in.effect, period*g.within(0, 0.7))
	}
	size, knot, bent := g.sign(0.5)*g.sized(0.05, 0.7), g.NormFloat64(), oneOf(g.dice, 0, g.within(-2, 2))
	bend := oneOf(g.dice, math.Abs, math.Tanh, func(x float64) float64 { return x * x / 2 }, func(x float64) float64 { return max(x, 0) * x })
	for t, value := range in.effect {
		in.effect[t] = size * (value + bent*bend(value-knot)) / (1 + math.Abs(bent))
	}
	return in
}

// supply can fall to zero, and the series goes with a power of it, as with sunshine or advertising.
func (g *generator) supply() input {
	in, least := g.weather(), g.within(-2.5, 0.5)
	for t, x := range in.values {
		in.values[t] = max(x-least, 0)
	}
	usual, offset, power := stat.Mean(in.values, nil)+1e-9, g.sized(0.02, 0.5), oneOf(g.dice, 1, g.within(0.1, 1))
	for t, x := range in.values {
		in.effect[t] = power * math.Log((x/usual+offset)/(1+offset))
	}
	return in
}

func (g *generator) closure() input {
	length := float64(max(g.frequency.perDay, 1))
	in := input{values: g.spells(g.steps, length, length*g.sized(5, 50)), effect: make([]float64, g.steps)}
	floats.AddScaled(in.effect, -oneOf(g.dice, 30, g.within(1, 3)), in.values)
	return in
}

func (g *generator) leadingSign() input {
	lag := int(g.sized(1, oneOf(g.dice, 15, float64(g.known)/4+2)))
	if g.chance(0.4) { // it is known over the whole horizon
		lag = max(lag, min(g.horizon, g.known/5))
	}
	x := g.wander(g.steps+lag, g.sized(0.3, oneOf(g.dice, 10, float64(g.known)/15+2)), 0)
	return input{values: x[lag:], past: true, effect: floats.ScaleTo(make([]float64, g.steps), g.sign(0.5)*g.sized(0.05, 0.6), x[:g.steps])}
}

// estimate fits the inputs' effects on the known steps, as a forecast would.
func (g *generator) estimate(values []float64, holidays []float64) (fitted *effect.Estimate, leading []int) {
	inputs := g.inputs
	if holidays != nil {
		inputs = append(inputs, input{values: holidays})
	}
	if len(inputs) == 0 {
		return nil, nil
	}
	s := effect.Series{Values: values, Seasons: g.seasons.Lags()}
	var columns []effect.Column
	for i, in := range inputs {
		seen := in.values[:g.known]
		if in.sibling != 0 {
			seen = in.values
		}
		column := effect.Describe([][]float64{seen}, in.past)
		column.Shared = in.sibling
		if columns, s.Inputs = append(columns, column), append(s.Inputs, in.values); !in.past {
			leading = append(leading, i)
		}
	}
	fitted = Method.Fit(columns, s, g.known)
	fitted.Withhold()
	return fitted, leading
}
