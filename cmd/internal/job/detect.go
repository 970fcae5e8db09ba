package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// Detect says how anomalies are found, and where they go.
type Detect struct {
	Sensitivity float64
	Warmup      int
	From        string // the location of a saved model, if any

	Location      string // "" is standard output
	OnlyAnomalies bool   // leave out the other rows
	Incidents     bool   // write when each starts and ends, in place of the rows
	Plot          string
}

// Detect scores each row of the job's data, and writes out.
func (j *Job) Detect(ctx context.Context, d Detect) error {
	err := cmp.Or(CheckTable(d.Location, 0), checkPlot(d.Plot, j.Series), Protect("the model", d.From, d.Location, d.Plot))
	if err != nil {
		return err
	}
	if err := j.CheckOutputs(ctx, d.Location, d.Plot); err != nil {
		return err
	}
	detector, opts, err := j.prepareDetector(ctx, d)
	if err != nil {
		return err
	}
	panel, _, err := j.ReadPanel(ctx, opts)
	if err == nil {
		panel, err = j.Narrow(panel)
	}
	if err != nil {
		return err
	}
	rows := 0
	for _, s := range panel.Series {
		rows += len(s.Values)
	}
	if err := CheckTable(d.Location, rows); err != nil && !d.OnlyAnomalies && !d.Incidents {
		return err
	}
	progress, done := j.Console.Progress("detecting")
	detector.Model.Progress = progress
	detections, err := detector.Detect(ctx, panel)
	done()
	if err != nil {
		return j.Config.Locate(err)
	}
	j.summariseDetections(detections, d.Sensitivity)
	if err := j.plotDetections(ctx, d.Plot, detections); err != nil {
		return err
	}
	return j.Write(ctx, d.Location, func(w io.Writer) error { return d.openTable(w, j.formatOf(d.Location)).writeAll(detections) })
}

// prepareDetector returns the detector, and how to read its data with every row kept.
func (j *Job) prepareDetector(ctx context.Context, d Detect) (detector anomaly.Detector, opts data.Options, err error) {
	detector, opts = anomaly.Detector{Sensitivity: d.Sensitivity, Warmup: d.Warmup, Model: j.Config.Recipe()}, j.Options()
	if d.From != "" {
		if detector.From, opts, err = j.loadPredictor(ctx, d.From); err != nil {
			return detector, opts, err
		}
	} else if detector.Model, err = j.WithWeights(ctx, detector.Model, j.Config); err != nil {
		return detector, opts, err
	}
	detector.Frequency, detector.Gaps, opts.EveryRow = opts.Frequency, opts.Gaps, true
	return detector, opts, nil
}

func (j *Job) summariseDetections(detections []anomaly.Detection, sensitivity float64) {
	var all detectionTally
	var short, counters []string
	for _, d := range detections {
		if d.Counter {
			counters = append(counters, d.ID)
		}
		if all.add(d); d.Warmup == len(d.Score) {
			short = append(short, d.ID)
		}
	}
	j.noteDetections(all, short, counters, sensitivity)
}

// A detectionTally counts the rows after the warm-up, and the anomalies among them.
type detectionTally struct{ scored, anomalies int }

func (t *detectionTally) add(d anomaly.Detection) {
	t.scored, t.anomalies = t.scored+len(d.Score)-d.Warmup, t.anomalies+len(d.Anomalies())
}

// noteDetections sums up a run. The short series are those that never left their warm-up.
func (j *Job) noteDetections(t detectionTally, short, counters []string, sensitivity float64) {
	if len(counters) > 0 {
		j.Console.Notef("note: counters are judged by their rates: %s; data.cumulative says whether a series is one", someOf(counters))
	}
	if len(short) > 0 {
		j.Console.Notes([]string{fmt.Sprintf("the warm-up took every row of %s, so they all score 0; give more rows or a smaller --warmup", someOf(short))})
	}
	j.Console.Notef("%s in %s rows after the warm-up; chance alone would give about %.1f",
		report.Anomalies(t.anomalies), report.Count(t.scored), sensitivity*float64(t.scored)/1000)
}

// plotDetections draws the chosen series, or those with most anomalies.
func (j *Job) plotDetections(ctx context.Context, location string, detections []anomaly.Detection) error {
	if location == "" {
		return nil
	}
	if len(j.Series) == 0 && len(detections) > seriesPlotted {
		j.Console.Notef("note: the plot shows the %d of %d series with most anomalies; choose others with --series", seriesPlotted, len(detections))
		counts := make(map[string]int, len(detections))
		for _, d := range detections {
			counts[d.ID] = len(d.Anomalies())
		}
		detections = slices.SortedStableFunc(slices.Values(detections), func(a, b anomaly.Detection) int {
			return counts[b.ID] - counts[a.ID]
		})[:seriesPlotted]
	}
	var figure chart.Figure
	for _, d := range detections {
		figure.Charts = append(figure.Charts, report.DetectionChart(d))
	}
	return j.WritePlot(ctx, location, figure)
}
