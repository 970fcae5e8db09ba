package example

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// describe measures how well a view's analogs line the past up.
func (b *builder) describe(v *view, w *widths, found []analog, period float64) {
	v.logPeriod, v.periodsAhead = roughLog(period)/3, float32(float64(b.lead)/period)
	shift := b.target - found[0].step
	slowly, quickly := max(min(b.lead, w.period/2), 1), 1
	if v.nested && w.period > 2*b.season {
		slowly, quickly = (slowly+b.season-1)/b.season*b.season, b.season
	}
	v.repeatsSlowly, v.repeatsQuickly = b.repeats(shift, slowly, w.period), b.repeats(shift, quickly, w.period)
	v.overlap = float32(min(max(float64(b.length()-shift)/period, -1), 2))
	every := w.near/4 + 1
	if v.nested {
		every = max((w.period+180)/365, 1) // in a year, a day
	}
	v.mismatch, v.worstMismatch = b.mismatch(found, every)
}

// repeats says, from -2 to 2, how well the recent changes over a lag match those a shift before.
func (b *builder) repeats(shift, lag, span int) float32 {
	const points = 20
	var together, apart float64
	every := min(max(span, points), b.length()-shift-lag)/points | 1
	for i, t := 0, b.now; i < points && t-shift-lag >= b.first; i, t = i+1, t-every {
		now, then := b.adjusted[t]-b.adjusted[t-lag], b.adjusted[t-shift]-b.adjusted[t-shift-lag]
		together, apart = together+math.Abs(now+then), apart+math.Abs(now-then)
	}
	if !(together+apart > 0) {
		return 0
	}
	return float32(2 * (together - apart) / (together + apart))
}

// mismatch returns the mean and the largest difference, in scales, between the shapes around
// neighbouring analogs. It shows which view lines the past up best, such as by date or by weekday.
func (b *builder) mismatch(found []analog, every int) (mean, worst float32) {
	const pairs, reach = 3, 8
	var sum, largest, n float64
	for k := 1; k < min(len(found), pairs+1); k++ {
		one, other := found[k-1].step, found[k].step
		from, to := -min(reach, (min(one, other)-b.first)/every), min(reach, (b.now-max(one, other))/every)
		var gaps [2*reach + 1]float64
		level := 0.0
		for i := from; i <= to; i++ {
			gaps[i-from] = b.adjusted[one+i*every] - b.adjusted[other+i*every]
			level += gaps[i-from]
		}
		level /= float64(to - from + 1)
		for _, gap := range gaps[:to-from+1] {
			sum, largest, n = sum+math.Abs(gap-level), clamp(math.Abs(gap-level), largest, math.MaxFloat64), n+1
		}
	}
	return b.inScales(sum / max(n, 1)), b.inScales(largest)
}

// compareRivals says of each view how much worse it lines the past up than the best of its period.
func (b *builder) compareRivals() {
	misfit := func(v *view) float32 { return v.mismatch * v.worstMismatch }
	for i := range b.views {
		v := &b.views[i]
		best := misfit(v)
		for j := range b.views {
			gap := b.views[j].logPeriod - v.logPeriod
			if other := misfit(&b.views[j]); other > 0 && other < best && gap*gap < 1e-3 {
				best = other
			}
		}
		if best > 0 {
			v.rivalMismatch = 2 * roughLog(float64(misfit(v)/best))
		}
	}
}

// dropMisaligned leaves out the views of earlier years by weekday where the same dates line the past
// up far better, although their weekdays differ. There the year goes by the date.
func (b *builder) dropMisaligned() {
	const farWorse = 2 // as rivalMismatch measures: nearly three times
	i := slices.IndexFunc(b.views, func(v view) bool { return v.input == sameDate })
	if i < 0 || b.views[i].Count < 2 {
		return
	}
	year, byDate := b.views[i].logPeriod, b.views[i].rivalMismatch
	sets, kept := b.set.Views, 0
	for i := range b.views {
		v := &b.views[i]
		byWeekday := v.input == sameWeekday || v.input == longSeason && v.logPeriod > year-0.03
		if byWeekday && v.rivalMismatch > byDate+farWorse {
			continue
		}
		if kept < i { // each of the set's views owns its buffers, so they change places
			sets[kept], sets[i], b.views[kept] = sets[i], sets[kept], *v
			b.views[kept].View = &sets[kept]
		}
		kept++
	}
	b.set.Views, b.views = sets[:kept], b.views[:kept]
}

// logInUnits takes a size in scales.
func (b *builder) logInUnits(size float32) float32 {
	return roughLog(float64(size*b.unitsPerScale + 0.1))
}

func (b *builder) logOrZero(size float32) float32 {
	return arith.OneIf[float32](size > 0) * b.logInUnits(size)
}

func (b *builder) scatters(v *view, out []float32) {
	for j := 0; v.Count > 1 && j < proposals; j++ {
		out[j] = b.logInUnits(v.scatter[j])
	}
}

func everyThirdCentre(_ *builder, v *view, out []float32) {
	for j := range out {
		out[j] = v.Centres[3*j]
	}
}
