package forecast_test

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func explaining(horizon int) forecast.Model {
	return forecast.Model{Horizon: horizon, Tune: new(false), Explain: true}
}

func TestTheBaselineSplitsIntoTrendAndSeason(t *testing.T) {
	week := func(step int) float64 { return 20 * float64(step%7-3) }
	year := func(step int) float64 { return 100 * math.Sin(2*math.Pi*float64(step)/365.25) }
	for name, c := range map[string]struct {
		length, horizon int
		season          func(step int) float64
		tolerance       float64
	}{
		"none":            {200, 28, func(int) float64 { return 0 }, 2},
		"a week":          {200, 28, week, 5},
		"a week, briefly": {200, 1, week, 5},
		"and a year":      {1550, 28, func(step int) float64 { return week(step) + year(step) }, 20},
	} {
		random := seeded()
		panel := daily(t, 1, c.length, func(_, step int) float64 {
			return 500 + 0.2*float64(step) + c.season(step) + 3*random.NormFloat64()
		})
		e := run(t, explaining(c.horizon), panel)[0].Explanation
		for step, season := range e.Season() {
			near(t, name+": season", season, c.season(c.length+step), c.tolerance)
			near(t, name+": trend", e.Trend[step], 500+0.2*float64(c.length+step), 10)
		}
	}
}

func TestAPastCovariateHasAnEffect(t *testing.T) {
	const length, lag = 400, 6
	random, orders := seeded(), make([]float64, length)
	for step := range orders {
		orders[step] = random.NormFloat64()
	}
	panel := daily(t, 1, length, func(_, step int) float64 { return 300 + 20*orders[max(step-lag, 0)] + random.NormFloat64() })
	panel.Past, panel.Series[0].Past = []data.Covariate{{Name: "orders"}}, [][]float64{orders}
	e := run(t, explaining(lag), panel)[0].Explanation
	if len(e.Effects) != 1 || e.Effects[0].Name != "orders" {
		t.Fatalf("the effects are %v", e.Effects)
	}
	for step := range lag {
		near(t, "its effect", e.Effects[0].Values[step], 20*orders[length+step-lag], 4)
		near(t, "the baseline", e.Baseline[step], 300, 4)
	}
}
