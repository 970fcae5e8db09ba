package nightly

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

const (
	mostLookedAt = 100 // series that a summary names
	mostMoves    = 3
	stoppedSteps = 28 // for which a series that has stopped stays a concern
	oldModel     = 4  // times nightly.retrain
)

// compareForecasts records how tonight's forecasts differ from those that they replace.
func (n *night) compareForecasts(ctx context.Context, forecasts []forecast.Forecast) error {
	if n.first() || n.last.Ledger != n.state.Begun {
		return nil
	}
	last, err := n.last.Forecasts.Get(ctx, n.store)
	if err != nil {
		return err
	}
	if n.changes = monitor.Changes(last.Published(), forecasts); len(n.changes) == 0 {
		return nil
	}
	total := totalOf(n.changes)
	change := &record.Change{Series: len(n.changes), Was: record.Figure(total.Was), Is: record.Figure(total.Is), Most: []record.Move{}}
	for i, c := range n.changes {
		if steps := float64(c.Steps); i < mostMoves && c.Distance > 0 {
			change.Most = append(change.Most, record.Move{ID: c.ID, Was: record.Figure(c.Was / steps), Is: record.Figure(c.Is / steps)})
		}
	}
	n.record.Change = change
	return nil
}

func totalOf(changes []monitor.Change) (total monitor.Change) {
	for _, c := range changes {
		total.Was, total.Is, total.Lo, total.Hi = total.Was+c.Was, total.Is+c.Is, total.Lo+c.Lo, total.Hi+c.Hi
	}
	return total
}

// assess records what needs a person tonight. It comes before the state becomes tonight's.
func (n *night) assess() {
	r := &n.record
	add := func(is bool, format string, args ...any) {
		if is {
			r.Concerns = append(r.Concerns, fmt.Sprintf(format, args...))
		}
	}
	add(n.reading.Unfinished, "The last step, %s, was masked as unfinished: most series collapse at it.", r.AsOf)
	if was, is := n.known.Panel.Frequency, n.panel.Frequency; len(n.known.Panel.Series) > 0 && !was.SameStep(is) {
		add(true, "The calendar is now %s, and was %s.", is.Describe(), was.Describe())
	}
	if n.leap != nil && !n.first() {
		add(true, "No series has a value in the %d steps before %s.", n.leap.Steps, n.leap.To)
	}
	add(n.force && len(n.audit.found) > 0, "--force accepted another history for %s series.", report.Count(len(n.audit.found)))
	if left, scored := n.outcome.LeftBands(); 4*left >= 3*scored && left > 0 && (left >= 3 || len(r.Anomalies) > 0) {
		add(true, "%s of %s series left their bands.", report.Count(left), report.Count(scored))
	}
	extreme := monitor.Extremes(n.known.Panel, n.panel)
	for _, e := range extreme {
		r.LookAt = append(r.LookAt, record.Remark{ID: e.ID, Reason: fmt.Sprintf("%s at %s is far beyond any earlier value", report.Actual(e.Value), e.At)})
	}
	add(len(extreme) > 0, "%s series had a value far beyond any earlier one.", report.Count(len(extreme)))
	n.findSwings()
	n.findStopped()

	rejected := r.Predictor.Recipe != n.settings.recipe
	add(rejected, "The model in the config has not passed the gate, and %s serves instead.", servingOf(r.Summary))
	add(!rejected && r.Rule != "" && n.last.Rule == "", "No model beat %s, so that rule is published.", r.Rule)
	add(!rejected && n.state.Rejected && r.ModelAge > oldModel*n.retrain, "No challenger has passed the gate for %d steps.", r.ModelAge)
	if level := r.Bands[len(r.Bands)-1].Level; n.ledger.Undercovers(level, recentNights) {
		add(true, "The %v%% band has held only %s of recent actuals.", level, report.Percent(n.ledger.Latest(recentNights).Band(level).Coverage()))
	}
	conclude(&r.Summary)
}

func servingOf(s Summary) string {
	if s.Rule != "" {
		return "the simple rule of " + s.Rule
	}
	return fmt.Sprintf("the older model of run %d", s.Model)
}

