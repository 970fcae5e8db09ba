package nightly

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const (
	mostGateSeries = 2000 // more would not change a verdict
	leastCutoffs   = 3
	mostCutoffs    = 12

	leastUnits = 3     // series, or steps, from which noise can be told
	tolerance  = 0.015 // of a relative difference, so 3% of the loss: as much as another seed can make
	hopeless   = 5     // times the loss, which is worse than noise however few the values
)

// A Gate is the comparison of a challenger on steps that neither it nor its rivals have seen.
// The losses are mean CRPS, in units of each series' scale.
type Gate struct {
	Steps         int    `json:"steps"`
	Series        int    `json:"series"`
	Challenger    Figure `json:"challenger"`
	Current       Figure `json:"current"`
	SeasonalNaive Figure `json:"seasonal_naive"`

	backtest                   backtest
	challenger, current, naive trial
}

// verdict says whether the challenger passes, and why.
func (g *Gate) verdict() (passed bool, why string) {
	if g.Series == 0 {
		return true, "the newest steps had no values to compare on"
	}
	switch {
	case g.challenger.worseThan(g.current):
		why = "the challenger was worse than the current model by more than noise"
	case !g.challenger.worseThan(g.naive):
		passed, why = true, "the challenger was not worse than the current model or seasonal naive by more than noise"
	case g.current.worseThan(g.challenger):
		passed, why = true, "the challenger was worse than seasonal naive, but better than the current model by more than noise"
	default:
		why = "the challenger was worse than seasonal naive by more than noise"
	}
	return passed, fmt.Sprintf("%s (scaled CRPS over the last %d steps: %.3g, against %.3g and seasonal naive's %.3g)",
		why, g.Steps, g.Challenger, g.Current, g.SeasonalNaive)
}

// A trial is one model's losses, summed in two ways.
type trial struct {
	bySeries, byStep []float64
	sum, scores      float64
}

// worseThan reports whether t lost more than the other by more than noise. Errors go together
// within a series, and across series on one day, so it must hold both over series and over steps.
func (t trial) worseThan(other trial) bool {
	if !(t.sum <= hopeless*other.sum+1e-9*t.scores) {
		return true
	}
	tested := false
	for _, pair := range [][2][]float64{{t.bySeries, other.bySeries}, {t.byStep, other.byStep}} {
		var gaps []float64 // relative, so that no one series or step decides
		for i, a := range pair[0] {
			if b := pair[1][i]; a+b > 0 {
				gaps = append(gaps, (a-b)/(a+b))
			}
		}
		if len(gaps) < leastUnits {
			continue
		}
		mean, sd := stat.MeanStdDev(gaps, nil)
		n := float64(len(gaps))
		if noise := (distuv.StudentsT{Sigma: sd / math.Sqrt(n), Nu: n - 1}).Quantile(0.95); mean <= max(noise, tolerance) {
			return false
		}
		tested = true
	}
	return tested && t.sum > other.sum
}

// harmedBy reports whether learning from the held steps left the challenger worse on those very steps.
func (g *Gate) harmedBy(ctx context.Context, learned *forecast.Predictor) (bool, error) {
	after, err := g.backtest.try(ctx, learned)
	return after.worseThan(g.challenger), err
}

