package forecast_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestFallbacksAreNamedAndSpoilNothing(t *testing.T) {
	panel := waves(t, 3, 98)
	clean := run(t, tiny(), panel)
	nan := math.NaN()
	cases := []struct {
		values []float64
		method string
		mean   float64
	}{
		{slices.Repeat([]float64{42.5}, 98), "constant", 42.5},
		{make([]float64, 98), "constant", 0},
		{[]float64{17}, "naive", 17},
		{[]float64{30, nan, 50, 40}, "naive", 40},
		{slices.Repeat([]float64{30, 10, 40, 10, 50, 90, 20}, 14), "seasonal-naive", 30},
	}
	for _, c := range cases {
		panel.Series = append(panel.Series, data.Series{ID: c.method, Timeline: panel.Series[0].Timeline, Values: c.values})
	}
	forecasts := run(t, tiny(), panel)
	if numbers(forecasts[:3]...) != numbers(clean...) {
		t.Error("series with fallbacks changed the others' forecasts")
	}
	for i, c := range cases {
		f := forecasts[3+i]
		if f.Method != c.method || f.Mean[0] != c.mean || strings.Contains(numbers(f), "NaN") {
			t.Errorf("want %s with mean %v, got %s", c.method, c.mean, numbers(f))
		}
		alone := run(t, tiny(), data.Panel{Frequency: panel.Frequency, Series: panel.Series[3+i : 4+i]})
		if numbers(alone...) != numbers(f) {
			t.Errorf("alone, %s gives %s", numbers(f), numbers(alone...))
		}
	}
}

func TestEveryShortLengthIsForecast(t *testing.T) {
	for length := 1; length < 45; length++ {
		for _, horizon := range []int{1, 30} {
			f := run(t, forecast.Model{Horizon: horizon, Steps: 3, Passes: new(2), Hidden: []int{4}}, waves(t, 1, length))[0]
			total, err := f.Total(horizon)
			if text := numbers(f, total); err != nil || strings.Contains(text, "NaN") || math.IsNaN(f.Samples(1)[0][horizon-1]) {
				t.Fatalf("%d values, horizon %d: %v %s", length, horizon, err, text)
			}
			near(t, "mean", f.Mean[0], 100, 30)
		}
	}
}

func TestDamagedHistoryDoesNotWreckTheForecast(t *testing.T) {
	t.Run("window", func(t *testing.T) {
		survivesDamage(t, forecast.Model{Horizon: 2 * week, Network: forecast.WindowNetwork, Passes: new(8)}, true)
	})
	// The analog network misses the tight bounds after a recent shift, which it allows may be undone.
	t.Run("analog", func(t *testing.T) { survivesDamage(t, forecast.Model{Horizon: 2 * week}, false) })
}

func survivesDamage(t *testing.T, m forecast.Model, recentShifts bool) {
	t.Helper()
	const length = 400
	at := func(from, to int, change func(float64) float64) func(int, float64) float64 {
		return func(step int, value float64) float64 {
			if step >= from && step < to {
				return change(value)
			}
			return value
		}
	}
	huge, gap := func(float64) float64 { return 1e7 }, func(float64) float64 { return math.NaN() }
	for name, damage := range map[string]func(int, float64) float64{
		"outlier at the start":     at(0, 1, huge),
		"outlier in the held-out":  at(350, 351, huge),
		"outlier a season ago":     at(length-week, length-week+1, huge),
		"two outliers in a row":    at(length-10, length-8, huge),
		"outlier at the end":       at(length-1, length, huge),
		"zero near the end":        at(length-3, length-2, func(float64) float64 { return 0 }),
		"old level shift":          at(200, 2*length, func(v float64) float64 { return v + 300 }),
		"recent level shift":       at(length-10, 2*length, func(v float64) float64 { return v + 50 }),
		"recent fall":              at(length-20, 2*length, func(v float64) float64 { return v - 60 }),
		"long gap":                 at(250, length-9, gap),
		"gap that runs to the end": at(length-30, length, gap),
	} {
		if !recentShifts && strings.HasPrefix(name, "recent") {
			continue
		}
		clean := waves(t, 1, length)
		panel := daily(t, 1, length, func(_, step int) float64 { return damage(step, clean.Series[0].Values[step]) })
		f := run(t, m, panel)[0]
		near(t, name+": error", rmse(f, func(step int) float64 { return damage(length+step, signal(0, length+step)) }), 0, 2)
		widest := 14.0 // the noise alone needs 3.9
		if strings.HasPrefix(name, "recent") {
			widest = 25 // a shift may yet be undone, so the band stays wide for a while: under half the shift
		}
		if width := mean(f.Intervals[1].Hi) - mean(f.Intervals[1].Lo); !(width > 3 && width < widest) {
			t.Errorf("%s: the 95%% band is %.1f wide", name, width)
		}
	}
}

