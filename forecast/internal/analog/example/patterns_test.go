package example

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// shareOf returns the share of 100 daily series of which something is true. Half are noise, and
// half random walks, to which the pattern is added.
func shareOf(steps int, pattern func(step int) float64, is func(*History) bool) float64 {
	share, calendar := 0.0, NewCalendar(steps, 1, func(step int) int { return 18000 + step }, nil)
	for draw := range 100 {
		random, values := rand.New(rand.NewPCG(3, uint64(draw))), make([]float64, steps)
		for step := range values {
			values[step] = random.NormFloat64()
		}
		if draw%2 == 0 {
			floats.CumSum(values, values)
		}
		for step := range values {
			values[step] += pattern(step)
		}
		h := NewHistory(Series{Layout: current, Values: values, Seasons: Seasons{Short: 7, Long: 364}, Calendar: calendar}, steps)
		share += arith.OneIf[float64](is(h)) / 100
	}
	return share
}

func TestPatternsAreFoundWhereTheyAre(t *testing.T) {
	monthly, weekly := func(h *History) bool { return h.monthly }, func(h *History) bool { return h.showsSeason(7, h.fitted) }
	twoCycles := func(h *History) bool { return h.withoutWaves != nil }
	on := func(is func(day int) bool) func(int) float64 {
		return func(step int) float64 { return 6 * arith.OneIf[float64](is(18000+step)) }
	}
	line := func(step int) float64 { return 0.1 * float64(step) }
	sine := func(step int, period float64) float64 { return math.Sin(2 * math.Pi * float64(step) / period) }
	for name, c := range map[string]struct {
		pattern func(int) float64
		is      func(*History) bool
		found   bool
	}{
		"no month": {line, monthly, false}, "no week": {line, weekly, false}, "no cycles": {line, twoCycles, false},
		"the 15th":      {on(func(day int) bool { return DateOf(day).Day() == 15 }), monthly, true},
		"a month's end": {on(func(day int) bool { return DateOf(day+1).Day() == 1 }), monthly, true},
		"a weak week":   {func(step int) float64 { return 0.9 * sine(step, 7) }, weekly, true},
		"two cycles":    {func(step int) float64 { return 4*sine(step, 11.3) + 5*sine(step, 17.9) }, twoCycles, true},
	} {
		if share := shareOf(400, c.pattern, c.is); c.found && share < 0.9 || !c.found && share > 0.2 {
			t.Errorf("%s: found in %.0f%% of series", name, 100*share)
		}
	}
}

func TestWavesGoOnIntoTheFuture(t *testing.T) {
	truth := func(step int) float64 { return 3*math.Sin(float64(step)/1.9) + 2*math.Cos(float64(step)/4.7) }
	values := noise(600)
	for step := range values {
		values[step] = 50 + values[step]/2 + truth(step)
	}
	w := findWaves(values, Seasons{})
	for step := len(values); step < len(values)+100; step++ {
		if math.Abs(w.at(step)-truth(step)) > 0.4 {
			t.Fatalf("step %d: the waves give %.2f, want %.2f", step, w.at(step), truth(step))
		}
	}
}

func TestEachCurveCarriesItsOwnKindOn(t *testing.T) {
	const known, lead = 240, 120
	for proposal, curve := range map[input]func(u float64) float64{
		lineCurve:     func(u float64) float64 { return 10 + 30*u },
		growthCurve:   func(u float64) float64 { return math.Exp(2 * u) },
		bendingCurve:  func(u float64) float64 { return 10 - 6*math.Exp(-2*u) },
		gompertzCurve: func(u float64) float64 { return math.Exp(-1.5 * math.Exp(-2*u)) },
		logisticCurve: func(u float64) float64 { return 1 / (1 + math.Exp(1-3*u)) },
	} {
		at := func(step int) float64 {
			return curve(float64(step)/known) * (1 + 0.2*math.Sin(2*math.Pi*float64(step)/12+1))
		}
		values := make([]float64, known)
		for step := range values {
			values[step] = at(step)
		}
		set := nn.NewSet(current.Sizes)
		frame := NewHistory(Series{Layout: current, Values: values, Seasons: Seasons{Short: 12}}, known).Fill(set, known, lead, nil)
		k := current.kinds[slices.IndexFunc(current.kinds, func(k kind) bool { return table[k.input].name == "view.curves" })]
		v := set.Views[slices.IndexFunc(set.Views, func(v nn.View) bool { return v.Kind == k.number })]
		got := frame.Value(float64(v.Candidates[mostRows-v.Count][slices.Index(k.proposals[:], proposal)]))
		if want := at(known - 1 + lead); math.Abs(got/want-1) > 0.02 {
			t.Errorf("%s proposes %.4g over the whole history, want %.4g", table[proposal].name, got, want)
		}
	}
}
