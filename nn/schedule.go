package nn

import "math"

// Constant returns a learning rate that never changes.
func Constant(rate float64) func(step int) float64 {
	return func(int) float64 { return rate }
}

// OneCycle returns a learning rate that rises from peak/25 to peak over the
// first 30% of steps and then falls to almost nothing, each along half a cosine.
func OneCycle(peak float64, steps int) func(step int) float64 {
	const rising = 0.3
	first := peak / 25
	last := first / 1e4
	return func(step int) float64 {
		done := min(float64(step)/float64(max(steps-1, 1)), 1)
		if done < rising {
			return ease(first, peak, done/rising)
		}
		return ease(peak, last, (done-rising)/(1-rising))
	}
}

func ease(from, to, done float64) float64 {
	return to + (from-to)*(1+math.Cos(math.Pi*done))/2
}
