package report

import (
	"fmt"
	"math"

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
func (r Regression) Chart() Chart {
	mean := Line{Label: "mean", X: r.Grid, Color: Color(0)}
	band := Band{Label: "± 1 sd", X: r.Grid, Color: Tint(Color(0), 0.2)}
	for _, x := range r.Grid {
		m, variance := r.Posterior.At(x)
		sd := math.Sqrt(variance)
		mean.Y, band.Lo, band.Hi = append(mean.Y, m), append(band.Lo, m-sd), append(band.Hi, m+sd)
	}
	c := Chart{
		Title:    plural(len(r.X), "point", "points"),
		Subtitle: fmt.Sprintf("degree %d, noise sd %.3g", r.Posterior.Degree(), math.Sqrt(r.Posterior.NoiseVariance())),
		Bands:    []Band{band},
	}
	for _, curve := range r.Curves {
		c.Lines = append(c.Lines, Line{Label: "drawn from the posterior", X: r.Grid, Y: curve, Color: Tint(Color(1), 0.8), Style: Thin})
	}
	c.Lines = append(c.Lines, Line{Label: "points", X: r.X, Y: r.Y, Color: Ink, Style: Dots}, mean)
	return c
}
