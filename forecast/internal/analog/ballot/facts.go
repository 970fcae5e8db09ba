package ballot

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// The late facts, which pretraining leaves at zero, since only a user's data gives them a meaning.
const (
	clockFacts = 10
	// MostLeading is the number of inputs that the network can read one by one.
	MostLeading = 4
	inputFacts  = 4
	// StaticFacts is the number of facts that static covariates share.
	StaticFacts = nn.LateFacts - clockFacts - MostLeading*inputFacts
)

// writeFacts describes the question as a whole. The factor is that of the effect at the target.
func (q *question) writeFacts(f Frame, factor float64) {
	perUnit := 0.0
	if f.Unit > 0 {
		perUnit = 1 / f.Unit
	}
	size := func(x float64) float32 { return roughLog(x*perUnit+0.01) / 2 }
	logOr := func(x float64) float32 { return arith.OneIf[float32](x > 1)*(roughLog(max(x, 1))/3+0.5) - 0.5 }
	recent, whole := q.changes(4*max(q.lead, 8, q.season)), q.changes(q.length())
	facts := append(q.ballot.Facts[:0],
		q.logLead/2, 1/float32(q.lead), roughLog(float64(q.length()))/2-2, 8/float32(q.length()), float32(q.lead)/float32(q.length()),
		logOr(q.Seasons.Short), logOr(q.Seasons.Long), logOr(q.cycle), arith.OneIf[float32](q.season > 0)*float32(q.lead)/float32(max(q.season, 1)),
		arith.OneIf[float32](q.positive), arith.OneIf[float32](q.fractionFrom > q.now)*float32(2/(1+f.Unit*factor/3)), float32(2*q.zeros),
		size(q.swing), q.inSwings(q.centre)/4, q.inSwings(3*q.skew), float32(f.Origin*perUnit/4),
		f.Number(q.plain[q.now]), f.Number(q.centre), f.Number(q.low), f.Number(q.high), f.Number(q.usual),
		size(q.meanMove(3)), size(q.meanMove(8)), size(q.meanMove(40)), size(q.meanMove(q.length())), size(q.usualMove()),
		size(recent.mean), size(recent.largest), size(whole.mean), size(whole.largest), f.Number(whole.low), f.Number(whole.high),
		recent.reverting, whole.reverting, whole.rising, 1-float32(q.moveCounts[q.now+1])/float32(q.length()),
		f.Number(q.record), f.Number(q.recordBy(q.now-q.length()/2)), roughLog(q.records[q.now].visits)/2-1,
	)
	if c := q.Calendar; c != nil {
		facts = append(facts, q.holiday, arith.OneIf[float32](c.stepDays < 1.5)*(1-q.workdays))
	} else {
		facts = append(facts, 0, 0)
	}
	if e := q.Effect; e != nil {
		scale := q.effectScale() * q.swing * perUnit
		facts = append(facts, arith.OneIf[float32](e.Multiplies)-0.5, float32(2*e.Explained), float32(q.effect*scale), float32((q.effect-q.effects[q.now])*scale),
			arith.OneIf[float32](e.Multiplies)*float32(q.effect))
	}
	clear(q.ballot.Facts[len(facts):])
}

// changes describes how the series has moved over a lead, at points spread over its last steps.
type changes struct {
	mean, largest, low, high float64
	reverting, rising        float32
}

func (q *question) changes(width int) (c changes) {
	const points = 24
	lag := max(min(q.lead, q.length()/3), 1)
	every := max(min(width, q.length()-lag)/points, 1) | 1
	c.low, c.high = q.plain[q.now], q.plain[q.now]
	var n, sum, double float64
	for t := q.now; n < points && t-lag >= q.first; t -= every {
		y := q.plain[t]
		change := y - q.plain[t-lag]
		n, sum, double = n+1, sum+change, double+math.Abs(y-q.plain[max(t-2*lag, q.first)])
		c.mean, c.largest = c.mean+math.Abs(change), hold(math.Abs(change), c.largest, math.MaxFloat64)
		c.low, c.high = hold(y, -math.MaxFloat64, c.low), hold(y, c.high, math.MaxFloat64)
	}
	if c.mean > 0 {
		c.reverting, c.rising, c.mean = float32(3*(1.3-double/c.mean)), float32(2*sum/c.mean), c.mean/n
	}
	return c
}

// FillLate adds the facts that only tuning can give a meaning: the target's place in the day, the
// week and the year, the cutoff's in the day, the leading inputs, and the series' static covariates.
func (h *History) FillLate(b *nn.Ballot, known, lead int) {
	target, late := known-1+lead, b.Facts[nn.Facts-nn.LateFacts:]
	if c := h.Calendar; c != nil {
		day := int(c.days[target])
		wave := func(at int, turns float64) {
			sin, cos := math.Sincos(2 * math.Pi * turns)
			late[at], late[at+1] = float32(sin), float32(cos)
		}
		if c.WithinDay() {
			wave(0, float64(target-c.firstStep(day))*c.stepDays)
			wave(8, float64(known-c.firstStep(int(c.days[known])))*c.stepDays)
		}
		if c.stepDays < 1.5 {
			wave(2, float64(Weekday(day))/7)
		}
		// Until a date has come round a few times, it would only name a moment to learn by heart.
		if years := float64(day) / daysInYear; c.stepDays < 100 && float64(h.fitted)*c.stepDays > 3*daysInYear {
			wave(4, years)
			wave(6, 3*years)
		}
	}
	for i, column := range h.Leading {
		u := h.Effect.Inputs[column]
		season := max(h.season, 1)
		back := func(steps int) float32 { return float32(u[target] - u[max(target-steps, 0)]) }
		copy(late[clockFacts+i*inputFacts:], []float32{float32(u[target]), back(1), back((lead + season - 1) / season * season), back(lead)})
	}
	copy(late[len(late)-StaticFacts:], h.Static[:])
}
