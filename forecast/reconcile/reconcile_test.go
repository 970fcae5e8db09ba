package reconcile_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

func TestOneLevelIsMinT(t *testing.T) {
	means, sds := []float64{10, 20, 30, 70}, []float64{1, 2, 3, 2}
	h, err := reconcile.New(shops(1, 1, 3, 10), forecast.Model{Horizon: 1, Outputs: forecast.Outputs{Groups: [][]string{{}}}})
	if err != nil {
		t.Fatal(err)
	}
	var forecasts []forecast.Forecast
	summing, weighted := mat.NewDense(4, 3, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1}), mat.NewVecDense(4, nil)
	for i, s := range h.Question().Series {
		forecasts = append(forecasts, forecast.New(s, means[i:i+1], sds[i:i+1]))
		floats.Scale(1/sds[i], summing.RawRowView(i))
		weighted.SetVec(i, means[i]/sds[i])
	}
	var want mat.VecDense // the weighted least squares solution
	if err := errors.Join(want.SolveVec(summing, weighted), h.Reconcile(t.Context(), forecasts)); err != nil {
		t.Fatal(err)
	}
	for i, f := range forecasts[:3] {
		near(t, f.ID, f.Mean[0], want.AtVec(i), 1e-9)
		near(t, "its median", f.Quantile(0, 0.5), want.AtVec(i), 1e-9)
	}
	near(t, "the total", forecasts[3].Mean[0], mat.Sum(&want), 1e-9)
}

// ragged returns sparse counts with a gap, a launch, a late series, an ended one and a closure.
func ragged() data.Panel {
	panel, random := shops(2, 2, 3, 80), rand.New(rand.NewPCG(2, 1))
	for i, s := range panel.Series {
		for step := range s.Values {
			s.Values[step] = math.Floor(random.ExpFloat64() * (0.4 + float64(i)))
		}
	}
	s := panel.Series
	s[0].Values[40] = math.NaN()
	s[1].Values, s[1].Timeline = s[1].Values[50:], s[1].Timeline.Shift(50)
	s[2].Values, s[3].Values = s[2].Values[:79], s[3].Values[:30]
	s[4].Closed = append(make([]bool, 81), true)
	return panel
}

func TestEveryLevelAddsUp(t *testing.T) {
	for name, model := range map[string]forecast.Model{
		"smoothing":  {Kind: forecast.Smoothing},
		"no floor":   {Kind: forecast.Polynomial, Minimum: new(math.Inf(-1))},
		"high floor": {Kind: forecast.MovingAverage, Minimum: new(1.0)},
		"cap":        {Kind: forecast.Smoothing, Maximum: new(6.0)},
		"analog":     {Tune: new(false), Dropout: []float64{0.1}},
		"window":     {Hidden: []int{8}, Steps: 20, Dropout: []float64{0.1}, Passes: new(2)},
	} {
		t.Run(name, func(t *testing.T) {
			model.Horizon, model.Outputs.Groups = 3, crossed
			h, forecasts := predict(t, model, ragged())
			for i, f := range forecasts {
				if f.Timeline.At(0).Compare(data.Step(80)) != 0 {
					t.Errorf("%s starts at %s", f.ID, f.Timeline.At(0))
				}
				means, path := make([]float64, 3), make([]float64, 3)
				for _, m := range h.Members(i) {
					floats.Add(means, forecasts[m].Mean)
					floats.Add(path, forecasts[m].Samples(2)[1])
				}
				if i >= h.Series && (!slices.Equal(means, f.Mean) || !slices.Equal(path, f.Samples(2)[1])) {
					t.Errorf("%s has the means %v and the path %v; its members add up to %v and %v", f.ID, f.Mean, f.Samples(2)[1], means, path)
				}
				checkDistribution(t, f)
			}
			if !slices.Equal(h.Ended, []string{"1/0"}) || floats.Sum(forecasts[3].Mean) != 0 || forecasts[4].Mean[1] != 0 {
				t.Errorf("%v ended; the ended series is %v, and the closed one %v", h.Ended, forecasts[3].Mean, forecasts[4].Mean)
			}
		})
	}
}

func checkDistribution(t *testing.T, f forecast.Forecast) {
	t.Helper()
	quantiles := make([]float64, 2000)
	for k := range quantiles {
		quantiles[k] = f.Quantile(0, (float64(k)+0.5)/2000)
	}
	if f.Mean[0] != f.Minimum { // a baseline at its floor keeps an upper band
		near(t, "the mean of "+f.ID+"'s quantiles", stat.Mean(quantiles, nil), f.Mean[0], 0.03*f.SD(0)+1e-9)
	}
	near(t, f.ID+"'s upper bound", f.Intervals[1].Hi[0], f.Quantile(0, 0.975), 1e-9)
	if f.ID != "1/0" && quantiles[0] < f.Minimum {
		t.Errorf("%s reaches %v, under its floor of %v", f.ID, quantiles[0], f.Minimum)
	}
}

