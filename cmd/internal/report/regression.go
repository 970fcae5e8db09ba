package report

import (
	"fmt"
	"math"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/forecast/baseline"
)

// A Regression shows a fitted polynomial among its points.
type Regression struct {
	X, Y      []float64
	Posterior *baseline.Posterior
	Grid      []float64   // where to draw the curves
	Curves    [][]float64 // drawn from the posterior, [curve][grid]
}

// Chart lays the regression out.
func (r Regression) Chart() chart.Chart {
	mean := chart.Line{Label: "mean", X: r.Grid, Color: chart.Color(0)}
	band := chart.Band{Label: "± 1 sd", X: r.Grid, Color: chart.Tint(chart.Color(0), 0.2)}
	for _, x := range r.Grid {
		m, variance := r.Posterior.At(x)
		sd := math.Sqrt(variance)
		mean.Y, band.Lo, band.Hi = append(mean.Y, m), append(band.Lo, m-sd), append(band.Hi, m+sd)
	}
	c := chart.Chart{
		Title:    plural(len(r.X), "point", "points"),
		Subtitle: fmt.Sprintf("degree %d, noise sd %.3g", r.Posterior.Degree(), math.Sqrt(r.Posterior.NoiseVariance())),
		Bands:    []chart.Band{band},
	}
	for _, curve := range r.Curves {
		c.Lines = append(c.Lines, chart.Line{Label: "drawn from the posterior", X: r.Grid, Y: curve, Color: chart.Tint(chart.Color(1), 0.8), Style: chart.Thin})
	}
	c.Lines = append(c.Lines, chart.Line{Label: "points", X: r.X, Y: r.Y, Color: chart.Ink, Style: chart.Dots}, mean)
	return c
}
