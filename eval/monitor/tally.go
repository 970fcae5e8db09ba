package monitor

import "math"

// A Tally sums scores. A score is one step of one forecast against its actual. The zero value has none.
type Tally struct {
	Scores float64
	// Scaled counts the scores of series that have a scale, and ScaledError sums their
	// absolute errors in units of it.
	Scaled, ScaledError float64
	// Surprise sums the absolute errors in half-widths of the model's own band, at most
	// maxSurprise each. Unlike an error, it is alike at every step of the horizon.
	Surprise float64
	Bands    []BandTally
}

// A BandTally counts the scores that had a band at one level.
type BandTally struct {
	Level, Scores float64
	Misses        float64 // of the published bands
	FixedMisses   float64 // of the model's own
}

const maxSurprise = 4

// MASE returns the mean absolute scaled error. Each forecast's scale is [eval.ScaleOf] the values
// before it. Like the other means, it is NaN without scores.
func (t Tally) MASE() float64 { return math.Abs(ratio(t.ScaledError, t.Scaled)) }

// Band returns the counts at a level.
func (t Tally) Band(level float64) BandTally { return *t.band(level) }

// Coverage returns the share of actuals within the published band.
func (b BandTally) Coverage() float64 { return 1 - ratio(b.Misses, b.Scores) }

// FixedCoverage is Coverage for the bands as the model gave them.
func (b BandTally) FixedCoverage() float64 { return 1 - ratio(b.FixedMisses, b.Scores) }

// Unreliable reports whether the band misses three times as often as it should.
func (b BandTally) Unreliable() bool { return b.Misses > 3*(1-b.Level/100)*b.Scores }

func (t *Tally) band(level float64) *BandTally {
	for i := range t.Bands {
		if t.Bands[i].Level == level {
			return &t.Bands[i]
		}
	}
	t.Bands = append(t.Bands[:len(t.Bands):len(t.Bands)], BandTally{Level: level})
	return &t.Bands[len(t.Bands)-1]
}

// add adds another tally, times a weight.
func (t *Tally) add(other Tally, weight float64) {
	t.Scores += weight * other.Scores
	t.Scaled += weight * other.Scaled
	t.ScaledError += weight * other.ScaledError
	t.Surprise += weight * other.Surprise
	for _, counts := range other.Bands {
		b := t.band(counts.Level)
		b.Scores += weight * counts.Scores
		b.Misses += weight * counts.Misses
		b.FixedMisses += weight * counts.FixedMisses
	}
}

// Errors sums errors in the data's own units: actual less mean, its size, and the size of the actual.
type Errors struct{ Scores, Error, Absolute, Actual float64 }

// ErrorsOf sums the errors of some nights. It passes over those that were scored before their errors were kept.
func ErrorsOf(nights []Night) (sum Errors) {
	for _, night := range nights {
		if night.Errors.Scores == night.Scores {
			sum.add(night.Errors, 1)
		}
	}
	return sum
}

func (e *Errors) add(other Errors, weight float64) {
	*e = Errors{e.Scores + weight*other.Scores, e.Error + weight*other.Error, e.Absolute + weight*other.Absolute, e.Actual + weight*other.Actual}
}

// WAPE returns the absolute errors as a share of the actuals.
func (e Errors) WAPE() float64 { return math.Abs(ratio(e.Absolute, e.Actual)) }

// Bias returns by what share of the actuals the forecasts were too high, as a backtest does.
func (e Errors) Bias() float64 { return -ratio(e.Error, e.Actual) }

// ratio is NaN where nothing, or only rounding error, is left below the line.
func ratio(sum, weight float64) float64 {
	if weight < 1e-9 {
		return math.NaN()
	}
	return sum / weight
}
