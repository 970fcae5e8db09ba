package anomaly

import (
	"math"
	"slices"
)

// The constants of this package were chosen on the generated streams of its tests.
const (
	memory    = 1 << 14 // rows after which a peak is forgotten
	blockRows = 16      // that give one peak, so that a burst counts once

	tailPeaks = 1.2 // times the root of the number of peaks: how many of the highest make the tail
	censored  = 3   // of those, and at most a quarter, count only as the next one, so that past incidents hide no new one

	// lightness sets how far past its start a tail stops being exponential and falls as a power,
	// in distances from the centre to that start.
	lightness = 3

	// The prior on a tail's scale is worth so many peaks, with about a Gaussian's excess. Ties count as such peaks.
	priorPeaks, priorExcess = 2, 0.08
)

// largest bounds values, and its inverse scales, so that their ratios stay finite.
const largest = 1e150

// A tail models how often a statistic reaches high values. The excesses of its highest peaks
// follow a generalised Pareto distribution, whose scale is integrated out.
type tail struct {
	peak           float64   // of the open block
	latest, sorted []float64 // the peaks remembered
	start          float64
	above          []float64 // the sorted peaks above start
	ties           int       // peaks of the tail that only equal start, as among whole numbers
	rows           int       // that the peaks came from
	reach          float64   // from the centre to start
}

// closeBlock remembers the open block's peak, among at most so many.
func (t *tail) closeBlock(most int) {
	if len(t.latest) >= most {
		at, _ := slices.BinarySearch(t.sorted, t.latest[0])
		t.latest, t.sorted = t.latest[1:], slices.Delete(t.sorted, at, at+1)
	}
	at, _ := slices.BinarySearch(t.sorted, t.peak)
	t.latest, t.sorted = append(t.latest, t.peak), slices.Insert(t.sorted, at, t.peak)
}

func (t *tail) fit(centre float64, block int) {
	n := len(t.sorted)
	t.above = t.sorted[n-1-min(int(tailPeaks*math.Sqrt(float64(n))), n/2):]
	t.start, t.rows = t.above[0], (n+1)*block
	for t.ties = -1; len(t.above) > 0 && t.above[0] == t.start; t.ties++ {
		t.above = t.above[1:]
	}
	if t.reach = t.start - centre; t.reach <= 0 && len(t.above) > 0 {
		t.reach = t.above[0] - t.start
	}
}

// unit is the excess at which the tail turns from exponential to a power. The resolution is the
// least change that the statistic can show.
func (t *tail) unit(resolution float64) float64 {
	return lightness * max(t.reach, resolution, 1/largest)
}

// surprisal returns −log p, where p is the chance that a row brings a peak as high as x.
// It is 0 below the tail, and before the tail is fitted.
func (t *tail) surprisal(x, resolution float64) float64 {
	if t.rows == 0 || x <= t.start {
		return 0
	}
	unit, exact := t.unit(resolution), len(t.above)-min(censored, len(t.above)/4)
	sum := float64(priorPeaks+t.ties) * priorExcess
	for i := range t.above {
		sum += math.Log1p((t.above[min(i, exact-1)] - t.start) / unit)
	}
	excess := math.Log1p((x - t.start) / unit)
	return float64(priorPeaks+t.ties+exact)*math.Log1p(excess/sum) + math.Log(float64(t.rows)/float64(1+t.ties+len(t.above)))
}
