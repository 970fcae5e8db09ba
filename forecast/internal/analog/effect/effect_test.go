package effect_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
)

const steps = 700

func draw(value func(step int) float64) []float64 {
	values := make([]float64, steps)
	for step := range values {
		values[step] = value(step)
	}
	return values
}

func flags(random *rand.Rand) []float64 {
	return draw(func(int) float64 { return float64(random.IntN(8) / 7) })
}

// level has a trend and a week, neither of which may pass for an effect.
func level(step int) float64 { return (100 + 0.1*float64(step)) * (1 + 0.1*float64(step%7)) }

func fit(values []float64, past bool, inputs ...[]float64) *effect.Estimate {
	var columns []effect.Column
	for _, input := range inputs {
		columns = append(columns, effect.Describe([][]float64{input}, past))
	}
	return effect.Latest.Fit(columns, effect.Series{Values: values, Inputs: inputs, Seasons: []int{7}}, steps)
}

// response returns how the effect moves, so many steps later, if one input has another value at one step.
func response(e *effect.Estimate, inputs [][]float64, column int, from, to float64, later int) float64 {
	const step = steps - 20
	at := func(value float64) float64 {
		changed := slices.Clone(inputs)
		changed[column] = slices.Clone(inputs[column])
		changed[column][step] = value
		return e.With(changed).Observed()[step+later]
	}
	return at(to) - at(from)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g ± %.2g", what, got, want, tolerance)
	}
}

func TestALiftAnElasticityAndTheDipAfter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	promo := flags(random)
	price := draw(func(step int) float64 { return (2 + random.Float64()) * (1 - 0.2*promo[step]) })
	sales := draw(func(step int) float64 {
		return level(step) * math.Pow(price[step], -1.5) * (1 + promo[step]) * (1 - 0.2*promo[max(step-1, 0)]) * (1 + 0.08*random.NormFloat64())
	})
	inputs := [][]float64{price, promo}
	e := fit(sales, false, inputs...)
	if !e.Multiplies {
		t.Fatal("the effects add")
	}
	near(t, "elasticity", response(e, inputs, 0, 2, 3, 0)/math.Log(1.5), -1.5, 0.1)
	near(t, "lift", math.Exp(response(e, inputs, 1, 0, 1, 0)), 2, 0.1)
	near(t, "the day after", math.Exp(response(e, inputs, 1, 0, 1, 1)), 0.8, 0.04)
}

func TestABend(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	celsius := draw(func(int) float64 { return -5 + 40*random.Float64() })
	load := draw(func(step int) float64 {
		return level(step) - 200 + 4*math.Abs(celsius[step]-15) + 3*random.NormFloat64()
	})
	inputs := [][]float64{celsius}
	e := fit(load, false, inputs...)
	near(t, "cold", response(e, inputs, 0, 15, 0, 0), 60, 6)
	near(t, "heat", response(e, inputs, 0, 15, 30, 0), 60, 6)
}

func TestAnEffectThatDiffersOverTheDay(t *testing.T) {
	const day, step = 24, steps - 20
	random := rand.New(rand.NewPCG(6, 6))
	slope := func(step int) float64 { return 3 + 2*math.Sin(2*math.Pi*float64(step)/day) }
	celsius := draw(func(int) float64 { return 10 * random.NormFloat64() })
	load := draw(func(step int) float64 { return slope(step)*celsius[step] + 3*random.NormFloat64() })
	columns := []effect.Column{effect.Describe([][]float64{celsius}, false)}
	e := effect.Latest.Fit(columns, effect.Series{Values: load, Inputs: [][]float64{celsius}, Seasons: []int{day}}, steps)
	for hour := step - day; hour < step; hour++ {
		warmer := slices.Clone(celsius)
		warmer[hour]++
		near(t, "a degree more", e.With([][]float64{warmer}).Observed()[hour]-e.Observed()[hour], slope(hour), 0.2)
	}
}

func TestAHolidayOnADayOffDoesNothing(t *testing.T) {
	const step = steps - 20
	random := rand.New(rand.NewPCG(7, 7))
	holidays := flags(random)
	visits := draw(func(at int) float64 {
		if at%7 == step%7 || holidays[at] == 1 {
			return 40 + random.NormFloat64()
		}
		return 100 + random.NormFloat64()
	})
	e := fit(visits, false, holidays)
	size := response(e, [][]float64{holidays}, 0, 0, 1, 0)
	if e.Multiplies {
		size *= 40
	}
	near(t, "its effect", size, 0, 3)
}

func TestAPastInputThatLeads(t *testing.T) {
	const lag, known = 5, steps - 10
	random := rand.New(rand.NewPCG(3, 3))
	orders := draw(func(int) float64 { return random.NormFloat64() })
	e := fit(draw(func(step int) float64 { return 10*orders[max(step-lag, 0)] + random.NormFloat64() }), true, orders)
	for step := known; step < steps; step++ {
		want := 0.0 // beyond the lag, nothing is known yet
		if step-lag < known {
			want = 10 * orders[step-lag]
		}
		near(t, "effect ahead", e.Ahead(step, known), want, 2)
	}
}

func TestNoiseGetsNothing(t *testing.T) {
	const trials = 20
	random, squares := rand.New(rand.NewPCG(4, 4)), 0.0
	for range trials {
		walk := 0.0
		inputs := [][]float64{flags(random), draw(func(int) float64 { walk += random.NormFloat64(); return walk })}
		for range 8 {
			inputs = append(inputs, draw(func(int) float64 { return random.NormFloat64() }))
		}
		e := fit(draw(func(step int) float64 { return level(step) + 10*random.NormFloat64() }), false, inputs...)
		for step, size := range e.Observed() {
			if e.Multiplies {
				size *= level(step)
			}
			squares += size * size / (trials * steps)
		}
	}
	near(t, "variance of the effect of ten inputs of noise, beside the series' own noise", squares/100, 0, 0.02)
}

func TestAFirstPromotionTakesItsSiblingsLift(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var panel []effect.Series
	var promos [][]float64
	for i := range 6 {
		promo := flags(random)
		if i == 0 {
			clear(promo)
		}
		sales := draw(func(step int) float64 {
			return float64(1+i) * level(step) * (1 + promo[step]) * (1 + 0.1*random.NormFloat64())
		})
		panel, promos = append(panel, effect.Series{Values: sales, Inputs: [][]float64{promo}, Seasons: []int{7}}), append(promos, promo)
	}
	columns := []effect.Column{effect.Describe(promos, false)}
	effect.Latest.Share(columns, panel)
	near(t, "lift", math.Exp(response(effect.Latest.Fit(columns, panel[0], steps), panel[0].Inputs, 0, 0, 1, 0)), 2, 0.1)
}
