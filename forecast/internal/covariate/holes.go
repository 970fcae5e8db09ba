package covariate

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// recentSteps is how much of a covariate's past a guess is tried on.
const recentSteps = 400

// A Guesser fills the holes in one series' plan of one covariate. Each takes the last value
// before it, the value a season before, or the usual value, whichever has been nearest at that distance.
type Guesser struct {
	Values      []float64 // from the series' first step through the horizon; NaN is a hole
	Known       int       // the steps up to the cutoff
	Season      int
	Categorical bool
}

// Fill fills the holes at the steps ahead for which needed is true, in place. It returns for each
// step ahead the likely error, as a share of the covariate's standard deviation; 0 where there was no hole.
func (g Guesser) Fill(needed func(step int) bool) (errors []float64) {
	errors = make([]float64, len(g.Values)-g.Known)
	given := slices.Clone(g.Values)
	past := slices.DeleteFunc(slices.Clone(given[max(g.Known-recentSteps, 0):g.Known]), math.IsNaN)
	if len(past) == 0 { // a new item has only its plan
		past = slices.DeleteFunc(slices.Clone(given), math.IsNaN)
	}
	usual, sd := math.NaN(), 1.0
	if len(past) > 0 {
		if usual = arith.Median(past); g.Categorical {
			usual = commonestValue(past)
		} else {
			sd = stat.PopStdDev(past, nil)
		}
	}
	tried, last := map[int]miss{}, -1
	missAt := func(lag int) miss {
		if _, ok := tried[lag]; !ok {
			tried[lag] = g.try(lag, usual)
		}
		return tried[lag]
	}
	for step, value := range given {
		if isKnown(value) {
			last = step
		}
		if isKnown(value) || step < g.Known || !needed(step) {
			continue
		}
		guess, best := usual, missAt(0)
		consider := func(from, lag int) {
			if m := missAt(lag); m.absolute < best.absolute {
				guess, best = given[from], m
			}
		}
		if last >= 0 { // distances are tried in powers of two, so that a long hole costs little
			consider(last, 1<<(bits.Len(uint(step-last))-1))
		}
		for from := step - g.Season; g.Season > 1 && from >= max(g.Known-2*g.Season, 0); from -= g.Season {
			if isKnown(given[from]) {
				consider(from, g.Season<<(bits.Len(uint((step-from)/g.Season))-1))
				break
			}
		}
		const leastError, mostError = 0.05, 1.5
		if g.Values[step], errors[step-g.Known] = guess, 1; sd > 0 && !g.Categorical {
			errors[step-g.Known] = min(max(best.rootSquare/sd, leastError), mostError)
		}
	}
	return errors
}

// A miss is a guess's mean error. It is infinite if the guess could not be tried.
type miss struct{ absolute, rootSquare float64 }

// try guesses the recent past from so many steps before, or with a lag of 0 by the usual value.
func (g Guesser) try(lag int, usual float64) miss {
	var absolute, squares, n float64
	for step := max(g.Known-recentSteps, lag); step < g.Known; step++ {
		gap := g.Values[step] - usual
		if lag > 0 {
			gap = g.Values[step] - g.Values[step-lag]
		}
		if gap = math.Abs(gap); isKnown(gap) {
			if g.Categorical {
				gap = min(gap, 1)
			}
			absolute, squares, n = absolute+gap, squares+gap*gap, n+1
		}
	}
	if n == 0 {
		return miss{math.Inf(1), math.Inf(1)}
	}
	return miss{absolute / n, math.Sqrt(squares / n)}
}

// commonestValue takes the least of equally common values. They are sorted.
func commonestValue(sorted []float64) (best float64) {
	most, start := 0, 0
	for i, value := range sorted {
		if value != sorted[start] {
			start = i
		}
		if i-start+1 > most {
			best, most = value, i-start+1
		}
	}
	return best
}
