package nightly

import (
	"cmp"
	"context"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// Get reads the record of a run; 0 is the last.
func (r *Runs) Get(ctx context.Context, number int) (record.Run, error) {
	if err := r.readIndex(ctx); err != nil {
		return record.Run{}, err
	}
	return r.get(ctx, number)
}

// Replay predicts a run's forecast again from the model and the history in the store, and
// writes it to location as it was published or, to explain it, with reasons in place of bands.
func (r *Runs) Replay(ctx context.Context, number int, location string, explain bool) error {
	if err := cmp.Or(job.CheckTable(location, 0), r.checkOutputs(ctx, location)); err != nil {
		return err
	}
	run, err := r.Get(ctx, number)
	if err != nil {
		return err
	}
	panel, stored, err := r.recallRun(ctx, run)
	if err != nil {
		return err
	}
	if !run.Whole() {
		return lostPart(run, "model")
	}
	predictor, err := r.loadModel(ctx, run.Predictor, run.Prediction)
	if err == nil {
		predictor, err = predictor.With(func(m *forecast.Model) { m.Explain = explain })
	}
	if err != nil {
		return err
	}
	issued, err := issue(ctx, job.Local(r.job), predictor, panel, run.Prediction.Outputs)
	if err != nil {
		return err
	}
	if issued.Adopt(stored); !issued.Equal(stored) {
		r.job.Console.Notef("note: this differs from what run %d published, as it may on another kind of processor or another release (then %s, now %s); "+
			"plume runs show --series gives the published numbers", run.Run, run.Version, job.Version())
	}
	r.job.Identify(issued.hierarchy, run.Prediction.Outputs.Groups)
	if explain {
		return r.job.Write(ctx, location, issued.reasons(location))
	}
	t, err := issued.table()
	if err != nil {
		return err
	}
	return r.job.Write(ctx, location, publication{issued.Published(), issued.hierarchy, t, run.Prediction.Wide}.writer(location))
}

// checkOutputs also keeps a command that holds no lock from replacing the published forecast.
func (r *Runs) checkOutputs(ctx context.Context, locations ...string) error {
	const what = "the published forecast, which only nightly and rollback write"
	if r.job.Table != "" && r.publishesAs(settings{publish: locations[0], table: r.job.Table}) {
		return data.Invalidf("writing the table %s would replace %s; choose another name", r.table, what)
	}
	if err := job.Protect(what, r.publish, locations...); err != nil {
		return err
	}
	return r.job.CheckOutputs(ctx, locations...)
}

func lostPart(run record.Run, part string) error {
	return data.Invalidf("run %d lost its %s when the store was damaged; choose another run", run.Run, part)
}

// recallRun reads a run's forecasts, and their series as they were known then.
func (r *Runs) recallRun(ctx context.Context, run record.Run) (data.Panel, *monitor.Issued, error) {
	if run.Forecasts.Heads == "" || run.History.Base == "" {
		return data.Panel{}, nil, lostPart(run, "forecasts or its history")
	}
	issued, err := run.Forecasts.Get(ctx, r.store)
	if err != nil {
		return data.Panel{}, nil, err
	}
	known, err := r.store.GetHistory(ctx, run.History)
	if err != nil {
		return data.Panel{}, nil, err
	}
	panel, err := known.Panel.Select(issued.IDs()...)
	return panel, issued, err
}
