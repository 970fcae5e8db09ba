package analog

import (
	"math"

	"github.com/plume-forecast/plume/nn"
)

// smooth takes the network's jitter out of a forecast. Each lead is asked on its own, so neighbours
// differ by chance where the series gives them no reason to.
//
// A round replaces each step by ¼ of the one before, ½ of itself and ¼ of the next, which leaves a line as it
// is and quantiles in order. Later steps get more rounds, up to the most. If there may be events, three steps
// stay where the median bends by more than the least of their standard deviations.
func smooth(steps []estimate, mostRounds int, events bool) {
	const stepsPerRound = 2
	if mostRounds == 0 {
		return
	}
	values := make([][nn.Quantiles + 1]float64, len(steps))
	for i, s := range steps {
		for j, number := range append(s.values[:], s.mean) {
			values[i][j] = s.frame.Value(number)
		}
	}
	fixed := make([]bool, len(steps))
	for i := 1; i < len(steps)-1; i++ {
		sd := func(i int) float64 { return (values[i][nn.Quantiles-2] - values[i][1]) / 2.56 }
		bend := values[i-1][middle] - 2*values[i][middle] + values[i+1][middle]
		if steps[i].frame.Unit == 0 || events && math.Abs(bend) > min(sd(i-1), sd(i), sd(i+1)) {
			fixed[i-1], fixed[i], fixed[i+1] = true, true, true
		}
	}
	for round := range mostRounds {
		from := 1 + round*stepsPerRound
		if from >= len(steps)-1 {
			break
		}
		before := values[from-1]
		for i := from; i < len(steps)-1; i++ {
			own := values[i]
			for j := 0; !fixed[i] && j < len(own); j++ {
				values[i][j] += (before[j] - 2*own[j] + values[i+1][j]) / 4
			}
			before = own
		}
	}
	for i := 1; i < len(steps)-1; i++ {
		if s := &steps[i]; !fixed[i] {
			for j := range s.values {
				s.values[j] = (values[i][j] - s.frame.Origin) / s.frame.Unit
			}
			s.mean = (values[i][nn.Quantiles] - s.frame.Origin) / s.frame.Unit
		}
	}
}
