package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// widths are what the analogs of one view share: the numbers of steps over which levels are
// compared, and those levels at the cutoff.
type widths struct {
	period, near, brief, season, wide       int
	periodNow, briefNow, seasonNow, wideNow float64
	periodAhead                             float64 // the last period's mean, carried on along its slope
}

func (b *builder) widthsOf(v *view, period float64) widths {
	w := widths{period: int(period + 0.5), season: 8}
	if b.season > 0 {
		w.season = b.season
	}
	w.near, w.brief, w.wide = max(w.period/24, 1), max(min(b.lead, w.period)/3, 3), 3*w.period
	if v.nested {
		w.wide = 4 * w.season
		if w.season > 6 {
			w.brief = min(w.brief, w.season/2)
		}
	} else if v.strided {
		w.wide = max(2*b.lead, 24)
	}
	w.briefNow, w.seasonNow = b.mean(b.now, w.brief), b.mean(b.now, w.season)
	w.wideNow, w.periodNow = b.mean(b.now, w.wide), b.mean(b.now, w.period)
	w.periodAhead = w.periodNow
	if lag := min(w.period, b.length()-w.period); lag > 0 {
		rise := w.periodNow - b.mean(b.now-lag, w.period)
		if b.Layout.reads[scaledByTrend] {
			w.periodAhead += rise / float64(w.period) * float64(min(b.lead+w.period/2, 2*w.period))
		} else {
			w.periodAhead += rise / float64(lag) * float64(min(b.lead+w.period/2, 4*lag))
		}
	}
	return w
}

// addFound makes a view of the analogs that were found, if there are any, and forgets them.
func (b *builder) addFound(s search) {
	found := b.found.list[:b.found.count]
	if b.found.count = 0; len(found) == 0 || b.full() {
		return
	}
	v := b.newView(len(found))
	v.ofAnalogs, v.nested, v.strided = true, s.nested && b.season > 0, s.strided
	w := b.widthsOf(v, s.period)
	for k, a := range found {
		b.addAnalog(v, &w, k, a)
	}
	b.describe(v, &w, found, s.period)
}

// ratio is 1 unless both levels are positive.
func ratio(now, then float64) float64 {
	if now > 0 && then > 0 {
		return clamp(now/then, 0.2, 5)
	}
	return 1
}

