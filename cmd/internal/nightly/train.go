package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// mostWarm is the number of trainings in a row that may start from the last weights. Such
// a model keeps the old one's calibration and sizes, which only a new start renews.
const mostWarm = 3

// A Cause is why a run trained.
type Cause string

// The causes. The first three replace the model without a comparison.
const (
	NoModel       Cause = "no-model"
	InputsChanged Cause = "inputs-changed"
	WentBack      Cause = "went-back" // the model has seen steps after tonight's last
	ConfigChanged Cause = "config-changed"
	Drift         Cause = "drift"
	Due           Cause = "due"
)

// A Training is the record of a training and of its verdict.
type Training struct {
	Cause Cause  `json:"cause"`
	Why   string `json:"why"`
	Warm  bool   `json:"warm"` // it started from the last weights
	// Verdict says why the new model was promoted or not.
	Verdict string `json:"verdict"`
	Gate    *Gate  `json:"gate,omitempty"`
}

// reason returns why to train tonight, or nil.
func (n *night) reason() *Training {
	model, steps := n.last.Predictor, 0
	if n.incumbent != nil {
		steps = n.stepsSince(n.state.Tried)
	}
	times, drifted := n.ledger.Drift(n.state.Tried)
	switch recipe := n.settings.recipe; {
	case n.first():
		return &Training{Cause: NoModel, Why: "there was no model"}
	case model.Inputs != inputsOf(n.recipe, n.panel, n.reading):
		return &Training{Cause: InputsChanged, Why: "the inputs or the horizon changed"}
	case n.renumbered:
		return &Training{Cause: InputsChanged, Why: whyRenumbered}
	case n.incumbent == nil:
		return &Training{Cause: WentBack, Why: fmt.Sprintf("the model had learned from data up to %s", model.Through)}
	case recipe != n.state.TriedRecipe && recipe != model.Recipe:
		return &Training{Cause: ConfigChanged, Why: "the config changed"}
	case drifted && !n.state.Held:
		return &Training{Cause: Drift, Why: fmt.Sprintf("errors drifted to %.1f times their earlier size", times)}
	case steps >= n.retrain:
		warm := n.recipe.Kind.Network() && recipe == model.Recipe && model.Warm < mostWarm && !n.state.Rejected
		return &Training{Cause: Due, Why: fmt.Sprintf("retraining was due after %d new steps", steps), Warm: warm}
	}
	return nil
}

// train trains if there is reason to, and returns the predictor that serves tonight.
func (n *night) train(ctx context.Context) (*forecast.Predictor, error) {
	t := n.reason()
	if t == nil {
		if n.state.Tried.Compare(n.record.AsOf) > 0 {
			n.state.Tried = n.record.AsOf
		}
		return n.incumbent, nil
	}
	n.job.Console.Notef("training, since %s", t.Why)
	winner, err := n.challenge(ctx, t)
	if n.incumbent != nil && errors.Is(err, forecast.ErrDiverged) {
		winner, t.Verdict = nil, "the challenger could not be trained: "+err.Error()
	} else if err != nil {
		return nil, err
	}
	n.record.Trained, n.record.Promoted, n.record.Training = true, winner != nil, t
	n.state.Tried, n.state.TriedRecipe, n.state.Held, n.state.Rejected = n.record.AsOf, n.settings.recipe, false, winner == nil
	if winner == nil {
		n.job.Console.Notef("not promoted: %s", t.Verdict)
		return n.incumbent, nil
	}
	n.job.Console.Notef("promoted: %s", t.Verdict)
	n.record.Notes = append(n.record.Notes, winner.Notes()...)
	return n.promote(ctx, winner, t.Warm)
}

// challenge returns the new model, or nil if the incumbent stays, and records the verdict.
func (n *night) challenge(ctx context.Context, t *Training) (*forecast.Predictor, error) {
	recipe := n.recipe
	if t.Warm {
		recipe.From = n.incumbent
	}
	switch {
	case n.incumbent == nil:
		t.Verdict = "no earlier model could serve"
		return n.engine.Fit(ctx, recipe, n.panel)
	case !recipe.Kind.Network() && n.last.Predictor.Recipe == n.settings.recipe:
		t.Verdict = "a baseline has no weights to compare"
		return n.engine.Fit(ctx, recipe, n.panel)
	}
	unseen := n.stepsSince(n.last.Predictor.Through)
	held := n.heldSteps(t.Cause, unseen)
	past := n.panel.Until(n.clock().At(-held))
	if held == 0 || len(past.Series) == 0 {
		t.Verdict = "the series are too short to hold any step back"
		return n.engine.Fit(ctx, recipe, n.panel)
	}
	challenger, err := n.engine.Fit(ctx, recipe, past)
	if err != nil {
		return nil, err
	}
	current, err := n.rival(ctx, past, held > unseen)
	if err != nil {
		return nil, err
	}
	if t.Gate, err = n.compare(ctx, challenger, current, held); err != nil {
		return nil, err
	}
	passed, verdict := t.Gate.verdict()
	if t.Verdict = verdict; !passed {
		return nil, nil
	}
	recipe.From = challenger
	return n.finish(ctx, recipe, t)
}

// finish has a challenger that passed learn from the held steps too.
func (n *night) finish(ctx context.Context, recipe forecast.Model, t *Training) (*forecast.Predictor, error) {
	winner, err := n.engine.Fit(ctx, recipe, n.panel)
	if err != nil {
		return nil, err
	}
	harmed, err := t.Gate.harmedBy(ctx, winner)
	if harmed {
		winner, t.Verdict = nil, "the challenger passed, but learning from the newest steps then made it worse by more than noise"
	}
	return winner, err
}

// heldSteps returns how many of the newest steps to keep from the challenger: those that
// the incumbent has not seen either, and for a new config a horizon's worth even if it has.
func (n *night) heldSteps(cause Cause, unseen int) int {
	longest := 0
	for _, s := range n.panel.Series {
		longest = max(longest, len(s.Values))
	}
	enough := max(n.recipe.Horizon, n.retrain, leastUnits)
	held := min(unseen, enough)
	if cause == ConfigChanged {
		held = enough
	}
	return min(held, longest/4)
}

// rival returns the incumbent. If that has seen the held steps, it would be judged on what
// it learned, so its recipe is trained again without them to stand in.
func (n *night) rival(ctx context.Context, past data.Panel, seen bool) (*forecast.Predictor, error) {
	if !seen {
		return n.incumbent, nil
	}
	recipe := n.incumbent.Model()
	if n.last.Predictor.AutoSteps {
		recipe.Steps = 0 // the model remembers only its last training, a short one from earlier weights
	}
	return n.engine.Fit(ctx, recipe, past)
}

// promote stores a model, and returns it as a replay will read it.
func (n *night) promote(ctx context.Context, winner *forecast.Predictor, warm bool) (*forecast.Predictor, error) {
	var file bytes.Buffer
	if err := winner.Save(&file); err != nil {
		return nil, err
	}
	object, err := n.store.Put(ctx, file.Bytes())
	if err != nil {
		return nil, err
	}
	model := Model{
		Object: object, Run: n.record.Run, Through: n.record.AsOf, AutoSteps: n.recipe.Steps == 0,
		Recipe: n.settings.recipe, Inputs: inputsOf(n.recipe, n.panel, n.reading),
	}
	if warm {
		model.Warm = n.last.Predictor.Warm + 1
	}
	n.record.Predictor = model
	return n.loadModel(ctx, model, n.record.Prediction)
}
