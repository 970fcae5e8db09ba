package report

import (
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// DetectionChart shows a series over its expected band, with the anomalies circled and a
// rule where the warm-up ends.
func DetectionChart(d anomaly.Detection) Chart {
	rows := d.Anomalies()
	c, x := Chart{Title: d.ID, Subtitle: Anomalies(len(rows))}, make([]float64, len(d.Values))
	for row := range x {
		x[row], c.X.Unit = Position(d.TimeAt(row))
	}
	marks := Line{Label: "anomaly", Color: Alarm, Style: Rings}
	for _, row := range rows {
		marks.X, marks.Y = append(marks.X, x[row]), append(marks.Y, d.Values[row])
	}
	if d.Warmup < len(x) {
		c.Bands = []Band{{Label: bandName(d.Level), X: x, Lo: d.Lo, Hi: d.Hi, Color: Tint(Color(0), 0.25)}}
		c.Lines = []Line{{Label: "expected", X: x, Y: d.Expected, Color: Color(0), Style: Thin}}
		c.Cutoffs = x[d.Warmup : d.Warmup+1]
	}
	c.Lines = append(c.Lines, Line{Label: "actual", X: x, Y: d.Values, Color: Ink, Style: Thin}, marks)
	return c
}

// Anomalies counts them in words, such as "1 anomaly".
func Anomalies(n int) string {
	if n == 1 {
		return "1 anomaly"
	}
	return Count(n) + " anomalies"
}
