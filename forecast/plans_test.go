package forecast_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const planFrom = 150 // the length of these tests' histories

// planning returns a copy of a panel with some values of one series' plan replaced, from the first step ahead.
func planning(panel data.Panel, series, column int, values ...float64) data.Panel {
	panel.Series = slices.Clone(panel.Series)
	s := &panel.Series[series]
	s.Future = slices.Clone(s.Future)
	s.Future[column] = slices.Clone(s.Future[column])
	copy(s.Future[column][len(s.Values):], values)
	return panel
}

func TestAPlanIsJudgedByItsEffect(t *testing.T) {
	panel := withNoise(market(t, 3, planFrom, week), 1)
	for step := range panel.Series[2].Future[0] { // so that 0.20 is a price that the panel has seen
		panel.Series[2].Future[0][step] /= 10
	}
	for _, m := range []forecast.Model{untuned(), tiny()} {
		predictor := load(t, saved(t, fit(t, m, panel)))
		for _, price := range []float64{0, 0.2, 200} {
			far := planning(panel, 1, 0, 2, price)
			_, early := m.Forecast(t.Context(), far)
			far.Series = far.Series[1:2]
			_, err := predictor.Predict(t.Context(), far)
			if e, ok := errors.AsType[*forecast.RangeError](err); !ok || e.Covariate != "price" || e.Time != far.Series[0].Timeline.At(planFrom+1) || !errors.Is(early, data.ErrInvalid) {
				t.Errorf("a price of %v: got %v and %v", price, err, early)
			}
			requireSound(t, "extrapolated", predict(t, with(t, predictor, func(m *forecast.Model) { m.Extrapolate = true }), far))
		}
		predict(t, predictor, planning(panel, 1, 0, 1.3, 3))
		predict(t, predictor, planning(panel, 1, 2, 500)) // it does nothing, however far it goes
	}
}

func TestEffectsThatSomeOfManySeriesShowByChanceRefuseNoPlan(t *testing.T) {
	panel, m := withNoise(market(t, 300, planFrom, week), 1), untuned()
	for i := range panel.Series {
		panel = planning(panel, i, 2, 500)
	}
	if err := m.CheckRanges(forecast.RangesOf(panel), panel); err != nil {
		t.Errorf("a covariate that does nothing: %v", err)
	}
	if err := m.CheckRanges(forecast.RangesOf(panel), planning(panel, 299, 0, 0.2)); err == nil {
		t.Error("a tenth of the price passed")
	}
}

func TestBeyondTheEvidenceAnEffectLevelsOffAndTheBandWidens(t *testing.T) {
	panel, m := market(t, 1, planFrom, week), untuned()
	m.Extrapolate = true
	predictor := fit(t, m, panel)
	at := func(price float64) (mean, spread float64) {
		f := predict(t, predictor, planning(panel, 0, 0, 2, price))[0]
		return f.Mean[1], f.SD(1) / f.Mean[1]
	}
	edge, edgeSpread := at(1.6)
	for _, price := range []float64{1.2, 0.2, 0} {
		if mean, spread := at(price); mean < edge || mean > 3*edge || spread < 2*edgeSpread {
			t.Errorf("a price of %v gives %.0f ± %.0f%%, and the lowest seen %.0f ± %.0f%%", price, mean, 100*spread, edge, 100*edgeSpread)
		}
	}
}

func TestAHoleInAPlanIsFilled(t *testing.T) {
	panel := market(t, 2, planFrom, week)
	cut := planning(panel, 1, 0)
	cut.Series[1].Future[0] = cut.Series[1].Future[0][:planFrom+week-1]
	for _, m := range []forecast.Model{untuned(), tiny()} {
		predictor := fit(t, m, panel)
		whole := predict(t, predictor, panel)
		for name, c := range map[string]struct {
			panel data.Panel
			step  int
		}{"a blank": {planning(panel, 1, 0, 2, math.NaN()), 1}, "a code": {planning(panel, 1, 0, 2, -999), 1}, "a short plan": {cut, week - 1}} {
			got := predict(t, predictor, c.panel)
			if len(got[0].Warnings) > 0 || len(got[1].Warnings) != 1 || !strings.Contains(got[1].Warnings[0], `"price" at some steps`) {
				t.Errorf("%s: the warnings are %q and %q", name, got[0].Warnings, got[1].Warnings)
			}
			near(t, name, got[1].Mean[c.step]/whole[1].Mean[c.step], 1, 0.15)
			if wider := got[1].SD(c.step) / whole[1].SD(c.step); m.Tune != nil && wider < 1.5 {
				t.Errorf("%s: the sd is %.2f times that of a known price", name, wider)
			}
		}
	}
}