// compare backtests the challenger, the current model and seasonal naive on the held steps.
func (n *night) compare(ctx context.Context, challenger, current *forecast.Predictor, held int) (*Gate, error) {
	clock := n.clock().Shift(1 - held) // step 0 is the first one held
	sample := n.served
	sample.Series = slices.DeleteFunc(slices.Clone(sample.Series), func(s data.Series) bool { return s.Cutoff().Compare(clock.At(0)) < 0 })
	sample.Series = evenly(sample.Series, mostGateSeries)
	past := sample.Until(clock.At(-1))
	g := &Gate{Steps: held}
	if len(past.Series) == 0 {
		return g, nil
	}
	past.Season = current.Season()
	naive, err := forecast.Model{Kind: forecast.SeasonalNaive, Horizon: n.recipe.Horizon, Minimum: n.recipe.Minimum, Threads: n.recipe.Threads}.Fit(ctx, past)
	if err != nil {
		return nil, err
	}
	g.backtest = newBacktest(sample, past, clock, held, current.Model(), challenger.Model())
	trials := []*trial{&g.challenger, &g.current, &g.naive}
	for i, predictor := range []*forecast.Predictor{challenger, current, naive} {
		if *trials[i], err = g.backtest.try(ctx, predictor); err != nil {
			return nil, err
		}
	}
	for _, loss := range g.naive.bySeries {
		if loss > 0 {
			g.Series++
		}
	}
	g.Challenger, g.Current, g.SeasonalNaive = Figure(g.challenger.sum/g.challenger.scores), Figure(g.current.sum/g.current.scores), Figure(g.naive.sum/g.naive.scores)
	return g, nil
}

// evenly returns at most so many of the items, evenly spaced.
func evenly[T any](items []T, most int) []T {
	kept := make([]T, min(most, len(items)))
	for i := range kept {
		kept[i] = items[i*len(items)/len(kept)]
	}
	return kept
}

// A backtest is the cutoffs and the actuals that every model in the gate is tried on.
type backtest struct {
	cuts   []data.Panel
	truth  data.Panel
	places map[string]int
	scales []float64
	clock  data.Timeline
	held   int
}

func newBacktest(truth, past data.Panel, clock data.Timeline, held int, models ...forecast.Model) backtest {
	b := backtest{truth: truth, places: map[string]int{}, scales: make([]float64, len(truth.Series)), clock: clock, held: held}
	for i, s := range truth.Series {
		b.places[s.ID] = i
	}
	for _, s := range past.Series {
		b.scales[b.places[s.ID]] = ledger.Scale(s.Values, past.Season)
	}
	horizon := models[0].Horizon
	cutoffs := min(max((held+horizon-1)/horizon, leastCutoffs), mostCutoffs, held)
	for i := range cutoffs {
		cut := truth.Until(clock.At(i*held/cutoffs - 1))
		cut.Series = slices.DeleteFunc(cut.Series, func(s data.Series) bool {
			one := data.Panel{Series: []data.Series{s}, Future: cut.Future}
			return b.scales[b.places[s.ID]] == 0 || slices.ContainsFunc(models, func(m forecast.Model) bool { return m.CheckFuture(one) != nil })
		})
		b.cuts = append(b.cuts, cut)
	}
	return b
}

// try scores a predictor. The sample is small, so it runs in this process whatever the engine.
func (b backtest) try(ctx context.Context, predictor *forecast.Predictor) (trial, error) {
	t := trial{bySeries: make([]float64, len(b.scales)), byStep: make([]float64, b.held)}
	predictor, err := predictor.With(func(m *forecast.Model) { m.Progress = nil })
	if err != nil {
		return t, err
	}
	for _, cut := range b.cuts {
		forecasts, err := predictor.Predict(ctx, cut)
		if err != nil {
			return t, err
		}
		for _, f := range forecasts {
			b.score(&t, f)
		}
	}
	return t, nil
}

func (b backtest) score(t *trial, f forecast.Forecast) {
	place := b.places[f.ID]
	series := b.truth.Series[place]
	start, _ := series.Timeline.Index(f.Timeline.At(0))
	for step := range min(len(f.Mean), len(series.Values)-start) {
		heldStep, _ := b.clock.Index(f.Timeline.At(step))
		if actual := series.Values[start+step]; heldStep >= 0 && heldStep < b.held && !math.IsNaN(actual) {
			loss := f.CRPS(step, actual) / b.scales[place]
			t.bySeries[place] += loss
			t.byStep[heldStep] += loss
			t.sum, t.scores = t.sum+loss, t.scores+1
		}
	}
}
