// Package rule is the family of the baselines, which are fitted to each series when predicting.
package rule

import (
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/baseline"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// The kinds that also stand in for a network.
const (
	Naive         = "naive"
	SeasonalNaive = "seasonal-naive"
)

// A rule forecasts values of which at least one is observed. The lag is as in [predictive.Form].
type rule func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error)

var rules = map[string]rule{
	Naive: func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error) {
		mean, variance = baseline.Naive(values, s.Horizon)
		return mean, variance, 1, nil
	},
	SeasonalNaive: func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error) {
		mean, variance = baseline.SeasonalNaive(values, s.Season, s.Horizon)
		return mean, variance, s.Season, nil
	},
	"moving-average": func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error) {
		mean, variance, _ = baseline.MovingAverage(values, s.Season, s.Horizon)
		return mean, variance, lagOf(variance), nil
	},
	"smoothing": func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error) {
		mean, variance = baseline.Smoothing(values, s.Season, s.Horizon)
		return mean, variance, lagOf(variance), nil
	},
	"polynomial": func(s family.Settings, values []float64) (mean, variance []float64, lag int, err error) {
		mean, variance, err = baseline.Polynomial{Degree: s.Degree, Alpha: s.Alpha, Beta: s.Beta}.Forecast(values, s.Horizon)
		if err != nil {
			return nil, nil, 0, err
		}
		return mean, variance, lagOf(variance), nil
	},
}

// lagOf takes errors for a random walk's if their variance grows by half over the horizon, as
// it does where the level wanders, and otherwise for independent noise.
func lagOf(variance []float64) int {
	if variance[len(variance)-1] > 1.5*variance[0] {
		return 1
	}
	return 0
}

// Fill sets a prediction's method, moments and lag by the rule of that kind, from a series
// with an observed value. The floor then leaves the rule's mean and variance as they are.
func Fill(p *predictive.Prediction, kind string, s family.Settings, series data.Series) error {
	mean, variance, lag, err := rules[kind](s, series.Values)
	if err != nil {
		return data.Invalidf("series %q: %w", series.ID, err)
	}
	p.Method, p.Lag, p.KeepMoments = kind, lag, true
	copy(p.Mean, mean)
	copy(p.VarNoise, variance)
	clear(p.VarDropout)
	clear(p.VarMembers)
	return nil
}

// Family is the [family.Family] of the baselines.
type Family struct{}

// Plan has nothing to settle.
func (Family) Plan(_ context.Context, s family.Settings, _ data.Panel, _ family.Fitted) (family.Plan, error) {
	return family.Untrained(s.Sizes, model{}), nil
}

// Decode has nothing to read.
func (Family) Decode(family.Settings, family.Stored) (family.Fitted, error) { return model{}, nil }

type model struct{}

func (model) Horizon() int                   { return 0 }
func (model) Notes(family.Settings) []string { return nil }
func (model) Encode() (family.Stored, error) { return family.Stored{}, nil }

func (model) Predict(ctx context.Context, s family.Settings, batch data.Panel, out []predictive.Prediction) error {
	return parallel.Each(ctx, len(out), s.Threads, func(i int) error {
		t := support.TraitsOf(batch.Series[i].Values)
		if t.Observed == 0 {
			return nil
		}
		repeats := s.Kind == Naive || s.Kind == SeasonalNaive // one value, which is no estimate of a mean
		out[i].Floor, out[i].KeepBand, out[i].Intermittent = s.Floor(t), true, t.Intermittent && !repeats
		return Fill(&out[i], s.Kind, s, batch.Series[i])
	})
}

// Follow is as in [family.Follower].
func (m model) Follow() family.Roller { return m }

func (model) Roll(ctx context.Context, s family.Settings, stage family.Stage) (method string, err error) {
	if s.Kind != Naive && s.Kind != SeasonalNaive {
		return "", &family.SettingError{Key: "model.kind",
			Problem: "a " + s.Kind + " cannot follow a series step by step; use lstm, gru, naive or seasonal-naive"}
	}
	Follow(stage, s.Kind, s.Season)
	return s.Kind, ctx.Err()
}

// Follow forecasts each step by the last value or, for [SeasonalNaive], by the last at its place
// in the season. Its variance is the mean squared error so far.
func Follow(stage family.Stage, kind string, season int) {
	lag := 1
	if kind == SeasonalNaive {
		lag = season
	}
	last := slices.Repeat([]float64{math.NaN()}, lag)
	var variance, count float64
	for step, value := range stage.Series.Values {
		mean := last[step%lag]
		if math.IsNaN(value) {
			continue
		}
		last[step%lag] = value
		if step >= stage.From {
			stage.Out.Mean[step-stage.From], stage.Out.VarNoise[step-stage.From] = mean, variance
		}
		if square := (value - mean) * (value - mean); square <= math.MaxFloat64 {
			count++
			variance += (square - variance) / count
		}
	}
}
