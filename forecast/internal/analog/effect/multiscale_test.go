package effect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
)

func TestASwitchIsFoundAtAnyLengthOfState(t *testing.T) {
	for _, season := range []int{7, 24} {
		for _, length := range []int{1, 5, 6, 30, 42, 60, 144, 300} {
			random := rand.New(rand.NewPCG(8, uint64(length)))
			on := draw(func(step int) float64 { return float64((steps - 1 - step) / length % 2) })
			wave := func(step int) float64 { return 30 * math.Sin(2*math.Pi*float64(step)/float64(season)) }
			values := draw(func(step int) float64 { return 0.1*float64(step) + wave(step) + 50*on[step] + 5*random.NormFloat64() })
			if season%(2*length) == 0 { // then it is a part of the season
				continue
			}
			columns := []effect.Column{effect.Describe([][]float64{on}, false)}
			e := effect.Latest.Fit(columns, effect.Series{Values: values, Inputs: [][]float64{on}, Seasons: []int{season}}, steps)
			misses := draw(func(step int) float64 { return e.Observed()[step] - 50*on[step] })
			near(t, fmt.Sprintf("the error in a switch of %d steps, in a season of %d,", length, season), stat.StdDev(misses, nil), 0, 2.5)
		}
	}
}

func TestAPriceThatChangesTwiceAYear(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(9, seed))
		price := draw(func(step int) float64 { return []float64{2, 2.2, 1.9, 2.3}[step/182] })
		sales := draw(func(step int) float64 {
			return 100 * (1 + 0.1*float64(step%7)) * math.Pow(price[step], -1.5) * (1 + 0.1*random.NormFloat64())
		})
		e := fit(sales, false, price)
		near(t, "elasticity", (e.Observed()[steps-1]-e.Observed()[0])/math.Log(2.3/2), -1.5, 0.4)
	}
}

func TestATargetProportionalToAnInputThatReachesZero(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 14))
	sun := draw(func(int) float64 { return max(1000*random.Float64()-200, 0) })
	capacity := func(step int) float64 { return 2 + math.Sin(float64(step)/60) }
	e := fit(draw(func(step int) float64 { return capacity(step) * (sun[step] + 16) * (1 + 0.05*random.NormFloat64()) }), false, sun)
	var effects []float64
	for _, planned := range []float64{-5, 0, 50, 200, 800} {
		plan := slices.Clone(sun)
		plan[steps-1] = planned
		effects = append(effects, e.With([][]float64{plan}).Observed()[steps-1])
	}
	if !e.Multiplies || !slices.IsSorted(effects) {
		t.Fatalf("multiplies is %v, and ever more sun gives the effects %.3g", e.Multiplies, effects)
	}
	near(t, "the factor from 50 to 200", math.Exp(effects[3]-effects[2]), 216.0/66, 0.1)
	near(t, "the factor from 200 to 800", math.Exp(effects[4]-effects[3]), 816.0/216, 0.1)
}

func walk(random *rand.Rand, keep float64, steps int) []float64 {
	values := make([]float64, steps)
	for step := range values {
		values[step] = keep*values[max(step-1, 0)] + random.NormFloat64()
	}
	return values
}

func TestALongLead(t *testing.T) {
	const known = steps - 10
	for _, lag := range []int{29, 90, 250} {
		random := rand.New(rand.NewPCG(10, uint64(lag)))
		orders := walk(random, 0.8, steps+lag)
		e := fit(draw(func(step int) float64 { return level(step) - 300 + 10*orders[step] + 3*random.NormFloat64() }), true, orders[lag:])
		for step := known; step < steps; step++ {
			near(t, fmt.Sprint("the effect at a lag of ", lag), e.Ahead(step, known)-e.Ahead(known-1, known), 10*(orders[step]-orders[known-1]), 5)
		}
	}
}

func TestSlowNoiseIsNotTakenForAWanderingLevel(t *testing.T) {
	const trials = 20
	for _, past := range []bool{false, true} {
		random, squares := rand.New(rand.NewPCG(11, 11)), 0.0
		for range trials {
			var inputs [][]float64
			for range 10 {
				inputs = append(inputs, walk(random, 1, steps))
			}
			wander := walk(random, 1, steps)
			e := fit(draw(func(step int) float64 { return 0.2*wander[step] + random.NormFloat64() }), past, inputs...)
			for step := 14; step < steps; step++ {
				squares += math.Pow(e.Observed()[step]-e.Observed()[step-14], 2) / (trials * steps)
			}
		}
		near(t, "the variance that ten walks add to a forecast, beside the noise", squares, 0, 0.02)
	}
}

