package example

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

var current, _ = NewLayout(Current())

func noise(steps int) []float64 {
	random, values := rand.New(rand.NewPCG(1, uint64(steps))), make([]float64, steps)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func TestNoExampleReadsPastItsCutoff(t *testing.T) {
	const steps = 900
	random := rand.New(rand.NewPCG(2, 2))
	values, promo, visits := noise(steps), make([]float64, steps), noise(steps + 1)[:steps]
	for i := range values {
		promo[i] = float64(random.IntN(6) / 5)
		if values[i] = math.Round(30 + 3*values[i] + 10*promo[i] + 5*visits[max(i-2, 0)] + float64(i%7+i%11)); i > 0 && random.IntN(10) == 0 {
			values[i] = math.NaN()
		}
	}
	calendar := NewCalendar(steps, 1, func(step int) int { return 18000 + step }, func(day int) int { return arith.OneIf[int](day%50 == 0) })
	columns := []effect.Column{effect.Describe([][]float64{promo}, false), effect.Describe([][]float64{visits}, true)}
	for trial := range 60 {
		known, lead := 1+random.IntN(1+trial*13), 1+random.IntN(1+trial*trial%100)
		fill := func(values, visits []float64) (b nn.Set, frame Frame) {
			s := Series{Layout: current, Values: values, Seasons: Seasons{Short: 7, Long: 364}, Calendar: calendar}
			if trial%2 == 0 {
				s.Effect, s.Strongest = effect.Neighbours.Fit(columns, effect.Series{Values: values, Inputs: [][]float64{promo, visits}, Seasons: []int{7}}, known), []int{0}
			}
			h := NewHistory(s, known)
			b = *nn.NewSet(current.Sizes)
			frame = h.Fill(&b, known, lead, nil)
			return b, frame
		}
		spoilt := func(x []float64) []float64 {
			return slices.Concat(x[:known], slices.Repeat([]float64{-0.5}, steps-known))
		}
		want, wantFrame := fill(values, visits)
		got, frame := fill(spoilt(values), spoilt(visits))
		// Taking a past input's true value out of the effect again leaves its rounding.
		if math.Abs(frame.Origin-wantFrame.Origin)+math.Abs(frame.Unit-wantFrame.Unit) > 1e-9 || !alike(reflect.ValueOf(got), reflect.ValueOf(want)) {
			t.Errorf("the example %d steps after the first %d reads later values", lead, known)
		}
	}
}

// alike compares every number of two examples, but for rounding.
func alike(a, b reflect.Value) bool {
	switch a.Kind() { //nolint:exhaustive // the rest compare exactly
	case reflect.Float32:
		return math.Abs(a.Float()-b.Float()) <= 1e-5*(1+math.Abs(a.Float()))
	case reflect.Struct:
		for i := range a.NumField() {
			if !alike(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		for i := range min(a.Len(), b.Len()) {
			if !alike(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	return a.Equal(b)
}

func TestFindCycle(t *testing.T) {
	for _, c := range []struct{ period, want float64 }{{10, 10}, {29.53, 29.53}, {45, 45}, {12.42, 12.42}, {7, 0}, {math.Inf(1), 0}} {
		values := noise(1000)
		for i := range values {
			values[i] += 0.01*float64(i) + float64(i%7) + 3*math.Sin(2*math.Pi*float64(i)/c.period)
		}
		if got, _ := findCycle(values, Seasons{Short: 7}); math.Abs(got-c.want) > 0.005*c.want {
			t.Errorf("a period of %v beside a week gives the cycle %v, want %v", c.period, got, c.want)
		}
	}
}
