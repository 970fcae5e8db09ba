package forecast_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// untuned is the analog network at its cheapest.
func untuned() forecast.Model {
	return forecast.Model{Horizon: week, Tune: new(false), Passes: new(2), Dropout: []float64{0.1}}
}

// tuned is the analog network with a few small steps of tuning.
func tuned() forecast.Model {
	return forecast.Model{Horizon: week, Steps: 4, Batch: 16, Passes: new(2)}
}

// eachAnalog runs a test on the analog network, tuned and not.
func eachAnalog(t *testing.T, test func(t *testing.T, m forecast.Model)) {
	t.Helper()
	t.Run("untuned", func(t *testing.T) { test(t, untuned()) })
	t.Run("tuned", func(t *testing.T) { test(t, tuned()) })
}

func load(tb testing.TB, file []byte) *forecast.Predictor {
	tb.Helper()
	predictor, err := forecast.Load(bytes.NewReader(file))
	if err != nil {
		tb.Fatal(err)
	}
	return predictor
}

func with(tb testing.TB, p *forecast.Predictor, change func(*forecast.Model)) *forecast.Predictor {
	tb.Helper()
	changed, err := p.With(change)
	if err != nil {
		tb.Fatal(err)
	}
	return changed
}

// withVisits adds a past covariate, which runs on as far as the values do.
func withVisits(panel data.Panel) data.Panel {
	panel.Past = []data.Covariate{{Name: "visits"}}
	for i, s := range panel.Series {
		visits := make([]float64, len(s.Values))
		for step := range visits {
			visits[step] = s.Values[min(step+1, len(visits)-1)]
		}
		panel.Series[i].Past = [][]float64{visits}
	}
	return panel
}

func TestAnalogReadsNothingPastTheCutoff(t *testing.T) {
	const known = 60
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		panel := withVisits(market(t, 3, known+2*week, 0))
		want := run(t, m, head(panel, known))
		for _, s := range panel.Series {
			for step := known; step < len(s.Values); step++ {
				s.Values[step], s.Past[0][step] = -1e6, 1e6
				if step >= known+m.Horizon {
					s.Future[0][step] *= 50
				}
			}
		}
		if got := run(t, m, head(panel, known)); numbers(got...) != numbers(want...) {
			t.Errorf("got  %s\nwant %s", numbers(got...), numbers(want...))
		}
	})
}

func TestAnalogRepeatsItself(t *testing.T) {
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		panel := withVisits(market(t, 3, 60, week))
		m.Threads, m.Holidays = 1, "US"
		predictor := fit(t, m, panel)
		file, want := saved(t, predictor), predict(t, predictor, panel)
		m.Threads = 3
		if !bytes.Equal(saved(t, fit(t, m, panel)), file) {
			t.Error("three threads give another model than one")
		}
		if got, err := m.Forecast(t.Context(), panel); err != nil || numbers(got...) != numbers(want...) {
			t.Errorf("forecasting on three threads is not training and then predicting on one: %v", err)
		}
		loaded := load(t, file)
		if got := predict(t, loaded, panel); numbers(got...) != numbers(want...) ||
			!slices.Equal(got[0].Samples(1)[0], want[0].Samples(1)[0]) || !bytes.Equal(saved(t, loaded), file) {
			t.Error("the loaded model differs")
		}
		panel.Series = panel.Series[2:]
		if numbers(predict(t, loaded, panel)...) != numbers(want[2]) {
			t.Error("a series' forecast depends on the others")
		}
	})
}

