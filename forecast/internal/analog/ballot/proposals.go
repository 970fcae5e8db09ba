package ballot

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// The notes on an analog. The view of levels gives the first few meanings of its own.
const (
	noteHeight = iota
	noteRoughness
	noteZero
	noteAge
	noteComplete
	noteLastMiss
	noteUnusual
	noteMiss
	noteWorkdays
	noteHoliday
	noteEffect
	noteDistance
	noteRank
	noteKind
	noteSize
	noteLead
)

// What is said about a view, after the scatter of each kind of proposal.
const (
	aboutKind  = nn.Proposals // one for each kind
	aboutCount = aboutKind + int(KindCount) - 1 + iota
	aboutTurn
	aboutLead
	aboutNested
	aboutRepeatsSlowly
	aboutRepeatsQuickly
	aboutOverlap
	aboutMismatch
	aboutWorstMismatch
	aboutRivalMismatch // beside the best of the views with about the same period
	aboutCentres       // of every third proposal
)

// A turn is what the analogs of one view share: the widths over which levels are compared, and
// the levels at the cutoff.
type turn struct {
	steps                     int
	nested                    bool // the short season turns within it, or is out of step with it
	near, brief, middle, wide int
	briefNow, middleNow       float64
	wideNow, turnNow, slope   float64
}

func (q *question) newTurn(kind Kind, period float64) turn {
	t := turn{steps: int(period + 0.5), middle: 8}
	if q.season > 0 {
		t.middle = q.season
		t.nested = kind == Stride || kind == LikeInputs || period > 1.5*q.Seasons.Short && kind != LikeCutoff || q.Calendar.fine() && kind == SameFeast
	}
	t.near, t.brief, t.wide = max(t.steps/24, 1), max(min(q.lead, t.steps)/3, 3), 3*t.steps
	if t.nested {
		t.wide = 4 * t.middle
		if t.middle > 6 {
			t.brief = min(t.brief, t.middle/2)
		}
	} else if kind == Stride {
		t.wide = max(2*q.lead, 24)
	}
	t.briefNow, t.middleNow = q.mean(q.now, t.brief), q.mean(q.now, t.middle)
	t.wideNow, t.turnNow = q.mean(q.now, t.wide), q.mean(q.now, t.steps)
	if lag := min(t.steps, q.length()-t.steps); lag > 0 {
		t.slope = (t.turnNow - q.mean(q.now-lag, t.steps)) / float64(t.steps)
	}
	return t
}

// addView adds a view whose analogs come about a period apart, unless it finds none.
func (q *question) addView(kind Kind, period float64, find func(*analogs)) {
	if q.Without>>kind&1 == 1 || len(q.ballot.Views) == nn.MaxViews {
		return
	}
	a := &q.found
	a.count = 0
	if find(a); a.count == 0 {
		return
	}
	t, v := q.newTurn(kind, period), q.newView(kind, a.count)
	for k := range a.count {
		row := nn.Analogs - 1 - k
		q.propose(&t, a.list[k], &v.Proposals[row], &v.Notes[row])
		v.Notes[row][noteKind] = arith.OneIf[float32](t.nested)/2 - arith.OneIf[float32](kind == Stride)
		if q.steps != nil {
			q.steps[len(q.ballot.Views)-1][row] = a.list[k].step
		}
	}
	v.About[aboutTurn], v.About[aboutLead], v.About[aboutNested] = roughLog(period)/3, float32(float64(q.lead)/period), arith.OneIf[float32](t.nested)
	shift := q.target - a.list[0].step
	slowly, quickly := max(min(q.lead, t.steps/2), 1), 1
	if t.nested && t.steps > 2*q.season {
		slowly, quickly = (slowly+q.season-1)/q.season*q.season, q.season
	}
	v.About[aboutRepeatsSlowly], v.About[aboutRepeatsQuickly] = q.repeats(shift, slowly, t.steps), q.repeats(shift, quickly, t.steps)
	v.About[aboutOverlap] = float32(min(max(float64(q.length()-shift)/period, -1), 2))
	every := t.near/4 + 1
	if t.nested {
		every = max((t.steps+180)/365, 1) // in a year, a day
	}
	v.About[aboutMismatch], v.About[aboutWorstMismatch] = q.mismatch(a, every)
}

// compareRivals says of each view how much worse it lines the past up than the best of its period.
func (q *question) compareRivals() {
	views := q.ballot.Views
	misfit := func(v *nn.View) float32 { return v.About[aboutMismatch] * v.About[aboutWorstMismatch] }
	for i := range views {
		own, best := misfit(&views[i]), misfit(&views[i])
		for j := range views {
			gap := views[j].About[aboutTurn] - views[i].About[aboutTurn]
			if other := misfit(&views[j]); other > 0 && other < best && gap*gap < 1e-3 {
				best = other
			}
		}
		if own > 0 {
			views[i].About[aboutRivalMismatch] = 2 * roughLog(float64(own/best))
		}
	}
}

