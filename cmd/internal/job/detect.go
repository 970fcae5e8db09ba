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

	Location string // "" is standard output
	Table    anomaly.Table
	Plot     string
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
	detector, panel, err := j.prepareDetector(ctx, d)
	if err != nil {
		return err
	}
	rows := 0
	for _, s := range panel.Series {
		rows += len(s.Values)
	}
	if err := CheckTable(d.Location, rows); err != nil && !d.Table.OnlyAnomalies {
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
	return j.Write(ctx, d.Location, func(w io.Writer) error { return d.Table.Write(w, j.formatOf(d.Location), detections) })
}

// prepareDetector returns the detector, and the series that the job shows with every row kept.
func (j *Job) prepareDetector(ctx context.Context, d Detect) (detector anomaly.Detector, panel data.Panel, err error) {
	detector = anomaly.Detector{Sensitivity: d.Sensitivity, Warmup: d.Warmup, Model: j.Config.Recipe()}
	opts := j.Options()
	if d.From != "" {
		if detector.From, opts, err = j.loadPredictor(ctx, d.From); err != nil {
			return detector, panel, err
		}
	} else if detector.Model, err = j.WithWeights(ctx, detector.Model, j.Config); err != nil {
		return detector, panel, err
	}
	detector.Frequency, detector.Gaps, opts.EveryRow = opts.Frequency, opts.Gaps, true
	if panel, _, err = j.ReadPanel(ctx, opts); err == nil {
		panel, err = j.Narrow(panel)
	}
	return detector, panel, err
}

func (j *Job) summariseDetections(detections []anomaly.Detection, sensitivity float64) {
	var anomalies, scored int
	var short []string
	for _, d := range detections {
		anomalies, scored = anomalies+len(d.Anomalies()), scored+len(d.Score)-d.Warmup
		if d.Warmup == len(d.Score) {
			short = append(short, d.ID)
		}
	}
	if len(short) > 0 {
		j.Console.Notes([]string{fmt.Sprintf("the warm-up took every row of %s, so they all score 0; give more rows or a smaller --warmup", someOf(short))})
	}
	j.Console.Notef("%s in %s rows after the warm-up; chance alone would give about %.1f",
		report.Anomalies(anomalies), report.Count(scored), sensitivity*float64(scored)/1000)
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
