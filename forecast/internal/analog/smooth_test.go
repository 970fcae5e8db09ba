package analog

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
)

func TestSmoothingKeepsALineAndAnEventButNoJitter(t *testing.T) {
	const event = 30
	truth := func(step int) float64 {
		if step == event {
			return 500
		}
		return 100 + 2*float64(step)
	}
	steps := make([]estimate, 60)
	for i := range steps {
		steps[i].frame = example.Frame{Origin: truth(i) + float64(1-2*(i%2)), Unit: 10}
		for j := range steps[i].values {
			steps[i].values[j] = float64(j-middle) / 3
		}
	}
	smooth(steps, 24, true)
	for i, s := range steps {
		// The jitter is 1, and stays at the ends and beside the event.
		most := 0.5
		if i < 2 || i > len(steps)-6 || i > event-6 && i < event+6 {
			most = 1.001
		}
		if miss := s.frame.Value(s.mean) - truth(i); math.Abs(miss) > most || math.Abs(s.values[0]-s.values[middle]+5.0/3) > 1e-9 {
			t.Errorf("step %d misses by %.2f, with the quantiles %v", i, miss, s.values)
		}
	}
}
