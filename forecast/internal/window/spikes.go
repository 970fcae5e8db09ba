package window

import (
	"math"
	"slices"
)

const (
	spikeFactor   = 2.5 // times the size of the series' rare surprises
	lastStepDoubt = 3   // times more, for the last value
	burstFactor   = 10  // times more, for a spike of several steps
	longestBurst  = 3
	nearby        = 40 // steps on each side that show how rough the series is just there
)

// maskSpikes sets to NaN each value that leaps far beyond anything else in the series and
// does not stay there. Spikes that recur, or that a covariate may explain, are kept.
func maskSpikes(values []float64, season int, yearSteps float64, explained func(step int) bool) {
	surprises := make([]float64, len(values))
	for i, value := range values {
		surprise := math.Abs(value - before(values, i))
		if i >= season && math.Abs(value-values[i-season]) < surprise {
			surprise = math.Abs(value - values[i-season])
		}
		if !math.IsNaN(surprise) {
			surprises[i] = surprise
		}
	}
	limit := spikeFactor * largest(surprises, 4+len(values)/100)
	if limit == 0 {
		return
	}
	for i, surprise := range surprises {
		if surprise <= limit || explained(i) || yearly(surprises, i, yearSteps) {
			continue
		}
		if surprise > burstFactor*limit && maskBurst(values, i, limit) {
			continue
		}
		from, next := before(values, i), values[min(i+1, len(values)-1)]
		stays := i+1 < len(values) && math.Abs(next-values[i]) < math.Abs(next-from)
		returned := math.Abs(values[i]-from) <= limit // the step after a spike that is now masked
		if i+1 == len(values) {                       // nothing yet shows that it will not stay
			surprise /= lastStepDoubt
			stays = surprise <= limit
		}
		if !stays && !returned && surprise > spikeFactor*largest(surprises[max(i-nearby, 0):min(i+nearby, len(values))], 4) {
			values[i] = math.NaN()
		}
	}
}

// maskBurst sets to NaN two or more values from the first on, if they lie far away and the
// series then comes straight back.
func maskBurst(values []float64, first int, limit float64) bool {
	from, end := before(values, first), first
	for end < len(values) && end-first < longestBurst && math.Abs(values[end]-from) > burstFactor*limit {
		end++
	}
	if end-first < 2 || end == len(values) || !(math.Abs(values[end]-from) <= burstFactor*limit) {
		return false
	}
	for i := first; i < end; i++ {
		values[i] = math.NaN()
	}
	return true
}

// yearly reports whether a surprise had its like about a year earlier or later.
func yearly(surprises []float64, i int, yearSteps float64) bool {
	if yearSteps < 4 || yearSteps > float64(len(surprises)) {
		return false
	}
	slack := int(yearSteps / 300) // a day, for leap years and weekdays
	for _, other := range []int{i - int(math.Round(yearSteps)), i + int(math.Round(yearSteps))} {
		for at := max(other-slack, 0); at <= min(other+slack, len(surprises)-1); at++ {
			if surprises[at] > surprises[i]/2 {
				return true
			}
		}
	}
	return false
}

// before returns the value observed last before step i, looking a few steps back. The
// first step has none, and is judged against the third, since the second is judged against it.
func before(values []float64, i int) float64 {
	if i == 0 {
		return values[min(2, len(values)-1)]
	}
	for back := i - 1; back >= max(i-nearby, 0); back-- {
		if !math.IsNaN(values[back]) {
			return values[back]
		}
	}
	return math.NaN()
}

// largest returns the k-th largest of values that are not negative, or 0 if they are fewer.
func largest(values []float64, k int) float64 {
	top, least := make([]float64, 0, 4*k), 0.0
	trim := func() {
		if slices.Sort(top); len(top) >= k {
			top = append(top[:0], top[len(top)-k:]...)
			least = top[0]
		}
	}
	for _, value := range values {
		if value > least {
			if top = append(top, value); len(top) == cap(top) {
				trim()
			}
		}
	}
	trim()
	return least
}
