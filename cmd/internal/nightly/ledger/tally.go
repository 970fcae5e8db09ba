package ledger

import (
	"math"

	"github.com/plume-forecast/plume/cmd/internal/store"
)

// A Tally sums scores. A score is one step of one forecast against its actual.
type Tally struct {
	Scores      float64   `json:"scores"`
	Misses      []float64 `json:"misses"`       // [level], of the published bands
	FixedMisses []float64 `json:"fixed_misses"` // [level], of the model's own
	// Scaled counts the scores of series that have a scale, and ScaledError sums their
	// absolute errors in units of it.
	Scaled      float64 `json:"scaled"`
	ScaledError float64 `json:"scaled_error"`
	// Surprise sums the absolute errors in half-widths of the model's widest band, at most
	// maxSurprise each. Unlike an error, it is alike at every step of the horizon.
	Surprise float64 `json:"surprise"`
}

const maxSurprise = 4

// newTally returns the tally of no scores, for so many levels.
func newTally(levels int) Tally {
	return Tally{Misses: make([]float64, levels), FixedMisses: make([]float64, levels)}
}

// Coverage returns the share of actuals within the published band at a level, given by its
// index. Like the other means, it is NaN without scores.
func (t Tally) Coverage(level int) float64 { return 1 - ratio(t.Misses[level], t.Scores) }

// FixedCoverage is Coverage for the bands as the model gave them.
func (t Tally) FixedCoverage(level int) float64 { return 1 - ratio(t.FixedMisses[level], t.Scores) }

// MASE returns the mean absolute scaled error.
func (t Tally) MASE() float64 { return math.Abs(ratio(t.ScaledError, t.Scaled)) }

// Add adds another tally, times a weight.
func (t *Tally) Add(other Tally, weight float64) {
	t.Scores += weight * other.Scores
	t.Scaled += weight * other.Scaled
	t.ScaledError += weight * other.ScaledError
	t.Surprise += weight * other.Surprise
	for level := range t.Misses {
		t.Misses[level] += weight * other.Misses[level]
		t.FixedMisses[level] += weight * other.FixedMisses[level]
	}
}

func (t *Tally) scale(by float64) { t.Add(*t, by-1) }

func (t Tally) encode(e *store.Encoder) {
	e.Floats(t.Scores, t.Scaled, t.ScaledError, t.Surprise)
	e.Floats(t.Misses...)
	e.Floats(t.FixedMisses...)
}

func (t *Tally) decode(d *store.Decoder) {
	t.Scores, t.Scaled, t.ScaledError, t.Surprise = d.Float(), d.Float(), d.Float(), d.Float()
	d.Floats(t.Misses)
	d.Floats(t.FixedMisses)
}

// Latest sums so many of the latest nights.
func (l *Ledger) Latest(nights int) Tally {
	sum := newTally(len(l.Levels))
	for _, night := range l.Nights[max(len(l.Nights)-nights, 0):] {
		sum.Add(night.Tally, 1)
	}
	return sum
}
