package forecast

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

const (
	smallCount = 10  // whole numbers are counts if their median is below this,
	largeCount = 100 // and they very rarely reach this
)

// traits are what decides a series' method, likelihood and minimum.
type traits struct {
	observed    int
	constant    bool
	periodic    bool // it repeats its season exactly, twice or more
	sporadic    bool // it is mostly zero, and otherwise positive at irregular times
	lumpy       bool // its values other than zero are a handful, or average 2 or more
	nonNegative bool // never or very rarely below zero
	whole       bool
	small       bool // as counts are
}

func traitsOf(values []float64, season int) traits {
	t := traits{whole: true}
	var negative, zero, small, large, repeats int
	var sum, last, lastButOne, worstRepeat float64
	least, most := math.Inf(1), math.Inf(-1)
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		t.observed, sum = t.observed+1, sum+value
		t.whole = t.whole && value == math.Trunc(value)
		least, most, last, lastButOne = min(least, value), max(most, value), value, last
		negative, zero = negative+oneIf(value < 0), zero+oneIf(value == 0)
		small, large = small+oneIf(value < smallCount), large+oneIf(value >= largeCount)
		if i >= season && !math.IsNaN(values[i-season]) {
			repeats, worstRepeat = repeats+1, max(worstRepeat, math.Abs(value-values[i-season]))
		}
	}
	t.constant = least == most
	t.periodic = repeats >= season && worstRepeat <= 1e-9*(most-least)
	t.lumpy = t.observed-zero < leastObserved || sum >= 2*float64(t.observed-zero)
	// A return or a glitch now and then is rare. Two at the end are where the series has gone.
	t.nonNegative = veryRare(negative, t.observed) && max(last, lastButOne) >= 0
	t.small = 2*small > t.observed && veryRare(large, t.observed-zero) && min(last, lastButOne) < largeCount
	t.sporadic = t.nonNegative && 2*zero > t.observed && !eventsRecur(values, season)
	return t
}

// veryRare reports whether so many of all values are at most one plus one in a hundred, and
// at most a tenth.
func veryRare(some, all int) bool { return some <= 1+all/100 && 10*some <= all }

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

// counts reports whether a series gets the negative binomial.
func (m Model) counts(t traits) bool {
	if m.Variance == Residual || !m.Kind.Network() {
		return false
	}
	return m.Likelihood == NegativeBinomial || (m.Likelihood == AutoLikelihood && t.whole && t.small && t.nonNegative)
}

// CheckLikelihood reports, without training, why the model's likelihood does not suit a series.
func (m Model) CheckLikelihood(s data.Series) error {
	return m.checkLikelihood(s, traitsOf(s.Values, 1))
}

// checkLikelihood refuses a negative binomial for a series that cannot have one.
func (m Model) checkLikelihood(s data.Series, t traits) error {
	return require(m.Likelihood != NegativeBinomial || !m.Kind.Network() || (t.whole && t.nonNegative), "model.likelihood",
		"series %q has fractions or negative values, so it is no negative binomial; use auto or gaussian", s.ID)
}

// minimum returns the bound below a series' forecast.
func (m Model) minimum(t traits) float64 {
	if t.nonNegative {
		return valueOr(m.Minimum, 0)
	}
	return valueOr(m.Minimum, math.Inf(-1))
}