func TestAnEffectLevelsOffBeyondTheEvidence(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 12))
	price := draw(func(int) float64 { return 1.8 + 0.4*random.Float64() })
	e := fit(draw(func(step int) float64 {
		return level(step) * math.Pow(price[step], -3) * (1 + 0.05*random.NormFloat64())
	}), false, price)
	var rises, doubts []float64
	for _, planned := range []float64{2, 1.85, 1.7, 1.4, 0.2, 0} {
		plan := slices.Clone(price)
		plan[steps-1] = planned
		with := e.With([][]float64{plan})
		rises, doubts = append(rises, with.Observed()[steps-1]), append(doubts, with.Doubt(steps-1))
	}
	if !slices.IsSorted(rises) || !slices.IsSorted(doubts) || doubts[1] != 0 || doubts[2] == 0 {
		t.Errorf("ever lower prices give the effects %.3g and the doubts %.3g", rises, doubts)
	}
	near(t, "a little beyond", rises[2]-rises[0], 3*math.Log(2/1.7), 0.05)
	if most := slices.Max(e.Observed()); rises[5] > most+math.Log(3) {
		t.Errorf("a price of 0 gives a factor of %.3g, where the most ever was %.3g", math.Exp(rises[5]), math.Exp(most))
	}
}

func TestAPriceThatOnlyOtherSeriesHaveHadTakesTheirSlope(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 15))
	var panel []effect.Series
	for i := range 12 {
		lowest, elasticity := 1.0, -2.0
		if i == 0 { // its few small cuts happened to sell very well
			lowest, elasticity = 1.9, -20
		}
		price := draw(func(int) float64 { return lowest + (2-lowest)*random.Float64() })
		panel = append(panel, effect.Series{Inputs: [][]float64{price}, Seasons: []int{7}, Values: draw(func(step int) float64 {
			return level(step) * math.Pow(price[step]/2, elasticity) * (1 + 0.05*random.NormFloat64())
		})})
	}
	columns := effect.DescribeAll(panel, []bool{false})
	effect.Latest.Share(columns, panel)
	e, plan := effect.Latest.Fit(columns, panel[0], steps), slices.Clone(panel[0].Inputs[0])
	plan[steps-2], plan[steps-1] = 1.9, 1.1
	with, theirs := e.With([][]float64{plan}), math.Pow(1.1/1.9, -2)
	if factor := math.Exp(with.Observed()[steps-1] - with.Observed()[steps-2]); factor < theirs || factor > 3.2*theirs || with.Doubt(steps-1) == 0 {
		t.Errorf("the cut has the factor %.3g, with the doubt %.3g; the others' is %.3g", factor, with.Doubt(steps-1), theirs)
	}
}

func TestASignHoldsAgainstAnyEvidence(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 13))
	x := draw(func(int) float64 { return 10 * random.Float64() })
	for name, truth := range map[string]func(step int) float64{
		"a rise":      func(step int) float64 { return 5 * x[step] },
		"a valley":    func(step int) float64 { return 5 * math.Abs(x[step]-7) },
		"a rebound":   func(step int) float64 { return 3*x[max(step-1, 0)] - 5*x[step] },
		"on weekends": func(step int) float64 { return x[step] * float64(step%7/5*8-5) },
	} {
		column := effect.Describe([][]float64{x}, false)
		column.Sign = -1
		values := draw(func(step int) float64 { return level(step) + truth(step) + random.NormFloat64() })
		e := effect.Latest.Fit([]effect.Column{column}, effect.Series{Values: values, Inputs: [][]float64{x}, Seasons: []int{7}}, steps)
		for step := steps - 14; step < steps-7; step++ {
			more := slices.Clone(x)
			more[step] += 2
			for later, after := range e.With([][]float64{more}).Observed() {
				if after > e.Observed()[later]+1e-9 {
					t.Fatalf("with %s, more at step %d raises step %d", name, step, later)
				}
			}
		}
		if name != "a rise" && !e.Uses(0) {
			t.Errorf("with %s, the part that falls is not found", name)
		}
	}
}
