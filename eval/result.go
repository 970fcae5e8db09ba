package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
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
	Outputs     forecast.Outputs

	Models []*Evaluation // in the order given, then the baseline if they lack it
	// Baseline is the best of the simple rules in this backtest; nil to reconstruct.
	Baseline *Evaluation
	// Measure ranks and compares the models. It is MASE, but RMSSE where most true values
	// are zero, since a forecast of nothing then has the least absolute error, and MAE
	// where no series has a scale.
	Measure Measure

	Breakdowns []Breakdown // by each of Backtest.By, then [BySize] and [BySales]
	Histories  []History   // [series of the panel]

	scales [][]Scale // [fold][series]
}

// An Evaluation is how one model fared.
type Evaluation struct {
	Label string // unique in its result
	// Model has the defaults that its last fit chose. Its Kind is empty if it is not one of plume's.
	Model forecast.Model
	Rule  Rule // if it is one of the simple rules

	Overall   Scores
	BySeries  []Scores       // [series of the panel]; Points is 0 for one never scored
	ByStep    []Scores       // [step of the horizon, or position in the window]
	BySegment [][]Scores     // [breakdown][segment]
	PIT       PIT            // all zero without a distribution
	Outputs   []OutputScores // by level; nil without totals, quantiles or a threshold
	Gain      Gain           // over the baseline

	// Of the series scored, those that never changed before the cutoff lack MASE,
	// RMSSE and MSIS; those whose true values are all zero lack WAPE and bias.
	Scored, NoScale, NoSize int
	Uncovered               int // forecasts left out for want of future covariates
	Issued                  bool
	Lacking                 int // values left out of every model's scores because it issued no forecast of them

	Forecasts [][]FoldForecast // [series of the panel][fold in which it was scored]
	Curves    [][]float64      // training loss of the last fit, [member][point]
	Notes     []string         // of the last fit

	incumbent *incumbent // nil unless Issued
}

func (p *Plan) newEvaluation() *Evaluation {
	return &Evaluation{Forecasts: make([][]FoldForecast, len(p.panel.Series))}
}

// gather adds an outcome. They must come in the order of their folds.
func (e *Evaluation) gather(o Outcome) {
	o.Model.Threads, o.Model.Progress = 0, nil
	e.Model, e.Curves, e.Notes = o.Model, o.Curves, o.Notes
	e.Uncovered += o.Uncovered
	for _, f := range o.Forecasts {
		e.Forecasts[f.Series] = append(e.Forecasts[f.Series], f)
	}
}

// Score turns the outcomes of all the fits, in the plan's order, into a result. First
// it runs the candidates that have no fits in the plan, and the simple rules.
func (p *Plan) Score(ctx context.Context, outcomes []Outcome) (*Result, error) {
	r := &Result{Panel: p.panel, Folds: p.Folds, Horizon: p.horizon, Reconstruct: p.reconstructs(), Outputs: p.common.Outputs}
	var err error
	if r.Models, err = p.evaluations(ctx, outcomes); err != nil {
		return nil, err
	}
	for _, fold := range p.Folds {
		r.Season = p.heads(fold).SeasonLength()
		scales := make([]Scale, len(p.panel.Series))
		for i, s := range p.panel.Series {
			scales[i] = ScaleOf(s.Values[:fold.steps[i]], r.Season)
		}
		r.scales = append(r.scales, scales)
	}
	if err := r.setMeasure(); err != nil {
		return nil, err
	}
	candidates := p.models
	if !r.Reconstruct {
		added, err := p.setBaseline(ctx, r)
		if err != nil {
			return nil, err
		}
		candidates = slices.Concat(candidates, added)
	}
	r.Levels = p.common.BandLevels()
	r.setLabels(candidates)
	r.setBreakdowns(p.by)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.threads)
	for _, e := range r.Models {
		e.keepLevels(r.Levels)
	}
	for _, e := range r.Models {
		group.Go(func() (err error) {
			r.score(e)
			e.Gain = r.Compare(e, r.Baseline)
			e.Outputs, err = p.scoreOutputs(e, r.Levels)
			return cmp.Or(err, ctx.Err())
		})
	}
	return r, group.Wait()
}