// dropMisaligned leaves out the views of earlier years by weekday where the same dates line the past
// up far better, although their weekdays differ. There the year goes by the date.
func (q *question) dropMisaligned() {
	const farWorse = 2 // as aboutRivalMismatch measures: nearly three times
	views := q.ballot.Views
	byDate := 0
	for byDate < len(views) && Kind(views[byDate].Kind) != SameDate {
		byDate++
	}
	if byDate == len(views) || views[byDate].Count < 2 {
		return
	}
	date, kept := views[byDate].About, 0
	for i := range views {
		kind, about := Kind(views[i].Kind), &views[i].About
		byWeekday := kind == SameWeekday || kind == LongSeason && about[aboutTurn] > date[aboutTurn]-0.03
		if byWeekday && about[aboutRivalMismatch] > date[aboutRivalMismatch]+farWorse {
			continue
		}
		if kept < i {
			if views[kept] = views[i]; q.steps != nil {
				q.steps[kept] = q.steps[i]
			}
		}
		kept++
	}
	q.ballot.Views = views[:kept]
}

// mismatch returns the mean and the largest difference, in swings, between the shapes around
// neighbouring analogs. It shows which view lines the past up best, such as by date or by weekday.
func (q *question) mismatch(a *analogs, every int) (mean, worst float32) {
	const pairs, reach = 3, 8
	var sum, largest, n float64
	for k := 1; k < min(a.count, pairs+1); k++ {
		one, other := a.list[k-1].step, a.list[k].step
		from, to := -min(reach, (min(one, other)-q.first)/every), min(reach, (q.now-max(one, other))/every)
		var gaps [2*reach + 1]float64
		level := 0.0
		for i := from; i <= to; i++ {
			gaps[i-from] = q.plain[one+i*every] - q.plain[other+i*every]
			level += gaps[i-from]
		}
		level /= float64(to - from + 1)
		for _, gap := range gaps[:to-from+1] {
			sum, largest, n = sum+math.Abs(gap-level), hold(math.Abs(gap-level), largest, math.MaxFloat64), n+1
		}
	}
	return q.inSwings(sum / max(n, 1)), q.inSwings(largest)
}

func (q *question) newView(kind Kind, count int) *nn.View {
	views := q.ballot.Views[:len(q.ballot.Views)+1]
	v := &views[len(views)-1]
	q.ballot.Views, v.Kind, v.Count, v.About = views, int(kind), count, [nn.About]float32{}
	v.About[aboutKind+v.Kind], v.About[aboutCount] = 2, roughLog(float64(count))/2
	return v
}

// repeats says, from -2 to 2, how well the recent changes over a lag match those a shift before.
func (q *question) repeats(shift, lag, span int) float32 {
	const points = 20
	var together, apart float64
	every := min(max(span, points), q.length()-shift-lag)/points | 1
	for i, t := 0, q.now; i < points && t-shift-lag >= q.first; i, t = i+1, t-every {
		now, then := q.plain[t]-q.plain[t-lag], q.plain[t-shift]-q.plain[t-shift-lag]
		together, apart = together+math.Abs(now+then), apart+math.Abs(now-then)
	}
	if !(together+apart > 0) {
		return 0
	}
	return float32(2 * (together - apart) / (together + apart))
}

// ratio is 1 unless both levels are positive.
func ratio(now, then float64) float64 {
	if now > 0 && then > 0 {
		return hold(now/then, 0.2, 5)
	}
	return 1
}

