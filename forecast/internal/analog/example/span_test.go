package example

import (
	"slices"
	"testing"
)

func TestOnlyAValueOutOfAllScaleAndItsRepeatsAreGaps(t *testing.T) {
	for name, c := range map[string]struct {
		then []float64
		gaps int
	}{
		"a large order":  {[]float64{400, 1}, 0},
		"a code":         {[]float64{-9999, 1}, 1},
		"a run of codes": {[]float64{65535, 65535, 65535, 1}, 3},
		"a new setting":  {slices.Repeat([]float64{5000}, 30), 16},
		"a new currency": {[]float64{1e4, 1.1e4, 0.9e4}, 1},
	} {
		values := slices.Concat(slices.Repeat([]float64{0, 1, 2}, 10), c.then)
		h := NewHistory(Series{Layout: current, Values: values}, len(values))
		if gaps := len(slices.DeleteFunc(h.observed, func(is bool) bool { return is })); gaps != c.gaps {
			t.Errorf("%s: %d gaps", name, gaps)
		}
	}
}
