package reconcile_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast"
)

func TestSumsOfRunningTotalsAddUpAndNeverFall(t *testing.T) {
	panel := shops(1, 2, 2, 120)
	for _, s := range panel.Series[:3] { // so that the second store, and the total, are mixed
		floats.AddConst(-90, s.Values)
		floats.CumSum(s.Values, s.Values)
	}
	h, forecasts := predict(t, forecast.Model{Kind: forecast.Smoothing, Horizon: 10, Outputs: forecast.Outputs{Groups: [][]string{{"store"}, {}}}}, panel)
	for i, f := range forecasts {
		if f.Cumulative != (i < 3 || f.ID == "store=0") {
			t.Errorf("%s is taken for a running total: %v", f.ID, f.Cumulative)
		}
		for _, line := range append(f.Samples(5), f.Mean, f.Intervals[1].Lo, f.Intervals[1].Hi) {
			if f.Cumulative && (!slices.IsSorted(line) || line[0] < h.Panel.Series[i].Values[119]) {
				t.Errorf("%s falls: %v", f.ID, line)
			}
		}
		if members := h.Members(i); members != nil {
			var sum float64
			for _, m := range members {
				sum += forecasts[m].Mean[9]
			}
			var last []float64
			for _, path := range f.Samples(1000) {
				last = append(last, path[9])
			}
			near(t, f.ID+": mean", f.Mean[9], sum, 1e-9)
			near(t, f.ID+": sd over that of the samples", f.SD(9)/stat.StdDev(last, nil), 1, 0.3)
		}
	}
}
