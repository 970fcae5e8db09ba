package eval_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func TestMetricsByHand(t *testing.T) {
	panel := numbered(1,
		[]float64{6, 8, 10, 11, 16},  // scale 2, errors −1 and −6
		[]float64{5, 1, 2, nan, 1},   // scale 2.5 (squared 8.5), error 1
		[]float64{0, 0, 0, 0, 0},     // no scale and no size
		[]float64{1, 2, 3, nan, nan}, // nothing to score
	)
	last := own("last", func(s data.Series) forecast.Forecast {
		mean := s.Values[2]
		f := forecast.Forecast{Mean: []float64{mean, mean}, VarDropout: []float64{1, 1}, VarMembers: []float64{1, 1}, VarNoise: []float64{2, 2}, Minimum: math.Inf(-1)}
		for level, reach := range map[float64]float64{80: 0.5, 95: 4} {
			f.Intervals = append(f.Intervals, forecast.Interval{Level: level, Lo: []float64{mean - reach, mean - reach}, Hi: []float64{mean + reach, mean + reach}})
		}
		slices.SortFunc(f.Intervals, func(a, b forecast.Interval) int { return int(a.Level - b.Level) })
		return f
	})
	e := run(t, eval.Backtest{Models: []eval.Candidate{last}, Split: 3}, panel).Models[0]
	crps := func(miss float64) (integral float64) {
		const dx = 1e-4
		for x := -20 + dx/2; x < 20; x += dx {
			p := distuv.Normal{Sigma: 2}.CDF(x)
			if x >= miss {
				p--
			}
			integral += p * p * dx
		}
		return integral
	}
	s := e.Overall
	for name, c := range map[string][2]float64{
		"RMSE":           {s.RMSE, math.Sqrt(38.0 / 5)},
		"Variance":       {s.Variance, 4},
		"MAE":            {s.MAE, 8.0 / 5},
		"WAPE":           {s.WAPE, 800.0 / 28},
		"bias":           {s.Bias, -600.0 / 28},
		"MASE":           {s.MASE, (3.5/2 + 1/2.5) / 2},
		"RMSSE":          {s.RMSSE, (math.Sqrt(18.5/4) + math.Sqrt(1/8.5)) / 2},
		"MSIS":           {s.MSIS, ((8+8+40*2)/2.0/2 + 8/2.5) / 2},
		"CRPS":           {s.CRPS, (2*crps(0) + 2*crps(1) + crps(6)) / 5},
		"scaled CRPS":    {s.ScaledCRPS, ((crps(1)+crps(6))/2/2 + crps(1)/2.5) / 2},
		"coverage 80":    {s.Bands[0].Coverage, 0.4},
		"coverage 95":    {s.Coverage(), 0.8},
		"width 95":       {s.Bands[1].Width, 8},
		"noise's share":  {s.Parts[2], 0.5},
		"MAE at step 2":  {e.ByStep[1].MAE, 7.0 / 3},
		"bias of s1":     {e.BySeries[1].Bias, 100},
		"series scored":  {float64(e.Scored), 3},
		"without scale":  {float64(e.NoScale), 1},
		"all zero truth": {float64(e.NoSize), 1},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-6) {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
}

func walks(seed uint64, series, n int) data.Panel {
	random, all := rand.New(rand.NewPCG(seed, 7)), make([][]float64, series)
	for s := range all {
		all[s] = make([]float64, n)
		all[s][0] = 1000
		for i := 1; i < n; i++ {
			all[s][i] = all[s][i-1] + random.NormFloat64()
		}
	}
	return numbered(1, all...)
}

func checkFlat(t *testing.T, pit eval.PIT) {
	t.Helper()
	for bin, share := range pit {
		if !(math.Abs(share-0.05) < 0.01) {
			t.Errorf("bin %d holds %.3f, want 0.05", bin, share)
		}
	}
}

func TestTrueModelHasAFlatPIT(t *testing.T) {
	backtest := eval.Backtest{Models: tiny(1, forecast.Naive), Folds: 20}
	panel := walks(1, 400, 220)
	e := run(t, backtest, panel).Models[0]
	checkFlat(t, e.PIT)
	if math.Abs(e.Overall.Coverage()-0.95) > 0.01 {
		t.Errorf("the 95%% band held %.3f", e.Overall.Coverage())
	}
	if held := e.Overall.Bands[0]; !near(e.PIT.Central(8), held.Coverage) || !near(held.Fair, held.Coverage) {
		t.Errorf("the PIT puts %v inside the 80%% band, which held %+v", e.PIT.Central(8), held)
	}
}

func TestCountsHaveAFlatPITAndRankByRMSSE(t *testing.T) {
	const rate = 0.4
	poisson, series := distuv.Poisson{Lambda: rate, Src: rand.NewPCG(1, 2)}, make([][]float64, 200)
	for i := range series {
		for range 100 {
			series[i] = append(series[i], poisson.Rand())
		}
	}
	ten := func(v float64) []float64 { return slices.Repeat([]float64{v}, 10) }
	r := run(t, eval.Backtest{Horizon: 10, Folds: 5, Models: []eval.Candidate{
		own("zero", func(s data.Series) forecast.Forecast { return forecast.New(s, ten(0), nil) }),
		own("right", func(s data.Series) forecast.Forecast {
			f := forecast.New(s, ten(rate), ten(math.Sqrt(rate*1.0001)))
			f.Counts = true
			return f.WithLevels([]float64{80, 95})
		}),
	}}, numbered(1, series...))
	zero, right := r.Models[0], r.Models[1]
	checkFlat(t, right.PIT)
	if band := right.Overall.Bands[0]; band.Coverage < 0.9 || math.Abs(band.Fair-0.8) > 0.01 || !near(band.Fair, right.PIT.Central(8)) {
		t.Errorf("whole-number bounds should hold more than 80%%, and fairly 80%%: %+v", band)
	}
	if zero.Overall.MASE > right.Overall.MASE || r.Ranking()[0] != right {
		t.Errorf("forecasting zero should win on MASE (%.3f, %.3f) and still rank last", zero.Overall.MASE, right.Overall.MASE)
	}
	if gain, want := r.Compare(right, zero), 1-right.Overall.RMSSE/zero.Overall.RMSSE; !near(gain.Share, want) || !gain.Significant() {
		t.Errorf("the gain is %+v, want a significant %.4f", gain, want)
	}
	var mean float64
	for _, step := range right.ByStep {
		mean += step.RMSSE / 10
	}
	if !near(mean, right.Overall.RMSSE) {
		t.Errorf("RMSSE averages %v over the steps, and is %v overall", mean, right.Overall.RMSSE)
	}
}

func TestErrorsThatCancelLeaveTheTotalRight(t *testing.T) {
	flat := own("flat", func(s data.Series) forecast.Forecast { return forecast.New(s, []float64{4, 4}, nil) })
	s := run(t, eval.Backtest{Horizon: 2, Folds: 2, Models: []eval.Candidate{flat}}, numbered(1, []float64{1, 2, 1, 7, 4, 8})).Models[0].Overall
	if !near(s.WAPE, 50) || !near(s.TotalWAPE, 20) {
		t.Errorf("WAPE is %v and that of totals %v, want 50 and 20", s.WAPE, s.TotalWAPE)
	}
}

func TestMeasureUnderASeasonOfHistory(t *testing.T) {
	r := run(t, eval.Backtest{Models: tiny(1, forecast.Naive), Folds: 1}, numbered(12, []float64{1, 3, nan, 7, 13}))
	if got := r.Models[0].Overall.MASE; r.Measure != eval.MASE || got != 2 {
		t.Errorf("the %s is %v, want a MASE of 6 over the mean change of 3", r.Measure, got)
	}
	r = run(t, eval.Backtest{Models: tiny(1, forecast.Naive), Folds: 1}, numbered(12, []float64{5, 5, 5, 8}))
	if r.Measure != eval.MAE {
		t.Errorf("a history that never changes is ranked by %s", r.Measure)
	}
}

func TestSegmentsAreJudgedBeforeTheCutoff(t *testing.T) {
	panel := numbered(1, []float64{9, 11, 9, 11, 1}, []float64{0, 4, 0, 4, 2}, []float64{0, 0, 0, 0, 90})
	panel.Static = []data.Covariate{{Name: "region", Categories: []string{"north", "south"}}}
	for i, region := range []float64{1, nan, 1} {
		panel.Series[i].Static = []float64{region}
	}
	r := run(t, eval.Backtest{Models: tiny(1, forecast.Naive), Folds: 1, By: []eval.Grouping{must(eval.ByColumn(panel, "Region"))}}, panel)
	frame := r.SegmentFrame().Select([]string{"by", "segment", "mae"}).Records()[1:9]
	want := "[[Region south 50.000000] [Region  2.000000] [history-size large 10.000000] [history-size small 2.000000] [history-size not yet 90.000000] " +
		"[history-sales mostly 10.000000] [history-sales sometimes 2.000000] [history-sales not yet 90.000000]]"
	if got := fmt.Sprint(frame); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if got := r.SeriesFrame().Col("unique_id").Records()[:3]; !slices.Equal(got, []string{"s0", "s1", "s2"}) {
		t.Errorf("the series' frame has the ids %q", got)
	}
	if _, err := eval.ByColumn(panel, "colour"); !errors.Is(err, data.ErrInvalid) {
		t.Errorf("an unknown column gave %v", err)
	}
}
