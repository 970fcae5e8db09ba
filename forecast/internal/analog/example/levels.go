package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

var levelWidths = [mostRows]int{1, 2, 3, 5, 8, 13, 24, 48, 100, 250, 600, 1500}

// addLevels adds the one view that always exists: if it is left out, the last value stays. Its rows
// are windows that end at the cutoff, and each proposes its mean and its slope, carried on in several ways.
func (b *builder) addLevels() {
	count := 1
	for count < mostRows && levelWidths[count-1] < b.length() && !b.leftOut() {
		count++
	}
	v, p, last, lead := b.newView(count), &b.proposed, b.adjusted[b.now], float64(b.lead)
	for k := range count {
		width, recent := min(levelWidths[k], b.length()), max(b.now-k, b.first)
		level, slope := b.mean(b.now, width), b.slope(width)
		rise, end := slope*min(lead, 4*float64(width)), level+slope*float64(width-1)/2
		p[windowMean], p[lineEnd], p[endRisen], p[lineExtended] = level, end, end+rise, end+slope*lead
		p[lastRisen], p[lastHalfRisen], p[lastExtended] = last+rise, last+rise/2, last+slope*lead
		p[firstValue], p[recentValue], p[recentRisen] = b.adjusted[b.now-width+1], b.adjusted[recent], b.mean(b.now, 3)+rise+slope
		if b.nonNegative && b.zeros > 0 {
			p[firstValue] = b.floor
		}
		p[reverted] = last + (level-last)*lead/(lead+float64(width))
		if p[lastGrown] = last; last > 0 && level > 0 {
			growth := clamp(rise/level, -1, 1)
			p[lastGrown] = last * (2 + growth) / (2 - growth)
		}
		third := (width + 2) / 3
		x, y, z := b.mean(b.now, third), b.mean(b.now-third, third), b.mean(b.now-2*third, third)
		p[medianOfThirds] = x + y + z - min(x, y, z) - max(x, y, z)
		p[seasonAdded], p[seasonScaled], p[seasonSteady] = b.seasonal(level, width)
		b.propose(v, k, -1)

		r := b.row(v, k)
		r.set(height, b.inScales(level-b.centre))
		r.set(roughness, roughLog(b.meanMove(width)*b.perScale+0.01)/2)
		r.set(isZero, arith.OneIf[float32](level == 0))
		r.set(age, (roughLog(float64(width))-b.logLead)/3)
		r.set(windowRise, b.inScales(slope*float64(width)))
		r.set(recentHeight, b.inScales(b.adjusted[recent]-b.centre))
		r.set(recentGap, arith.OneIf[float32](!b.observed[recent]))
		r.set(viewType, levelsType)
	}
}

// slope compares a window with the one before it, over whole seasons where it is wide enough.
func (b *builder) slope(width int) float64 {
	season := b.season
	if season > 0 && width >= 8 && season <= 2*width {
		width = max((width+season/2)/season*season, 1)
	}
	lag := min(width, b.length()-1)
	span := min(width, b.length()-lag)
	if season > 0 && width > season && span > 2*season {
		span = span / season / 2 * season
	}
	if lag == 0 {
		return 0
	}
	return (b.mean(b.now, span) - b.mean(b.now-lag, span)) / float64(lag)
}

// seasonal carries a window's level to the target as the same window was carried in the last few
// seasons: by a sum, by a factor, and by the sum without those seasons' drift.
func (b *builder) seasonal(level float64, width int) (moved, scaled, steady float64) {
	const seasons = 6
	var targets, levels, n float64
	shift := b.seasonLead
	for ; b.season > 0 && n < seasons && b.now-shift-min(width, b.season)+1 >= b.first; shift += b.season {
		targets, levels, n = targets+b.adjusted[b.target-shift], levels+b.mean(b.now-shift, width), n+1
	}
	if n == 0 {
		return level, level, level
	}
	shift -= b.season
	drift := (b.mean(b.now, b.season) - b.mean(b.now-shift, b.season)) / float64(shift)
	moved, scaled = level+(targets-levels)/n, targets/n*ratio(level*n, levels)
	return moved, scaled, moved - drift*(float64(b.lead)+float64(width-1)/2)
}

// meanMove returns the mean absolute change over the last steps.
func (b *builder) meanMove(width int) float64 {
	from := max(b.now+1-width, b.first+1)
	if from > b.now {
		return 0
	}
	return (b.moves[b.now+1] - b.moves[from]) / float64(b.now+1-from)
}

// typicalChange is as meanMove over the whole history, but geometric, so that a glitch or an earlier
// change of units hardly counts.
func (b *builder) typicalChange() float64 {
	count := float64(b.moveCounts[b.now+1])
	if count == 0 {
		return 0
	}
	return math.Exp(b.logMoves[b.now+1]/count) * math.Sqrt(count/float64(b.length()))
}
