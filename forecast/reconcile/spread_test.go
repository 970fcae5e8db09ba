package reconcile_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const history, week = 200, 7

// around returns independent Gaussian series with these means, and a tenth of each as its sd.
func around(means ...float64) data.Panel {
	panel, random := shops(1, 1, len(means), history), rand.New(rand.NewPCG(4, 0))
	for i, s := range panel.Series {
		for step := range s.Values {
			s.Values[step] = means[i] * (1 + random.NormFloat64()/10)
		}
	}
	return panel
}

func closeFrom(s *data.Series, step int) {
	s.Closed = slices.Concat(make([]bool, history+step), slices.Repeat([]bool{true}, week-step))
}

func eachModel(t *testing.T, test func(t *testing.T, model forecast.Model)) {
	t.Helper()
	for name, model := range map[string]forecast.Model{"smoothing": {Kind: forecast.Smoothing}, "analog": {Tune: new(false), Dropout: []float64{0.1}}} {
		model.Horizon, model.Outputs = week, forecast.Outputs{Groups: [][]string{{}}, Total: week}
		t.Run(name, func(t *testing.T) { test(t, model) })
	}
}

func totalOf(t *testing.T, f forecast.Forecast) forecast.Forecast {
	t.Helper()
	total, err := f.Total(week)
	if err != nil {
		t.Fatal(err)
	}
	return total
}

func ungrouped(t *testing.T, model forecast.Model, panel data.Panel) []forecast.Forecast {
	t.Helper()
	model.Outputs.Groups = nil
	_, forecasts := predict(t, model, panel)
	return forecasts
}

func TestASumIsItsOnlyOpenMember(t *testing.T) {
	eachModel(t, func(t *testing.T, model forecast.Model) {
		panel := around(1000, 20)
		closeFrom(&panel.Series[0], 2)
		_, forecasts := predict(t, model, panel)
		small, sum, alone := forecasts[1], forecasts[2], ungrouped(t, model, panel)[1]
		for step := 2; step < week; step++ {
			near(t, "the open member's mean", small.Mean[step], alone.Mean[step], 0.001)
			near(t, "the sum's sd", sum.SD(step), small.SD(step), 1e-9)
			near(t, "its 99% quantile", sum.Quantile(step, 0.99), small.Quantile(step, 0.99), 1e-9)
			near(t, "its lower bound", sum.Intervals[1].Lo[step], small.Intervals[1].Lo[step], 1e-9)
		}
		near(t, "the sd of its total", totalOf(t, sum).SD(0), 100*math.Sqrt2, 35)

		closeFrom(&panel.Series[0], 0)
		_, forecasts = predict(t, model, panel)
		near(t, "the sd of the total with one member throughout", totalOf(t, forecasts[2]).SD(0), totalOf(t, forecasts[1]).SD(0), 1e-9)
	})
}

func TestASumsSpreadIsThatOfItsOpenMembers(t *testing.T) {
	for name, remove := range map[string]func(*data.Series){
		"unavailable": func(s *data.Series) { closeFrom(s, 0) },
		"just ended":  func(s *data.Series) { s.Values = s.Values[:history-20] },
		"long ended":  func(s *data.Series) { s.Values = s.Values[:history-60] },
	} {
		eachModel(t, func(t *testing.T, model forecast.Model) {
			panel := around(1000, 20, 20, 20, 20)
			remove(&panel.Series[0])
			_, forecasts := predict(t, model, panel)
			sum := forecasts[5]
			band, total := sum.Intervals[1], totalOf(t, sum).Intervals[1]
			near(t, name+": the band over the true one", (band.Hi[3]-band.Lo[3])/(2*1.96*4), 1, 0.35)
			near(t, name+": the total's", (total.Hi[0]-total.Lo[0])/(2*1.96*4*math.Sqrt(week)), 1, 0.35)
		})
	}
}

func TestAShockStaysSharedWhileHalfTheMembersAreClosed(t *testing.T) {
	const series = 40
	panel, random := around(slices.Repeat([]float64{20}, series)...), rand.New(rand.NewPCG(5, 0))
	for step := range history {
		shock := 2 * random.NormFloat64()
		for _, s := range panel.Series {
			s.Values[step] += shock
		}
	}
	for i := range series / 2 {
		closeFrom(&panel.Series[i], 3)
	}
	_, forecasts := predict(t, forecast.Model{Kind: forecast.MovingAverage, Horizon: week, Outputs: forecast.Outputs{Groups: [][]string{{}}}}, panel)
	for step, open := range map[int]float64{0: series, week - 1: series / 2} {
		near(t, "the sd over the true one", forecasts[series].SD(step)/(2*math.Sqrt(open+open*open)), 1, 0.2)
	}
}

func TestAStatedBoundMovesNoOtherMember(t *testing.T) {
	for _, bound := range []struct{ minimum, maximum *float64 }{{maximum: new(150.0)}, {minimum: new(50.0)}} {
		eachModel(t, func(t *testing.T, model forecast.Model) {
			model.Minimum, model.Maximum = bound.minimum, bound.maximum
			panel := around(20, 100, 200)
			h, forecasts := predict(t, model, panel)
			near(t, "the free member's total", floats.Sum(forecasts[1].Mean), floats.Sum(ungrouped(t, model, panel)[1].Mean), 15)
			s := h.Panel.Series
			near(t, "the sum that is scored", s[3].Values[0], s[0].Values[0]+s[1].Values[0]+s[2].Values[0], 1e-9)
		})
	}
}

func TestTotalsAddUpUnderACap(t *testing.T) {
	for name, c := range map[string]struct {
		maximum *float64
		value   func(y float64) float64
	}{
		"automatic":         {nil, func(y float64) float64 { return min(y, 100) }},
		"automatic, counts": {nil, func(y float64) float64 { return min(math.Round(y/3), 33) }},
		"stated":            {new(85.0), func(y float64) float64 { return y }},
		"never left":        {new(10.0), math.Round},
	} {
		eachModel(t, func(t *testing.T, model forecast.Model) {
			model.Maximum = c.maximum
			panel := around(95, 105, 200)
			for _, s := range panel.Series[:2] {
				for step, y := range s.Values {
					s.Values[step] = c.value(y)
				}
			}
			_, forecasts := predict(t, model, panel)
			for _, f := range forecasts {
				total := totalOf(t, f)
				near(t, name+": the total of "+f.ID, total.Mean[0], floats.Sum(f.Mean), 1e-9)
				if total.SD(0) > 0 {
					checkDistribution(t, total)
				}
			}
			// The third is always above a stated cap, which is no error of its forecast.
			if total := totalOf(t, forecasts[2]); c.maximum != nil {
				near(t, name+": the lower bound of a total at its cap", total.Intervals[1].Lo[0]/total.Maximum(), 1, 0.03)
			}
		})
	}
}
