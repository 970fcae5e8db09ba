package monitor

import (
	"math"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

const (
	// A value has moved if it changed by more than both of these.
	usualChanges = 0.5  // times the series' usual change from a step or a season to the next
	ownShare     = 0.05 // of itself

	wildFactor  = 3  // by which a recent value must change, since those are often revised
	recentDays  = 14 // or steps, if that is longer
	leastValues = 8  // that disagree, before a series is judged by itself
)

// A Kind is a way in which a series contradicts its history.
type Kind int

// The kinds.
const (
	Rewritten       Kind = iota // most of its values have gone or moved
	RecentRewritten             // most of its last two weeks have gone or changed threefold
	Soared                      // some values have risen far beyond all that it had
	Collapsed                   // a run of values has fallen to 0, or far below all that it had
)

// A Disagreement is a series whose history has changed too much to be a revision.
type Disagreement struct {
	ID         string
	Kind       Kind
	Values, Of int // those that disagree, among those compared

	// The latest value that disagrees. Is is NaN if it has gone.
	At      data.Time
	Was, Is float64
}

func (d Disagreement) gross() bool { return 2*d.Values > d.Of }

func (d *Disagreement) count(at data.Time, was, is float64) {
	d.Values, d.At, d.Was, d.Is = d.Values+1, at, was, is
}

// Disagreements compares two deliveries of data, and returns the series of now that contradict
// before, and the number that it compared. [Kind] lists the ways. Series with too few values to
// tell are judged together. Zeros that stay or go count for nothing, nor do steps before its new start.
func Disagreements(before, now data.Panel) (found []Disagreement, compared int) {
	olds, season := before.ByID(), max(now.Season, now.Frequency.Season(), 1)
	var sparse []Disagreement
	var pooled Disagreement
	for _, s := range now.Series {
		old := olds[s.ID]
		if old == nil {
			continue
		}
		whole, recent := disagreementOf(old, s, season)
		slip, slipped := Disagreement{}, false
		if whole.Values > 0 { // spares most series the sorting
			slip, slipped = slipOf(old, s)
		}
		switch {
		case whole.Of == 0:
			continue
		case whole.gross() && whole.Values >= leastValues:
			found = append(found, whole)
		case recent.gross() && recent.Values >= leastValues:
			found = append(found, recent)
		case slipped:
			found = append(found, slip)
		case whole.Of < 2*leastValues && len(old.Values) >= 2*leastValues:
			if pooled.Values, pooled.Of = pooled.Values+whole.Values, pooled.Of+whole.Of; whole.gross() {
				sparse = append(sparse, whole)
			}
		}
		compared++
	}
	if pooled.gross() && pooled.Values >= leastValues {
		found = append(found, sparse...)
	}
	return found, compared
}

func disagreementOf(old *data.Series, now data.Series, season int) (whole, recent Disagreement) {
	whole, recent = Disagreement{ID: now.ID}, Disagreement{ID: now.ID, Kind: RecentRewritten}
	toNow, noise := align(old.Timeline, now.Timeline), math.NaN()
	firstRecent := len(old.Values) - stepsIn(recentDays, old.Timeline.Frequency())
	for i, was := range old.Values {
		j, onCalendar := toNow.step(i)
		is := valueAt(now.Values, j)
		if j < 0 || !onCalendar || math.IsNaN(was) || (was == 0 && !(math.Abs(is) > 0)) {
			continue
		}
		if whole.Of++; i >= firstRecent {
			recent.Of++
		}
		if math.Abs(is-was) <= ownShare*math.Abs(was) {
			continue
		}
		if math.IsNaN(noise) {
			noise = min(eval.ScaleOf(old.Values, season).Absolute, eval.ScaleOf(old.Values, 1).Absolute)
		}
		if math.Abs(is-was) <= usualChanges*noise {
			continue
		}
		whole.count(old.Timeline.At(i), was, is)
		// A recent zero that gets a value is a late delivery.
		if size := math.Abs(is / was); i >= firstRecent && was != 0 && !(size > 1.0/wildFactor && size < wildFactor) {
			recent.count(whole.At, was, is)
		}
	}
	return whole, recent
}

// stepsIn returns the steps in so many days, and no fewer than the days.
func stepsIn(days int, f data.Frequency) int {
	if step := f.Duration(); step > 0 {
		return max(days, int(time.Duration(days)*24*time.Hour/step))
	}
	return days
}
