package example

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	// MostStrongest is the number of covariates that the network can read one by one.
	MostStrongest = 4
	// StaticFeatures is the number of features that static covariates share.
	StaticFeatures = 8
)

// writeFeatures writes those of each view, and of the whole example. It follows chooseFrame.
func (b *builder) writeFeatures() {
	for i := range b.views {
		v := &b.views[i]
		clear(v.Features)
		for _, f := range b.Layout.viewFeatures {
			table[f.input].ofView(b, v, v.Features[f.from:f.to])
		}
	}
	write := func(features []placed) {
		for _, f := range features {
			table[f.input].ofWhole(b, b.set.Features[f.from:f.to])
		}
	}
	clear(b.set.Features)
	if write(b.Layout.features); !b.Generated {
		write(b.Layout.tunedFeatures)
	}
}

func put(out []float32, values ...float32) { copy(out, values) }

func (b *builder) perUnit() float64 {
	if b.frame.Unit > 0 {
		return 1 / b.frame.Unit
	}
	return 0
}

// logSize takes a size in the series' own unit.
func (b *builder) logSize(x float64) float32 { return roughLog(x*b.perUnit()+0.01) / 2 }

func (b *builder) leadFeatures(out []float32) { put(out, b.logLead/2, 1/float32(b.lead)) }

func (b *builder) lengthFeatures(out []float32) {
	put(out, roughLog(float64(b.length()))/2-2, 8/float32(b.length()), float32(b.lead)/float32(b.length()))
}

func (b *builder) seasonFeatures(out []float32) {
	log := func(x float64) float32 { return arith.OneIf[float32](x > 1)*(roughLog(max(x, 1))/3+0.5) - 0.5 }
	put(out, log(b.Seasons.Short), log(b.Seasons.Long), log(b.cycle), arith.OneIf[float32](b.season > 0)*float32(b.lead)/float32(max(b.season, 1)))
}

func (b *builder) valueFeatures(out []float32) {
	put(out, arith.OneIf[float32](b.nonNegative), arith.OneIf[float32](b.fractionFrom > b.now)*float32(2/(1+b.frame.Unit*b.factor/3)), float32(2*b.zeros))
}

func (b *builder) scaleFeatures(out []float32) {
	put(out, b.logSize(b.scale), b.inScales(b.centre)/4, b.inScales(3*b.skew), float32(b.frame.Origin*b.perUnit()/4))
}

func (b *builder) recentFeatures(out []float32) {
	f := b.frame
	put(out, f.Number(b.adjusted[b.now]), f.Number(b.centre), f.Number(b.low), f.Number(b.high), f.Number(b.seasonalMean))
}

func (b *builder) moveFeatures(out []float32) {
	put(out, b.logSize(b.meanMove(3)), b.logSize(b.meanMove(8)), b.logSize(b.meanMove(40)), b.logSize(b.meanMove(b.length())), b.logSize(b.typicalChange()))
}

func (b *builder) changeFeatures(out []float32) {
	recent, whole := b.changes(4*max(b.lead, 8, b.season)), b.changes(b.length())
	put(out, b.logSize(recent.mean), b.logSize(recent.largest), b.logSize(whole.mean), b.logSize(whole.largest),
		b.frame.Number(whole.low), b.frame.Number(whole.high), recent.reverting, whole.reverting, whole.rising)
}

// changes describes how the series has moved over a lead, at points spread over its last steps.
type changes struct {
	mean, largest, low, high float64
	reverting, rising        float32
}

func (b *builder) changes(width int) (c changes) {
	const points = 24
	lag := max(min(b.lead, b.length()/3), 1)
	every := max(min(width, b.length()-lag)/points, 1) | 1
	c.low, c.high = b.adjusted[b.now], b.adjusted[b.now]
	var n, sum, double float64
	for t := b.now; n < points && t-lag >= b.first; t -= every {
		y := b.adjusted[t]
		change := y - b.adjusted[t-lag]
		n, sum, double = n+1, sum+change, double+math.Abs(y-b.adjusted[max(t-2*lag, b.first)])
		c.mean, c.largest = c.mean+math.Abs(change), clamp(math.Abs(change), c.largest, math.MaxFloat64)
		c.low, c.high = clamp(y, -math.MaxFloat64, c.low), clamp(y, c.high, math.MaxFloat64)
	}
	if c.mean > 0 {
		c.reverting, c.rising, c.mean = float32(3*(1.3-double/c.mean)), float32(2*sum/c.mean), c.mean/n
	}
	return c
}

