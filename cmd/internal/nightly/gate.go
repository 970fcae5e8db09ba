package nightly

import (
	"context"
	"errors"
	"fmt"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// A successor is what takes over from the incumbent. The zero value is none.
type successor struct {
	predictor *forecast.Predictor
	rule      string // see record.Model
}

// isRule reports whether a kind is a simple rule. Whoever chooses one gets it, and no other.
func isRule(kind forecast.Kind) bool { return !kind.Network() && kind != forecast.Polynomial }

// sameRule reports whether the config names a simple rule, which is in service already.
func (n *night) sameRule() bool {
	return isRule(n.recipe.Kind) && n.last.Predictor.Recipe == n.settings.recipe && n.last.Predictor.Rule == ""
}

// challenge trains a model, has it meet the gate where there is an incumbent, and records the verdict.
func (n *night) challenge(ctx context.Context, t *record.Training) (next successor, err error) {
	recipe := n.recipe
	if t.Warm {
		recipe.From = n.incumbent
	}
	var held, unseen int
	var past data.Panel
	switch {
	case n.incumbent == nil:
		t.Verdict = "no earlier model could serve"
	case n.sameRule():
		t.Verdict = "a simple rule has no weights to compare"
	default:
		unseen = n.stepsSince(n.last.Predictor.Through)
		held = n.heldSteps(t.Cause, unseen)
		if past = n.panel.Until(clockOf(n.panel).At(-held)); held == 0 || len(past.Series) == 0 {
			t.Verdict = "the series are too short to hold any step back"
		}
	}
	if t.Verdict != "" {
		next.predictor, err = n.engine.Fit(ctx, recipe, n.panel)
		return next, err
	}
	test := eval.Promotion{Held: clockOf(n.panel).Shift(1 - held), Steps: held, Rules: !isRule(recipe.Kind), CurrentIsRule: n.last.Predictor.Rule != ""}
	if test.Challenger, err = quiet(n.engine.Fit(ctx, recipe, past)); err != nil {
		return next, err
	}
	if test.Current, err = quiet(n.rival(ctx, past, held > unseen)); err != nil {
		return next, err
	}
	if !n.fixedBands {
		if test.Factors, err = n.ledger.FactorsAt(ctx, test.Held, recipe.Horizon, recipe.BandLevels()); err != nil {
			return next, err
		}
	}
	return n.gate(ctx, test, t)
}

// gate runs in this process whatever the engine, since its sample is small.
func (n *night) gate(ctx context.Context, test eval.Promotion, t *record.Training) (next successor, err error) {
	v, err := test.Run(ctx, n.served)
	if errors.Is(err, eval.ErrUntested) {
		t.Verdict = eval.ErrUntested.Error()
		return next, nil
	} else if err != nil {
		return next, err
	}
	rule := v.Rule.Describe(n.panel.Frequency)
	t.Gate = &record.Gate{
		Steps: test.Steps, Series: v.Series, Challenger: record.Figure(v.Loss[eval.Challenger]), Current: record.Figure(v.Loss[eval.Current]),
		SeasonalNaive: record.Figure(v.SeasonalNaive), BestRule: rule, Rule: record.Figure(v.Loss[eval.BestRule]),
	}
	switch {
	case v.Winner == eval.Challenger:
		t.Verdict = "the challenger was not clearly worse than the current model"
		if test.Rules {
			t.Verdict += " or the best simple rule"
		}
		next, err = n.finish(ctx, test.Challenger, v, t)
	case v.Winner == eval.BestRule:
		t.Verdict, next.rule = "no model beat the best simple rule, so that is published", rule
		next.predictor, err = v.Rule.Fit(ctx, n.recipe, n.panel)
	case v.LostTo == eval.BestRule:
		t.Verdict = "the challenger was clearly worse than the best simple rule"
	default:
		t.Verdict = "the challenger was clearly worse than the current model"
	}
	t.Verdict += fmt.Sprintf(" (scaled CRPS over the last %d steps: challenger %.3g, current model %.3g, %s %.3g)",
		test.Steps, t.Gate.Challenger, t.Gate.Current, rule, t.Gate.Rule)
	return next, err
}

// finish has a challenger that passed learn from the held steps too.
func (n *night) finish(ctx context.Context, challenger *forecast.Predictor, v *eval.Verdict, t *record.Training) (successor, error) {
	recipe := n.recipe
	recipe.From = challenger
	winner, err := quiet(n.engine.Fit(ctx, recipe, n.panel))
	if err != nil {
		return successor{}, err
	}
	worsened, err := v.Worsened(ctx, winner)
	if worsened {
		winner, t.Verdict = nil, "the challenger passed, but learning from the newest steps then made it clearly worse"
	}
	return successor{predictor: winner}, err
}

// quiet stops a predictor from showing progress, and from refusing the covariates of held steps.
func quiet(p *forecast.Predictor, err error) (*forecast.Predictor, error) {
	if err != nil {
		return nil, err
	}
	return p.With(func(m *forecast.Model) { m.Progress, m.Extrapolate = nil, true })
}

// heldSteps returns how many of the newest steps to keep from the challenger: those that
// the incumbent has not seen either, and for a new config a horizon's worth even if it has.
func (n *night) heldSteps(cause record.Cause, unseen int) int {
	longest := 0
	for _, s := range n.panel.Series {
		longest = max(longest, len(s.Values))
	}
	enough := max(n.recipe.Horizon, n.retrain, eval.LeastFolds)
	held := min(unseen, enough)
	if cause == record.ConfigChanged {
		held = enough
	}
	return min(held, longest/4)
}

// rival returns the incumbent. If that has seen the held steps, it would be judged on what
// it learned, so its recipe is trained again without them to stand in.
func (n *night) rival(ctx context.Context, past data.Panel, seen bool) (*forecast.Predictor, error) {
	recipe := n.incumbent.Model()
	if !seen || isRule(recipe.Kind) {
		return n.incumbent, nil
	}
	if n.incumbent.StartedFrom(n.recipe.Weights) {
		recipe.Weights = n.recipe.Weights
	}
	if n.last.Predictor.AutoSteps {
		recipe.Steps = 0 // the model remembers only its last training, a short one from earlier weights
	}
	return n.engine.Fit(ctx, recipe, past)
}
