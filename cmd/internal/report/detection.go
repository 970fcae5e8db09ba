package report

import (
	"math"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// DetectionChart shows a series over its expected band, with the anomalies circled and a
// rule where the warm-up ends.
func DetectionChart(d anomaly.Detection) chart.Chart {
	rows := d.Anomalies()
	c, x := chart.Chart{Title: d.ID, Subtitle: Anomalies(len(rows))}, make([]float64, len(d.Values))
	for row := range x {
		x[row], c.X.Unit = chart.Position(d.TimeAt(row))
	}
	marks := chart.Line{Label: "anomaly", Color: chart.Alarm, Style: chart.Rings}
	for _, row := range rows {
		for row > 0 && math.IsNaN(d.Values[row]) { // where values stopped coming, the last one is circled
			row--
		}
		marks.X, marks.Y = append(marks.X, x[row]), append(marks.Y, d.Values[row])
	}
	if d.Warmup < len(x) {
		c.Bands = []chart.Band{{Label: chart.BandName(d.Level), X: x, Lo: d.Lo, Hi: d.Hi, Color: chart.Tint(chart.Color(0), 0.25)}}
		c.Lines = []chart.Line{{Label: "expected", X: x, Y: d.Expected, Color: chart.Color(0), Style: chart.Thin}}
		c.Cutoffs = x[d.Warmup : d.Warmup+1]
	}
	c.Lines = append(c.Lines, chart.Line{Label: "actual", X: x, Y: d.Values, Color: chart.Ink, Style: chart.Thin}, marks)
	return c
}

// Anomalies counts them in words, such as "1 anomaly".
func Anomalies(n int) string {
	if n == 1 {
		return "1 anomaly"
	}
	return Count(n) + " anomalies"
}
