package nightly

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// These bounds keep a night's cost apart from the size of the panel and of its history.
const (
	mostSuspects  = 100 // series examined
	earlierErrors = 256 // that a suspect is judged against
	// Steps before a suspect that are scored too, so that an incident already open raises no new alarm.
	leadIn = 32
)

// A suspect is a series with new actuals outside their published band.
type suspect struct {
	arrivals []monitor.Arrival // those, by rising step
	distance float64           // of the furthest from its mean, in widths of its band
}

// findAnomalies records the new actuals that missed their band and that the detector, with
// last night's model, takes for the start of an incident.
func (n *night) findAnomalies(ctx context.Context, arrivals []monitor.Arrival) error {
	suspects := suspectsOf(arrivals)
	detector, err := n.detector()
	if err != nil {
		return err
	}
	found := []record.Anomaly{}
	for _, s := range suspects[:min(len(suspects), mostSuspects)] {
		if found, err = s.examine(ctx, detector, n.panel, found); err != nil {
			return err
		}
	}
	if len(suspects) > mostSuspects && 2*len(found) >= mostSuspects {
		n.notef("%d series missed their band, and only the %d furthest were examined for anomalies", len(suspects), mostSuspects)
	}
	slices.SortStableFunc(found, func(a, b record.Anomaly) int { return cmp.Compare(b.Score, a.Score) })
	n.record.Anomalies = found
	return nil
}

// detector uses last night's model, or where that has no networks, the last season.
func (n *night) detector() (d anomaly.Detector, err error) {
	d = anomaly.Detector{Sensitivity: n.job.Config.Nightly.Sensitivity, Model: forecast.Model{Kind: forecast.SeasonalNaive, Threads: n.recipe.Threads}}
	if err := d.Validate(); err != nil {
		return d, n.job.Config.Invalidf("nightly.sensitivity", "%v", err)
	}
	if n.incumbent != nil && n.incumbent.Model().Kind.Network() {
		d.From, err = n.incumbent.With(func(m *forecast.Model) { m.Passes = new(0) })
	}
	return d, err
}

// suspectsOf returns the suspects, furthest first.
func suspectsOf(arrivals []monitor.Arrival) []suspect {
	outside := slices.DeleteFunc(slices.Clone(arrivals), func(a monitor.Arrival) bool { return !a.Missed() || math.IsInf(a.Hi-a.Lo, 0) })
	slices.SortFunc(outside, func(a, b monitor.Arrival) int { return cmp.Or(a.Series-b.Series, a.Step-b.Step) })
	var suspects []suspect
	for i, a := range outside {
		if i == 0 || a.Series != outside[i-1].Series {
			suspects = append(suspects, suspect{})
		}
		s, actual := &suspects[len(suspects)-1], a.Actual
		width := a.Hi - a.Lo
		if actual == math.Trunc(actual) {
			width = max(width, 1) // else each sale of a rarely sold item would crowd the others out
		}
		s.arrivals, s.distance = append(s.arrivals, a), max(s.distance, math.Abs(actual-a.Mean)/width)
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(b.distance, a.distance) })
	return suspects
}

// examine appends the suspect's anomalies to found.
func (s suspect) examine(ctx context.Context, d anomaly.Detector, panel data.Panel, found []record.Anomaly) ([]record.Anomaly, error) {
	series, first := panel.Series[s.arrivals[0].Series], s.arrivals[0].Step
	season := cmp.Or(panel.Season, panel.Frequency.Season())
	if d.From != nil {
		season = d.From.Season()
	}
	start := max(first-max(earlierErrors+season, 3*season), 0)
	panel.Series = []data.Series{series.Between(start, s.arrivals[len(s.arrivals)-1].Step+1)}
	d.Warmup = max(first-start-leadIn, (first-start+1)/2, 1)
	detections, err := d.Detect(ctx, panel)
	if err != nil {
		return nil, err
	}
	for _, a := range s.arrivals {
		events, row := detections[0].Events, a.Step-start
		if at := slices.IndexFunc(events, func(e anomaly.Event) bool { return e.Row == row && !e.Resolved }); at >= 0 {
			found = append(found, record.Anomaly{
				ID: series.ID, Time: series.Timeline.At(a.Step), Actual: a.Actual, Expected: a.Mean, Lo: a.Lo, Hi: a.Hi,
				Score: detections[0].Score[row], Reason: string(events[at].Reason),
			})
		}
	}
	return found, nil
}

// anomalyFans draws the first few anomalies among the steps around them.
func anomalyFans(anomalies []record.Anomaly, panel data.Panel) (fans []chart.Fan) {
	const stepsDrawn = 60
	for _, a := range anomalies[:min(len(anomalies), drawn)] {
		own, err := panel.Select(a.ID)
		if err != nil {
			continue
		}
		s := own.Series[0]
		step, _ := s.Timeline.Index(a.Time)
		at := func(value float64) chart.Trace {
			return chart.Trace{Times: []data.Time{a.Time}, Values: []float64{value}}
		}
		fans = append(fans, chart.Fan{
			Title: a.ID, Subtitle: a.Time.String(), Truth: chart.TraceOf(s, step-stepsDrawn, step+stepsDrawn),
			Predictions: []chart.Prediction{{Mean: at(a.Expected)}}, MeanLabel: "expected", Marked: at(a.Actual), MarkedLabel: "anomaly",
		})
	}
	return fans
}
