package eval_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// against backtests naive with some outputs beside an incumbent, from two cutoffs.
func against(t *testing.T, panel data.Panel, issued string, outputs forecast.Outputs, series ...string) *eval.Result {
	t.Helper()
	models := tiny(3, forecast.Naive)
	models[0].Model.Outputs = outputs
	return run(t, eval.Backtest{Models: append(models, must(readIssued(t, issued))...), Folds: 2, Series: series}, panel)
}

func TestAnIncumbentsSumsAreItsMembersAddedUp(t *testing.T) {
	panel, grouped := daily(40, 40), forecast.Outputs{Groups: [][]string{{}}}
	whole := issuedFile(panel, time.DateOnly, 33, 36)
	lines := strings.SplitAfter(whole, "\n")
	sum := data.Series{ID: "total", Values: floats.AddTo(make([]float64, 40), panel.Series[0].Values, panel.Series[1].Values)}
	own := issuedFile(data.Panel{Series: []data.Series{sum}}, time.DateOnly, 36)
	closed := daily(40, 40)
	closed.Series[0] = closed.Series[0].WithClosed(append(make([]bool, 39), true))
	for name, c := range map[string]struct {
		panel  data.Panel
		issued string
		series []string
		points int
		mae    float64
	}{
		"no rows of sums":       {panel, whole, nil, 6, 4},
		"only the sum scored":   {panel, whole, []string{"total"}, 6, 4},
		"its own in one fold":   {panel, whole + strings.SplitAfterN(own, "\n", 2)[1], nil, 6, 3},
		"a member lacks a step": {panel, strings.Join(slices.Delete(slices.Clone(lines), 1, 2), ""), nil, 5, 4},
		"a member lacks a fold": {panel, strings.Join(slices.Delete(slices.Clone(lines), 1, 4), ""), nil, 3, 4},
		"a member is closed":    {closed, whole, nil, 6, (5*4 + 2) / 6.0},
	} {
		r := against(t, c.panel, c.issued, grouped, c.series...)
		if got := r.Models[1].BySeries[2]; got.Points != c.points || !near(got.MAE, c.mae) || r.Models[0].Overall.Points != r.Models[1].Overall.Points {
			t.Errorf("%s: the sum has %d values and an MAE of %v, want %d and %v", name, got.Points, got.MAE, c.points, c.mae)
		}
	}
}

func TestAnIncumbentsTotalsAreScoredByTheirMeans(t *testing.T) {
	panel := daily(40, 40)
	panel.Static, panel.Series[0].Static, panel.Series[1].Static = []data.Covariate{{Name: "lead"}}, []float64{2}, []float64{3}
	lines := strings.SplitAfter(issuedFile(panel, time.DateOnly, 33, 36), "\n")
	issued := strings.Join(slices.Delete(lines, 1, 2), "") // so no model has a first total of s0, or of the sum
	for _, c := range []struct {
		outputs forecast.Outputs
		mae     [2]float64 // of the series, and of their sum
	}{{forecast.Outputs{Total: 2}, [2]float64{4, 8}}, {forecast.Outputs{TotalColumn: "lead"}, [2]float64{(4 + 6 + 6) / 3.0, 10}}} {
		c.outputs.Groups, c.outputs.Quantiles = [][]string{{}}, []float64{0.9}
		r := against(t, panel, issued, c.outputs)
		for level, points := range []int{3, 1} {
			got := r.Models[1].Outputs[level]
			if got.Scores.Points != points || r.Models[0].Outputs[level].Scores.Points != points || !near(got.Scores.MAE, c.mae[level]) ||
				!math.IsNaN(got.Scores.CRPS) || !math.IsNaN(got.Scores.Coverage()) || !math.IsNaN(got.Quantiles[0].Met) {
				t.Errorf("got %+v, want %d totals with an MAE of %v", got, points, c.mae[level])
			}
		}
	}
}
