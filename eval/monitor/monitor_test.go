package monitor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/eval/internal/indicator"
	"github.com/plume-forecast/plume/forecast"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// panelOf returns series of a frequency that start on a Monday.
func panelOf(frequency string, series, steps int, value func(series, step int) float64) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency(frequency))}
	for i := range series {
		s := data.Series{ID: fmt.Sprint("s", i), Timeline: must(data.NewTimeline(data.Date(2024, 1, 1), panel.Frequency))}
		for step := range steps {
			s.Values = append(s.Values, value(i, step))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

func noise(series, step int) float64 {
	return rand.New(rand.NewPCG(uint64(series), uint64(step))).NormFloat64()
}

// A service publishes a model's forecasts of each panel that it is given.
type service struct {
	Ledger
	model forecast.Model
	known data.Panel
	runs  int
}

func (s *service) night(t *testing.T, panel data.Panel) (Outcome, *Issued) {
	outcome := must(s.Score(t.Context(), s.known, panel))
	issued := NewIssued(panel, panel.SeasonLength(), must(must(s.model.Fit(t.Context(), panel)).Predict(t.Context(), panel)))
	s.known, s.runs = panel, s.runs+1
	s.Widen(issued)
	s.Record(s.runs, issued, issued)
	return outcome, issued
}

func TestLiveScoresAreTheBacktests(t *testing.T) {
	value := func(series, step int) float64 { return 100 + float64(series+1)*(5*float64(step%7)+noise(series, step)) }
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 5}}
	s.night(t, panelOf("D", 3, 200, value))
	got, _ := s.night(t, panelOf("D", 3, 205, value))
	want := must(eval.Backtest{Folds: 1, Models: []eval.Candidate{{Model: s.model}}}.Run(t.Context(), s.known)).Models[0]
	if live := got.Tally; math.Abs(live.MASE()-want.Overall.MASE) > 1e-12 || math.Abs(live.Band(80).Coverage()-want.Overall.Bands[0].Coverage) > 1e-12 {
		t.Errorf("got %+v with MASE %v, want %+v", live, live.MASE(), want.Overall)
	}
}

func TestBandsWidenWithoutLimitButStayAboveTheMinimum(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Polynomial, Degree: new(0), Beta: 1, Horizon: 2, Minimum: new(-1500.0)}}
	var issued *Issued
	for steps := 30; steps <= 70; steps++ {
		_, issued = s.night(t, panelOf("D", 4, steps, func(series, step int) float64 { return max(1000*noise(series, step), -1500) }))
	}
	lowest := slices.Min(issued.Published()[0].Intervals[1].Lo)
	if issued.Widening()[1] < 300 || lowest < -1500 {
		t.Errorf("widening %v, lowest bound %v", issued.Widening(), lowest)
	}
}

func TestForecastsAreMatchedByTimeWhenTheCalendarChanges(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 7}}
	s.night(t, panelOf("D", 1, 17, func(_, day int) float64 { return float64(day) })) // up to a Wednesday
	weekdays := panelOf("B", 1, 17, func(_, step int) float64 { return float64(step/5*7 + step%5) })
	if found, _ := Disagreements(s.known, weekdays); len(found) > 0 {
		t.Errorf("%+v", found)
	}
	outcome, _ := s.night(t, weekdays)
	var errors []float64
	for _, step := range s.Account("s0").Steps {
		errors = append(errors, step.Error)
	}
	if outcome.Arrived != 4 || outcome.Revised > 0 || !slices.Equal(errors, []float64{1, 2, 0, 0, 5, 6, 0}) {
		t.Errorf("%+v, with errors %v", outcome, errors)
	}
}

func TestRareSalesAreJudgedTogether(t *testing.T) {
	sale := func(series, step int) float64 { return indicator.Of(step == 10+series || step == 40+series) }
	before := panelOf("D", 20, 100, sale)
	for name, c := range map[string]struct {
		value func(series, step int) float64
		want  int
	}{
		"all zero":        {func(int, int) float64 { return 0 }, 20},
		"the wrong ids":   {func(series, step int) float64 { return sale(series+1, step) }, 20},
		"a few cancelled": {func(series, step int) float64 { return sale(series, step) * indicator.Of(series > 3) }, 0},
	} {
		if found, compared := Disagreements(before, panelOf("D", 20, 101, c.value)); len(found) != c.want || compared != 20 {
			t.Errorf("%s: %d of %d", name, len(found), compared)
		}
	}
}

