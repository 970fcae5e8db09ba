package example

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/nn"
)

func TestAHighPriceIsNotLikeTheDayOfTheWeeksPeak(t *testing.T) {
	const week, peakDay, known = 7, 5, 420
	random := rand.New(rand.NewPCG(1, 2))
	values, prices := make([]float64, known), slices.Repeat([]float64{7}, known+1)
	for step := range values {
		level := 100.0
		if prices[step] = 4 + 2*random.Float64(); step%week == peakDay {
			level, prices[step] = 150, prices[step]+0.3 // so the highest prices are all on that day
		}
		values[step] = level * math.Pow(prices[step]/5, -1.5) * (1 + 0.05*random.NormFloat64())
	}
	columns := []effect.Column{effect.Describe([][]float64{prices[:known]}, false)}
	history := NewHistory(Series{
		Values: values, Seasons: Seasons{Short: week}, Layout: current, Strongest: []int{0},
		Effect: effect.Neighbours.Fit(columns, effect.Series{Values: values, Inputs: [][]float64{prices}, Seasons: []int{week}}, known),
	}, known)
	b, steps := *nn.NewSet(current.Sizes), Steps{}
	history.Fill(&b, known, 1, &steps)
	analogs := steps[slices.IndexFunc(b.Views, func(v nn.View) bool { return current.Views()[v.Kind] == "like-covariates" })]
	for _, step := range analogs {
		if step%week == peakDay || prices[step] < 5.5 {
			t.Errorf("step %d, day %d of its week at a price of %.2f, is an analog", step, step%week, prices[step])
		}
	}
}
