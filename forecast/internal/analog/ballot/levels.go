package ballot

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

var levelWidths = [nn.Analogs]int{1, 2, 3, 5, 8, 13, 24, 48, 100, 250, 600, 1500}

// addLevels adds the one view that always exists. Its analogs are windows that end at the cutoff,
// and each proposes its mean and its slope, carried on in several ways.
func (q *question) addLevels() {
	count := 1
	for count < nn.Analogs && levelWidths[count-1] < q.length() && q.Without>>Levels&1 == 0 {
		count++
	}
	v, last, lead := q.newView(Levels, count), q.plain[q.now], float64(q.lead)
	for k := range count {
		var p [nn.Proposals]float64
		width, row := min(levelWidths[k], q.length()), nn.Analogs-1-k
		level, slope := q.mean(q.now, width), q.slope(width)
		rise, behind := slope*min(lead, 4*float64(width)), slope*float64(width-1)/2
		p[0], p[1], p[2], p[3], p[4] = level, last+rise, level+behind+rise, level+behind, last+rise/2
		p[5], p[6] = q.plain[q.now-width+1], q.mean(q.now, 3)+rise+slope
		if q.positive && q.zeros > 0 {
			p[5] = q.floor
		}
		p[7] = last + (level-last)*lead/(lead+float64(width))
		p[8], p[9], p[10] = q.plain[max(q.now-k, q.first)], last+slope*lead, last
		if last > 0 && level > 0 {
			growth := hold(rise/level, -1, 1)
			p[10] = last * (2 + growth) / (2 - growth)
		}
		third := (width + 2) / 3
		a, b, c := q.mean(q.now, third), q.mean(q.now-third, third), q.mean(q.now-2*third, third)
		p[14], p[15] = a+b+c-min(a, b, c)-max(a, b, c), level+behind+slope*lead
		p[11], p[12], p[13] = q.seasonal(level, width)
		q.write(&v.Proposals[row], &p)
		v.Notes[row] = [nn.Notes]float32{
			noteHeight: q.inSwings(level - q.centre), noteRoughness: roughLog(q.meanMove(width)*q.perSwing+0.01) / 2,
			noteZero: arith.OneIf[float32](level == 0), noteAge: (roughLog(float64(width)) - q.logLead) / 3,
			noteComplete: q.inSwings(slope * float64(width)), noteLastMiss: q.inSwings(p[8] - q.centre),
			noteMiss: arith.OneIf[float32](!q.observed[max(q.now-k, q.first)]), noteKind: 1.5,
		}
		if q.steps != nil {
			q.steps[0][row] = q.now
		}
	}
}

// slope compares a window with the one before it, over whole seasons where it is wide enough.
func (q *question) slope(width int) float64 {
	season := q.season
	if season > 0 && width >= 8 && season <= 2*width {
		width = max((width+season/2)/season*season, 1)
	}
	lag := min(width, q.length()-1)
	span := min(width, q.length()-lag)
	if season > 0 && width > season && span > 2*season {
		span = span / season / 2 * season
	}
	if lag == 0 {
		return 0
	}
	return (q.mean(q.now, span) - q.mean(q.now-lag, span)) / float64(lag)
}

// seasonal carries a window's level to the target as the same window was carried in the last few
// seasons: by a sum, by a factor, and by the sum without those seasons' drift.
func (q *question) seasonal(level float64, width int) (moved, scaled, steady float64) {
	const seasons = 6
	var targets, levels, n float64
	shift := q.seasonLead
	for ; q.season > 0 && n < seasons && q.now-shift-min(width, q.season)+1 >= q.first; shift += q.season {
		targets, levels, n = targets+q.plain[q.target-shift], levels+q.mean(q.now-shift, width), n+1
	}
	if n == 0 {
		return level, level, level
	}
	shift -= q.season
	drift := (q.mean(q.now, q.season) - q.mean(q.now-shift, q.season)) / float64(shift)
	moved, scaled = level+(targets-levels)/n, targets/n*ratio(level*n, levels)
	return moved, scaled, moved - drift*(float64(q.lead)+float64(width-1)/2)
}

// meanMove returns the mean absolute change over the last steps.
func (q *question) meanMove(width int) float64 {
	from := max(q.now+1-width, q.first+1)
	if from > q.now {
		return 0
	}
	return (q.moves[q.now+1] - q.moves[from]) / float64(q.now+1-from)
}

// usualMove is as meanMove over the whole history, but geometric, so that a glitch or an old
// currency hardly counts.
func (q *question) usualMove() float64 {
	count := float64(q.moveCounts[q.now+1])
	if count == 0 {
		return 0
	}
	return math.Exp(q.logMoves[q.now+1]/count) * math.Sqrt(count/float64(q.length()))
}
