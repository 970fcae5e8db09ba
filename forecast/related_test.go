package forecast_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// river returns a gauge, another that it leads by so many steps, and an unrelated one.
func river(t *testing.T, length, lag int) data.Panel {
	random := seeded()
	flows := [2][]float64{make([]float64, length+lag), make([]float64, length+lag)}
	for _, flow := range flows {
		for step := 1; step < len(flow); step++ {
			flow[step] = 0.9*flow[step-1] + 0.15*random.NormFloat64()
		}
	}
	return daily(t, 3, length, func(series, step int) float64 {
		return 100 * math.Exp([]float64{flows[0][step+lag], flows[0][step] + 0.02*random.NormFloat64(), flows[1][step]}[series])
	})
}

func TestASeriesIsForecastFromItsLeader(t *testing.T) {
	const known = 500
	for _, lag := range []int{3, 60} {
		panel, m := river(t, known+week, lag), explaining(week)
		past := head(panel, known)
		predictor := with(t, load(t, saved(t, fit(t, m, past))), func(m *forecast.Model) { m.Explain = true })
		led := predict(t, predictor, past)
		if ids := predictor.Leaders(); !slices.Equal(ids, []string{"s0"}) || led[1].Explanation.Effects[0].Name != "s0" {
			t.Fatalf("the leaders are %v", ids)
		}
		for step, mean := range led[1].Mean[:min(lag, week)] {
			near(t, "the lower gauge", mean/panel.Series[1].Values[known+step], 1, 0.07)
		}
		if last := week - 1; lag < week && led[1].SD(last)/led[1].Mean[last] < 0.2 {
			t.Errorf("beyond the lag, the forecast is %.0f ± %.0f", led[1].Mean[last], led[1].SD(last))
		}
		if floats.Norm(led[1].Explanation.Effects[0].Values, 1) == 0 || floats.Norm(led[2].Explanation.Effects[0].Values, 1) != 0 {
			t.Errorf("the leader's effects are %v and %v", led[1].Explanation.Effects, led[2].Explanation.Effects)
		}

		m.Leaders = forecast.NoLeaders
		unled, alone := run(t, m, past), past
		alone.Series = past.Series[1:2]
		if f := predict(t, predictor, alone)[0]; len(f.Warnings) != 1 || !strings.Contains(f.Warnings[0], `without its leader "s0"`) {
			t.Errorf("the warnings are %q", f.Warnings)
		} else {
			near(t, "without its leader", f.Mean[0]/unled[1].Mean[0], 1, 0.02)
		}
		alone.Related = panel.Series // they run on past the cutoff
		if numbers(predict(t, predictor, alone)...) != numbers(led[1]) {
			t.Error("a related leader gives another forecast")
		}
	}
}

func TestUnrelatedSeriesChangeNothing(t *testing.T) {
	random, walk := seeded(), 0.0
	panel := daily(t, 20, 300, func(series, step int) float64 {
		walk = walk*is(step > 0) + random.NormFloat64()
		return signal(series, step) + 0.1*float64(step) + walk + 30*is(step%30 == 0) // all share a week, a trend and paydays
	})
	m := untuned()
	sought := run(t, m, panel)
	if m.Leaders = forecast.NoLeaders; numbers(sought...) != numbers(run(t, m, panel)...) {
		t.Error("looking for leaders changed the forecasts")
	}
}

func TestEachHolidayHasItsOwnEffectAndLeadUp(t *testing.T) {
	const known, shops = 93, 8 // weeks from the first Friday of 2021, so that each holiday was seen once
	frequency, err := data.ParseFrequency("W-FRI")
	if err != nil {
		t.Fatal(err)
	}
	timeline, err := data.NewTimeline(data.Date(2021, 1, 1), frequency)
	if err != nil {
		t.Fatal(err)
	}
	factor := func(step int) float64 { // Thanksgiving, and the week before that of Christmas
		return 1 + 0.5*is(step%52 == 47) + 0.3*is(step%52 == 50)
	}
	random := seeded()
	panel := daily(t, shops, known, func(_, step int) float64 { return 1000 * factor(step) * (1 + 0.03*random.NormFloat64()) })
	panel.Frequency = frequency
	for i := range panel.Series {
		panel.Series[i].Timeline = timeline
	}
	m := untuned()
	m.Horizon, m.Holidays = 12, "US"
	forecasts := predict(t, load(t, saved(t, fit(t, m, panel))), panel)
	for step := range m.Horizon {
		total := 0.0
		for _, f := range forecasts {
			total += f.Mean[step]
		}
		near(t, "the week of "+timeline.At(known+step).String(), total/(1000*shops), factor(known+step), 0.06)
	}
}

func TestAYoungItemKeepsItsOwnSizeAmongPromotedOnes(t *testing.T) {
	const length, young = 100, 8
	random := seeded()
	panel := daily(t, 30, length, signal)
	panel.Future = []data.Covariate{{Name: "deal"}}
	level := func(series int) float64 { return 30 * math.Pow(1.2, float64(max(series-young, 0))) }
	for i := range panel.Series {
		s := &panel.Series[i]
		s.Future = [][]float64{make([]float64, length+week)}
		for step := range length {
			s.Future[0][step] = is(random.IntN(5) == 0)
			s.Values[step] = level(i) * (1 + 5*s.Future[0][step]) * math.Exp(0.3*random.NormFloat64())
		}
		s.Future[0][length+1] = 1
		if i < young {
			s.Timeline, s.Values, s.Future[0] = s.Timeline.Shift(length-4), s.Values[length-4:], s.Future[0][length-4:]
		}
	}
	var usual, promoted float64
	for _, f := range run(t, untuned(), panel)[:young] {
		usual, promoted = usual+f.Mean[0]/young, promoted+f.Mean[1]/young
	}
	near(t, "a usual day", usual, 31, 6)
	near(t, "a deal", promoted, 6*31, 40)
}
