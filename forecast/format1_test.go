package forecast_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// The files in testdata/format1 were written by commit 24d7ed9, and are never written again.
// Each NAME.plume is a model, and NAME.json what it made of the series below.

// A pinned forecast holds what every release must give again, without a minimum.
type pinned struct {
	Method                  string
	Floored                 bool // by the automatic minimum
	Mean, Doubt, Lo80, Hi95 []float64
}

func TestFormat1ForecastsAsReleased(t *testing.T) {
	for name, panel := range format1Panels(t) {
		var want map[string]pinned
		text, err := os.ReadFile("testdata/format1/" + name + ".json")
		if err = errors.Join(err, json.Unmarshal(text, &want)); err != nil {
			t.Fatal(err)
		}
		stored := loadFormat1(t, name)
		again, err := forecast.Load(bytes.NewReader(saved(t, stored)))
		if err != nil {
			t.Fatal(err)
		}
		got := pin(t, stored, panel)
		if !reflect.DeepEqual(pin(t, again, panel), got) {
			t.Errorf("%s: saving the model again changed its forecasts", name)
		}
		requirePinned(t, name, got, want)
	}
}

func requirePinned(t *testing.T, name string, got, want map[string]pinned) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s: %d forecasts of %d", name, len(got), len(want))
	}
	for id, w := range want {
		g, what := got[id], name+", "+id
		if g.Method != w.Method || g.Floored != w.Floored || len(g.Mean) != len(w.Mean) {
			t.Fatalf("%s: got %+v, want %+v", what, g, w)
		}
		for step := range w.Mean {
			rounding := 5e-4*(w.Hi95[step]-w.Lo80[step]) + 1e-8 // processors differ
			near(t, what+": mean", g.Mean[step], w.Mean[step], rounding)
			near(t, what+": doubt", g.Doubt[step], w.Doubt[step], rounding)
			near(t, what+": lower bound", g.Lo80[step], w.Lo80[step], rounding)
			near(t, what+": upper bound", g.Hi95[step], w.Hi95[step], rounding)
		}
	}
}