func TestAnalogFollowsTheUnits(t *testing.T) {
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		m.Precision = forecast.Float32
		clean := waves(t, 1, 80).Series[0].Values
		in := func(scale, level float64) forecast.Forecast {
			return run(t, m, daily(t, 1, len(clean), func(_, step int) float64 { return level + scale*clean[step] }))[0]
		}
		want := in(1, 0)
		for _, scale := range []float64{1e-7, 3.7e8} {
			got := in(scale, 0)
			for step, mean := range want.Mean {
				near(t, fmt.Sprint("mean at ", scale), got.Mean[step]/scale, mean, 0.01*want.SD(step))
				near(t, fmt.Sprint("bound at ", scale), got.Intervals[1].Hi[step]/scale, want.Intervals[1].Hi[step], 0.02*want.SD(step))
			}
		}
		high := in(0.1, 1e9)
		near(t, "error on a wiggle of 1 at 1e9", rmse(high, func(step int) float64 { return 1e9 + signal(0, len(clean)+step)/10 }), 0, 0.25)
		near(t, "its sd", high.SD(0), 0.2, 0.15)
	})
}

func TestOnlyALargePanelSavesOnPasses(t *testing.T) {
	const horizon, largePanel = 64, 300
	for _, series := range []int{3, largePanel} {
		m, panel := tuned(), waves(t, series, 3*week)
		m.Horizon, m.Passes = horizon, nil
		predictor := load(t, saved(t, fit(t, m, panel)))
		panel.Series = panel.Series[:3]
		under := func(passes int) []forecast.Forecast {
			return predict(t, with(t, predictor, func(m *forecast.Model) { m.Passes = &passes }), panel)
		}
		everyStep, none := under(4), under(0)
		for i, f := range predict(t, predictor, panel) {
			if f.Mean[0] != everyStep[i].Mean[0] || doubt(f, 0) != doubt(everyStep[i], 0) || f.VarDropout[0] == 0 {
				t.Errorf("the first step is %s; want that of four passes, %s", numbers(f), numbers(everyStep[i]))
			}
			if same := numbers(f) == numbers(everyStep[i]); same == (series == largePanel) || slices.Contains(f.VarMembers, 0) {
				t.Errorf("among %d series the forecast is %s, and with passes at every step %s", series, numbers(f), numbers(everyStep[i]))
			}
			share := func(step int) float64 { return f.VarDropout[step] / (f.SD(step) * f.SD(step)) }
			for step := 1; step < week && series == largePanel; step++ {
				near(t, "a later step's share of dropout, over the first's", share(step)/share(0), 1, 0.5)
				near(t, "its mean, beside the members' without dropout", f.Mean[step], none[i].Mean[step], 0.02*f.SD(step))
			}
		}
	}
}

func TestAnalogWarmStart(t *testing.T) {
	panel, m := waves(t, 2, 60), tuned()
	first := fit(t, m, head(panel, 50))
	cold := saved(t, fit(t, m, panel))
	m.From = first
	warm := saved(t, fit(t, m, panel))
	m.From = load(t, saved(t, first))
	if bytes.Equal(warm, cold) || !bytes.Equal(saved(t, fit(t, m, panel)), warm) {
		t.Error("a warm start is a cold one, or differs from a saved model")
	}
	for name, other := range map[string]forecast.Model{"an untuned model": untuned(), "the window network": tiny()} {
		if m.From = fit(t, other, panel); !bytes.Equal(saved(t, fit(t, m, panel)), cold) {
			t.Errorf("%s was taken as a start", name)
		}
	}
}

// requireSound fails unless every number of the forecasts is finite and in order.
func requireSound(t *testing.T, what string, forecasts []forecast.Forecast) {
	t.Helper()
	for _, f := range forecasts {
		for step, mean := range f.Mean {
			bounds := []float64{f.Intervals[1].Lo[step], f.Intervals[0].Lo[step], f.Intervals[0].Hi[step], f.Intervals[1].Hi[step]}
			if sum := mean + f.SD(step) + bounds[0] + bounds[3]; math.IsNaN(sum-sum) || !slices.IsSorted(bounds) {
				t.Fatalf("%s: %s", what, numbers(f))
			}
		}
	}
}

