package window

import (
	"cmp"
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
)

const maxDeviations = 6 // standardised covariates are clipped here

// A column is one covariate of one series: standardised numbers or category codes, NaN where missing.
type column struct {
	width  int
	coded  bool
	values []float32
}

// readColumn returns so many steps of the covariate. Numbers are standardised by the series' own
// first known steps, since a price or a count of visits differs in size between series.
func readColumn(src covariate.Source, s data.Series, known, steps int) column {
	values := src.Values(s)
	var own arith.Moments
	for _, value := range values[:min(known, len(values))] {
		own.Add(value)
	}
	mean, sd := src.Mean, cmp.Or(src.SD, math.Abs(src.Mean), 1)
	if own.Count > 1 {
		mean, sd = own.Mean, cmp.Or(own.SD(), sd)
	}
	c := column{width: src.Width(), coded: src.Categories != nil, values: make([]float32, steps)}
	for step := range c.values {
		switch {
		case step >= len(values) || math.IsNaN(values[step]):
			c.values[step] = float32(math.NaN())
		case c.coded:
			c.values[step] = float32(src.Code(values[step]))
		default:
			c.values[step] = float32((values[step] - mean) / sd)
		}
	}
	return c
}

// put writes the patch that starts at a step, and returns the rest of dst.
func (c column) put(dst []float32, start, patch int) []float32 {
	size := c.width * patch
	clear(dst[:size+1])
	for step := max(start, 0); step < min(start+patch, len(c.values)); step++ {
		value := c.values[step]
		if arith.IsNaN(value) {
			continue
		}
		dst[size] += 1 / float32(patch)
		if !c.coded {
			dst[step-start] = arith.Clip(value, maxDeviations)
		} else if value >= 0 {
			dst[(step-start)*c.width+int(value)] = 1
		}
	}
	return dst[size+1:]
}