func TestFormat1KeepsEverySetting(t *testing.T) {
	want := everySetting()
	want.Leaders = forecast.AutoLeaders // a later setting
	if got := loadFormat1(t, "polynomial").Model(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func everySetting() forecast.Model {
	return forecast.Model{
		Horizon: 3, Levels: []float64{80, 95}, Calibration: forecast.NoCalibration, Minimum: new(-2.5),
		Kind: forecast.Polynomial, Task: forecast.TaskForecast, Dropout: []float64{0.3}, DropoutOn: []forecast.Site{forecast.Recurrent},
		Noise: forecast.GaussianNoise, Passes: new(3), Variance: forecast.Residual, Likelihood: forecast.Gaussian,
		Hidden: []int{5, 6}, Window: 9, Patch: 3, Holidays: "JP", Degree: new(2), Alpha: 0.5, Beta: 4,
		Steps: 11, Pretrain: 12, Batch: 13, LearningRate: 0.25, Precision: forecast.Float32, Seed: new(uint64(14)),
		Input: data.Options{
			ID: []string{"shop"}, Time: "day", Target: []string{"units"}, Frequency: "D", Season: 7, TimeFormat: "%d/%m/%Y",
			Timezone: "Asia/Tokyo", Encoding: "shift_jis", Decimal: ",", Sheet: "Sales", Duplicates: data.DuplicatesSum, Gaps: data.GapsZero,
			Past: []string{"visits"}, Future: []string{"promo", "sky"}, Static: []string{"region"}, FuturePath: "plan.csv",
			AsOf: "2021-01-01", SetAside: true, EveryRow: true,
			Hints: data.Hints{
				Frequency: "D", DateOrder: "dmy", Decimal: ",", ID: []string{"shop"}, Time: "day", Target: []string{"units"},
				Categorical: []string{"sky"},
			},
		},
	}
}

func loadFormat1(t *testing.T, name string) *forecast.Predictor {
	t.Helper()
	file, err := os.ReadFile("testdata/format1/" + name + ".plume")
	predictor, loadErr := forecast.Load(bytes.NewReader(file))
	if err = errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	return predictor
}

func pin(t *testing.T, p *forecast.Predictor, panel data.Panel) map[string]pinned {
	t.Helper()
	answer := func(minimum *float64) []forecast.Forecast {
		q, err := p.With(func(m *forecast.Model) { m.Minimum = minimum })
		if err != nil {
			t.Fatal(err)
		}
		if q.Model().Task == forecast.TaskForecast {
			return predict(t, q, panel)
		}
		rebuilt, err := q.Reconstruct(t.Context(), panel)
		if err != nil {
			t.Fatal(err)
		}
		return []forecast.Forecast{rebuilt[0].Forecast, rebuilt[1].Forecast}
	}
	all, automatic := map[string]pinned{}, answer(nil)
	for i, f := range answer(new(math.Inf(-1))) {
		doubt := make([]float64, len(f.Mean))
		for step := range doubt {
			doubt[step] = math.Sqrt(f.VarDropout[step] + f.VarMembers[step])
		}
		all[f.ID] = pinned{f.Method, automatic[i].Minimum == 0, f.Mean, doubt, f.Intervals[0].Lo, f.Intervals[1].Hi}
	}
	return all
}

// format1Panels returns the series that each stored model is held to.
func format1Panels(t *testing.T) map[string]data.Panel {
	t.Helper()
	stores := head(shops(t), shopDays)
	stores.Series = stores.Series[:5]
	for step, value := range stores.Series[1].Values {
		stores.Series[1].Values[step] = math.Max(math.Floor(value/10)-8, 0)
	}
	stores.Series[2].Values[shopDays-5] += 900 // a spike that a change of sky explains
	stores.Series[2].Future[1][shopDays-5] = 1 - stores.Series[2].Future[1][shopDays-6]
	stores.Series[3] = stores.Series[3].Head(0)
	stores.Series[4] = stores.Series[4].Head(0)
	stores.Series[4].Static[0] = math.NaN()

	hourly := stages(t, "h", data.Date(2020, 1, 1), map[string]stage{
		"plain": {400, func(step int, noise float64) float64 { return dayAndWeek(step) + noise }},
		"young": {60, func(step int, noise float64) float64 { return dayAndWeek(step) + noise }},
		"shift": {400, func(step int, noise float64) float64 { return dayAndWeek(step) + noise + 80*is(step >= 380) }},
		"ramp":  {400, func(step int, noise float64) float64 { return dayAndWeek(step) + noise + 40*float64(max(step-385, 0)) }},
	})
	short := daily(t, 2, 8, func(i, step int) float64 { return signal(3*i, step) })
	days := stages(t, "D", data.Date(2017, 1, 1), dailyStages())
	return map[string]data.Panel{
		"covariates": stores, "few": days, "many": days, "hourly": hourly, "autoencoder": short, "polynomial": stores,
	}
}

// A stage is a series that reaches one step of the window network's preparation, or one fallback.
type stage struct {
	length int
	value  func(step int, noise float64) float64
}

func dailyStages() map[string]stage {
	const christmasEve = 4*365 - 7 // the length that ends on 23 December 2020
	weekly := func(length int, extra func(step int) float64) stage {
		return stage{length, func(step int, noise float64) float64 { return signal(0, step) + noise + extra(step) }}
	}
	gap := func(from, to int) func(int) float64 {
		return func(step int) float64 {
			if step >= from && step < to {
				return math.NaN()
			}
			return 0
		}
	}
	count := func(noise float64) float64 { return math.Floor(math.Exp(0.8 + 0.6*noise)) }
	christmas := func(step int) bool { return slices.Contains([]int{358, 723, 1088}, step) }
	return map[string]stage{
		"plain":        weekly(120, func(int) float64 { return 0 }),
		"trend":        weekly(120, func(step int) float64 { return -1.5 * float64(step) }),
		"spike":        weekly(120, func(step int) float64 { return 40 * is(step == 114) }),
		"last spike":   weekly(120, func(step int) float64 { return 200 * is(step == 119) }),
		"burst":        weekly(120, func(step int) float64 { return 5000 * is(step == 113 || step == 114) }),
		"yearly spike": weekly(420, func(step int) float64 { return 60 * is(step%365 == 50) }),
		"shift":        weekly(120, func(step int) float64 { return 30 * is(step >= 112) }),
		"gap":          weekly(120, gap(100, 116)),
		"gap at end":   weekly(120, gap(112, 120)),
		"year":         weekly(800, func(step int) float64 { return 40*math.Sin(float64(step)/58.13) + 9*math.Sin(15*float64(step)/58.13) }),
		"year, shift":  weekly(800, func(step int) float64 { return 40*math.Sin(float64(step)/58.13) + 90*is(step > 500) }),
		"date":         weekly(christmasEve, func(step int) float64 { return 9 * is(christmas(step)) }),
		"under season": weekly(9, func(int) float64 { return 0 }),
		"growing swing": {140, func(step int, noise float64) float64 {
			return math.Exp(float64(step)/60) * (signal(0, step) + noise)
		}},
		"counts":        {120, func(step int, noise float64) float64 { return count(noise) + 3*is(step%week == 2) }},
		"young counts":  {12, func(_ int, noise float64) float64 { return count(noise) }},
		"rare counts":   {120, func(_ int, noise float64) float64 { return is(noise > 0.7) }},
		"lumpy counts":  {120, func(_ int, noise float64) float64 { return 6 * is(noise > 0.9) }},
		"intermittent":  {120, func(step int, noise float64) float64 { return (2.5 + 9*is(step > 80)) * is(noise > 0.7) }},
		"market days":   {120, func(step int, noise float64) float64 { return (300 + noise) * is(step%week < 2) }},
		"constant":      {30, func(int, float64) float64 { return 42.5 }},
		"periodic":      {30, func(step int, _ float64) float64 { return signal(0, step%week) }},
		"short":         weekly(5, func(int) float64 { return 0 }),
		"short, counts": {6, func(_ int, noise float64) float64 { return count(noise) }},
		"new":           {0, nil},
	}
}

func stages(t *testing.T, frequency string, start data.Time, all map[string]stage) data.Panel {
	t.Helper()
	f, err := data.ParseFrequency(frequency)
	timeline, lineErr := data.NewTimeline(start, f)
	if err = errors.Join(err, lineErr); err != nil {
		t.Fatal(err)
	}
	panel := data.Panel{Frequency: f}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		random, values := rand.New(rand.NewPCG(1, uint64(len(id)))), make([]float64, all[id].length)
		for step := range values {
			values[step] = all[id].value(step, random.NormFloat64())
		}
		panel.Series = append(panel.Series, data.Series{ID: id, Timeline: timeline, Values: values})
	}
	return panel
}

func dayAndWeek(hour int) float64 {
	return 50 + 20*math.Sin(2*math.Pi*float64(hour)/24) + 6*is(hour/24%week > 4)
}

func is(so bool) float64 {
	if so {
		return 1
	}
	return 0
}