func (b *builder) stillFeature(out []float32) {
	out[0] = 1 - float32(b.moveCounts[b.now+1])/float32(b.length())
}

func (b *builder) recordFeatures(out []float32) {
	put(out, b.frame.Number(b.record), b.frame.Number(b.recordBy(b.now-b.length()/2)), roughLog(b.records[b.now].visits)/2-1)
}

func (b *builder) dayOffFeatures(out []float32) {
	if c := b.Calendar; c != nil {
		put(out, b.holiday, arith.OneIf[float32](c.stepDays < 1.5)*(1-b.workdays))
	}
}

func (b *builder) effectFeatures(out []float32) {
	if e := b.Effect; e != nil {
		inUnits, multiplies := b.effectScale()*b.scale*b.perUnit(), arith.OneIf[float32](e.Multiplies)
		put(out, multiplies-0.5, float32(2*e.Explained), float32(b.effect*inUnits), float32((b.effect-b.effects[b.now])*inUnits), multiplies*float32(b.effect))
	}
}

func (b *builder) unknownEffectFeature(out []float32) {
	if b.Effect != nil {
		out[0] = float32(2 * b.Effect.Unknown(b.target, b.known) * b.effectScale() * b.scale * b.perUnit())
	}
}

func (b *builder) noiseFeatures(out []float32) {
	for i, width := range [...]int{max(24, 3*b.season), b.length()} {
		plain, seasonal := b.noiseFromDifferences(width)
		if out[i] = b.logSize(b.noise(width)); seasonal > 0 {
			out[2+i] = 2 * roughLog(plain/seasonal+0.1)
		}
	}
	if usual := b.typicalChange(); usual > 0 {
		out[4] = float32((b.adjusted[b.now] - b.adjusted[max(b.now-1, b.first)]) / (6 * usual))
	}
}

func (b *builder) directionFeatures(out []float32) {
	for i, width := range [...]int{min(max(2*b.lead, 12), b.length()-1), b.length() - 1} {
		if moves := b.meanMove(width) * float64(width); moves > 0 {
			share := (b.adjusted[b.now] - b.adjusted[b.now-width]) / moves
			out[i], out[2] = float32(2*share), float32(share*math.Sqrt(float64(width))/2)
		}
	}
}

func (b *builder) standstillFeatures(out []float32) {
	changes := b.moveCounts[b.now+1]
	after, _ := slices.BinarySearch(b.moveCounts[:b.now+2], changes)
	if since := float64(b.now + 1 - after); changes > 0 {
		put(out, roughLog(1+since)/2, roughLog(1+since*float64(changes)/float64(after-b.first)))
	}
}

func (b *builder) clockFeatures(out []float32) {
	c := b.Calendar
	if c == nil {
		return
	}
	day := int(c.days[b.target])
	wave := func(at int, periods float64) {
		sin, cos := math.Sincos(2 * math.Pi * periods)
		out[at], out[at+1] = float32(sin), float32(cos)
	}
	if c.WithinDay() {
		wave(0, float64(b.target-c.firstStep(day))*c.stepDays)
		wave(8, float64(b.known-c.firstStep(int(c.days[b.known])))*c.stepDays)
	}
	if c.stepDays < 1.5 {
		wave(2, float64(Weekday(day))/7)
	}
	// Until a date has come round a few times, it would only name a moment to learn by heart.
	if years := float64(day) / arith.DaysPerYear; c.stepDays < 100 && float64(b.fitted)*c.stepDays > 3*arith.DaysPerYear {
		wave(4, years)
		wave(6, 3*years)
	}
}

func (b *builder) covariateFeatures(out []float32) {
	lead, season := b.target+1-b.known, max(b.season, 1)
	for i, column := range b.Strongest {
		u := b.Effect.Inputs[column]
		change := func(steps int) float32 { return float32(u[b.target] - u[max(b.target-steps, 0)]) }
		put(out[4*i:], float32(u[b.target]), change(1), change((lead+season-1)/season*season), change(lead))
	}
}
