package column

import (
	"math"
	"slices"
)

// CodesIn returns the index of each name among sorted categories, or NaN.
func CodesIn(categories, names []string) []float64 {
	codes := Missing(len(names))
	for i, name := range names {
		if code, ok := slices.BinarySearch(categories, name); ok {
			codes[i] = float64(code)
		}
	}
	return codes
}

// Recoded returns a copy of values in which each is replaced by the code that it indexes.
func Recoded(values, codes []float64) []float64 {
	values = slices.Clone(values)
	for i, code := range values {
		if !math.IsNaN(code) {
			values[i] = codes[int(code)]
		}
	}
	return values
}

// Missing returns n missing values.
func Missing(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}
