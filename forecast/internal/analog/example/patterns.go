package example

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// showsMonths reports whether, in the first known steps, some days of the month stand out from the
// steps around them. Most series show nothing, and are spared the views by month.
func (h *History) showsMonths(known int) bool {
	const months, wildest, oneDay, allDays = 36, 4, 3.2, 2.2 // the last three in standard deviations
	c := h.Calendar
	if !c.weeklyOrFaster() {
		return false
	}
	lag := 1
	if lags := h.Seasons.Lags(); len(lags) > 0 && c.stepDays < 1.5 {
		lag = lags[len(lags)-1]
	}
	from, to := max(h.first+lag, known-int(months*daysInMonth/c.stepDays)), known-lag
	standsOut := func(t int) float64 { return h.adjusted[t] - (h.adjusted[t-lag]+h.adjusted[t+lag])/2 }
	// A day counts once, however many steps it has.
	var days []int
	var sizes []float64
	for t := from; t < to; t++ {
		if len(days) == 0 || days[len(days)-1] != int(c.days[t]) {
			days, sizes = append(days, int(c.days[t])), append(sizes, 0)
		}
		sizes[len(sizes)-1] += standsOut(t)
	}
	if float64(to-from)*c.stepDays < daysInMonth {
		return float64(known-h.first)*c.stepDays > daysInMonth // too little is known to rule it out
	}
	standardise(sizes)
	// A place is a day, or a step if that is longer, counted from the month's start and back from its end.
	const fromEnd, lastPlaces = 32, 7
	var sums, counts [fromEnd + lastPlaces]float64
	add := func(place, i int) {
		sums[place], counts[place] = sums[place]+clamp(sizes[i]/1.25, -wildest, wildest), counts[place]+1
	}
	for start, i := -1, 1; i < len(days); i++ {
		if c.month(days[i]) != c.month(days[i-1]) {
			for back := range min(lastPlaces, i-max(start, 0)) {
				add(fromEnd+back, i-1-back)
			}
			start = i
		}
		if start >= 0 {
			add(i-start, i)
		}
	}
	var squares, places float64
	for place, sum := range sums {
		square := sum * sum / max(counts[place], 1)
		if square > oneDay*oneDay {
			return true
		}
		if place < fromEnd {
			squares, places = squares+square, places+arith.OneIf[float64](counts[place] > 0)
		}
	}
	return squares > places+allDays*math.Sqrt(3*places)
}

// ifMonthly returns a function that adds a view only to a series that shows months.
func ifMonthly(add func(*builder)) func(*builder) {
	return func(b *builder) {
		if b.monthly {
			add(b)
		}
	}
}

// showsSeason reports whether the changes of the first known steps depend on their place in a season.
func (h *History) showsSeason(period float64, known int) bool {
	const seasons, clearly = 60, 2.8 // the second in standard deviations
	places := int(period + 0.5)
	from := max(h.first, known-seasons*places)
	if places < 2 || known-from < 2*places {
		return false
	}
	// Changes over a step show a rough season, and those over a quarter of it a smooth one.
	for _, lag := range slices.Compact([]int{1, max(places/4, 1)}) {
		changes := make([]float64, known-from-lag)
		floats.SubTo(changes, h.adjusted[from+lag:known], h.adjusted[from:known-lag])
		standardise(changes)
		sums, counts := make([]float64, places), make([]float64, places)
		for t, change := range changes {
			place := int(math.Mod(float64(t), period)+0.5) % places
			sums[place], counts[place] = sums[place]+change, counts[place]+1
		}
		between := 0.0
		for place, sum := range sums {
			between += sum * sum / max(counts[place], 1)
		}
		free, within := float64(places-1), (floats.Dot(changes, changes)-between)/float64(len(changes)-places)
		// The cube root of such a ratio of variances is about normal. Overlapping changes make it vary more.
		variance := 2 * max(1.5, 2*float64(lag)/3) / 9 * (1/free + 1/float64(max(len(changes)-places, 1)))
		if between > 0 && !(within > 0 && math.Cbrt(between/free/within) < 1+clearly*math.Sqrt(variance)) {
			return true
		}
	}
	return false
}

// MayHaveEvents reports whether single steps may recur in a way that no test has ruled out: by the
// month, by a season that was seen only once, or by the week or the year.
func (h *History) MayHaveEvents() bool {
	length, s := float64(h.fitted-h.first), h.Seasons
	return h.monthly || h.cycleIsCertain || length < 2*s.Short || s.Long > 0 && length >= s.Long || h.Calendar.weeklyOrFaster() && length*h.Calendar.stepDays > 0.9*arith.DaysPerYear
}

// SmoothingRounds returns how often a forecast from the history may be averaged over neighbouring
// leads without losing a season, a cycle or the effect of a covariate.
func (h *History) SmoothingRounds() int {
	const most = 24
	seasonal := func(period float64) bool { return h.showsSeason(period, h.fitted) }
	if !h.Layout.reads[smoothedLeads] || h.Effect != nil || h.withoutWaves != nil || seasonal(h.Seasons.Short) || seasonal(h.Seasons.Given) {
		return 0
	}
	// A round cuts the amplitude of a cycle by π²/period², and a twentieth may go.
	rounds, length := float64(most), float64(h.fitted-h.first)
	if h.cycleIsCertain {
		rounds = min(rounds, h.cycle*h.cycle/200)
	}
	if short := h.Seasons.Short; length > short && length < 2*short { // seen once, so it cannot be tested
		rounds = min(rounds, short*short/200)
	}
	return int(rounds)
}