// evaluations gathers each candidate's forecasts.
func (p *Plan) evaluations(ctx context.Context, outcomes []Outcome) (all []*Evaluation, err error) {
	if len(outcomes) != len(p.Fits) {
		return nil, fmt.Errorf("eval: %d outcomes for %d fits", len(outcomes), len(p.Fits))
	}
	all = make([]*Evaluation, len(p.models))
	for i, c := range p.models {
		if c.Fitter == nil {
			all[i] = p.newEvaluation()
		} else if all[i], err = p.run(ctx, plainLabel(c), c.Fitter); err != nil {
			return nil, err
		}
	}
	for i, outcome := range outcomes {
		if outcome.err != nil {
			return nil, p.Blame(i, outcome.err)
		}
		all[p.Fits[i].Model].gather(outcome)
	}
	for _, in := range p.incumbents {
		if all[in.model], err = p.replay(in); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (r *Result) setMeasure() error {
	var points, zeros, scaled int
	for _, forecasts := range r.Models[0].Forecasts {
		for _, f := range forecasts {
			n := floats.Count(known, f.Actual)
			points, zeros = points+n, zeros+floats.Count(func(y float64) bool { return y == 0 }, f.Actual)
			if r.scales[f.Fold][f.Series].Absolute > 0 {
				scaled += n
			}
		}
	}
	switch {
	case points == 0 && r.Reconstruct:
		return data.Invalidf("the test part is shorter than one window once it is smoothed; lower evaluate.split, model.window or data.smooth")
	case points == 0:
		return data.Invalidf("there is nothing to score: no forecast falls on a known value")
	case scaled == 0:
		r.Measure = MAE
	case 2*zeros > points:
		r.Measure = RMSSE
	default:
		r.Measure = MASE
	}
	return nil
}

func (r *Result) setLabels(candidates []Candidate) {
	fitted := make([]forecast.Model, len(r.Models))
	for i, e := range r.Models {
		fitted[i] = e.Model
	}
	for i, label := range labels(candidates, fitted) {
		r.Models[i].Label = label
	}
}

func (r *Result) score(e *Evaluation) {
	levels := len(r.Levels)
	overall, point, bySeries := newTally(levels), newTally(levels), make([]tally, len(e.Forecasts))
	var steps []tally
	e.BySeries = make([]Scores, len(e.Forecasts))
	for series, forecasts := range e.Forecasts {
		own, weights := newTally(levels), r.weightsOf(forecasts)
		for f := range forecasts {
			f := &forecasts[f]
			period, before := cmp.Or(f.Window, len(f.Actual)), own[sumSigned]
			for len(steps) < period {
				steps = append(steps, newTally(levels))
			}
			for i, y := range f.Actual {
				if known(y) {
					point.set(f, i, r.scales[f.Fold][series], weights, &e.PIT)
					own.add(point)
					steps[i%period].add(point)
				}
			}
			own[sumTotalMiss] += math.Abs(own[sumSigned] - before)
		}
		bySeries[series], e.BySeries[series] = own, own.scores(r.Levels)
		overall.add(own)
		if s := e.BySeries[series]; s.Points > 0 {
			e.Scored, e.NoScale, e.NoSize = e.Scored+1, e.NoScale+int(indicator.Of(!known(s.MASE))), e.NoSize+int(indicator.Of(!known(s.WAPE)))
		}
	}
	for _, step := range steps {
		step[sumTotalMiss] = math.NaN() // a total has no step
		e.ByStep = append(e.ByStep, step.scores(r.Levels))
	}
	floats.Scale(1/overall[sumPoints], e.PIT[:])
	e.Overall, e.BySegment = overall.scores(r.Levels), r.segmentScores(bySeries)
}

func (r *Result) segmentScores(bySeries []tally) [][]Scores {
	scores := make([][]Scores, len(r.Breakdowns))
	for b, breakdown := range r.Breakdowns {
		for _, segment := range breakdown.Segments {
			sum := newTally(len(r.Levels))
			for _, series := range segment.Series {
				sum.add(bySeries[series])
			}
			scores[b] = append(scores[b], sum.scores(r.Levels))
		}
	}
	return scores
}

// Ranking returns the models from the best to the worst by the result's measure.
// The baseline comes before a model that only equals it.
func (r *Result) Ranking() []*Evaluation {
	return slices.SortedStableFunc(slices.Values(r.Models), func(a, b *Evaluation) int {
		return cmp.Or(cmp.Compare(r.Measure.Of(a.Overall), r.Measure.Of(b.Overall)), cmp.Compare(indicator.Of(b == r.Baseline), indicator.Of(a == r.Baseline)))
	})
}
