package covariate_test

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/covariate"
)

func TestAGuessSuitsItsCovariate(t *testing.T) {
	const known, horizon, day = 240, 30, 24
	for name, value := range map[string]func(step int) float64{
		"the hour's temperature": func(step int) float64 { return float64(step % day) },
		"the latest price":       func(step int) float64 { return float64(step / 100) },
		"no promotion":           func(step int) float64 { return float64(step % 80 / 79) },
	} {
		values := make([]float64, known+horizon)
		for step := range values {
			if values[step] = value(step); step >= known {
				values[step] = math.NaN()
			}
		}
		errors := covariate.Guesser{Values: values, Known: known, Season: day}.Fill(func(step int) bool { return step != known+3 })
		for i, got := range values[known:] {
			if skipped := i == 3; skipped != math.IsNaN(got) || skipped != (errors[i] == 0) || !skipped && got != value(known+i) {
				t.Errorf("%s: step %d is %v ± %v", name, i, got, errors[i])
			}
		}
	}
}
