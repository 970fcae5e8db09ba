// Package nullable writes as null the numbers that JSON lacks.
package nullable

import (
	"encoding/json"
	"math"
)

// Floats is a list whose NaNs and infinities are null in JSON. A null is read back as NaN.
type Floats []float64

// Finite returns a pointer to x, or nil if it is NaN or infinite.
func Finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// Lists returns each of the lists as [Floats].
func Lists(lists [][]float64) (all []Floats) {
	for _, list := range lists {
		all = append(all, list)
	}
	return all
}

// MarshalJSON implements [json.Marshaler].
func (f Floats) MarshalJSON() ([]byte, error) {
	var numbers []*float64
	for _, x := range f {
		numbers = append(numbers, Finite(x))
	}
	return json.Marshal(numbers)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Floats) UnmarshalJSON(text []byte) error {
	var numbers []*float64
	err := json.Unmarshal(text, &numbers)
	*f = nil
	for _, x := range numbers {
		if x == nil {
			x = new(math.NaN())
		}
		*f = append(*f, *x)
	}
	return err
}
