package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// withDefaults fills in the settings that do not depend on the data.
func (m Model) withDefaults() Model {
	if m.Levels == nil {
		m.Levels = []float64{80, 95}
	}
	m.Levels = slices.Compact(slices.Sorted(slices.Values(m.Levels)))
	m.Kind, m.Task = cmp.Or(m.Kind, LSTM), cmp.Or(m.Task, TaskForecast)
	m.Calibration, m.Likelihood = cmp.Or(m.Calibration, Conformal), cmp.Or(m.Likelihood, AutoLikelihood)
	m.Noise, m.Precision = cmp.Or(m.Noise, BernoulliNoise), cmp.Or(m.Precision, AutoPrecision)
	m.Passes, m.Seed = new(valueOr(m.Passes, 50)), new(valueOr(m.Seed, 1))
	m.Dropout = listOr(m.Dropout, 0.05, 0.1)
	if m.Task == TaskReconstruct {
		m.DropoutOn, m.Hidden = listOr(m.DropoutOn, Input), listOr(m.Hidden, 120)
		m.Variance, m.LearningRate = cmp.Or(m.Variance, Residual), cmp.Or(m.LearningRate, 0.001)
		m.Window, m.Batch = cmp.Or(m.Window, 3), cmp.Or(m.Batch, 32)
	}
	m.DropoutOn = listOr(m.DropoutOn, Output)
	m.Variance, m.LearningRate = cmp.Or(m.Variance, Learned), cmp.Or(m.LearningRate, 0.003)
	return m
}

// BandLevels returns the levels of the model's intervals, rising.
func (m Model) BandLevels() []float64 { return m.withDefaults().Levels }

func listOr[T any](list []T, otherwise ...T) []T {
	if list == nil {
		return otherwise
	}
	return slices.Clone(list)
}

// A census is what the defaults know of the series that train.
type census struct {
	series  int
	points  int // observed
	typical int // the median length
}

func takeCensus(series []data.Series) census {
	c := census{series: len(series)}
	lengths := make([]int, len(series))
	for i, s := range series {
		lengths[i] = len(s.Values)
		c.points += window.Observed(s.Values)
	}
	if slices.Sort(lengths); len(lengths) > 0 {
		c.typical = lengths[len(lengths)/2]
	}
	return c
}

// layout returns what the forecaster reads from this panel.
func (m Model) layout(panel data.Panel, season int, c census) *window.Layout {
	patch := cmp.Or(m.Patch, min(defaultPatch(season, m.Horizon), cmp.Or(m.Window, maxWindow)))
	return &window.Layout{
		Horizon: m.Horizon, Season: season, Patch: patch, FewSeries: c.series < fewSeries,
		Window:   cmp.Or(m.Window, defaultWindow(season, m.Horizon, patch, c.typical)),
		Cycles:   window.Cycles(panel.Frequency, c.typical, c.series),
		Holidays: m.Holidays,
		Past:     window.Past.Inputs(panel), Future: window.Future.Inputs(panel), Static: window.Static.Inputs(panel),
	}
}

// defaultPatch returns a short season, or a part of a long one that suits the horizon, and
// more where the decoder would otherwise take over 16 steps.
func defaultPatch(season, horizon int) int {
	const shortest, longest, mostSteps = 4, 31, 16
	patch := season * ((shortest + season - 1) / season)
	if season > longest {
		patch = min(max(horizon/3, shortest), 24)
	}
	return patch * (1 + (horizon-1)/(mostSteps*patch))
}

// defaultWindow returns two horizons and at least 40 steps, or 14 seasons where these are days
// or a few steps, in at most 16 patches. A longer one scored worse: the base already holds the
// distant past, and the network only memorises it.
func defaultWindow(season, horizon, patch, typical int) int {
	wanted := max(2*horizon, 40)
	if season <= 7 || window.IsDay(season) {
		wanted = max(wanted, 14*season)
	}
	patches := min((wanted+patch-1)/patch, 16, 3*typical/4/patch)
	return min(max(patches, 1)*patch, maxWindow)
}

// sized fills in the settings that follow from the amount of data.
func (m Model) sized(c census) Model {
	units, batch := 96, 128
	switch {
	case c.points < 2000:
		units, batch = 32, 32
	case c.points < 20_000:
		units, batch = 48, 64
	case c.points < 200_000:
		units = 64
	}
	m.Hidden, m.Batch = listOr(m.Hidden, units), cmp.Or(m.Batch, batch)
	return m
}

// defaultSteps returns the length of training. Structure, from 0 to 1, says how much long
// seasonal series have to teach.
func (m Model) defaultSteps(c census, windows int, structure float64) int {
	epoch := (windows + m.Batch - 1) / m.Batch
	switch {
	case m.Epochs > 0:
		return min(m.Epochs*epoch, maxSteps)
	case m.Task == TaskReconstruct:
		return min(200*epoch, 20_000)
	}
	// Small data stops before it is memorised; only large data repays long training.
	root := math.Sqrt(float64(c.points))
	steps := min(12*root*math.Sqrt(max(128/float64(m.Batch), 1)), 0.8*float64(c.points), 3000)
	if c.points >= 200_000 {
		steps = max(steps, 5*root*(1+6*structure))
	}
	if m.From != nil {
		steps /= 4
	}
	return int(min(max(steps, 60), 20_000))
}
