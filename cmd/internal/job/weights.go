package job

import (
	"context"
	"errors"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Pretrain makes weights for the analog network, and saves them at location.
func (j *Job) Pretrain(ctx context.Context, location string) error {
	if isStdout(location) {
		return data.Invalidf("where should the weights go? Add -o FILE, such as -o mine.weights")
	}
	if err := j.CheckOutputs(ctx, location); err != nil {
		return err
	}
	m := j.Config.Recipe()
	from, err := j.readWeights(ctx, j.Config.Model.Weights)
	if err != nil {
		return err
	}
	report, done := j.Console.Progress("pretraining")
	weights, err := forecast.Pretraining{Kind: m.Kind, From: from, Steps: m.Steps, Seed: m.Seed, Precision: m.Precision, Threads: m.Threads, Progress: report}.Run(ctx)
	if done(); err != nil {
		return j.Config.Locate(err)
	}
	if err := j.Write(ctx, location, weights.Save); err != nil {
		return err
	}
	j.Console.Notef("saved the weights in %s; name it in model.weights", files.Name(location))
	return nil
}

// WithWeights gives a model the file that its config names in model.weights, if any, and validates it.
func (j *Job) WithWeights(ctx context.Context, model forecast.Model, c config.Config) (_ forecast.Model, err error) {
	if model.Kind.Network() {
		if model.Weights, err = j.readWeights(ctx, c.Model.Weights); err != nil {
			return model, err
		}
	}
	return model, j.Config.Locate(model.Validate())
}

func (j *Job) readWeights(ctx context.Context, location config.Path) (weights *forecast.Weights, err error) {
	if location == "" {
		return nil, nil //nolint:nilnil // nil stands for the shipped weights
	}
	r, err := files.Open(ctx, string(location))
	if err == nil {
		defer r.Close()
		if weights, err = forecast.LoadWeights(r); err != nil {
			return nil, j.Config.Invalidf("model.weights", "%s: %v", files.Name(string(location)), err)
		}
	}
	if errors.Is(err, data.ErrInvalid) {
		err = j.Config.Invalidf("model.weights", "%v", err)
	}
	return weights, err
}

// sameWeights returns the job's model.weights, which must be those that the predictor started from.
func (j *Job) sameWeights(ctx context.Context, predictor *forecast.Predictor) (config.Path, error) {
	weights, err := j.readWeights(ctx, j.Config.Model.Weights)
	if err == nil && weights != nil && !predictor.StartedFrom(weights) {
		err = j.Config.Invalidf("model.weights", "the model was not trained from these weights; leave this out, or train again")
	}
	return j.Config.Model.Weights, err
}

// NoteNetwork says which network a model runs, if any.
func (j *Job) NoteNetwork(model forecast.Model) { j.noteNetworks([]eval.Candidate{{Model: model}}) }

func (j *Job) noteNetworks(candidates []eval.Candidate) {
	var said []string
	for _, c := range candidates {
		if network := c.Model.DescribeNetwork(); network != "" && c.Issued == nil && c.Fitter == nil && !slices.Contains(said, network) {
			said = append(said, network)
			j.Console.Notef("using %s", network)
		}
	}
}
