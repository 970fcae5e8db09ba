package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast"
)

// WithTrend adds an explained forecast's trend to its chart.
func WithTrend(c Chart, f forecast.Forecast) Chart {
	x, _ := positionsOf(f)
	c.Lines = append(c.Lines, Line{Label: "trend", X: x[:len(f.Mean)], Y: f.Explanation.Trend, Color: Muted, Style: Dashed})
	return c
}

// positionsOf places a forecast's steps, and the one after.
func positionsOf(f forecast.Forecast) (x []float64, axis Axis) {
	x = make([]float64, len(f.Mean)+1)
	for step := range x {
		x[step], axis.Unit = Position(f.Timeline.At(step))
	}
	return x, axis
}

func partsOf(e *forecast.Explanation) []forecast.Effect {
	return append([]forecast.Effect{{Name: "season", Values: e.Season()}}, e.Effects...)
}

// Effects returns the chart of what the season and each driver add to an explained forecast's trend,
// stacked. Those that do most among all the forecasts of its figure have colours, and the rest share one.
func Effects(f forecast.Forecast, all []forecast.Forecast) Chart {
	const mostColours = 6
	parts := partsOf(f.Explanation)
	order, sizes := make([]int, len(parts)), make([]float64, len(parts))
	for _, other := range all {
		if other.Explanation == nil {
			continue
		}
		for i, part := range partsOf(other.Explanation) {
			order[i], sizes[i] = i, sizes[i]+floats.Norm(part.Values, 1)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	x, axis := positionsOf(f)
	c := Chart{Title: f.ID, Subtitle: "what is added to the trend", X: axis, Y: Axis{Include: []float64{0}}}
	width, x := 0.8*(x[len(x)-1]-x[0])/float64(len(f.Mean)), x[:len(f.Mean)]
	above, below := make([]float64, len(x)), make([]float64, len(x))
	for rank, i := range order {
		band := Band{Label: parts[i].Name, Color: Color(rank + 1), X: x, BarWidth: width}
		if rank >= mostColours {
			band.Label, band.Color = "other drivers", Muted
		}
		for step, value := range parts[i].Values {
			edge := &above[step]
			if value < 0 {
				edge = &below[step]
			}
			band.Lo, band.Hi = append(band.Lo, *edge+min(value, 0)), append(band.Hi, *edge+max(value, 0))
			*edge += value
		}
		c.Bands = append(c.Bands, band)
	}
	return c
}
