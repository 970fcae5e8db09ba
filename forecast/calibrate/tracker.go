// Package calibrate corrects bands by the errors that they have made, on plain numbers.
//
// The adaptive bands follow adaptive conformal inference (Gibbs and Candès, 2021), in the form
// that tracks a quantile instead of a level, and so has no widest band. A [Tracker] is that rule
// for one number, and an [Adaptive] applies it to a whole panel and horizon.
package calibrate

import "math"

// A Tracker finds the factor under which a band misses as often as it should. Its log θ moves by
//
//	θ ← θ + rate·(share missed − share that should be)
type Tracker struct {
	Log         float64 // θ
	Least, Most float64 // the limits of θ
}

// NewTracker returns a tracker that starts at a factor, and stays between two others. All are positive.
func NewTracker(factor, least, most float64) Tracker {
	return Tracker{Log: math.Log(factor), Least: math.Log(least), Most: math.Log(most)}
}

// Factor returns e^θ.
func (t Tracker) Factor() float64 { return math.Exp(t.Log) }

// update takes one step. The excess is the share missed, less the share that should be.
func (t *Tracker) update(excess, rate float64) { t.Log = min(max(t.Log+rate*excess, t.Least), t.Most) }

// Observe takes one step for one outcome, of a band that should miss a share of them.
func (t *Tracker) Observe(missed bool, share, rate float64) { t.update(excessOf(missed, share), rate) }

func excessOf(missed bool, share float64) float64 {
	if missed {
		return 1 - share
	}
	return -share
}
