package eval

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Result is a finished backtest.
type Result struct {
	Panel       data.Panel
	Folds       []Fold
	Horizon     int
	Season      int       // of the scaled metrics, in the last fold
	Levels      []float64 // rising
	Reconstruct bool

	Models []*Evaluation // in the order given
	// Baseline is seasonal naive, whether or not it is among Models; nil to reconstruct.
	Baseline *Evaluation
	// Intermittent says that most true values are zero. A forecast of nothing then has the
	// least absolute error, so models are ranked and compared by RMSSE in place of MASE.
	Intermittent bool

	scales [][]scale // [fold][series]
}

// An Evaluation is how one model fared.
type Evaluation struct {
	Label string         // unique in its result
	Model forecast.Model // with the defaults that its last fit chose

	Overall  Scores
	BySeries []Scores // [series of the panel]; Points is 0 for one never scored
	ByStep   []Scores // [step of the horizon, or position in the window]
	PIT      PIT
	Gain     Gain // over the baseline

	// Of the series scored, those without a seasonal difference to scale by lack
	// MASE, RMSSE and MSIS; those whose true values are all zero lack WAPE and bias.
	Scored, NoScale, NoSize int
	Lacking                 int // forecasts left out for want of future covariates

	Trials [][]Trial   // [series of the panel][fold in which it was scored]
	Curves [][]float64 // training loss of the last fit, [member][point]
	Notes  []string    // of the last fit
}

// Score turns the outcomes of all the fits, in the plan's order, into a result.
func (p *Plan) Score(outcomes []Outcome) (*Result, error) {
	if len(outcomes) != len(p.Fits) {
		return nil, fmt.Errorf("eval: %d outcomes for %d fits", len(outcomes), len(p.Fits))
	}
	r := &Result{Panel: p.panel, Folds: p.Folds, Horizon: p.horizon, Reconstruct: p.reconstructs()}
	all := p.gather(outcomes)
	r.Models = all[:p.listed]
	switch scorable := r.survey(); {
	case !scorable && r.Reconstruct:
		return nil, data.Invalidf("the test part is shorter than one window once it is smoothed; lower evaluate.split, model.window or data.smooth")
	case !scorable:
		return nil, data.Invalidf("there is nothing to score: no forecast falls on a known value")
	}
	for _, fold := range p.Folds {
		r.Season = p.heads(fold).SeasonLength()
		scales := make([]scale, len(p.panel.Series))
		for i, s := range p.panel.Series {
			scales[i] = scaleOf(s.Values[:fold.steps[i]], r.Season)
		}
		r.scales = append(r.scales, scales)
	}
	if p.baseline >= 0 {
		r.Baseline = all[p.baseline]
	}
	var group errgroup.Group
	group.SetLimit(p.threads)
	for _, e := range all {
		group.Go(func() error {
			r.score(e)
			e.Gain = r.Compare(e, r.Baseline)
			return nil
		})
	}
	return r, group.Wait()
}

// gather sorts the outcomes by model and series.
func (p *Plan) gather(outcomes []Outcome) []*Evaluation {
	all, fitted := make([]*Evaluation, len(p.models)), make([]forecast.Model, len(p.models))
	for i := range all {
		all[i] = &Evaluation{Trials: make([][]Trial, len(p.panel.Series))}
	}
	for i, outcome := range outcomes {
		e := all[p.Fits[i].Model]
		outcome.Model.Threads, outcome.Model.Progress = 0, nil
		e.Model, e.Curves, e.Notes = outcome.Model, outcome.Curves, outcome.Notes
		e.Lacking += outcome.Lacking
		fitted[p.Fits[i].Model] = outcome.Model
		for _, trial := range outcome.Trials {
			e.Trials[trial.Series] = append(e.Trials[trial.Series], trial)
		}
	}
	for i, label := range labels(p.models, fitted) {
		all[i].Label = label
	}
	return all
}

// survey sets the levels and Intermittent, and reports whether anything can be scored.
func (r *Result) survey() bool {
	var points, zeros int
	for _, trials := range r.Models[0].Trials {
		for _, trial := range trials {
			for k := len(r.Levels); k < len(trial.Intervals); k++ {
				r.Levels = append(r.Levels, trial.Intervals[k].Level)
			}
			points += floats.Count(known, trial.Actual)
			zeros += floats.Count(func(y float64) bool { return y == 0 }, trial.Actual)
		}
	}
	r.Intermittent = 2*zeros > points
	return points > 0
}

func (r *Result) score(e *Evaluation) {
	levels := len(r.Levels)
	reach := make([]float64, levels)
	for k, level := range r.Levels {
		reach[k] = distuv.UnitNormal.Quantile(0.5 + level/200)
	}
	overall, point := newTally(levels), newTally(levels)
	var steps []tally
	e.BySeries = make([]Scores, len(e.Trials))
	for series, trials := range e.Trials {
		own := newTally(levels)
		for t := range trials {
			trial := &trials[t]
			period := cmp.Or(trial.Window, len(trial.Mean))
			for len(steps) < period {
				steps = append(steps, newTally(levels))
			}
			for i, y := range trial.Actual {
				if known(y) {
					point.set(&trial.Forecast, i, y, r.scales[trial.Fold][series])
					own.add(&point)
					steps[i%period].add(&point)
					e.PIT.add(transform(&trial.Forecast, i, y, reach))
				}
			}
		}
		e.BySeries[series] = own.scores(r.Levels)
		overall.add(&own)
	}
	for i := range steps {
		e.ByStep = append(e.ByStep, steps[i].scores(r.Levels))
	}
	floats.Scale(1/overall.points, e.PIT[:])
	e.Overall = overall.scores(r.Levels)
	e.averageScaled()
}

// averageScaled gives every series the same weight in the overall scaled
// metrics, and counts those that a metric cannot score.
func (e *Evaluation) averageScaled() {
	var mase, rmsse, msis float64
	for _, s := range e.BySeries {
		if s.Points == 0 {
			continue
		}
		e.Scored++
		if !known(s.WAPE) {
			e.NoSize++
		}
		if !known(s.MASE) {
			e.NoScale++
			continue
		}
		mase, rmsse, msis = mase+s.MASE, rmsse+s.RMSSE, msis+s.MSIS
	}
	n := float64(e.Scored - e.NoScale)
	e.Overall.MASE, e.Overall.RMSSE, e.Overall.MSIS = ratio(mase, n), ratio(rmsse, n), ratio(msis, n)
}

// ScaledError returns the metric by which the result ranks: MASE, or RMSSE if it is intermittent.
func (r *Result) ScaledError(s Scores) float64 {
	if r.Intermittent {
		return s.RMSSE
	}
	return s.MASE
}

// Ranking returns the models from the best to the worst by [Result.ScaledError], else by MAE.
func (r *Result) Ranking() []*Evaluation {
	return slices.SortedStableFunc(slices.Values(r.Models), func(a, b *Evaluation) int {
		return cmp.Or(cmp.Compare(r.ScaledError(a.Overall), r.ScaledError(b.Overall)), cmp.Compare(a.Overall.MAE, b.Overall.MAE))
	})
}
