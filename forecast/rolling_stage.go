package forecast

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// A stage is the steps that one predictor forecasts, after the history that it reads.
type stage struct {
	*Predictor
	series      data.Series
	traits      traits // of the known steps
	known, from int    // the steps that it may learn from, and the first to forecast
	out         Forecast
}

// fill sets the moments of the stage's steps, and names the method.
func (st stage) fill(ctx context.Context, panel data.Panel) (method string, err error) {
	m, s := st.model, st.series
	method = st.fillNaive()
	switch {
	case m.Task == TaskReconstruct:
		span, ok := st.ranges[s.ID]
		if !ok {
			span = window.RangeOf(s.Values[:st.known])
		}
		err = st.fillLearned(ctx, window.Mirror{Values: s.Values, Window: m.Window, Range: span}, m.Window-1, m.Window)
	case len(st.networks) > 0 && st.traits.learnable():
		reader, err := st.layout.Reader(panel)
		if err != nil {
			return "", err
		}
		prepared, err := reader.Prepare(ctx, s, window.Treatment{Known: st.known, Counts: m.counts(st.traits), Causal: true})
		if err != nil {
			return "", err
		}
		first, _ := prepared.Cutoffs(len(s.Values))
		return string(m.Kind), st.fillLearned(ctx, prepared, first, 0)
	default:
		return method, ctx.Err()
	}
	return string(m.Kind), err
}

// fillLearned has the networks forecast every observed step from the first on. They rebuild
// a window of that size which ends with the step, or with 0 forecast the step from those before.
func (st stage) fillLearned(ctx context.Context, prepared subject, first, rebuilt int) error {
	var steps []int
	for step := st.from; step < len(st.series.Values); step++ {
		if step < min(first, st.known) {
			st.out.Mean[step] = math.NaN() // so that no other method's errors pass for the networks'
		} else if step >= first && !math.IsNaN(st.series.Values[step]) {
			steps = append(steps, step)
		}
	}
	size := max(rebuilt, 1)
	for batch := range slices.Chunk(steps, st.batchSize()) {
		all := newForecast(data.Series{}, len(batch)*size, nil)
		cuts, parts := make([]cut, len(batch)), make([]Forecast, len(batch))
		for i, step := range batch {
			cuts[i], parts[i] = cut{prepared, step + min(rebuilt, 1), uint64(step)}, all.moments(i*size, (i+1)*size)
		}
		if err := st.fillFromNetworks(ctx, cuts, parts); err != nil {
			return err
		}
		for i, step := range batch {
			if last := parts[i].moments(size-1, size); last.finite() {
				st.out.Mean[step], st.out.VarNoise[step] = last.Mean[0], last.VarNoise[0]
				st.out.VarDropout[step], st.out.VarMembers[step] = last.VarDropout[0], last.VarMembers[0]
			}
		}
	}
	return nil
}

// fillNaive forecasts each step by the last value at its place in the season, or by the last
// value of all, with the mean squared error so far as its variance.
func (st stage) fillNaive() (method string) {
	method, lag := st.simpleMethod(st.series.Values[:st.known], st.traits), 1
	if method == string(SeasonalNaive) {
		lag = st.season
	}
	last := slices.Repeat([]float64{math.NaN()}, lag)
	var variance, count float64
	for step, value := range st.series.Values {
		mean := last[step%lag]
		if math.IsNaN(value) {
			continue
		}
		last[step%lag] = value
		if step >= st.from {
			st.out.Mean[step], st.out.VarNoise[step] = mean, variance
		}
		if square := (value - mean) * (value - mean); square <= math.MaxFloat64 {
			count++
			variance += (square - variance) / count
		}
	}
	return method
}
