package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast"
)

// Effects returns the chart of what each driver adds to an explained forecast, stacked. The
// drivers that do most among all the forecasts of its figure have colours, and the rest share one.
func Effects(f forecast.Forecast, all []forecast.Forecast) Chart {
	const mostColours = 6
	effects := f.Explanation.Effects
	order, sizes := make([]int, len(effects)), make([]float64, len(effects))
	for i := range effects {
		order[i] = i
		for _, other := range all {
			if other.Explanation != nil {
				sizes[i] += floats.Norm(other.Explanation.Effects[i].Values, 1)
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	c := Chart{Title: f.ID, Subtitle: "what each driver adds to the baseline", Y: Axis{Include: []float64{0}}}
	x := make([]float64, len(f.Mean)+1)
	for step := range x {
		x[step], c.X.Unit = Position(f.Timeline.At(step))
	}
	width, x := 0.8*(x[len(x)-1]-x[0])/float64(len(f.Mean)), x[:len(f.Mean)]
	above, below := make([]float64, len(x)), make([]float64, len(x))
	for rank, i := range order {
		band := Band{Label: effects[i].Name, Color: Color(rank + 1), X: x, BarWidth: width}
		if rank >= mostColours {
			band.Label, band.Color = "other drivers", Muted
		}
		for step, value := range effects[i].Values {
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
