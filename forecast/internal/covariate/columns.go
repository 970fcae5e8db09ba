package covariate

import (
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// Columns returns so many steps of some covariates as a regression reads them: a number, whose gaps
// hold the last value, or a flag for each category.
func Columns(sources []Source, series data.Series, steps int) (columns [][]float64) {
	for _, source := range sources {
		values := source.Values(series)
		if source.Categories == nil {
			columns = append(columns, Held(values, steps, source.Mean))
			continue
		}
		first := len(columns)
		for range source.Width() {
			columns = append(columns, make([]float64, steps))
		}
		for step, value := range values[:min(len(values), steps)] {
			if code := source.Code(value); code >= 0 {
				columns[first+code][step] = 1
			}
		}
	}
	return columns
}

// Held returns so many steps of some values, in which a gap holds the value before it, or else the
// first. If there is none, it holds the fallback.
func Held(values []float64, steps int, fallback float64) []float64 {
	values = values[:min(len(values), steps)]
	held, last := make([]float64, steps), fallback
	if i := slices.IndexFunc(values, isKnown); i >= 0 {
		last = values[i]
	}
	for step := range held {
		if step < len(values) && isKnown(values[step]) {
			last = values[step]
		}
		held[step] = last
	}
	return held
}

func isKnown(value float64) bool { return !math.IsNaN(value) }
