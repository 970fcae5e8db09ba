package nightly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/files"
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
	if explain {
		return r.job.Write(ctx, location, issued.reasons(location))
	}
	t, err := issued.table()
	if err != nil {
		return err
	}
	return r.job.Write(ctx, location, published(location, t, issued.Published()))
}

// checkOutputs also keeps a command that holds no lock from replacing the published forecast.
func (r *Runs) checkOutputs(ctx context.Context, locations ...string) error {
	if err := job.Protect("the published forecast, which only nightly and rollback write", r.publish, locations...); err != nil {
		return err
	}
	return r.job.CheckOutputs(ctx, locations...)
}

// recallRun reads a run's forecasts, and their series as they were known then.
func (r *Runs) recallRun(ctx context.Context, run record.Run) (data.Panel, *monitor.Issued, error) {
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

// Rollback publishes a run's forecast again, and puts its model in service for a whole
// retrain period. The number 0 is the run before the one that is published.
func (r *Runs) Rollback(ctx context.Context, number int) (Summary, error) {
	if err := r.readIndex(ctx); err != nil {
		return Summary{}, err
	}
	if err := r.lock(ctx); err != nil {
		return Summary{}, err
	}
	s, err := r.load(ctx)
	if err != nil {
		return Summary{}, err
	}
	if number == 0 {
		if number = s.last.Origin() - 1; number == 0 {
			return Summary{}, data.Invalidf("the published forecast is the first; there is no run before it")
		}
	}
	target, err := r.get(ctx, number)
	if err != nil {
		return Summary{}, err
	}
	panel, issued, err := r.recallRun(ctx, target)
	if err != nil {
		return Summary{}, err
	}
	if i := s.earlier(target.Ledger); i >= 0 && s.state.Earlier[i].Resumable() {
		if err := s.resume(ctx, r.store, i); err != nil {
			return Summary{}, err
		}
	}
	s.last = rolledBack(s.last, target)
	s.last.Time = r.now
	s.state.Tried, s.state.TriedRecipe, s.state.Held = s.state.File.End, r.recipe, true
	s.restore(panel, issued, target.Forecasts.In(r.store))
	if err := r.commit(ctx, &s); err != nil {
		return Summary{}, err
	}
	r.job.Console.Notes(s.last.Notes)
	r.job.Console.Notef("run %d: publishing the forecast of run %d to %s", s.last.Run, s.last.RolledBackTo, files.Name(r.publish))
	return s.last.Summary, r.deliver(ctx, s, panel, issued.Published(), false)
}

// restore takes the ledger back to the widening of the last run's forecasts, which were made from panel.
// If no actual has come since, they are again the last from their cutoffs, and the ones to score.
func (s standing) restore(panel data.Panel, issued *monitor.Issued, source monitor.Source) {
	if s.last.Ledger != s.state.Begun {
		return
	}
	s.ledger.Restore(issued)
	if now, err := s.known.Panel.Select(issued.IDs()...); err == nil && samePanel(now, panel) {
		s.ledger.Record(s.last.Run, issued, source)
	}
}

// rolledBack returns the record of a rollback from last to target.
func rolledBack(last, target record.Run) record.Run {
	run, none := target, record.Figure(math.NaN())
	run.Summary = Summary{
		Run: last.Run + 1, AsOf: target.AsOf, Changed: true, RolledBackTo: target.Origin(), Model: target.Model, ModelAge: target.ModelAge,
		Series: target.Series, SetAside: target.SetAside, New: []string{}, Ended: []string{}, Stale: target.Stale, Rule: target.Rule,
		MASE: none, Bands: slices.Clone(target.Bands), Anomalies: []record.Anomaly{}, Notes: []string{},
		Concerns: []string{fmt.Sprintf("The forecast was rolled back to that of run %d; plume nightly brings it up to date.", target.Origin())},
	}
	run.ConfigChanged = false
	conclude(&run.Summary)
	for i := range run.Bands {
		run.Bands[i].Coverage, run.Bands[i].FixedCoverage = none, none
	}
	if target.Predictor.Inputs != last.Predictor.Inputs {
		run.Notes = append(run.Notes, "that model has other inputs or another horizon; put its config back too, or the next run will replace it")
	}
	return run
}
