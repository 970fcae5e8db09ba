package nightly

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
)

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
	r.job.Console.Notef("run %d: publishing the forecast of run %d to %s", s.last.Run, s.last.RolledBackTo, r.publishedAt())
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
