package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// scored runs a backtest of baselines, and lets edit rewrite each forecast before it is scored.
func scored(t *testing.T, b eval.Backtest, panel data.Panel, edit func(model int, trial *eval.Trial)) *eval.Result {
	t.Helper()
	plan := must(b.Plan(panel))
	outcomes := make([]eval.Outcome, len(plan.Fits))
	for i, fit := range plan.Fits {
		outcomes[i] = must(plan.Predict(t.Context(), i, must(plan.Model(i).Fit(t.Context(), plan.Training(i)))))
		for j := range outcomes[i].Trials {
			edit(fit.Model, &outcomes[i].Trials[j])
		}
	}
	return must(plan.Score(outcomes))
}

func TestMetricsByHand(t *testing.T) {
	panel := numbered(1,
		[]float64{6, 8, 10, 11, 16},  // scale 2, errors −1 and −6
		[]float64{5, 1, 2, nan, 1},   // scale 2.5 (squared 8.5), error 1
		[]float64{0, 0, 0, 0, 0},     // no scale and no size
		[]float64{1, 2, 3, nan, nan}, // nothing to score
	)
	e := scored(t, eval.Backtest{Models: tiny(2, forecast.Naive), Split: 3}, panel, func(_ int, trial *eval.Trial) {
		for i, mean := range trial.Mean {
			trial.VarDropout[i], trial.VarMembers[i], trial.VarNoise[i] = 1, 1, 2
			for k, reach := range []float64{0.5, 4} {
				trial.Intervals[k].Lo[i], trial.Intervals[k].Hi[i] = mean-reach, mean+reach
			}
		}
	}).Models[0]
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

	// Calibration mends the bounds and leaves the variance: the PIT must follow the bounds.
	e = scored(t, backtest, panel, func(_ int, trial *eval.Trial) { trial.VarNoise[0] /= 9 }).Models[0]
	checkFlat(t, e.PIT)
	if held := e.Overall.Bands[0].Coverage; math.Abs(e.PIT.Central(8)-held) > 1e-9 {
		t.Errorf("the PIT puts %v inside the 80%% band, which held %v", e.PIT.Central(8), held)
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
	r := scored(t, eval.Backtest{Models: tiny(10, forecast.Naive, forecast.Naive)}, numbered(1, series...), func(model int, trial *eval.Trial) {
		for i := range trial.Mean {
			trial.Mean[i], trial.VarNoise[i], trial.Counts = rate*float64(min(model, 1)), rate*1.0001, model > 0
		}
	})
	zero, right := r.Models[0], r.Models[1]
	checkFlat(t, right.PIT)
	if zero.Overall.MASE > right.Overall.MASE || r.Ranking()[0] != right {
		t.Errorf("forecasting zero should win on MASE (%.3f, %.3f) and still rank last", zero.Overall.MASE, right.Overall.MASE)
	}
	gain := r.Compare(right, zero)
	if want := 1 - right.Overall.RMSSE/zero.Overall.RMSSE; math.Abs(gain.Share-want) > 1e-9 || !gain.Significant() {
		t.Errorf("the gain is %+v, want a significant %.4f", gain, want)
	}
}

// significantShare returns how often two models of random walks are told apart.
// Each misses the last value by an amount of its own, drawn once for each fold.
func significantShare(t *testing.T, series int, handicap float64) float64 {
	const runs = 200
	var found float64
	for seed := range uint64(runs) {
		r := scored(t, eval.Backtest{Models: tiny(12, forecast.Naive, forecast.Naive), Threads: 1}, walks(seed, series, 80), func(model int, trial *eval.Trial) {
			shift := 2 * rand.New(rand.NewPCG(seed, uint64(10*model+trial.Fold))).NormFloat64()
			for i := range trial.Mean {
				trial.Mean[i] += shift + handicap*float64(model)
			}
		})
		if r.Compare(r.Models[0], r.Models[1]).Significant() {
			found++
		}
	}
	t.Logf("%d series, handicap %g: %.1f%% significant", series, handicap, 100*found/runs)
	return found / runs
}

func TestGainTellsSkillFromLuck(t *testing.T) {
	for _, series := range []int{1, 20} {
		// The luck is shared by all series, which fools a test across series alone.
		if share := significantShare(t, series, 0); share > 0.1 {
			t.Errorf("%d series: equal models differed in %.0f%% of runs, want about 5%%", series, 100*share)
		}
		if share := significantShare(t, series, 15); share < 0.7 {
			t.Errorf("%d series: a far worse model was noticed in only %.0f%% of runs", series, 100*share)
		}
	}
}
