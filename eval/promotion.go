package eval

import (
	"context"
	"errors"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const (
	mostPromotionSeries = 2000 // more would not change a verdict
	leastCutoffs        = 3
	mostCutoffs         = 12
	mostPeriods         = 7

	// A loss is clearly higher only by more than these shares.
	seedMargin = 0.03 // as much as another seed can make
	ruleMargin = 0.1  // the best of several rules is flattered by its choice
	hopeless   = 5    // times the loss, which is clearly worse however few the values
)

// ErrUntested says that the held steps have too few values for a [Promotion] to go by.
var ErrUntested = errors.New("too few of the newest steps have values to compare on")

// A Promotion is the test of whether a challenger should replace the model in service. Neither
// has learned from the held steps, and they have the same horizon and levels.
//
// One forecaster is clearly worse than another if it loses more by a margin and gainOver agrees
// at 5% on one side, or if it loses five times as much. The held steps rarely fill enough folds for
// that test, so it is given up to seven runs of steps instead, or under five steps the series.
// That finds more false differences than a backtest's p-value does, which here costs little:
// the model in service stays a while longer.
type Promotion struct {
	Challenger, Current *forecast.Predictor
	// Held is the timeline whose step 0 is the first one held, and Steps their number.
	Held  data.Timeline
	Steps int
	// Rules has the best of the simple rules compete too.
	Rules bool
	// CurrentIsRule says that a rule is in service, having won before. The challenger must then beat the best.
	CurrentIsRule bool
	// Factors, if set, gives those on the current model's published bands, by level, as they stood
	// before the held steps. Each contender is then scored as it would have been published.
	Factors func(id string, step int) []float64
}

// A Contender is one of those in a [Promotion].
type Contender int

// The contenders.
const (
	Current Contender = iota
	Challenger
	BestRule
)

// A Verdict is the result of a [Promotion].
type Verdict struct {
	Winner Contender
	// LostTo is whom a challenger that did not win fell short of.
	LostTo Contender
	// Loss is each contender's mean scaled CRPS, or its MAE where no series has a scale.
	Loss          [BestRule + 1]float64
	SeasonalNaive float64 // the loss of that rule, as a fixed mark
	Rule          Rule    // the best
	Series        int     // that were scored

	test       Promotion
	plan       *Plan
	result     *Result
	challenger lossTable
}

// Run backtests the contenders on a sample of the panel, whose last steps are the held ones. The
// challenger wins unless it is clearly worse than one of the others. The rule wins if the
// challenger is clearly worse than it, and the current model loses more than it too.
func (p Promotion) Run(ctx context.Context, panel data.Panel) (*Verdict, error) {
	v := &Verdict{test: p}
	if err := v.backtest(ctx, panel); err != nil {
		return nil, err
	}
	challenger, current, rule := v.losses(v.result.Models[0]), v.losses(v.result.Models[1]), v.losses(v.result.Baseline)
	v.challenger, v.Rule, v.Series = challenger, v.result.Baseline.Rule, v.result.Models[0].Scored
	v.Loss = [...]float64{Current: current.Mean(), Challenger: challenger.Mean(), BestRule: rule.Mean()}
	v.SeasonalNaive = v.losses(v.result.Models[2]).Mean()
	periods := gainOver(challenger, current).Folds
	if 2*periods < min(p.Steps, LeastFolds) {
		return nil, ErrUntested
	}
	ruleLeads := (1+seedMargin)*v.Loss[BestRule] < v.Loss[Current]
	underRule := p.Rules && (clearlyWorse(challenger, rule, ruleMargin) || p.CurrentIsRule && v.Loss[BestRule] < v.Loss[Challenger])
	switch {
	case underRule:
		v.LostTo = BestRule
	case !clearlyWorse(challenger, current, seedMargin):
		v.Winner = Challenger
		return v, nil
	}
	if underRule && (p.CurrentIsRule || ruleLeads && periods >= LeastFolds) {
		v.Winner = BestRule
	}
	return v, nil
}

func (v *Verdict) backtest(ctx context.Context, panel data.Panel) (err error) {
	p, like := v.test, v.test.Challenger.Model()
	panel.Series = evenly(slices.DeleteFunc(slices.Clone(panel.Series), func(s data.Series) bool {
		first, _ := s.Timeline.Index(p.Held.At(0))
		return first < 1 || first >= len(s.Values) || !slices.ContainsFunc(s.Values[first:], known)
	}), mostPromotionSeries)
	if len(panel.Series) == 0 {
		return ErrUntested
	}
	b := Backtest{Horizon: like.Horizon, Threads: like.Threads, Models: []Candidate{
		{Name: "challenger", Fitter: Fitted(p.Challenger)},
		{Name: "current", Fitter: Fitted(p.Current)},
		{Name: "seasonal naive", Fitter: ruleFitter{Rule{Kind: forecast.SeasonalNaive}, like}},
	}}
	cutoffs := min(max((p.Steps+like.Horizon-1)/like.Horizon, leastCutoffs), mostCutoffs, p.Steps)
	if like.Horizon*cutoffs < LeastFolds { // else too few steps would be scored
		cutoffs = min(LeastFolds, p.Steps)
	}
	for i := range cutoffs {
		b.Cutoffs = append(b.Cutoffs, p.Held.At(i*p.Steps/cutoffs-1))
	}
	if v.plan, err = b.Plan(panel); err == nil {
		v.result, err = v.plan.Score(ctx, nil)
	}
	if errors.Is(err, data.ErrInvalid) {
		return errors.Join(ErrUntested, err)
	}
	return err
}

// evenly returns at most so many of the items, evenly spaced.
func evenly[T any](items []T, most int) []T {
	kept := make([]T, min(most, len(items)))
	for i := range kept {
		kept[i] = items[i*len(items)/len(kept)]
	}
	return kept
}

// Worsened reports whether the challenger, having gone on to learn from the held steps, is clearly worse on those very steps.
func (v *Verdict) Worsened(ctx context.Context, learned *forecast.Predictor) (bool, error) {
	e, err := v.plan.run(ctx, "challenger", Fitted(learned))
	return err == nil && clearlyWorse(v.losses(e), v.challenger, seedMargin), err
}
