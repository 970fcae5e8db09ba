package cluster

import (
	"context"
	"errors"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Engine returns the engine that has workers do a job's heavy work, as one cluster job for each call.
func (c *Client) Engine(j *job.Job) job.Engine { return engine{c, j} }

type engine struct {
	client *Client
	job    *job.Job
}

// run connects, the first time, and has the workers answer requests.
func (e engine) run(ctx context.Context, requests ...request) ([]result, error) {
	if e.client.temporal == nil {
		if err := e.client.prepare(ctx, e.job); err != nil {
			return nil, err
		}
	}
	return e.client.run(ctx, requests)
}

func (e engine) train(ctx context.Context, r request) (result, error) {
	results, err := e.run(ctx, r)
	if err != nil {
		return result{}, e.job.Config.Locate(err)
	}
	e.job.Console.Notes(results[0].predictor.Notes())
	return results[0], nil
}

func (e engine) Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error) {
	r, err := e.train(ctx, request{model: model, train: &panel})
	return r.predictor, err
}

func (e engine) Predict(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	if err := predictor.Model().CheckMemory(len(panel.Series)); err != nil {
		return nil, err
	}
	results, err := e.run(ctx, request{model: forecast.Model{Explain: predictor.Model().Explain}, predictor: predictor, ask: &panel})
	if err != nil {
		return nil, err
	}
	return results[0].forecasts(), nil
}

// Forecast holds all the forecasts, since another client of the same job may remove its shards.
func (e engine) Forecast(ctx context.Context, model forecast.Model, train, past data.Panel) (job.Forecasts, error) {
	if err := model.CheckMemory(len(past.Series)); err != nil {
		return nil, err
	}
	r, err := e.train(ctx, request{model: model, train: &train, ask: &past})
	return func(yield func(forecast.Forecast, error) bool) {
		for _, answer := range r.answers {
			if !yield(answer.Forecast, nil) {
				return
			}
		}
	}, err
}

func (e engine) Backtest(ctx context.Context, b eval.Backtest, panel data.Panel) (*eval.Result, error) {
	plan, err := b.Plan(panel)
	if err != nil {
		return nil, err
	}
	requests, err := requestsOf(plan)
	if err != nil {
		return nil, err
	}
	results, err := e.run(ctx, requests...)
	if failed, ok := errors.AsType[*failure](err); ok && failed.Fit >= 0 {
		return nil, plan.Blame(failed.Fit, err)
	} else if err != nil {
		return nil, err
	}
	outcomes := make([]eval.Outcome, len(results))
	for fit, r := range results {
		outcomes[fit] = plan.Outcome(fit, r.predictor, r.answers)
	}
	return plan.Score(ctx, outcomes)
}

// requestsOf returns a request for each fit. Fits that differ only in their model share their panels.
func requestsOf(plan *eval.Plan) ([]request, error) {
	requests, cuts := make([]request, len(plan.Fits)), map[eval.Fit]request{}
	for i, cut := range plan.Fits {
		cut.Model = 0
		if _, ok := cuts[cut]; !ok {
			question, err := plan.Question(i)
			if err != nil {
				return nil, err
			}
			cuts[cut] = request{train: new(plan.Training(i)), ask: &question}
		}
		requests[i] = cuts[cut]
		requests[i].model = plan.Model(i)
	}
	return requests, nil
}