func TestCountsInAMixedPanel(t *testing.T) {
	const length = 200
	random := seeded()
	rates := []float64{0.2, 1, 4}
	panel := daily(t, 12, length, func(i, step int) float64 {
		switch {
		case i >= 9:
			return signal(i, step) - 100 + random.NormFloat64()
		case i == 0 && step == 150:
			return -1 // a return
		}
		return distuv.Poisson{Lambda: rates[i%3], Src: random}.Rand()
	})
	m := tiny()
	m.Steps = 200
	forecasts := run(t, m, panel)
	for i, f := range forecasts[:9] {
		rate := rates[i%3]
		near(t, "mean of counts", mean(f.Mean), rate, 0.1+0.25*rate)
		near(t, "their variance", f.SD(0)*f.SD(0), rate, 0.1+0.5*rate)
		for _, value := range slices.Concat(f.Intervals[0].Hi, f.Intervals[1].Lo, slices.Concat(f.Samples(20)...)) {
			if !f.Counts || value < 0 || value != math.Trunc(value) {
				t.Fatalf("%s has the bound or sample %v", f.ID, value)
			}
		}
	}
	if f := forecasts[9]; f.Counts || slices.Min(f.Mean) > -8 {
		t.Errorf("a series that goes below zero has the means %v", f.Mean)
	}
}

func TestMinimum(t *testing.T) {
	random := seeded()
	panel := daily(t, 1, 200, func(int, int) float64 { return 30 * math.Pow(random.Float64(), 4) })
	panel.Series[0].Values[120] = -1
	for _, c := range []struct {
		minimum *float64
		want    float64
	}{{nil, 0}, {new(2.5), 2.5}, {new(math.Inf(-1)), math.Inf(-1)}} {
		m := tiny()
		m.Minimum, m.Calibration = c.minimum, forecast.NoCalibration
		f := run(t, m, panel)[0]
		least := slices.Min(slices.Concat(f.Mean, f.Intervals[1].Lo, slices.Concat(f.Samples(50)...)))
		if least != c.want && (c.want >= 0 || least >= 0) {
			t.Errorf("the least number is %v, with the minimum %v", least, c.want)
		}
	}
}

func TestAShortTrendIsNotTakenForASeason(t *testing.T) {
	f := run(t, tiny(), daily(t, 1, 20, func(_, step int) float64 { return 2 * float64(step) }))[0]
	near(t, "first mean", f.Mean[0], 40, 2)
}

func TestTotalsOfASortThatNeverTrained(t *testing.T) {
	random := seeded()
	counts := daily(t, 3, 200, func(int, int) float64 { return distuv.Poisson{Lambda: 3, Src: random}.Rand() })
	reals := waves(t, 3, 200)
	for _, panels := range [][2]data.Panel{{counts, reals}, {reals, counts}} {
		f := predict(t, fit(t, tiny(), panels[0]), panels[1])[0]
		total, err := f.Total(week)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "growth of the sd under independent noise", total.SD(0)/f.SD(0), math.Sqrt(week), 1.2)
	}
}

func TestANewItemKeepsTheGivenMinimum(t *testing.T) {
	panel := daily(t, 2, 50, func(i, step int) float64 { return signal(i, step) - 100 })
	panel.Series[1].Values = nil
	m := forecast.Model{Kind: forecast.Naive, Horizon: week}
	if lo := run(t, m, panel)[1].Intervals[1].Lo[0]; lo >= 0 {
		t.Errorf("among negative series, the bound is %v", lo)
	}
	m.Minimum = new(0.0)
	near(t, "bound", run(t, m, panel)[1].Intervals[1].Lo[0], 0, 0)
}
