package forecast

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

// smallCount is the median below which whole numbers are counts.
const smallCount = 10

// traits are what decides a series' method, likelihood and minimum.
type traits struct {
	observed    int
	constant    bool
	periodic    bool // it repeats its season exactly, twice or more
	nonNegative bool // never or very rarely below zero
	whole       bool
	small       bool // its median is below smallCount
}

func traitsOf(values []float64, season int) traits {
	t := traits{whole: true}
	var negative, small, repeats, recentSigns int
	least, most, worstRepeat := math.Inf(1), math.Inf(-1), 0.0
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		t.observed++
		t.whole = t.whole && value == math.Trunc(value)
		least, most = min(least, value), max(most, value)
		if recentSigns <<= 1; value < 0 {
			negative, recentSigns = negative+1, recentSigns|1
		}
		if value < smallCount {
			small++
		}
		if i >= season && !math.IsNaN(values[i-season]) {
			repeats, worstRepeat = repeats+1, max(worstRepeat, math.Abs(value-values[i-season]))
		}
	}
	t.constant, t.small = least == most, 2*small > t.observed
	t.periodic = repeats >= season && worstRepeat <= 1e-9*(most-least)
	// A return now and then is rare. Two negative values at the end are where the series has gone.
	t.nonNegative = negative == 0 || (negative <= 1+t.observed/100 && negative*10 <= t.observed && recentSigns&3 != 3)
	return t
}

// counts reports whether a series gets the negative binomial.
func (m Model) counts(t traits) bool {
	if m.Variance == Residual || !m.Kind.Network() {
		return false
	}
	return m.Likelihood == NegativeBinomial || (m.Likelihood == AutoLikelihood && t.whole && t.small && t.nonNegative)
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