// findSwings names the series whose forecasts moved severalfold. A lumpy seller's often
// does, and so counts only on a night when the total does too.
func (n *night) findSwings() {
	r, total, swung := &n.record, totalOf(n.changes), 0
	for _, c := range n.changes {
		if steps := float64(c.Steps); c.Severalfold() && (c.Firm() || total.Severalfold()) {
			swung++
			r.LookAt = append(r.LookAt, record.Remark{ID: c.ID, Reason: fmt.Sprintf("its forecast went from %s to %s a step", report.Number(c.Was/steps), report.Number(c.Is/steps))})
		}
	}
	if swung > 0 {
		r.Concerns = append(r.Concerns, fmt.Sprintf("The forecast of %s series moved threefold or more.", report.Count(swung)))
	}
}

// findStopped names the series that have lately stopped, or that have only now become stale.
func (n *night) findStopped() {
	r, served, already := &n.record, idsOf(n.served), map[string]bool{}
	if len(n.known.Panel.Series) == 0 {
		return
	}
	for _, old := range n.last.Stopped {
		already[old.ID] = true
	}
	stale, arrived := setOf(without(r.Stale, slices.Concat(n.last.Stale, r.New, n.state.File.Unread))), n.stepsSince(n.state.File.End)
	for _, stop := range n.activity.Stopped(n.known.Panel) {
		if served[stop.ID] && stop.Excess < max(stoppedSteps, arrived) && (arrived > 0 || already[stop.ID]) {
			reason := "no value since %s, while other series have had %d more"
			if stop.Zeros {
				reason = "nothing but 0 since %s, for %d steps, though it was hardly ever 0 before"
			}
			r.Stopped = append(r.Stopped, record.Remark{ID: stop.ID, Reason: fmt.Sprintf(reason, stop.Last, stop.Steps)})
			delete(stale, stop.ID)
		}
	}
	for _, id := range r.Stale {
		if stale[id] && n.reading.Options.Gaps != data.GapsZero { // a slow seller is often stale for a while
			r.Stopped = append(r.Stopped, record.Remark{ID: id, Reason: "it stopped long before the rest"})
		}
	}
}

// conclude adds the concerns that a summary's lists of series raise, and sets its status.
func conclude(s *Summary) {
	var gone []record.Remark
	for _, id := range s.Ended {
		gone = append(gone, record.Remark{ID: id, Reason: "it is gone from the file"})
	}
	var concerns []string
	for i, remarks := range [][]record.Remark{s.SetAside, gone, s.Stopped} {
		if len(remarks) > 0 {
			concerns = append(concerns, fmt.Sprintf("%s series %s.", report.Count(len(remarks)), []string{"had to be set aside", "vanished from the file", "stopped"}[i]))
		}
	}
	s.Concerns, s.LookAt = append(concerns, s.Concerns...), slices.Concat(s.SetAside, gone, s.Stopped, s.LookAt)
	for _, a := range s.Anomalies {
		s.LookAt = append(s.LookAt, record.Remark{ID: a.ID, Reason: fmt.Sprintf("%s at %s is unusual, where %s to %s was expected",
			report.Actual(a.Actual), a.Time, report.Actual(a.Lo), report.Actual(a.Hi))})
	}
	named := map[string]bool{}
	s.LookAt = slices.DeleteFunc(s.LookAt, func(r record.Remark) bool {
		again := named[r.ID]
		named[r.ID] = true
		return again || len(named) > mostLookedAt
	})
	if s.Status = record.Healthy; len(s.Concerns) > 0 {
		s.Status = record.NeedsALook
	}
}

// summaryNow returns the last run's summary, with what the passing of time adds to it.
func (r *Runs) summaryNow(s standing) Summary {
	summary := s.last.Summary
	if summary.Status == "" {
		conclude(&summary)
	}
	if file := s.state.File; !file.Reached.IsZero() && r.now.Sub(file.Reached).Hours() > 1.5*s.usualWait().Hours() {
		summary.Status = record.NeedsALook
		summary.Concerns = append(slices.Clip(summary.Concerns), fmt.Sprintf("The data has ended at %s since %s; the export may have stopped.", file.End, report.Clock(file.Reached)))
	}
	return summary
}

// usualWait returns how long new data may take: a day, the next step, or the longest of the latest deliveries.
func (s standing) usualWait() time.Duration {
	const deliveries = 7
	wait := 24 * time.Hour
	later, dated := clockOf(s.lastPanel()).At(1).Calendar()
	if !dated {
		return math.MaxInt64 // step numbers say nothing of time
	}
	for _, night := range slices.Backward(s.ledger.Nights[max(len(s.ledger.Nights)-deliveries, 0):]) {
		earlier, _ := night.AsOf.Calendar()
		wait, later = max(wait, later.Sub(earlier)), earlier
	}
	return wait
}
