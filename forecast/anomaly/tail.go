package anomaly

import (
	"math"
	"slices"
)

// The constants of this package were chosen on the generated streams of its tests.
const (
	memory    = 1 << 14 // rows after which a peak is forgotten
	blockRows = 16      // that give one peak, so that a burst counts once
	censored  = 0.25    // share of a tail's peaks that count only as the next one, so that past incidents hide no new one
	lightness = 3       // distances from the centre to a tail's start, past which it falls as a power

	// The prior on a tail's scale is worth so many peaks, with about a Gaussian's excess. Ties count as such peaks.
	priorPeaks, priorExcess = 6, 0.08
)

// largest bounds values, and its inverse scales, so that their ratios stay finite.
const largest = 1e150

// A tail models how often a statistic reaches high values. Of its n peaks, the excesses of the
// highest √n follow a generalised Pareto distribution, whose scale is integrated out.
type tail struct {
	latest, sorted []float64 // the peaks remembered

	start, unit float64
	sum, weight float64 // of the excesses and their number, with the prior's; 0 until fitted
	rarity      float64 // the surprisal at start
}

// add remembers the peak of a block of rows, among at most so many.
func (t *tail) add(peak float64, most int) {
	if len(t.latest) >= most {
		at, _ := slices.BinarySearch(t.sorted, t.latest[0])
		t.latest, t.sorted = t.latest[1:], slices.Delete(t.sorted, at, at+1)
	}
	at, _ := slices.BinarySearch(t.sorted, peak)
	t.latest, t.sorted = append(t.latest, peak), slices.Insert(t.sorted, at, peak)
}

// fit takes the statistic's usual value, and the least change of it that matters.
func (t *tail) fit(centre, resolution float64, block int) {
	n := len(t.sorted)
	top := t.sorted[n-1-int(math.Sqrt(float64(n))):]
	t.start, t.rarity = top[0], math.Log(float64((n+1)*block)/float64(len(top)))
	ties, exact, reach := len(top)-higher(top, t.start), len(top)-int(censored*float64(len(top))), t.start-centre
	if reach <= 0 && ties < exact { // it is nearly always at rest
		reach = top[ties] - t.start
	}
	t.unit, t.weight = lightness*max(reach, resolution, 1/largest), float64(priorPeaks+exact-1)
	t.sum = float64(priorPeaks+ties-1) * priorExcess
	for i := ties; i < len(top); i++ {
		t.sum += t.excess(top[min(i, exact-1)])
	}
}

func (t *tail) excess(x float64) float64 { return math.Log1p((x - t.start) / t.unit) }

// surprisal returns −log p, where p is the chance that a row brings a peak as high as x. A height that
// k peaks have passed is taken to be k+1 times as likely. It is 0 below the tail, and before that is fitted.
func (t *tail) surprisal(x float64) float64 {
	if t.weight == 0 || x <= t.start {
		return 0
	}
	return t.rarity + t.weight*math.Log1p(t.excess(x)/t.sum) - math.Log1p(float64(higher(t.sorted, x)))
}

// higher counts the sorted values above x.
func higher(sorted []float64, x float64) int {
	at, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
	return len(sorted) - at
}
