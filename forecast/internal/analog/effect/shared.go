package effect

import "gonum.org/v1/gonum/floats"

// SharedEffect returns the logarithm of the factor that an input has, at each step, on a series
// of which nothing else is known.
func (c Column) SharedEffect(x []float64) []float64 {
	logs := c.standardise(x)
	floats.Scale(c.Shared, logs)
	return logs
}

// Uses reports whether a column has any part in the effect.
func (e *Estimate) Uses(column int) bool {
	for _, t := range e.terms {
		if t.column == column {
			return true
		}
	}
	return false
}
