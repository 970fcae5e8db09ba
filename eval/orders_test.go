package eval_test

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Naive misses a line of slope s by s and 2s, so its totals are known.
func TestEachLevelsTotalsAreScored(t *testing.T) {
	panel := data.Panel{Season: 1, Static: []data.Covariate{{Name: "lead"}}}
	for i, id := range []string{"a", "b"} {
		s := data.Series{ID: id, Static: []float64{float64(1 + i)}, Values: make([]float64, 40)}
		for step := range s.Values {
			s.Values[step] = 1000 + float64((1+9*i)*step)
		}
		panel.Series = append(panel.Series, s)
	}
	panel.Series[0].Values[38] = math.NaN() // so the last fold has no total of a, nor of the sum
	outputs := forecast.Outputs{TotalColumn: "lead", Groups: [][]string{{}}, Quantiles: []float64{0.1, 0.99}, Above: new(0.0)}
	r, err := eval.Backtest{Folds: 3, Models: []eval.Candidate{{Model: forecast.Model{Kind: forecast.Naive, Horizon: 2, Outputs: outputs}}}}.Run(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	if b := r.Breakdowns[0]; b.By != "level" || len(b.Segments) != 2 || r.Models[0].BySegment[0][1].Points != 5 {
		t.Errorf("the first breakdown is %+v", b)
	}
	for i, want := range []struct {
		level  string
		points int
		mae    float64
	}{{"series", 5, (2*1 + 3*30) / 5.0}, {"total", 2, 31}} {
		got := r.Models[0].Outputs[i]
		if got.Level != want.level || got.Scores.Points != want.points || math.Abs(got.Scores.MAE-want.mae) > 1e-9 ||
			got.Quantiles[0].Met != 0 || got.Quantiles[1].Met != 1 || got.Exceeded != 1 || got.Brier > 1e-9 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