func TestTheHistoryOfASum(t *testing.T) {
	nan, panel := math.NaN(), shops(1, 1, 3, 0)
	panel.Series[0].Values = []float64{100, 100, 100, nan, 100}
	panel.Series[1].Values = []float64{4, 4, nan, 4, 4}
	panel.Series[2].Values, panel.Series[2].Timeline = []float64{1}, panel.Series[2].Timeline.Shift(4)
	h, err := reconcile.New(panel, forecast.Model{Horizon: 1, Outputs: forecast.Outputs{Groups: [][]string{{}}}})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(h.Panel.Series[3].Values, h.Question().Series[3].Values); got != "[104 104 NaN NaN 105] [104 104 104 NaN 105]" {
		t.Errorf("the known sum and the filled one are %s", got)
	}
}

func TestBandsHoldUnderSharedShocks(t *testing.T) {
	const horizon, steps, panels = 4, 160, 120
	model := forecast.Model{Kind: forecast.MovingAverage, Horizon: horizon, Outputs: forecast.Outputs{Groups: [][]string{{"store"}, {}}}}
	held := map[string][]float64{}
	count := func(what string, lo, hi, mean float64, truths [][]float64, from, to int) {
		for _, truth := range truths {
			y := floats.Sum(truth[from:to])
			held[what] = append(held[what], map[bool]float64{true: 100}[lo <= y && y <= hi]-mean)
		}
	}
	for seed := range uint64(panels) {
		whole := shopsWithFutures(seed, 3, 2, steps, horizon, 20)
		h, forecasts := predict(t, model, whole.Heads(func(data.Series) int { return steps }))
		future, err := reconcile.New(whole, model)
		if err != nil {
			t.Fatal(err)
		}
		for i := h.Series; i < len(forecasts); i++ {
			f, truths := forecasts[i], slices.Collect(slices.Chunk(future.Panel.Series[i].Values[steps:], horizon))
			total, err := f.Total(horizon)
			if err != nil {
				t.Fatal(err)
			}
			var drawn []float64
			for _, path := range f.Samples(200) {
				drawn = append(drawn, floats.Sum(path))
			}
			slices.Sort(drawn)
			for k, band := range f.Intervals {
				for step := range horizon {
					count(fmt.Sprint("steps at ", band.Level), band.Lo[step], band.Hi[step], band.Level, truths, step, step+1)
				}
				count(fmt.Sprint("totals at ", band.Level), total.Intervals[k].Lo[0], total.Intervals[k].Hi[0], band.Level, truths, 0, horizon)
				count(fmt.Sprint("sampled totals at ", band.Level), drawn[100-int(band.Level)], drawn[99+int(band.Level)], band.Level, truths, 0, horizon)
			}
		}
	}
	for what, misses := range held {
		t.Logf("%s: %+.1f points", what, stat.Mean(misses, nil))
		near(t, "the excess coverage of the sums' "+what, stat.Mean(misses, nil), 0, 3)
	}
}

func TestTotalsOfOwnLengthsAddUp(t *testing.T) {
	panel := shops(3, 1, 3, 200)
	panel.Static = []data.Covariate{{Name: "lead"}}
	for i := range panel.Series {
		panel.Series[i].Static = []float64{float64(1 + 3*i)}
	}
	model := forecast.Model{Kind: forecast.MovingAverage, Horizon: 7, Outputs: forecast.Outputs{TotalColumn: "lead", Groups: [][]string{{}}}}
	_, forecasts := predict(t, model, panel)
	table, err := model.Outputs.Table(panel, 7)
	if err != nil {
		t.Fatal(err)
	}
	total, err := table.Rows(forecasts[3])
	if err != nil {
		t.Fatal(err)
	}
	mean, drawn := 0.0, make([]float64, 2000)
	for i, f := range forecasts[:3] {
		mean += floats.Sum(f.Mean[:1+3*i])
		for k, path := range f.Samples(len(drawn)) {
			drawn[k] += floats.Sum(path[:1+3*i])
		}
	}
	near(t, "the mean", total.Mean[0], mean, 1e-9)
	near(t, "the sd over that of the samples", total.SD(0)/stat.StdDev(drawn, nil), 1, 0.15)
}

func TestBadGroups(t *testing.T) {
	clash := shops(1, 1, 2, 9)
	clash.Series[0].ID = "total"
	for _, groups := range [][][]string{{{"region"}}, {{"store", "item"}, {"item", "store"}}, {{}}} {
		if _, err := reconcile.New(clash, forecast.Model{Outputs: forecast.Outputs{Groups: groups}}); !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%v: %v", groups, err)
		}
	}
}

func BenchmarkReconcile(b *testing.B) {
	panel, model := shops(1, 1000, 100, 60), forecast.Model{Kind: forecast.Smoothing, Horizon: 28}
	for _, model.Outputs.Groups = range [][][]string{nil, {{"store"}, {}}} {
		b.Run(fmt.Sprint(len(model.Outputs.Groups), "-levels"), func(b *testing.B) {
			for b.Loop() {
				predictor, err := model.Fit(b.Context(), panel)
				if err == nil {
					_, err = reconcile.Predict(b.Context(), predictor, panel)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