// addAnalog carries an analog's value to today in every way.
func (b *builder) addAnalog(v *view, w *widths, k int, a analog) {
	p, r := &b.proposed, b.row(v, k)
	at, then := a.step, a.step-b.lead // the analog, and its own cutoff
	y, last, lastThen := b.adjusted[at], b.adjusted[b.now], b.adjusted[max(then, b.first)]
	briefThen, seasonThen, wideThen := b.mean(then, w.brief), b.mean(then, w.season), b.mean(then, w.wide)
	around, smooth := b.mean(max(at+w.period/2, b.first+w.period-1), w.period), b.mean(at+w.near, 2*w.near+1)
	exact := y // between two steps, where the place that was sought lies there
	if beside := at + int(math.Copysign(1, a.miss)); a.miss != 0 && beside >= b.first && beside <= b.now {
		exact += math.Abs(a.miss) * (b.adjusted[beside] - y)
	}
	periodRatio, seasonRatio := ratio(w.periodNow, around), 1.0
	shifted, scaled := y-around+w.periodNow, y*periodRatio
	p[asItWas], p[shiftedByPeriod], p[scaledByPeriod], p[smoothed] = y, shifted, scaled, smooth
	p[scaledBySlope] = exact * ratio(w.periodAhead, around)
	p[scaledByTrend] = p[scaledBySlope]
	if then >= b.first {
		seasonRatio = ratio(w.seasonNow, seasonThen)
		p[shiftedByLast], p[scaledByLast] = y+last-lastThen, y*ratio(last, lastThen)
		p[shiftedByBrief], p[scaledByBrief] = y+w.briefNow-briefThen, y*ratio(w.briefNow, briefThen)
		p[shiftedBySeason], p[scaledBySeason] = y+w.seasonNow-seasonThen, y*seasonRatio
		p[shiftedByWide], p[scaledByWide] = y+w.wideNow-wideThen, exact*ratio(w.wideNow, wideThen)
		p[smoothShifted] = smooth + w.seasonNow - seasonThen
	} else { // the history does not reach its cutoff, so the period stands in for every level
		p[shiftedByLast], p[shiftedByBrief], p[shiftedBySeason], p[shiftedByWide] = shifted, shifted, shifted, shifted
		p[scaledByLast], p[scaledByBrief], p[scaledBySeason], p[scaledByWide] = scaled, scaled, scaled, exact*periodRatio
		p[smoothShifted] = smooth + w.periodNow - around
	}
	if p[smoothScaled] = smooth * seasonRatio; then >= b.first && w.near >= 3 {
		p[smoothScaled] = b.mean(at+w.near/3, 2*(w.near/3)+1) + w.briefNow - briefThen
	}
	if v.nested {
		r.set(unusual, b.correctUsual(at, wideThen))
	}
	p[continued] = exact
	if before := 2*at - b.target; before >= b.first {
		p[continued] += y - b.adjusted[before]
	}
	if b.effects != nil {
		factor, shift := b.split(b.effects[at] - b.effect)
		p[continued] = p[shiftedBySeason]*factor + shift
		p[smoothed], p[smoothScaled] = min(p[smoothed], b.record), min(p[smoothScaled], b.record) // as though effects saturated
		r.set(effectGap, float32((b.effect-b.effects[at])*b.effectScale()))
	}
	b.propose(v, k, at)

	r.set(height, b.inScales(y-b.centre))
	r.set(roughness, b.inScales(y-smooth))
	r.set(isZero, arith.OneIf[float32](b.Values[at] == 0))
	r.set(age, (roughLog(float64(b.target-at))-b.logLead)/3)
	r.set(complete, arith.OneIf[float32](then-b.first >= w.season-1)+arith.OneIf[float32](then >= b.first)-1)
	r.set(lastMiss, b.inScales(lastThen-seasonThen-last+w.seasonNow))
	r.set(offPlace, float32(3*a.miss))
	r.set(distance, float32(a.distance))
	r.set(viewType, nestedType*arith.OneIf[float32](v.nested)+strideType*arith.OneIf[float32](v.strided))
	if c := b.Calendar; c != nil {
		r.set(workdays, c.workdays(at)-b.workdays)
		r.set(holidays, float32(c.holidayShare(at))-b.holiday)
		if c.stepDays < 1.5 && (c.days[b.target]-c.days[at])%7 != 0 {
			r.set(offPlace, 1)
		}
	}
}

// correctUsual proposes the short season's forecast, corrected as that needed to be at the analog.
// It returns how unusual the analog was.
func (b *builder) correctUsual(at int, wideThen float64) float32 {
	p, y, local := &b.proposed, b.adjusted[at], b.mean(at+b.season/2, b.season)
	p[smoothShifted], p[smoothScaled] = b.seasonalMean+local-wideThen, b.seasonalMean*ratio(local, wideThen)
	usualThen, ok := b.phaseMean(at)
	if !ok {
		return 0
	}
	p[scaledByBrief] = b.seasonalMean + y - usualThen
	if p[smoothed] = p[scaledByBrief]; usualThen > 0 && y >= 0 && b.nonNegative {
		p[smoothed] = b.seasonalMean * clamp(y/usualThen, 0, 100)
	}
	return b.inScales(y - usualThen)
}

// phaseMean returns the mean of the last four values in a step's place in the short season that
// were known a lead before it.
func (b *builder) phaseMean(step int) (mean float64, ok bool) {
	var sum, n float64
	for at := step - b.seasonLead; n < 4 && at >= b.first; at -= b.season {
		sum, n = sum+b.adjusted[at], n+1
	}
	return sum / n, n > 0
}
