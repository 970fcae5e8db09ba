package nightly

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/forecast"
)

const (
	mostLookedAt = 100 // series that a summary names
	mostMoves    = 3
	oldModel     = 4 // times nightly.retrain
)

// changeOf says how forecasts differ from those that they replace, or is nil if they share no step.
func changeOf(before, now []forecast.Forecast) *record.Change {
	changes := check.Changes(before, now)
	if len(changes) == 0 {
		return nil
	}
	change := &record.Change{Series: len(changes), Most: []record.Move{}}
	for _, c := range changes {
		change.Was, change.Is = change.Was+record.Figure(c.Was), change.Is+record.Figure(c.Is)
		if steps := float64(c.Steps); len(change.Most) < mostMoves && c.Was != c.Is {
			change.Most = append(change.Most, record.Move{ID: c.ID, Was: record.Figure(c.Was / steps), Is: record.Figure(c.Is / steps)})
		}
	}
	return change
}

// assess records what needs a person tonight. It comes before the state becomes tonight's.
func (n *night) assess() {
	r := &n.record
	add := func(is bool, format string, args ...any) {
		if is {
			r.Concerns = append(r.Concerns, fmt.Sprintf(format, args...))
		}
	}
	stopped := n.findStopped()
	add(stopped > 0 && n.state.File.Series > 0, "%s series stopped.", report.Count(stopped))
	add(n.reading.Unfinished, "The last step, %s, was masked as unfinished: most series collapse at it.", r.AsOf)
	if was, is := n.known.Panel.Frequency, n.panel.Frequency; len(n.known.Panel.Series) > 0 && !was.SameStep(is) {
		add(true, "The calendar is now %s, and was %s.", is.Describe(), was.Describe())
	}
	if n.gap != nil && (!n.first() || !n.gap.Ends) {
		add(true, "No series has a value other than 0 in the %d steps after %s.", n.gap.Steps, n.gap.After)
	}
	add(n.force && len(n.verdict.Rewritten) > 0, "--force accepted another history for %s series.", report.Count(len(n.verdict.Rewritten)))
	r.Concerns, r.LookAt, r.Notes = append(r.Concerns, n.verdict.Concerns...), n.verdict.LookAt, append(r.Notes, n.verdict.Notes...)
	if left, scored := n.outcome.LeftBands(); 4*left >= 3*scored && left > 0 && (left >= 3 || len(r.Anomalies) > 0) {
		add(true, "%s of %s series left their bands.", report.Count(left), report.Count(scored))
	}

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

// findStopped lists the series that have lately stopped or only now become stale, and counts those that are news.
func (n *night) findStopped() (news int) {
	r := &n.record
	stale := setOf(without(r.Stale, slices.Concat(n.last.Stale, r.New, n.state.File.Unread)))
	for _, s := range n.served.Series {
		if reason := check.Stopped(s, r.AsOf); reason != "" {
			r.Stopped = append(r.Stopped, record.Remark{ID: s.ID, Reason: reason})
		} else if stale[s.ID] && !n.panel.Rules.ZeroGaps { // a slow seller is often stale for a while
			r.Stopped = append(r.Stopped, record.Remark{ID: s.ID, Reason: "it stopped long before the rest"})
		}
	}
	return len(without(idsIn(r.Stopped), idsIn(n.last.Stopped)))
}

// conclude adds the concerns that a summary's lists of series raise, and sets its status.
func conclude(s *Summary) {
	var gone []record.Remark
	for _, id := range s.Ended {
		gone = append(gone, record.Remark{ID: id, Reason: "it is gone from the file"})
	}
	var concerns []string
	for i, remarks := range [][]record.Remark{s.SetAside, gone} {
		if len(remarks) > 0 {
			concerns = append(concerns, fmt.Sprintf("%s series %s.", report.Count(len(remarks)), []string{"had to be set aside", "vanished from the file"}[i]))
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
	if file := s.state.File; !file.Reached.IsZero() && file.Series > 0 && r.now.Sub(file.Reached).Hours() > 1.5*s.usualWait().Hours() {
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
