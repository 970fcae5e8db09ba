package cluster

import (
	"context"
	"errors"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Forecast is the [job.Forecaster] that works on the cluster.
func (c *Client) Forecast(ctx context.Context, j *job.Job, model forecast.Model, panel data.Panel) ([]forecast.Forecast, error) {
	if err := c.prepare(ctx, j); err != nil {
		return nil, err
	}
	narrow, err := j.Narrow(panel)
	if err != nil {
		return nil, err
	}
	results, err := c.run(ctx, []request{{model: model, train: &panel, ask: &narrow}})
	if err != nil {
		return nil, j.Config.Locate(err)
	}
	j.Console.Notes(results[0].predictor.Notes())
	return results[0].forecasts(), nil
}

// Backtest is the [job.Backtester] that works on the cluster.
func (c *Client) Backtest(ctx context.Context, j *job.Job, b eval.Backtest, panel data.Panel) (*eval.Result, error) {
	if err := c.prepare(ctx, j); err != nil {
		return nil, err
	}
	plan, err := b.Plan(panel)
	if err != nil {
		return nil, err
	}
	requests, err := requestsOf(plan)
	if err != nil {
		return nil, err
	}
	results, err := c.run(ctx, requests)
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

// An engine trains and predicts for a nightly run, with a job for each.
type engine struct {
	*Client
	job *job.Job
}

func (e engine) Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error) {
	results, err := e.run(ctx, []request{{model: model, train: &panel}})
	if err != nil {
		return nil, e.job.Config.Locate(err)
	}
	e.console.Notes(results[0].predictor.Notes())
	return results[0].predictor, nil
}

func (e engine) Predict(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	results, err := e.run(ctx, []request{{predictor: predictor, ask: &panel}})
	if err != nil {
		return nil, err
	}
	return results[0].forecasts(), nil
}
