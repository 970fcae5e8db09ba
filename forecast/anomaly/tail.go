package anomaly

import (
	"math"
	"slices"
)

const (
	memory      = 16384 // rows after which a tail forgets
	leastBlock  = 16    // rows that yield one peak, so that a burst counts once
	leastBlocks = 4     // before a mean over a longer span is judged
	tailPeaks   = 20    // the highest peaks, to which a tail is fitted
	censored    = 10    // one in so many of those counts only as large, so that past incidents blind nothing
	lateBlocks  = 64.0  // over which a tail notices that it is reached more often, as under a trend

	// A tail of errors forgets the first of so many parts of its rows, when the forecast knew much less.
	outgrown = 6

	// The prior on a tail's scale: so many excesses, each this share of the tail's distance
	// from the centre. That is about a Gaussian's, and it keeps a statistic that is pressed
	// against a bound from making much of a tiny excess.
	priorExcesses = 2.0
	priorScale    = 0.2

	// A few rows cannot show that a tail is light, so it is taken to fall no faster than a power.
	// That starts at 1, and grows with the square of the rows over youngRows. Rows that lie in a
	// bell add up to bellPower.
	youngRows = 270.0
	bellPower = 8.0

	// Where the noise alone makes the peaks, the power is bounded at any age, by a multiple of Hill's
	// estimate, which a tail that starts so low makes too heavy. Rows that lie in a bell add bellPower.
	hillPower = 1.1
	priorHill = 0.3 // the mean logarithmic excess of the prior's peaks

	// A value that k earlier peaks have passed is (1+k)^precedent times less rare than the tail says.
	precedent, mostPrecedents = 0.4, 3

	// A value so many mean absolute deviations out is no part of the bulk. Beside a bell it was an
	// incident, and is censored too, up to a share of the peaks.
	farDeviations = 11.0
	leastBell     = 0.5
	mostCensored  = 0.25

	usualScales   = 2.0  // above a tail's start: as far as most of its peaks go
	ceilingScales = 8.0  // above a tail's start: well past its highest usual peak
	maxSurprise   = 30.0 // that of any change in what never changed
)

// A tail learns how often a statistic reaches high values. It keeps the peak of each block
// of rows, and takes the excesses of the highest peaks to be exponential (peaks over threshold).
type tail struct {
	block        int
	ofErrors     bool
	blocks       int    // closed so far
	peaks, means ranked // of the whole blocks remembered
	rows         int    // in the open block
	peak, mean   float64

	start          float64 // the peak above which the tail lies
	lately         float64 // the share of recent blocks that reached it
	share          float64 // peaks in it for each row
	excess, weight float64 // the sum and the number of its excesses, with the prior's; 0 until fitted
	distance       float64 // from the centre to the middle of the tail
	power          float64 // the fastest that it may fall
	noisePower     float64 // the same, if noise makes the peaks
	bulk           bulk
}

func newTail(span int, ofErrors bool) tail {
	return tail{block: max(span, leastBlock), ofErrors: ofErrors}
}

// surprise is −log₁₀ of the peaks as high as x that one row should bring, and 0 below the tail.
// Noise, from 0 to 1, is how surely a single row's statistic owes its peaks to independent noise.
func (t *tail) surprise(x, noise float64) float64 {
	if t.weight == 0 || x <= t.start {
		return 0
	}
	// The survivals of the exponential and of the power law, averaged over what is not known of their scales.
	light := math.Log10(1 + (x-t.start)/t.excess)
	heavy := math.Log10(1 + math.Log1p((x-t.start)/t.distance)/t.weight)
	lower, _ := slices.BinarySearch(t.peaks.sorted, x)
	passed := float64(min(len(t.peaks.sorted)-lower, mostPrecedents))
	surprise := min(t.weight*min(light, t.power*heavy)-math.Log10(t.share), maxSurprise) - precedent*math.Log10(1+passed)
	ofNoise := min(surprise, t.weight*t.noisePower*heavy-math.Log10(t.share))
	return max(surprise+noise*(ofNoise-surprise), 0)
}