func TestAScenarioChangesAGuess(t *testing.T) {
	panel := planning(market(t, 1, planFrom, week), 0, 0, 2, math.NaN())
	near(t, "price", under(t, untuned(), panel, "price*2").Series[0].Future[0][planFrom+1], 4, 0.2)
}

func TestStepsPastALeadTimeNeedNoPlan(t *testing.T) {
	panel, m := planning(market(t, 2, planFrom, week), 0, 0, 2, 2, 2, math.NaN()), untuned()
	panel.Static, m.Outputs.TotalColumn = []data.Covariate{{Name: "lead"}}, "lead"
	for lead, warnings := range map[float64]int{3: 0, 4: 1} {
		panel.Series[0].Static, panel.Series[1].Static = []float64{lead}, []float64{week}
		if got := run(t, m, panel)[0].Warnings; len(got) != warnings {
			t.Errorf("a lead time of %v has the warnings %q", lead, got)
		}
	}
}

func TestASeriesWithoutAPlanIsLeftOutUnlessItIsInASum(t *testing.T) {
	panel, m := market(t, 3, planFrom, week), untuned()
	whole := run(t, m, panel)
	unplan := func(series int) {
		for column, values := range panel.Series[series].Future {
			panel.Series[series].Future[column] = values[:planFrom]
		}
	}
	unplan(1)
	if kept, leftOut, err := m.Forecastable(panel); err != nil || len(kept.Series) != 2 || !slices.Equal(leftOut, []string{"s1"}) {
		t.Errorf("kept %d, left out %v: %v", len(kept.Series), leftOut, err)
	}
	if _, err := m.Forecast(t.Context(), panel); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), `"s1" has no value of the future covariate "price" at 2020-05-30`) {
		t.Errorf("got %v", err)
	}
	m.Outputs.Groups = [][]string{{}}
	if member := run(t, m, panel)[1]; len(member.Warnings) != 2 {
		t.Errorf("the warnings are %q", member.Warnings)
	} else {
		near(t, "a step without a promotion", member.Mean[1]/whole[1].Mean[1], 1, 0.15)
	}
	unplan(0)
	unplan(2)
	if _, _, err := m.Forecastable(panel); !errors.Is(err, data.ErrInvalid) {
		t.Errorf("with no plan at all: %v", err)
	}
}

// noisy returns a market in which the effects are hard to see.
func noisy(t *testing.T, series int) data.Panel {
	panel, random := market(t, series, 60, week), seeded()
	for _, s := range panel.Series {
		for step := range s.Values {
			s.Values[step] *= math.Exp(0.5 * random.NormFloat64())
		}
	}
	return panel
}

func requireFalling(t *testing.T, m forecast.Model, panel data.Panel, covariate string, values ...float64) {
	t.Helper()
	m.Extrapolate = true
	predictor := load(t, saved(t, fit(t, m, panel)))
	var before []forecast.Forecast
	for _, value := range values {
		after := predict(t, predictor, under(t, m, panel, fmt.Sprint(covariate, "=", value)))
		for i, f := range before {
			if floats.Max(floats.SubTo(make([]float64, week), after[i].Mean, f.Mean)) > 1e-3*floats.Max(f.Mean) {
				t.Errorf("at %s = %v, %s rises from %.4g to %.4g", covariate, value, f.ID, f.Mean, after[i].Mean)
			}
		}
		before = after
	}
}

func TestAHigherPriceNeverSellsMoreAfterTuning(t *testing.T) {
	requireFalling(t, forecast.Model{Horizon: week, Steps: 12, Batch: 64, LearningRate: 0.01}, noisy(t, 12), "price", 1.6, 2, 2.02, 2.5, 4)
}

func TestASignHoldsWhateverTheHistorySays(t *testing.T) {
	m := forecast.Model{Horizon: week, Steps: 12, Batch: 64, Signs: map[string]forecast.Sign{"Promo": forecast.Lowers, "noise0": forecast.Lowers}}
	panel := withNoise(noisy(t, 4), 1)
	requireFalling(t, m, panel, "promo", 0, 1)
	requireFalling(t, m, panel, "noise0", -1, 0, 0.1, 2)
}

func TestASignNeedsANumericCovariate(t *testing.T) {
	panel, m := market(t, 1, 20, week), untuned()
	panel.Future[1].Categories = []string{"no", "yes"}
	for want, signs := range map[string]map[string]forecast.Sign{"not in data.future": {"prize": "-"}, "holds text": {"promo": "+"}, "is no sign": {"price": "down"}} {
		m.Signs = signs
		if _, err := m.Fit(t.Context(), panel); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", signs, err)
		}
	}
}