// hold is min and max without their care for NaN, which is slow.
func hold(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// propose carries an analog's value to today in every way.
func (q *question) propose(t *turn, a analog, out *[nn.Proposals]float32, notes *[nn.Notes]float32) {
	var p [nn.Proposals]float64
	at, then := a.step, a.step-q.lead // the analog, and its own cutoff
	y, last, lastThen := q.plain[at], q.plain[q.now], q.plain[max(then, q.first)]
	briefThen, middleThen, wideThen := q.mean(then, t.brief), q.mean(then, t.middle), q.mean(then, t.wide)
	around, smooth := q.mean(max(at+t.steps/2, q.first+t.steps-1), t.steps), q.mean(at+t.near, 2*t.near+1)
	exact := y // between two steps, where the place that was sought lies there
	if beside := at + int(math.Copysign(1, a.miss)); a.miss != 0 && beside >= q.first && beside <= q.now {
		exact += math.Abs(a.miss) * (q.plain[beside] - y)
	}
	turnRatio, middleRatio := ratio(t.turnNow, around), 1.0
	p[0] = y
	p[6], p[7] = y-around+t.turnNow, y*turnRatio // its place in its own turn, at today's level
	p[14] = exact * ratio(t.turnNow+t.slope*float64(min(q.lead+t.steps/2, 2*t.steps)), around)
	if then >= q.first { // moved or scaled by how the level differs between the two cutoffs
		middleRatio = ratio(t.middleNow, middleThen)
		p[1], p[2], p[3], p[4] = y+last-lastThen, y+t.briefNow-briefThen, y+t.middleNow-middleThen, y+t.wideNow-wideThen
		p[5], p[9], p[11], p[12] = y*middleRatio, y*ratio(t.briefNow, briefThen), y*ratio(last, lastThen), exact*ratio(t.wideNow, wideThen)
		p[8] = smooth + t.middleNow - middleThen
	} else {
		p[1], p[2], p[3], p[4] = p[6], p[6], p[6], p[6]
		p[5], p[9], p[11], p[12] = p[7], p[7], p[7], exact*turnRatio
		p[8] = smooth + t.turnNow - around
	}
	p[10], p[13] = smooth, q.mean(at+t.near/3, 2*(t.near/3)+1)+t.briefNow-briefThen
	if then < q.first || t.near < 3 {
		p[13] = smooth * middleRatio
	}
	notes[noteUnusual] = 0
	if t.nested {
		notes[noteUnusual] = q.correctUsual(&p, at, wideThen)
	}
	p[15], notes[noteEffect] = exact, 0
	if before := 2*at - q.target; before >= q.first { // along its own place's trend
		p[15] += y - q.plain[before]
	}
	if q.effects != nil { // as though the covariates did nothing
		factor, shift := q.split(q.effects[at] - q.effect)
		p[15], notes[noteEffect] = p[3]*factor+shift, float32((q.effect-q.effects[at])*q.effectScale())
		p[10], p[13] = min(p[10], q.record), min(p[13], q.record) // as though they saturated
	}
	q.write(out, &p)

	notes[noteHeight], notes[noteRoughness], notes[noteZero] = q.inSwings(y-q.centre), q.inSwings(y-smooth), arith.OneIf[float32](q.Values[at] == 0)
	notes[noteAge] = (roughLog(float64(q.target-at)) - q.logLead) / 3
	notes[noteComplete] = arith.OneIf[float32](then-q.first >= t.middle-1) + arith.OneIf[float32](then >= q.first) - 1
	notes[noteLastMiss] = q.inSwings(lastThen - middleThen - last + t.middleNow)
	notes[noteMiss], notes[noteDistance], notes[noteWorkdays], notes[noteHoliday] = float32(3*a.miss), float32(a.distance), 0, 0
	if c := q.Calendar; c != nil {
		notes[noteWorkdays], notes[noteHoliday] = c.workdays(at)-q.workdays, float32(c.holidayShare(at))-q.holiday
		if c.stepDays < 1.5 && (c.days[q.target]-c.days[at])%7 != 0 {
			notes[noteMiss] = 1
		}
	}
}

// correctUsual proposes the short season's forecast, corrected as that needed to be at the analog.
// It returns how unusual the analog was.
func (q *question) correctUsual(p *[nn.Proposals]float64, at int, wideThen float64) float32 {
	y, local := q.plain[at], q.mean(at+q.season/2, q.season)
	p[8], p[13] = q.usual+local-wideThen, q.usual*ratio(local, wideThen)
	usualThen, ok := q.phaseMean(at)
	if !ok {
		return 0
	}
	p[9] = q.usual + y - usualThen
	if p[10] = p[9]; usualThen > 0 && y >= 0 && q.positive {
		p[10] = q.usual * hold(y/usualThen, 0, 100)
	}
	return q.inSwings(y - usualThen)
}

// phaseMean returns the mean of the last four values in a step's place in the short season that
// were known a lead before it.
func (q *question) phaseMean(step int) (mean float64, ok bool) {
	var sum, n float64
	for at := step - q.seasonLead; n < 4 && at >= q.first; at -= q.season {
		sum, n = sum+q.plain[at], n+1
	}
	return sum / n, n > 0
}

// write gives proposals in swings from the centre, until the unit is known.
func (q *question) write(out *[nn.Proposals]float32, p *[nn.Proposals]float64) {
	floor, centre, perSwing := q.floor, q.centre, q.perSwing
	for j, x := range p {
		out[j] = float32(hold((hold(x, floor, math.MaxFloat64)-centre)*perSwing, -farthest, farthest))
	}
}

const farthest = 1e6
