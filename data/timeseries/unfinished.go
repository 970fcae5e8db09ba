package timeseries

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// maskUnfinished hides the last step if most of the series that reach it fall to
// under half of what they usually are, as they do when a day is exported before it ends.
// A fall that a holiday or a future covariate explains is real.
func (p *Panel) maskUnfinished(end Time) {
	var reaching []*Series
	low := 0
	for i := range p.Series {
		if s := &p.Series[i]; len(s.Values) > 1 && !math.IsNaN(s.Values[len(s.Values)-1]) && s.Cutoff().Compare(end) == 0 {
			reaching = append(reaching, s)
			if endsLow(s.Values) {
				low++
			}
		}
	}
	if low < 2 || low*2 <= len(reaching) { // spares most panels the search for a season
		return
	}
	season := p.SeasonLength()
	collapsed, selling := countCollapses(reaching, season, 1)
	if collapsed < 2 || p.isHoliday(reaching[0]) {
		return
	}
	collapsed -= p.countExplained(reaching, season)
	// Among slow sellers, the series that usually sell speak for the rest.
	if collapsed < 2 || collapsed*2 <= len(reaching) && (selling < 10 || collapsed*4 <= selling*3) || isChance(reaching, season, collapsed, selling) {
		return
	}
	for _, s := range reaching {
		s.Values = slices.Clone(s.Values)
		last := &s.Values[len(s.Values)-1]
		s.Rows.Unfinished, s.Rows.Hidden, *last = true, *last, math.NaN()
	}
}

// countCollapses counts, some steps back from the end, the series that fall to
// under half of their usual value, and those that usually have one.
func countCollapses(series []*Series, season, back int) (collapsed, selling int) {
	for _, s := range series {
		step := len(s.Values) - back
		if usual := usualAt(s.Values, step, season); usual > 0 {
			selling++
			if collapses(s.Values, step, season, usual) {
				collapsed++
			}
		}
	}
	return collapsed, selling
}

// collapses reports whether a value is under half of the usual one. A fall that began earlier is a change of level.
func collapses(values []float64, step, season int, usual float64) bool {
	return values[step] < usual/2 && !(values[step-1] < usualAt(values, step-1, season)/2)
}

// isChance reports whether so many series might collapse together by chance, given how often each does.
func isChance(series []*Series, season, collapsed, selling int) bool {
	const steps, rare = 28, 0.002
	falls, occasions := 0.25, 1.0
	for back := 2; back < 2+steps; back++ {
		c, n := countCollapses(series, season, back)
		falls, occasions = falls+float64(c), occasions+float64(n)
	}
	return distuv.Binomial{N: float64(selling), P: falls / occasions}.Survival(float64(collapsed-1)) > rare
}

// endsLow reports whether the last value is at most the mean of those shortly before it.
func endsLow(values []float64) bool {
	last, excess := values[len(values)-1], 0.0
	for _, x := range values[max(0, len(values)-60):] {
		if !math.IsNaN(x) {
			excess += x - last
		}
	}
	return excess >= 0
}

// usualAt returns the lower median of the values at the same point of the four
// seasons before a step. It is NaN if there are under two, or if one is negative.
func usualAt(values []float64, step, season int) float64 {
	if step < 2*season {
		season = 1
	}
	earlier := make([]float64, 0, 4)
	for i := step - season; i >= max(0, step-4*season); i -= season {
		if !math.IsNaN(values[i]) {
			earlier = append(earlier, values[i])
		}
	}
	if slices.Sort(earlier); len(earlier) < 2 || earlier[0] < 0 {
		return math.NaN()
	}
	return earlier[(len(earlier)-1)/2]
}
