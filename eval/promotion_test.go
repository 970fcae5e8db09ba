package eval

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
	"github.com/plume-forecast/plume/forecast"
)

func TestClearlyWorseTellsHarmFromNoise(t *testing.T) {
	table := func(series, periods int, loss func(series, period int) float64) (l lossTable) {
		for i := range series {
			l = append(l, nil)
			for period := range periods {
				l[i] = append(l[i], loss(i, period))
			}
		}
		return l
	}
	always := func(i, period int) float64 { return 1.2 + 0.1*float64((i+period)%2) }
	for name, c := range map[string]struct {
		losses lossTable
		worse  bool
	}{
		"always":          {table(12, 7, always), true},
		"a lone series":   {table(1, 7, always), true},
		"on two steps":    {table(12, 2, always), true},
		"by a hair":       {table(12, 7, func(int, int) float64 { return 1.01 }), false},
		"on one day":      {table(12, 7, func(_, period int) float64 { return 0.9 + 4*indicator.Of(period == 0) }), false},
		"on one series":   {table(12, 7, func(i, _ int) float64 { return 0.9 + 9*indicator.Of(i == 0) }), false},
		"one value":       {lossTable{{2}}, false},
		"one, hopelessly": {lossTable{{9}}, true},
	} {
		even := table(len(c.losses), len(c.losses[0]), func(int, int) float64 { return 1 })
		if clearlyWorse(c.losses, even, seedMargin) != c.worse || clearlyWorse(even, c.losses, seedMargin) {
			t.Errorf("%s: want %v", name, c.worse)
		}
	}
}

// On random walks a cubic is bad and a constant worse, while the last value is as good as can be.
func TestPromotion(t *testing.T) {
	const steps, held = 200, 7
	var panel data.Panel
	for i := range 40 {
		random, values := rand.New(rand.NewPCG(1, uint64(i))), []float64{1000}
		for len(values) < steps {
			values = append(values, values[len(values)-1]+random.NormFloat64())
		}
		panel.Series = append(panel.Series, data.Series{ID: fmt.Sprint(i), Values: values})
	}
	panel.Season = 30
	fit := func(m forecast.Model) *forecast.Predictor {
		m.Horizon = 3
		p, err := m.Fit(t.Context(), panel.Until(data.Step(steps-held-1)))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	good, bad, worse := fit(forecast.Model{Kind: forecast.Naive}), fit(forecast.Model{Kind: forecast.Polynomial, Degree: new(3)}), fit(forecast.Model{Kind: forecast.Polynomial, Degree: new(0)})
	for name, c := range map[string]struct {
		test           Promotion
		winner, lostTo Contender
	}{
		"better":                        {Promotion{Challenger: good, Current: bad, Rules: true}, Challenger, Current},
		"as good":                       {Promotion{Challenger: bad, Current: bad}, Challenger, Current},
		"worse":                         {Promotion{Challenger: worse, Current: bad}, Current, Current},
		"better, but worse than a rule": {Promotion{Challenger: bad, Current: worse, Rules: true}, BestRule, BestRule},
	} {
		c.test.Held, c.test.Steps = data.Timeline{}.Shift(steps-held), held
		if v, err := c.test.Run(t.Context(), panel); err != nil || v.Winner != c.winner || v.LostTo != c.lostTo || v.Series != 40 {
			t.Errorf("%s: %+v, %v", name, v, err)
		}
	}
	// Bands that were published four times too wide cost what they would have, whoever had them.
	test := Promotion{Challenger: good, Current: good, Held: data.Timeline{}.Shift(steps - held), Steps: held}
	plain, err := test.Run(t.Context(), panel)
	test.Factors = func(string, int) []float64 { return []float64{4, 4} }
	wide, wideErr := test.Run(t.Context(), panel)
	if err := errors.Join(err, wideErr); err != nil {
		t.Fatal(err)
	}
	want := math.Sqrt(2*(1+16)) - 4 // the expected CRPS of N(0, 4²) for N(0, 1), over that of N(0, 1)
	if got := wide.Loss[Current] / plain.Loss[Current]; math.Abs(got/want-1) > 0.1 || wide.Loss[Challenger] != wide.Loss[Current] {
		t.Errorf("the loss grew %v times, want %v: %+v", got, want, wide.Loss)
	}
	for _, s := range panel.Series {
		for step := steps - held; step < steps-1; step++ {
			s.Values[step] = math.NaN()
		}
	}
	if _, err := (Promotion{Challenger: good, Current: bad, Held: data.Timeline{}.Shift(steps - held), Steps: held}).Run(t.Context(), panel); !errors.Is(err, ErrUntested) {
		t.Errorf("with one step of values: %v", err)
	}
}
