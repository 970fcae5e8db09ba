package forecast_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestMaximum(t *testing.T) {
	random := seeded()
	panel := daily(t, 1, 100, func(int, int) float64 { return min(96+6*random.NormFloat64(), 100) })
	models := []forecast.Model{untuned(), tiny()}
	for _, kind := range []forecast.Kind{forecast.Polynomial, forecast.Naive, forecast.SeasonalNaive, forecast.MovingAverage, forecast.Smoothing} {
		models = append(models, forecast.Model{Kind: kind, Horizon: week})
	}
	for _, m := range models {
		predictor := fit(t, m, panel)
		for want, maximum := range map[float64]*float64{100: nil, 95.5: new(95.5), -1: new(-1.0), math.Inf(1): new(math.Inf(1))} {
			capped := with(t, predictor, func(m *forecast.Model) { m.Maximum = maximum })
			if !m.Kind.Network() {
				capped = load(t, saved(t, capped))
			}
			f := predict(t, capped, panel)[0]
			most := slices.Max(slices.Concat(f.Mean, f.Intervals[1].Hi, slices.Concat(f.Samples(50)...)))
			if f.Maximum() != want || most > want || most < min(want, 100.01) {
				t.Errorf("%s: the greatest number is %v, with the maximum %v for %v", f.Method, most, f.Maximum(), want)
			}
		}
	}
	if err := (forecast.Model{Minimum: new(2.0), Maximum: new(1.0)}).Validate(); err == nil {
		t.Error("a maximum under the minimum was taken")
	}
}

func TestAutomaticBounds(t *testing.T) {
	random, none := seeded(), math.Inf(1)
	poisson := func(rate float64) float64 { return distuv.Poisson{Lambda: rate, Src: random}.Rand() }
	for name, c := range map[string]struct {
		value      func(step int) float64
		floor, cap float64
	}{
		"a hotel that fills":     {func(int) float64 { return min(poisson(36), 40) }, 0, 40},
		"a busy processor":       {func(int) float64 { return 90 + 9.9*random.Float64() }, 0, 100},
		"a share near its whole": {func(int) float64 { return 1 - 0.05*math.Abs(random.NormFloat64()) }, 0, 1},
		"a trend that nears 100": {func(step int) float64 { return float64(step)/10.2 + random.Float64() }, 0, none},
		"noise well under 100":   {func(int) float64 { return 80 + 3*random.NormFloat64() }, 0, none},
		"counts":                 {func(int) float64 { return poisson(12) }, 0, none},
		"a flag":                 {func(int) float64 { return is(random.IntN(4) > 0) }, 0, none},
		"a sawtooth":             {func(step int) float64 { return float64(step % 24) }, 0, none},
		"a rise, then a pause":   {func(step int) float64 { return float64(min(step, 900)) }, 0, none},
		"a cap once passed":      {func(step int) float64 { return min(poisson(36), 40) + 20*is(step == 500) }, 0, none},
		"sales with returns":     {func(step int) float64 { return poisson(2) - 20*is(step%150 == 0) }, 0, none},
		"a price that dips":      {func(step int) float64 { return 30 + random.NormFloat64() - 80*is(step%400 < 3) }, -none, none},
	} {
		f := run(t, forecast.Model{Kind: forecast.Naive, Horizon: 1, Cumulative: new(false)}, daily(t, 1, 1000, func(_, step int) float64 { return c.value(step) }))[0]
		if f.Minimum != c.floor || f.Maximum() != c.cap {
			t.Errorf("%s: bounded by %v and %v", name, f.Minimum, f.Maximum())
		}
	}
}

func TestAPlantStaysNearTheRecordThatItsDriverNeverTookItPast(t *testing.T) {
	const length = 600
	for name, c := range map[string]struct {
		output  func(offered float64) float64
		bounded bool
	}{
		"a plant near its capacity": {func(offered float64) float64 { return 100 * math.Tanh(offered/100) }, true},
		"sales without a limit":     {func(offered float64) float64 { return offered }, false},
	} {
		random, sun := seeded(), make([]float64, length+week)
		for step := range sun {
			sun[step] = 0.1 + 0.9*random.Float64()
		}
		panel := daily(t, 1, length, func(_, step int) float64 { return c.output(150 * sun[step] * math.Exp(0.4*random.NormFloat64())) })
		panel.Future, panel.Series[0].Future = []data.Covariate{{Name: "sun"}}, [][]float64{sun}
		predictor, record := fit(t, untuned(), panel), slices.Max(panel.Series[0].Values)
		f := predict(t, predictor, panel)[0]
		if c.bounded && (f.Maximum() < 100 || slices.Max(f.Intervals[1].Hi) > 1.2*record) || !c.bounded && !math.IsInf(f.Maximum(), 1) {
			t.Errorf("%s: bounded by %v with a band up to %v, for a record of %v", name, f.Maximum(), slices.Max(f.Intervals[1].Hi), record)
		}
		free := with(t, predictor, func(m *forecast.Model) { m.Maximum = new(math.Inf(1)) })
		if most := predict(t, free, panel)[0].Maximum(); !math.IsInf(most, 1) {
			t.Errorf("%s: bounded by %v where no maximum was asked for", name, most)
		}
	}
}

func TestFormat1KeepsItsAutomaticBounds(t *testing.T) {
	random := seeded()
	panel := daily(t, 1, 1000, func(_, step int) float64 { return min(30+random.NormFloat64(), 30) - 80*is(step%400 < 3) })
	predictor := with(t, load(t, saved(t, loadFormat1(t, "polynomial"))), func(m *forecast.Model) { m.Minimum = nil })
	if f := predict(t, predictor, panel)[0]; f.Minimum != 0 || !math.IsInf(f.Maximum(), 1) {
		t.Errorf("bounded by %v and %v", f.Minimum, f.Maximum())
	}
}
