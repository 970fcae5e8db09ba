package nightly

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const (
	worstListed = 100
	worstDrawn  = 6
)

// morningOf gathers the report of the last run, whose panel and forecasts are given.
func morningOf(s standing, panel data.Panel, forecasts []forecast.Forecast) report.Morning {
	run, book := s.last, s.ledger
	m := report.Morning{
		Source: run.Source, Version: run.Version, Config: run.Config, Run: run.Run, AsOf: run.AsOf,
		Series: run.Series, Model: run.Model, ModelAge: run.ModelAge, Levels: book.Levels,
		Recent: liveOf(book.Latest(recentNights)), RecentNights: min(recentNights, len(book.Nights)-1),
		Changes: run.changes(), Notes: run.Notes, SetAside: run.SetAside, New: run.New, Ended: run.Ended, Stale: run.Stale,
		Rejected: run.Trained && !run.Promoted,
	}
	if n := len(run.Bands); n > 0 {
		m.Widening = float64(run.Bands[n-1].Widening)
	}
	for _, night := range book.Nights[1:] {
		m.Nights = append(m.Nights, report.LiveNight{AsOf: night.AsOf, Live: liveOf(night.Tally)})
	}
	m.Anomalies, m.AnomalyFans = run.Anomalies, anomalyFans(run.Anomalies, panel)
	m.Worst = worstOf(book, forecasts)
	drawn := slices.Clone(forecasts[:min(len(forecasts), worstDrawn)])
	if len(m.Worst) > 0 {
		drawn = drawn[:0]
		for _, worst := range m.Worst[:min(len(m.Worst), worstDrawn)] {
			drawn = append(drawn, forecasts[slices.IndexFunc(forecasts, func(f forecast.Forecast) bool { return f.ID == worst.ID })])
		}
	}
	for _, f := range drawn {
		i := slices.IndexFunc(panel.Series, func(s data.Series) bool { return s.ID == f.ID })
		m.Fans = append(m.Fans, chart.NewFan(panel.Series[i], f))
	}
	return m
}

func liveOf(t ledger.Tally) report.Live {
	live := report.Live{Scores: int(math.Round(t.Scores)), MASE: t.MASE()}
	for level := range t.Misses {
		live.Coverage, live.FixedCoverage = append(live.Coverage, t.Coverage(level)), append(live.FixedCoverage, t.FixedCoverage(level))
	}
	return live
}

// worstOf ranks the published series by their recent error.
func worstOf(book *ledger.Ledger, forecasts []forecast.Forecast) (worst []report.LiveSeries) {
	var scored []*ledger.Account
	for _, f := range forecasts {
		if a := book.Account(f.ID); a != nil && !math.IsNaN(a.Recent.MASE()) {
			scored = append(scored, a)
		}
	}
	slices.SortFunc(scored, func(a, b *ledger.Account) int {
		return cmp.Or(cmp.Compare(b.Recent.MASE(), a.Recent.MASE()), cmp.Compare(a.ID, b.ID))
	})
	for _, a := range scored[:min(len(scored), worstListed)] {
		worst = append(worst, report.LiveSeries{ID: a.ID, Live: liveOf(a.Recent)})
	}
	return worst
}

// changes says in sentences what a run changed.
func (s Summary) changes() (sentences []string) {
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch t := s.Training; {
	case s.RolledBackTo > 0:
		add("Rolled back to the forecast and the model of run %d.", s.RolledBackTo)
		return sentences
	case t == nil:
		add("The model of run %d served again, without training.", s.Model)
	case s.Promoted:
		add("Trained, since %s. Promoted: %s.", t.Why, t.Verdict)
	default:
		add("Trained, since %s. Not promoted: %s.", t.Why, t.Verdict)
	}
	if s.Arrived+s.Revised > 0 {
		add("Actuals: %s arrived, %s revised. Steps of earlier forecasts scored: %s.", report.Count(s.Arrived), report.Count(s.Revised), report.Count(s.Scored))
	}
	return sentences
}