func TestALeapIsToldFromAClosure(t *testing.T) {
	sound := data.Date(2024, 1, 1+29)
	for name, c := range map[string]struct {
		back, after int // series that have values after the stretch, and how many each
		closed      int
		want        string
	}{
		"a mistyped month":    {1, 1, 30, "true true true"},
		"in the whole file":   {8, 1, 30, "true false true"},
		"a summer holiday":    {8, 1, 22, "true false false"},
		"Christmas":           {8, 1, 10, "true false false"},
		"a weekend":           {1, 1, 2, "false false false"},
		"long since reopened": {8, 11, 30, "false false false"},
	} {
		panel := panelOf("D", 8, 30+c.closed+c.after, func(series, step int) float64 {
			return indicator.Of(step < 30 || step >= 30+c.closed && series < c.back)
		})
		if leap, found := ActivityOf(panel, true).Leap(&sound); fmt.Sprint(found, leap.Few, leap.Far) != c.want {
			t.Errorf("%s: %+v", name, leap)
		}
	}
}

func TestASlowSellerHasNotStopped(t *testing.T) {
	sales := func(series, step int) float64 {
		return indicator.Of(series == 0 || step < 60 && (series == 1 || step%6 == 5))
	}
	stops := ActivityOf(panelOf("D", 3, 68, sales), true).Stopped(panelOf("D", 3, 67, sales))
	if len(stops) != 1 || stops[0].ID != "s1" || stops[0].Steps != 8 {
		t.Errorf("%+v", stops)
	}
}

func TestTheGatesFactorsKnowNothingOfTheHeldSteps(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 3}}
	issued := map[int]*Issued{}
	for steps := 30; steps <= 40; steps++ {
		_, issued[steps] = s.night(t, panelOf("D", 4, steps, func(series, step int) float64 { return float64(1+step/30*9) * noise(series, step) }))
	}
	factors, then := must(s.FactorsAt(t.Context(), s.known.Series[0].Timeline.Shift(35), 3, []float64{80, 95})), issued[35]
	if got, want := factors("s2", 1)[1], then.Factors[Measured][1][1]*then.Series[2].Factors[1]; got != want || got < 1.2 || factors("new", 1)[1] != 1 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAClosedWeekdayIsNoOriginOfALeap(t *testing.T) {
	const reopened, monthBefore = 67, 38 // 8 March and 8 February
	for every, want := range map[int]bool{7: false, 1000: true} {
		sales := func(_, step int) float64 {
			return indicator.Of((step < 50 || step == reopened) && (step-monthBefore)%every != 0)
		}
		activity := ActivityOf(panelOf("D", 1, reopened+1, sales), true)
		leap, _ := activity.Leap(nil)
		if _, found := activity.Origin(leap, panelOf("D", 1, 35, sales)); found != want {
			t.Errorf("without a row every %d days: %v", every, found)
		}
	}
}

