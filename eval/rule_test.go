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

func generated(frequency string, n int, value func(step int) float64) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency(frequency))}
	s := data.Series{ID: "s", Timeline: must(data.NewTimeline(data.Date(2024, 1, 1), panel.Frequency))}
	for step := range n {
		s.Values = append(s.Values, value(step))
	}
	panel.Series = []data.Series{s}
	return panel
}

func TestSeasonsTried(t *testing.T) {
	for _, c := range []struct {
		frequency string
		length    int
		want      []int
	}{
		{"30min", 1000, []int{48, 336}}, {"h", 9000, []int{24, 168, 8736}}, {"D", 400, []int{7, 364}}, {"D", 300, []int{7}}, {"D", 5, nil},
		{"B", 300, []int{5, 260}}, {"W-MON", 200, []int{52}}, {"MS", 700, []int{12}}, {"YS", 30, nil},
	} {
		var got []int
		for _, rule := range eval.SimpleRules(generated(c.frequency, c.length, func(int) float64 { return 1 })) {
			if rule.Kind == forecast.SeasonalNaive {
				got = append(got, rule.Season)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%d steps of %s: got %v, want %v", c.length, c.frequency, got, c.want)
		}
	}
}

func TestBaselineIsTheBestRuleAndHasARow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	load := func(hour int) float64 {
		return (100+30*math.Sin(float64(hour)*math.Pi/12))*[]float64{1, 1, 1, 1, 1, 0.7, 0.6}[hour/24%7] + random.NormFloat64()
	}
	for _, c := range []struct {
		panel       data.Panel
		horizon     int
		label, rule string
	}{
		{generated("h", 24*35, load), 24, "seasonal-naive (season 168)", "repeating the last week"},
		{generated("D", 300, func(day int) float64 { return float64(100+day+20*(day%7)) + 5*random.NormFloat64() }), 14, "smoothing", "exponential smoothing"},
		{generated("D", 300, func(int) float64 { return float64(20 * (random.IntN(5) / 4)) }), 14, "moving-average", "a moving average"},
	} {
		r := run(t, eval.Backtest{Models: tiny(c.horizon, forecast.Polynomial, forecast.SeasonalNaive)}, c.panel)
		if rule := r.Baseline.Rule.Describe(c.panel.Frequency); r.Baseline.Label != c.label || rule != c.rule || len(r.Models) != 3 || r.Models[2] != r.Baseline {
			t.Errorf("the baseline of %d models is %s, %s; want %s, %s, last of 3", len(r.Models), r.Baseline.Label, rule, c.label, c.rule)
		}
		if e := r.Models[1]; !near(e.Gain.Share, 1-r.Measure.Of(e.Overall)/r.Measure.Of(r.Baseline.Overall)) || e.Gain.Share >= 0 {
			t.Errorf("%s: seasonal naive's gain is %v", c.label, e.Gain.Share)
		}
	}
}
