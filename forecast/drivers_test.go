package forecast_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const lift, elasticity = 1.6, -2.0

// market returns sales that answer to a price and a promotion, which are known so many steps
// ahead. Every third of those steps has a promotion.
func market(tb testing.TB, series, length, ahead int) data.Panel {
	tb.Helper()
	random := seeded()
	panel := daily(tb, series, length, signal)
	panel.Future = []data.Covariate{{Name: "price"}, {Name: "promo"}}
	for i := range panel.Series {
		s := &panel.Series[i]
		prices, promos := make([]float64, length+ahead), make([]float64, length+ahead)
		for step := range prices {
			if prices[step] = 2; step >= length {
				promos[step] = is((step-length)%3 == 0)
				continue
			}
			prices[step], promos[step] = 1.6+0.8*random.Float64(), is(random.IntN(6) == 0)
			s.Values[step] *= math.Pow(prices[step]/2, elasticity) * math.Pow(lift, promos[step]) * (1 + 0.05*random.NormFloat64())
		}
		s.Future = [][]float64{prices, promos}
	}
	return panel
}

func under(tb testing.TB, m forecast.Model, panel data.Panel, changes ...string) data.Panel {
	tb.Helper()
	changed, err := m.Scenario(panel, changes...)
	if err != nil {
		tb.Fatal(err)
	}
	return changed
}

func TestAKnownLiftAndElasticityAreRecovered(t *testing.T) {
	eachAnalog(t, func(t *testing.T, m forecast.Model) {
		m.Explain = true
		panel := market(t, 2, 200, week)
		predictor := fit(t, m, panel)
		f := predict(t, predictor, panel)[0]
		dearer, plain := predict(t, predictor, under(t, m, panel, "price*1.1"))[0], predict(t, predictor, under(t, m, panel, "promo=0"))[0]
		near(t, "lift by scenario", f.Mean[3]/plain.Mean[3]-1, lift-1, 0.15*(lift-1))
		near(t, "elasticity by scenario", math.Log(floats.Sum(dearer.Mean)/floats.Sum(f.Mean))/math.Log(1.1), elasticity, -0.15*elasticity)

		e := f.Explanation
		near(t, "lift as explained", e.Effects[1].Values[3]/e.Baseline[3], lift-1, 0.15*(lift-1))
		near(t, "effect of no promotion", e.Effects[1].Values[2], 0, 0.02*f.Mean[2])
		usual := slices.Sorted(slices.Values(panel.Series[0].Future[0][:200]))[100]
		near(t, "elasticity as explained", math.Log(dearer.Mean[2]/dearer.Explanation.Baseline[2])/math.Log(2.2/usual), elasticity, -0.15*elasticity)

		total, err := dearer.Total(week)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range []forecast.Forecast{dearer, total} {
			for step, mean := range f.Mean {
				e := f.Explanation
				near(t, "baseline and effects", e.Baseline[step]+e.Effects[0].Values[step]+e.Effects[1].Values[step], mean, 1e-5*mean)
			}
		}
		if silent := with(t, predictor, func(m *forecast.Model) { m.Explain = false }); numbers(predict(t, silent, panel)[0]) != numbers(f) {
			t.Error("explaining changed the forecast")
		}
	})
}

// driven returns a daily series that a covariate moves, which is known so many steps past its end.
func driven(t *testing.T, known, ahead int, covariate, value func(step int) float64) data.Panel {
	random, panel := seeded(), daily(t, 1, known+ahead, func(_, step int) float64 { return covariate(step) })
	s := &panel.Series[0]
	if columns, named := [][]float64{s.Values}, []data.Covariate{{Name: "x"}}; ahead > 0 {
		s.Future, panel.Future = columns, named
	} else {
		s.Past, panel.Past = columns, named
	}
	s.Values = make([]float64, known)
	for step := range s.Values {
		s.Values[step] = value(step) * (1 + 0.03*random.NormFloat64())
	}
	return panel
}

