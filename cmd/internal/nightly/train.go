package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// mostWarm is the number of trainings in a row that may start from the last weights. Such
// a model keeps the old one's calibration and sizes, which only a new start renews.
const mostWarm = 3

// reason returns why to train tonight, or nil.
func (n *night) reason() *record.Training {
	model, steps := n.last.Predictor, 0
	if n.incumbent != nil {
		steps = n.stepsSince(n.state.Tried)
	}
	times, drifted := n.ledger.Drift(n.state.Tried)
	switch recipe := n.settings.recipe; {
	case n.first():
		return &record.Training{Cause: record.NoModel, Why: "there was no model"}
	case model.Object == "":
		return &record.Training{Cause: record.NoModel, Why: "the model was lost when the store was damaged"}
	case model.Inputs != inputsOf(n.recipe, n.panel, n.reading):
		return &record.Training{Cause: record.InputsChanged, Why: "the inputs, the calendar or the horizon changed"}
	case n.newModel != "":
		return &record.Training{Cause: record.InputsChanged, Why: n.newModel}
	case n.incumbent == nil:
		return &record.Training{Cause: record.WentBack, Why: fmt.Sprintf("the model had learned from data up to %s", model.Through)}
	case recipe != n.state.TriedRecipe && recipe != model.Recipe:
		return &record.Training{Cause: record.ConfigChanged, Why: "the config changed"}
	case drifted && !n.state.Held:
		return &record.Training{Cause: record.Drift, Why: fmt.Sprintf("errors drifted to %.1f times their earlier size", times)}
	case n.outdated() && steps >= min(n.retrain, eval.LeastFolds) && !n.state.Rejected && !n.state.Held:
		// The old weights are gone, so the gate waits for steps that the model in service has not seen.
		return &record.Training{Cause: record.NewWeights, Why: "this release has new pretrained weights"}
	case steps >= n.retrain:
		return &record.Training{Cause: record.Due, Why: fmt.Sprintf("retraining was due after %d new steps", steps), Warm: n.canStartWarm()}
	}
	return nil
}

// outdated reports whether the incumbent started from other pretrained weights than a new model would.
func (n *night) outdated() bool {
	return n.recipe.ChosenNetwork() == forecast.AnalogNetwork && n.recipe.SameFamily(n.incumbent) && !n.incumbent.StartedFrom(n.recipe.Weights)
}

// canStartWarm reports whether the incumbent's weights are a start for what the config would train now.
func (n *night) canStartWarm() bool {
	model := n.last.Predictor
	sameNetwork := n.recipe.Kind.Network() && n.recipe.SameFamily(n.incumbent) // a release may change the default one
	return sameNetwork && !n.outdated() && model.Recipe == n.settings.recipe && model.Warm < mostWarm && !n.state.Rejected && model.Format == store.Format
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
	n.job.NoteNetwork(n.recipe)
	next, err := n.challenge(ctx, t)
	if n.incumbent != nil && errors.Is(err, forecast.ErrDiverged) {
		next, t.Verdict = successor{}, "the challenger could not be trained: "+err.Error()
	} else if err != nil {
		return nil, err
	}
	promoted := next.predictor != nil && next.rule == ""
	n.record.Trained, n.record.Promoted, n.record.Training = true, promoted, t
	n.state.Tried, n.state.TriedRecipe, n.state.Held, n.state.Rejected = n.record.AsOf, n.settings.recipe, false, !promoted
	if promoted {
		n.job.Console.Notef("promoted: %s", t.Verdict)
	} else {
		n.job.Console.Notef("not promoted: %s", t.Verdict)
	}
	if next.predictor == nil {
		return n.incumbent, nil
	}
	n.record.Notes = append(n.record.Notes, next.predictor.Notes()...)
	return n.install(ctx, next, t.Warm)
}

// install stores a model, and returns it as a replay will read it.
func (n *night) install(ctx context.Context, next successor, warm bool) (*forecast.Predictor, error) {
	var file bytes.Buffer
	if err := next.predictor.Save(&file); err != nil {
		return nil, err
	}
	object, err := n.store.Put(ctx, file.Bytes())
	if err != nil {
		return nil, err
	}
	model := record.Model{
		Object: object, Run: n.record.Run, Through: n.record.AsOf, AutoSteps: n.recipe.Steps == 0,
		Recipe: n.settings.recipe, Inputs: inputsOf(n.recipe, n.panel, n.reading), Rule: next.rule, Format: store.Format,
	}
	if next.rule != "" {
		model.Recipe = n.last.Predictor.Recipe // a new config has still not passed
	} else if warm {
		model.Warm = n.last.Predictor.Warm + 1
	}
	n.record.Predictor = model
	return n.loadModel(ctx, model, n.record.Prediction)
}