func TestASlipIsToldFromARevision(t *testing.T) {
	type history func(step int) float64
	steady := func(step int) float64 { return 100 + 10*noise(0, step) }
	lumpy := func(step int) float64 { return []float64{0, 2, 0, 1, 60, 0, 3, 0}[step%8] }
	times := func(h history, from, to int, factor float64) history {
		return func(step int) float64 {
			if from <= step && step < to {
				return factor * h(step)
			}
			return h(step)
		}
	}
	spiked := times(steady, 5, 6, 1000)
	for name, c := range map[string]struct {
		was, is history
		want    []Kind
	}{
		"the last day times 1,000": {steady, times(steady, 99, 101, 1000), []Kind{Soared}},
		"a week times 10":          {steady, times(steady, 40, 47, 10), []Kind{Soared}},
		"beside an old spike":      {spiked, times(spiked, 97, 101, 1000), []Kind{Soared}},
		"lumpy, times 1,000":       {lumpy, times(lumpy, 92, 101, 1000), []Kind{Soared}},
		"three days 0":             {steady, times(steady, 50, 53, 0), []Kind{Collapsed}},
		"a week in thousands":      {steady, times(steady, 50, 57, 0.001), []Kind{Collapsed}},
		"lumpy, a month 0":         {lumpy, times(lumpy, 30, 60, 0), []Kind{Collapsed}},
		"a day topped up":          {times(steady, 99, 100, 0.001), steady, nil},
		"a bulk order, late":       {steady, times(steady, 99, 100, 15), nil},
		"late rows":                {times(steady, 95, 100, 0), steady, nil},
		"a glitch corrected":       {times(steady, 95, 100, 1000), steady, nil},
		"a low glitch corrected":   {times(steady, 95, 100, 0.001), steady, nil},
		"a day cancelled":          {steady, times(steady, 98, 99, 0), nil},
		"lumpy orders cancelled":   {lumpy, times(lumpy, 92, 100, 0), nil},
		"a large order, late":      {lumpy, times(lumpy, 99, 100, 2000), nil},
	} {
		panel := func(steps int, h history) data.Panel {
			return panelOf("D", 1, steps, func(_, step int) float64 { return h(step) })
		}
		found, _ := Disagreements(panel(100, c.was), panel(101, c.is))
		if !slices.EqualFunc(found, c.want, func(d Disagreement, k Kind) bool { return d.Kind == k }) {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestExtremesAreJudgedByTheEarlierDelivery(t *testing.T) {
	sales := func(series, step int) float64 { return (100 + noise(series, step)) * indicator.Of(step != 38) }
	before, now := panelOf("D", 2, 40, sales), panelOf("D", 2, 41, sales)
	now.Series[1].Values[38], now.Series[1].Values[40] = 1e5, 1e5
	if got := Extremes(before, now); len(got) != 1 || got[0].ID != "s1" || got[0].At.String() != "2024-02-08" {
		t.Errorf("%+v", got)
	}
}

func TestASeriesThatWasHardlyEverZeroHasStoppedAtZero(t *testing.T) {
	for name, c := range map[string]struct {
		series, want int
		sells        func(series, step int) bool
	}{
		"one of several":       {3, 1, func(series, step int) bool { return series > 0 || step < 65 }},
		"the only one":         {1, 1, func(_, step int) bool { return step < 65 }},
		"with weekends closed": {3, 1, func(series, step int) bool { return step%7 < 5 && (series > 0 || step < 65) }},
		"only the weekend":     {3, 0, func(_, step int) bool { return step%7 < 5 }},
		"a slow seller":        {3, 0, func(series, step int) bool { return series > 0 || step < 60 && step%2 == 0 }},
	} {
		sales := func(series, step int) float64 { return 300 * indicator.Of(c.sells(series, step)) }
		for _, zeroGaps := range []bool{false, true} {
			stops := ActivityOf(panelOf("D", c.series, 70, sales), zeroGaps).Stopped(panelOf("D", c.series, 69, sales))
			if len(stops) != c.want || c.want > 0 && !stops[0].Zeros {
				t.Errorf("%s, zero gaps %v: %+v", name, zeroGaps, stops)
			}
		}
	}
}

func TestASeriesThatComesNearZeroHasAWeekToReturn(t *testing.T) {
	sales := func(_, step int) float64 { return float64(1+step%9) * indicator.Of(step < 60) }
	for zeros, want := range map[int]int{6: 0, 7: 1} {
		if stops := ActivityOf(panelOf("D", 1, 60+zeros, sales), false).Stopped(panelOf("D", 1, 60, sales)); len(stops) != want {
			t.Errorf("after %d zeros: %+v", zeros, stops)
		}
	}
}

func TestOnlyASteadyForecastIsFirm(t *testing.T) {
	of := func(mean, lo, hi []float64) []forecast.Forecast {
		return []forecast.Forecast{{Mean: mean, Intervals: []forecast.Interval{{Level: 95, Lo: lo, Hi: hi}}}}
	}
	now := of([]float64{400, 400, 400}, nil, nil)
	for name, c := range map[string]struct {
		before            []forecast.Forecast
		severalfold, firm bool
	}{
		"steady":          {of([]float64{100, 100, 0}, []float64{80, 80, 0}, []float64{120, 120, 0}), true, true},
		"one large order": {of([]float64{0, 300, 0}, []float64{0, 280, 0}, []float64{20, 320, 20}), true, false},
		"a wide band":     {of([]float64{9, 9, 9}, []float64{0, 0, 0}, []float64{500, 500, 500}), false, false},
		"seldom sold":     {of([]float64{0.1, 0.1, 0.1}, []float64{0, 0, 0}, []float64{0, 0, 0}), false, false},
	} {
		if got := Changes(c.before, now)[0]; got.Severalfold() != c.severalfold || got.Firm() != c.firm {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