func TestASlowDriverMovesTheForecast(t *testing.T) {
	const known = 730
	for _, length := range []int{3, 20, 60, 180} {
		on := func(step int) float64 { return float64((known + 2 - step + 2*length) / length % 2) } // it changes after the third step ahead
		price := func(step int) float64 { return []float64{2, 2.4, 1.8}[(known+2-step+3*length)/length%3] }
		for name, c := range map[string]struct{ covariate, value func(int) float64 }{
			"switch": {on, func(step int) float64 { return signal(0, step) + 50*on(step) }},
			"price":  {price, func(step int) float64 { return signal(0, step) * math.Pow(price(step)/2, elasticity) }},
		} {
			f := run(t, untuned(), driven(t, known, week, c.covariate, c.value))[0]
			near(t, fmt.Sprintf("the error under a %s that holds for %d steps", name, length), rmse(f, func(step int) float64 { return c.value(known + step) }), 0, 6)
		}
	}
}

func TestAPastCovariateMayLeadByMonths(t *testing.T) {
	const known = 730
	for _, lag := range []int{10, 45, 200} {
		random, orders := rand.New(rand.NewPCG(5, uint64(lag))), make([]float64, known+lag)
		for step := 1; step < len(orders); step++ {
			orders[step] = 0.5*orders[step-1] + 15*random.NormFloat64()
		}
		value := func(step int) float64 { return signal(0, step) + orders[step] }
		f := run(t, untuned(), driven(t, known, 0, func(step int) float64 { return orders[step+lag] }, value))[0]
		near(t, fmt.Sprint("the error at a lag of ", lag), rmse(f, func(step int) float64 { return value(known + step) }), 0, 5)
	}
}

func TestAStepIsLikeItsDateInEarlierYears(t *testing.T) {
	const christmasEve = 3*365 + 1 + 357 // of 2023
	random := seeded()
	panel := daily(t, 1, christmasEve-2, func(_, step int) float64 {
		return 100 + random.NormFloat64() + 200*is(slices.Contains([]int{358, 723, 1088}, step))
	})
	m := untuned()
	m.Explain = true
	f := run(t, m, panel)[0]
	like := f.Explanation.Like[2]
	if len(like) != 3 || like[0].Share < like[2].Share || like[0].Share+like[1].Share+like[2].Share > 1.001 ||
		!strings.HasSuffix(f.Timeline.At(like[0].Step).String(), "-12-24") {
		t.Errorf("%s is like %+v", f.Timeline.At(2), like)
	}
}

func TestHolidaysHaveAnEffect(t *testing.T) {
	holidays, err := data.Holidays("US")
	if err != nil {
		t.Fatal(err)
	}
	random, line := seeded(), daily(t, 1, 1, signal).Series[0].Timeline
	const known = 366 + 365 + 325 // Thanksgiving is two days later
	panel := daily(t, 1, known, func(_, step int) float64 {
		_, holiday := holidays.On(line.At(step))
		return 100 + random.NormFloat64() - 50*is(holiday)
	})
	m := untuned()
	m.Explain, m.Holidays = true, "US"
	effect := run(t, m, panel)[0].Explanation.Effects[0]
	if effect.Name != "holidays" {
		t.Errorf("the driver is %q", effect.Name)
	}
	near(t, "effect of Thanksgiving", effect.Values[2], -50, 15)
	near(t, "effect of a plain day", effect.Values[6], 0, 2)
}

func TestANewItemTakesTheSharedEffects(t *testing.T) {
	const known = 120
	panel := market(t, 7, known, week)
	panel.Static = []data.Covariate{{Name: "size", Categories: []string{"large", "small"}}}
	for i := range panel.Series {
		panel.Series[i].Static = []float64{float64(i % 2)}
		floats.Scale(1+9*is(i%2 == 0), panel.Series[i].Values)
	}
	item := &panel.Series[6]
	item.Values, item.Timeline, item.Future = nil, item.Timeline.Shift(known), [][]float64{item.Future[0][known:], item.Future[1][known:]}
	m := untuned()
	m.Explain = true
	predictor := load(t, saved(t, fit(t, m, panel)))
	predictor = with(t, predictor, func(m *forecast.Model) { m.Explain = true })
	f, dearer := predict(t, predictor, panel)[6], predict(t, predictor, under(t, m, panel, "price+10%"))[6]
	near(t, "a plain day", f.Mean[1], 1000, 150)
	near(t, "lift", f.Mean[0]/f.Mean[1]-1, lift-1, 0.15*(lift-1))
	near(t, "explained lift", f.Explanation.Effects[1].Values[0], f.Mean[0]-f.Mean[1], 1e-6)
	near(t, "elasticity", math.Log(dearer.Mean[1]/f.Mean[1])/math.Log(1.1), elasticity, -0.15*elasticity)
}