// learn takes the statistic's next value. The resolution is the least by which it can change.
func (t *tail) learn(x, resolution float64) {
	t.bulk.add(x)
	if t.rows++; t.rows == 1 {
		t.peak, t.mean = x, x
	}
	t.peak, t.mean = max(t.peak, x), t.mean+(x-t.mean)/float64(t.rows)
	if t.rows == t.block {
		t.closeBlock(resolution)
	}
}

func (t *tail) closeBlock(resolution float64) {
	t.lately -= t.lately / lateBlocks
	if t.weight > 0 && t.peak > t.start {
		t.lately += 1 / lateBlocks
	}
	t.blocks++
	most := memory / t.block
	if t.ofErrors {
		most = min(most, max(t.blocks-t.blocks/outgrown, 2*tailPeaks))
	}
	t.peaks.add(t.peak, most)
	t.means.add(t.mean, most)
	if t.rows = 0; t.block == leastBlock || len(t.peaks.sorted) >= leastBlocks {
		t.fit(resolution)
	}
}

func (t *tail) fit(resolution float64) {
	blocks := len(t.peaks.sorted)
	top := t.peaks.sorted[blocks-1-min(tailPeaks, blocks/2):]
	t.start = top[0]
	for len(top) > 0 && top[0] == t.start { // ties, as among whole numbers, are no excesses
		top = top[1:]
	}
	exact := len(top) - (len(top)+censored/2)/censored
	bell := t.bulk.bell()
	for bell > leastBell && float64(len(top)-exact+1) <= mostCensored*float64(len(top)) && t.bulk.farOut(top[exact-1]) {
		exact--
	}
	t.distance = max(math.Abs(t.start-t.means.sorted[(blocks-1)/2]), resolution)
	t.excess = priorExcesses * priorScale * t.distance
	hill := priorExcesses * priorHill
	for i := range top {
		excess := top[min(i, exact-1)] - t.start
		if t.excess += excess; t.distance > 0 {
			hill += math.Log1p(excess / t.distance)
		}
	}
	if exact > 0 {
		t.distance += (top[exact-1] - t.start) / 2
	}
	age := float64(blocks*t.block) / youngRows
	t.weight = priorExcesses + float64(exact)
	t.power = 1 + age*age + bellPower*bell
	hill /= t.weight
	t.noisePower = max(hillPower/hill, 1) + bellPower*bell
	t.share = max(float64(len(top)+1)/float64(blocks+1), t.lately) / float64(t.block)
}

// reach returns the value so many mean excesses above the tail's start.
func (t *tail) reach(scales float64) float64 {
	if t.weight == 0 {
		return math.Inf(1)
	}
	return t.start + scales*t.excess/t.weight
}

// A bulk follows the shape of a statistic's values, but for those so far out that they may be incidents.
type bulk struct{ count, mean, absolute, square float64 }

func (b *bulk) add(x float64) {
	if b.farOut(x) {
		return
	}
	b.count++
	b.mean += (x - b.mean) / b.count
	b.absolute += (math.Abs(x-b.mean) - b.absolute) / b.count
	b.square += ((x-b.mean)*(x-b.mean) - b.square) / b.count
}

func (b *bulk) farOut(x float64) bool {
	const leastCount = 64
	return b.count >= leastCount && b.absolute > 0 && math.Abs(x-b.mean) > farDeviations*b.absolute
}

// bell is 1 for a Gaussian or a lighter shape, and soon 0 for heavier ones, by Geary's ratio.
func (b *bulk) bell() float64 {
	if b.square == 0 {
		return 0
	}
	return math.Pow(min(math.Pi/2*b.absolute*b.absolute/b.square, 1), 8)
}

// ranked holds the latest values, also in order of size.
type ranked struct{ latest, sorted []float64 }

func (r *ranked) add(x float64, most int) {
	if len(r.latest) >= most {
		at, _ := slices.BinarySearch(r.sorted, r.latest[0])
		r.latest, r.sorted = r.latest[1:], slices.Delete(r.sorted, at, at+1)
	}
	at, _ := slices.BinarySearch(r.sorted, x)
	r.latest, r.sorted = append(r.latest, x), slices.Insert(r.sorted, at, x)
}
