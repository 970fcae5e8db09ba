package forecast_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const shopDays = 300

// shops returns sales that rise by 20 on a promotion, fall by 8 in rain, and follow the visits
// of three days before. Shops in the north sell 100 more. All of it runs a week past shopDays.
func shops(t *testing.T) data.Panel {
	t.Helper()
	random := seeded()
	panel := waves(t, 6, shopDays+week)
	panel.Future = []data.Covariate{{Name: "promo"}, {Name: "sky", Categories: []string{"rain", "sun"}}}
	panel.Past = []data.Covariate{{Name: "visits"}}
	panel.Static = []data.Covariate{{Name: "region", Categories: []string{"north", "south"}}}
	for i := range panel.Series {
		s := &panel.Series[i]
		promo, sky, visits := make([]float64, len(s.Values)), make([]float64, len(s.Values)), make([]float64, len(s.Values))
		for step := range s.Values {
			promo[step], sky[step], visits[step] = float64(random.IntN(5)/4), float64(random.IntN(2)), random.NormFloat64()
			s.Values[step] += 20*promo[step] - 8*(1-sky[step]) + 4*visits[max(step-3, 0)] + 100*float64(1-i%2)
		}
		promo[50], visits[60] = math.NaN(), math.NaN()
		s.Future, s.Past, s.Static = [][]float64{promo, sky}, [][]float64{visits}, []float64{float64(i % 2)}
	}
	return panel
}

func TestCovariatesAreLearned(t *testing.T) {
	whole, m := shops(t), tiny()
	m.Horizon, m.Steps, m.LearningRate = 3, 400, 0.02
	var errors []float64
	for i, f := range run(t, m, head(whole, shopDays)) {
		errors = append(errors, rmse(f, func(step int) float64 { return whole.Series[i].Values[shopDays+step] }))
	}
	near(t, "error, against 4.1 without the visits and 10 without any covariate", mean(errors), 1, 1.2)
}

func TestCovariatesMatchByName(t *testing.T) {
	panel := head(shops(t), shopDays)
	predictor := fit(t, tiny(), panel)
	want := numbers(predict(t, predictor, panel)...)

	other := head(shops(t), shopDays)
	other.Future = []data.Covariate{{Name: "sky", Categories: []string{"hail", "rain", "sun"}}, {Name: "promo"}}
	for i := range other.Series {
		s := &other.Series[i]
		slices.Reverse(s.Future)
		for step := range s.Future[0] {
			s.Future[0][step]++
		}
	}
	if numbers(predict(t, predictor, other)...) != want {
		t.Error("the order of columns or categories changed the forecast")
	}
	other.Series[0].Future[0][shopDays] = 0
	near(t, "forecast under an unseen category", predict(t, predictor, other)[0].Mean[0], 205, 30)

	other.Future[1].Name = "offer"
	if _, err := predictor.Predict(t.Context(), other); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), `"promo"`) {
		t.Errorf("without a covariate, the error is %v", err)
	}
}

func TestNothingAfterTheCutoffCounts(t *testing.T) {
	changed := shops(t)
	for _, s := range changed.Series {
		s.Values[shopDays], s.Past[0][shopDays] = 1e6, 1e6
		s.Future[0][shopDays+5] = 1e6 // past the horizon
	}
	m := tiny()
	m.Horizon = 3
	if numbers(run(t, m, head(changed, shopDays))...) != numbers(run(t, m, head(shops(t), shopDays))...) {
		t.Error("a value after the cutoff changed the forecast")
	}
}

func TestNewItemTakesItsGroup(t *testing.T) {
	panel := head(shops(t), shopDays)
	predictor := fit(t, tiny(), panel)
	panel.Static[0].Categories = []string{"north", "south", "west"}
	for region, want := range []struct {
		method string
		mean   float64
	}{{"group-mean", 200}, {"group-mean", 100}, {"panel-mean", 150}} {
		panel.Series = []data.Series{{
			ID: "new", Timeline: panel.Series[0].Timeline, Static: []float64{float64(region)},
			Past: [][]float64{nil}, Future: [][]float64{make([]float64, week), make([]float64, week)},
		}}
		f := predict(t, predictor, panel)[0]
		if near(t, "mean", f.Mean[0], want.mean, 6); f.Method != want.method || f.SD(0) < 5 {
			t.Errorf("region %d: %s", region, numbers(f))
		}
	}
}

func TestCalendarIsLearned(t *testing.T) {
	holidays, err := data.Holidays("US")
	if err != nil {
		t.Fatal(err)
	}
	const length = 3*365 + 310 // until early November
	panel := waves(t, 1, length)
	timeline := panel.Series[0].Timeline
	effect := func(step int) float64 {
		yearly := 30 * math.Cos(2*math.Pi*float64(step)/365.25)
		if _, ok := holidays.On(timeline.At(step)); ok {
			return yearly - 25
		}
		return yearly
	}
	for step := range length {
		panel.Series[0].Values[step] += effect(step)
	}
	m := tiny()
	m.Horizon, m.Holidays = 60, "US"
	f := run(t, m, panel)[0]
	near(t, "error", rmse(f, func(step int) float64 { return signal(0, length+step) + effect(length+step) }), 0, 1)

	if _, err := m.Fit(t.Context(), data.FromValues("steps", panel.Series[0].Values)); !errors.As(err, new(*forecast.SettingError)) {
		t.Errorf("holidays without dates gave %v", err)
	}
}

func TestSpecialDateIsLearnedWithoutHolidays(t *testing.T) {
	const length = 4*365 + 355 // until 20 December
	panel := waves(t, 1, length)
	s := panel.Series[0]
	effect := func(step int) float64 {
		if strings.HasSuffix(s.Timeline.At(step).String(), "-12-24") {
			return 40
		}
		return 0
	}
	for step := range length {
		s.Values[step] += effect(step)
	}
	f := run(t, tiny(), panel)[0]
	near(t, "error", rmse(f, func(step int) float64 { return signal(0, length+step) + effect(length+step) }), 0, 1)
}

func TestDistantPastIsLeftOut(t *testing.T) {
	const length = 1<<18 + 100
	predictor, panel := fit(t, tiny(), head(shops(t), shopDays)), shops(t)
	s := &panel.Series[0]
	repeat := func(values []float64, n int) []float64 { return slices.Repeat(values[:280], n/280+1)[:n] }
	s.Values, s.Past[0] = repeat(s.Values, length), repeat(s.Past[0], length)
	s.Future[0], s.Future[1] = repeat(s.Future[0], length+week), repeat(s.Future[1], length+week)
	panel.Series = panel.Series[:1]
	f := predict(t, predictor, panel)[0]
	if f.Timeline.At(0).Compare(s.Timeline.At(length)) != 0 {
		t.Errorf("the forecast starts at %s, want %s", f.Timeline.At(0), s.Timeline.At(length))
	}
	near(t, "error, against 10 with the covariates out of step", rmse(f, func(step int) float64 { return s.Values[(length+step)%280] }), 0, 6)
	clear(s.Values[:100])
	if numbers(predict(t, predictor, panel)...) != numbers(f) {
		t.Error("the distant past changed the forecast")
	}
}