// withNoise adds so many future covariates that mean nothing.
func withNoise(panel data.Panel, covariates int) data.Panel {
	random := rand.New(rand.NewPCG(3, 4))
	panel.Series = slices.Clone(panel.Series)
	for c := range covariates {
		panel.Future = append(slices.Clip(panel.Future), data.Covariate{Name: fmt.Sprint("noise", c)})
		for i, s := range panel.Series {
			noise := make([]float64, len(s.Future[0]))
			for step := range noise {
				noise[step] = random.NormFloat64()
			}
			panel.Series[i].Future = append(slices.Clip(s.Future), noise)
		}
	}
	return panel
}

// costOfNoise returns the percentage that ten covariates of noise add to a model's error.
func costOfNoise(tb testing.TB, m forecast.Model, series int) float64 {
	const known = 300
	panel := market(tb, series, known+m.Horizon, 0)
	loss := func(past data.Panel) (sum float64) {
		for i, f := range run(tb, m, head(past, known)) {
			sum += floats.Distance(f.Mean, panel.Series[i].Values[known:], 1)
		}
		return sum
	}
	return 100 * (loss(withNoise(panel, 10))/loss(panel) - 1)
}

func TestCovariatesOfNoiseCostLittle(t *testing.T) {
	m := untuned()
	m.Horizon = 2 * week
	if cost := costOfNoise(t, m, 60); !(cost < 1) {
		t.Errorf("they add %.2f%% to the error", cost)
	}
}

func BenchmarkCovariatesOfNoise(b *testing.B) {
	for _, tune := range []bool{false, true} {
		b.Run(fmt.Sprint("tune=", tune), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(costOfNoise(b, forecast.Model{Horizon: 4 * week, Tune: &tune}, 100), "%error")
			}
		})
	}
}

func BenchmarkCovariates(b *testing.B) {
	for _, covariates := range []int{30, 300} {
		panel, m := withNoise(market(b, 10, 400, week), covariates), untuned()
		m.Explain = true
		b.Run(fmt.Sprint(covariates), func(b *testing.B) {
			for b.Loop() {
				run(b, m, panel)
			}
		})
	}
}

func TestScenario(t *testing.T) {
	panel := daily(t, 1, 1, signal)
	panel.Future = []data.Covariate{{Name: "price"}, {Name: "price-cut"}, {Name: "sky", Categories: []string{"clear", "rain"}}}
	panel.Series[0].Future = [][]float64{{4, 4, 8, 6}, {1}, {0, 0, 0}}
	m := forecast.Model{Horizon: 2}
	for changes, want := range map[string]string{
		"price*1.5":                "[[4 6 12 6] [1] [0 0 0]]",
		"Price *= 2 ; price-1":     "[[4 7 15 6] [1] [0 0 0]]",
		"price-25%;price/2":        "[[4 1.5 3 6] [1] [0 0 0]]",
		"price=-3;price-cut=false": "[[4 -3 -3 6] [1 0 0] [0 0 0]]",
		"sky=Rain":                 "[[4 4 8 6] [1] [0 1 1]]",
	} {
		if got := fmt.Sprint(under(t, m, panel, strings.Split(changes, ";")...).Series[0].Future); got != want {
			t.Errorf("%s: got %s, want %s", changes, got, want)
		}
	}
	for change, want := range map[string]string{
		"": "price, price-cut, sky", "prize*2": "price, price-cut, sky", "price": "write it like", "price*1,1": "not a number", "price=NaN": "not a number",
		"price/0": "divided by 0", "price*10%": "percentage", "sky=snow": `"clear" "rain"`, "sky+1": "holds text",
	} {
		if _, err := m.Scenario(panel, change); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", change, err, want)
		}
	}
}
