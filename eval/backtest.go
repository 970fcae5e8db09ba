package eval

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Backtest says which models to compare, and where to cut the data.
type Backtest struct {
	// Models must agree on their horizon, levels and task. The first one's Outputs hold for all: its
	// groups are scored as series, and its totals and quantiles in [Evaluation.Outputs].
	Models []Candidate
	// Horizon is the number of steps scored after each cutoff. 0 means the models' own.
	Horizon int
	// Folds is the number of cutoffs, a horizon apart. 0 means 8, or fewer where series are short.
	Folds int
	// Split, in place of Folds, makes one fold that trains on so many steps of each
	// series. Without a horizon, all the rest is scored. To reconstruct, 0 means four fifths.
	Split int
	// Cutoffs, in place of Folds, makes a fold at each of these times.
	Cutoffs []data.Time
	// Series, if set, holds the ids to score. The models still train on the whole panel.
	Series []string
	// By breaks the scores down in more ways than by size and by how often a series sells.
	By []Grouping

	Threads int // 0 means all cores; results do not depend on it
	// Progress, if set, is called as the fits advance, one call at a time.
	Progress func(forecast.Progress)
}

// A Candidate is one model of a comparison: its Model, unless it has a Fitter or Issued.
type Candidate struct {
	Name  string // "" means its dropout list or its kind
	Model forecast.Model

	// Fitter is any other recipe, such as your own. Its forecaster answers with
	// [forecast.New] for each series, at least as far as the horizon. Calls come one at a time.
	Fitter forecast.Fitter
	// Issued holds forecasts that were made in the past, such as an incumbent's. The
	// steps that they lack are left out for every model.
	Issued []Issued
}

// external reports whether the candidate is anything but one of plume's recipes.
func (c Candidate) external() bool { return c.Fitter != nil || c.Issued != nil }

// Fitted returns the recipe that learns nothing, and forecasts with f at every cutoff.
// The cutoffs should not come before the end of f's own training data.
func Fitted(f forecast.Forecaster) forecast.Fitter { return fitted{f} }

type fitted struct{ forecaster forecast.Forecaster }

func (f fitted) Fit(context.Context, data.Panel) (forecast.Forecaster, error) {
	return f.forecaster, nil
}

// Run fits and scores every model on every fold.
func (b Backtest) Run(ctx context.Context, panel data.Panel) (*Result, error) {
	plan, err := b.Plan(panel)
	if err != nil {
		return nil, err
	}
	outcomes, meter := make([]Outcome, len(plan.Fits)), newMeter(plan, b.Progress)
	run := func(ctx context.Context, i, threads int) error {
		model := plan.Model(i)
		model.Threads, model.Progress = threads, func(p forecast.Progress) { meter.advance(i, p) }
		predictor, err := model.Fit(ctx, plan.Training(i))
		if err != nil {
			return plan.Blame(i, err)
		}
		outcomes[i], err = plan.Predict(ctx, i, predictor)
		meter.advance(i, forecast.Progress{Done: 1, Total: 1})
		return err
	}
	// Baselines go first: they are quick, and bring any fault in the data to light.
	for _, networks := range []bool{false, true} {
		var fits []int
		for i := range plan.Fits {
			if plan.Model(i).Kind.Network() == networks {
				fits = append(fits, i)
			}
		}
		if err := shareThreads(ctx, fits, plan.threads, run); err != nil {
			return nil, err
		}
	}
	return plan.Score(ctx, outcomes)
}

// shareThreads runs the fits on a thread each while there are enough to go
// round, and divides all the threads among the remainder. The error is that of
// the first fit to fail.
func shareThreads(ctx context.Context, fits []int, threads int, run func(ctx context.Context, fit, threads int) error) error {
	whole := len(fits) / threads * threads
	for _, wave := range [][]int{fits[:whole], fits[whole:]} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(threads)
		for i, fit := range wave {
			share := max((threads+i)/len(wave), 1)
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return run(ctx, fit, share)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (b Backtest) threads() int { return cmp.Or(max(b.Threads, 0), runtime.GOMAXPROCS(0)) }

// A meter adds up the progress of fits that run at once.
type meter struct {
	report       func(forecast.Progress)
	mutex        sync.Mutex
	weight, done []int // [fit]
	overall      forecast.Progress
}

func newMeter(plan *Plan, report func(forecast.Progress)) *meter {
	const baselineWeight, networkWeight = 10, 1000
	m := &meter{report: report, weight: slices.Repeat([]int{baselineWeight}, len(plan.Fits)), done: make([]int, len(plan.Fits))}
	for i := range m.weight {
		if plan.Model(i).Kind.Network() {
			m.weight[i] = networkWeight
		}
		m.overall.Total += m.weight[i]
	}
	return m
}

func (m *meter) advance(fit int, p forecast.Progress) {
	if m.report == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if done := m.weight[fit] * p.Done / max(p.Total, 1); done > m.done[fit] {
		m.overall.Done += done - m.done[fit]
		m.done[fit] = done
		m.report(m.overall)
	}
}