func TestAnalogTakesOddSeries(t *testing.T) {
	gap := math.NaN()
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		m.Explain, m.Holidays = true, "US"
		for name, values := range map[string][]float64{
			"one value": {4.5}, "two": {1, 2}, "constant": slices.Repeat([]float64{7.5}, 30), "zeros": make([]float64, 30),
			"gaps": {gap, gap, gap}, "one among gaps": {gap, gap, 3, gap, gap}, "tiny": {1e-300, 3e-300, 2e-300, 5e-324, 1e-300, 2e-300, 0, 1e-300},
			"huge": {1e300, -1e300, 3e300, 1e300, 2e300, 1, 1e300, 2e300, 1e299}, "one huge": {1, 2, 1, 3, 1e300, 2, 1, 2, 3, 1},
		} {
			panel := daily(t, 2, 12, signal)
			panel.Series[0].Values = values
			forecasts, err := m.Forecast(t.Context(), panel)
			if err != nil && (!strings.Contains(name, "huge") || !errors.Is(err, data.ErrInvalid)) {
				t.Errorf("%s: %v", name, err)
			}
			if requireSound(t, name, forecasts); name == "constant" || name == "zeros" {
				near(t, name, forecasts[0].Mean[week-1], values[0], 0)
			}
		}
		m.Horizon, m.Explain = 400, false
		requireSound(t, "a horizon far beyond the history", run(t, m, waves(t, 1, 9)))
	})
}

func TestAnalogTakesOddCalendars(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	every := func(start time.Time, years, days int, step time.Duration, layout string) func(int) string {
		return func(i int) string {
			return start.AddDate(i*years, 0, i*days).Add(time.Duration(i) * step).Format(layout)
		}
	}
	const clock = "2006-01-02 15:04"
	for name, c := range map[string]struct {
		at   func(int) string
		opts data.Options
	}{
		"days of year 1":    {at: every(time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), 0, 1, 0, time.DateOnly)},
		"days of year 9999": {at: every(time.Date(9999, 10, 26, 0, 0, 0, 0, time.UTC), 0, 1, 0, time.DateOnly)},
		"years":             {at: every(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), 1, 0, 0, time.DateOnly)},
		"weeks":             {at: every(time.Date(1969, 6, 1, 0, 0, 0, 0, time.UTC), 0, 7, 0, time.DateOnly)},
		"seconds":           {at: every(time.Date(2024, 2, 29, 23, 58, 57, 0, time.UTC), 0, 0, time.Second, time.DateTime)},
		"a clock put back":  {every(time.Date(2024, 10, 24, 12, 0, 0, 0, berlin), 0, 0, time.Hour, time.RFC3339), data.Options{Timezone: "Europe/Berlin"}},
		"opening hours": {func(i int) string {
			return time.Date(2024, 12, 9+i/20*7+i%20/4, 9+i%4, 0, 0, 0, time.UTC).Format(clock)
		}, data.Options{Schedule: "Mon-Fri 09:00-12:00"}},
	} {
		file := "ds,y\n"
		for i := range 60 {
			file += fmt.Sprintf("%s,%.2f\n", c.at(i), signal(0, i))
		}
		panel, _, err := data.Read(t.Context(), strings.NewReader(file), name, c.opts)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for _, m := range []forecast.Model{untuned(), tuned()} {
			m.Holidays, m.Explain = "DE", true
			requireSound(t, name, run(t, m, panel))
		}
	}
}

func TestAnalogNeedsNoCovariatesWhereItIsClosed(t *testing.T) {
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		panel := market(t, 2, 40, week)
		s := &panel.Series[0]
		s.Closed = slices.Concat(make([]bool, 42), slices.Repeat([]bool{true}, 5))
		s.Future[0], s.Future[1][43] = s.Future[0][:42], math.NaN()
		m.Explain = true
		forecasts := run(t, m, panel)
		requireSound(t, "closed", forecasts)
		if f := forecasts[0]; f.Mean[1] <= 0 || f.Intervals[1].Hi[2] != 0 || f.Explanation.Baseline[2] != 0 || f.Explanation.Like[2] != nil {
			t.Errorf("%s%+v", numbers(f), f.Explanation)
		}
	})
}
