package nightly

import (
	"cmp"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

const (
	worstListed = 100
	drawn       = 6
)

// morningOf gathers the report of the last run, whose panel and publication are given.
func (r *Runs) morningOf(s standing, panel data.Panel, p publication) report.Morning {
	forecasts := p.forecasts
	nights := s.ledger.Nights[min(len(s.ledger.Nights), 1):] // the first has no scores
	m := report.Morning{
		Source: s.last.Source, Version: s.last.Version, Now: r.now, Run: s.last,
		Recent: s.ledger.Latest(recentNights), RecentNights: min(recentNights, len(nights)), Nights: nights,
		AnomalyFans: anomalyFans(s.last.Anomalies, panel), Worst: worstOf(s.ledger, forecasts),
	}
	m.Run.Summary, m.Viewer = r.summaryNow(s), report.ViewerOf(p.hierarchy, slices.Concat(forecasts, p.sums()))
	var worst, first []string
	for _, a := range m.Worst {
		worst = append(worst, a.ID)
	}
	for _, f := range forecasts[:min(len(forecasts), drawn)] {
		first = append(first, f.ID)
	}
	if len(worst) == 0 {
		worst = first
	}
	m.Fans = fansOf(worst, panel, forecasts)
	var named []string
	for _, remark := range m.Run.LookAt {
		if !slices.ContainsFunc(m.Run.Anomalies, func(a record.Anomaly) bool { return a.ID == remark.ID }) {
			named = append(named, remark.ID)
		}
	}
	m.LookAtFans = fansOf(named, panel, forecasts)
	return m
}

// fansOf draws the first few of the series that have a forecast.
func fansOf(ids []string, panel data.Panel, forecasts []forecast.Forecast) (fans []chart.Fan) {
	series := panel.ByID()
	for _, id := range ids {
		if i := slices.IndexFunc(forecasts, func(f forecast.Forecast) bool { return f.ID == id }); i >= 0 {
			if fans = append(fans, chart.NewFan(*series[id], forecasts[i])); len(fans) == drawn {
				break
			}
		}
	}
	return fans
}

// worstOf ranks the published series by their recent error.
func worstOf(ledger *monitor.Ledger, forecasts []forecast.Forecast) (worst []*monitor.Account) {
	for _, f := range forecasts {
		if a := ledger.Account(f.ID); a != nil && !math.IsNaN(a.Recent.MASE()) {
			worst = append(worst, a)
		}
	}
	slices.SortFunc(worst, func(a, b *monitor.Account) int {
		return cmp.Or(cmp.Compare(b.Recent.MASE(), a.Recent.MASE()), cmp.Compare(a.ID, b.ID))
	})
	return worst[:min(len(worst), worstListed)]
}
