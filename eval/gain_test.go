package eval_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// sharedShocks returns the losses of two models. An error is the series' own noise, plus a
// heavy-tailed shock that hits every series after a cutoff, plus a slip of size luck that
// the model makes on every series alike. The first model's errors are smaller by gain.
func sharedShocks(random *rand.Rand, series, folds int, luck, gain float64) (model, rival eval.Losses) {
	const horizon = 6
	losses := [2]eval.Losses{slices.Collect(slices.Chunk(make([]float64, series*folds), folds)), slices.Collect(slices.Chunk(make([]float64, series*folds), folds))}
	for fold := range folds {
		shock := 0.7 * random.NormFloat64() * math.Exp(0.4*random.NormFloat64())
		slips := [2]float64{luck * random.NormFloat64(), luck * random.NormFloat64()}
		for s := range series {
			for range horizon {
				miss := shock + random.NormFloat64()
				losses[0][s][fold] += (1 - gain) * math.Abs(miss+slips[0]) / horizon
				losses[1][s][fold] += math.Abs(miss+slips[1]) / horizon
			}
		}
	}
	return losses[0], losses[1]
}

func TestGainTellsSkillFromLuck(t *testing.T) {
	const runs = 500
	random := rand.New(rand.NewPCG(1, 2))
	share := func(series, folds int, luck, gain float64) (found float64) {
		for range runs {
			if eval.GainOver(sharedShocks(random, series, folds, luck, gain)).Significant() {
				found++
			}
		}
		return found / runs
	}
	for _, series := range []int{1, 30} {
		for folds := 1; folds <= 8; folds++ {
			small, large := share(series, folds, 0.1, 0), share(series, folds, 1, 0)
			t.Logf("%d series, %d folds: equal models differ in %.1f%% of runs, or %.1f%% with large slips", series, folds, 100*small, 100*large)
			if max(small, large) > 0.07 {
				t.Error("that is more than 7%")
			}
		}
		found := share(series, 8, 0.1, 0.1)
		if t.Logf("%d series, 8 folds: a gain of 10%% is found in %.1f%% of runs", series, 100*found); found < 0.6 {
			t.Error("that is not most of the time")
		}
	}
}

func TestGainAgainstStudentsTable(t *testing.T) {
	// The differences have mean 2.776 and a standard error of 1: the 5% point at four degrees of freedom.
	rival := []float64{10, 10, 10, 10, 10}
	model := slices.Clone(rival)
	for i, offset := range []float64{-3, -1, 0, 1, 3} {
		model[i] -= 2.776445 + offset
	}
	g := eval.GainOver(eval.Losses{model}, eval.Losses{rival})
	if math.Abs(g.P-0.05) > 1e-6 || !near(g.Share, 0.2776445) || g.Wins != 1 || g.Folds != 5 {
		t.Errorf("got %+v", g)
	}
	model[0] = nan
	if g := eval.GainOver(eval.Losses{model}, eval.Losses{rival}); !math.IsNaN(g.P) || g.Folds != 4 || g.Wins != 1 {
		t.Errorf("four folds gave %+v, want no p-value", g)
	}
}

func TestOneLuckySeriesIsNoGain(t *testing.T) {
	rival := eval.Losses(slices.Repeat([][]float64{{1, 1, 1, 1, 1}}, 12))
	model := slices.Clone(rival)
	model[0] = []float64{0, 0, 0, 0, 0.1}
	if g := eval.GainOver(model, rival); g.Significant() || !near(g.Wins, 1.0/12) {
		t.Errorf("got %+v", g)
	}
}

func TestBacktestTestsItsFolds(t *testing.T) {
	flat := func(level float64) eval.Candidate {
		return own("", func(s data.Series) forecast.Forecast { return forecast.New(s, slices.Repeat([]float64{level}, 3), nil) })
	}
	panel := daily(60, 60)
	r := run(t, eval.Backtest{Horizon: 3, Models: []eval.Candidate{flat(50), flat(53)}}, panel)
	var losses [2]eval.Losses
	for m, level := range []float64{50, 53} {
		for _, s := range panel.Series {
			folds := make([]float64, 8)
			for step := 36; step < 60; step++ {
				folds[(step-36)/3] += math.Abs(level-s.Values[step]) / eval.ScaleOf(s.Values[:step/3*3], 7).Absolute / 3
			}
			losses[m] = append(losses[m], folds)
		}
	}
	if got, want := r.Compare(r.Models[0], r.Models[1]), eval.GainOver(losses[0], losses[1]); !near(got.P, want.P) || !near(got.Share, want.Share) || got.Folds != 8 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
