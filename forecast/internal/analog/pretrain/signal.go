package pretrain

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// level returns a sum of a random walk, a trend and passing departures, any of which may be absent.
func (g *generator) level() []float64 {
	n, x := g.steps, make([]float64, g.steps)
	period, slow := max(g.seasons.Short, 4), g.frequency.perDay == 0
	if g.chance(0.5 + 0.3*arith.OneIf[float64](slow)) { // a random walk, perhaps with momentum or with quiet and wild times
		moves, size := g.shocks(n, 0.6), g.sized(0.05, 1.5)
		if g.chance(0.4) {
			floats.Mul(moves, g.swell(n, g.within(0.2, 0.8), g.sized(5, float64(n)/4+6)))
		}
		if g.chance(0.2) {
			blur(moves, g.sized(0.2, 3))
		}
		if !slow {
			size *= 1.5 / math.Sqrt(period)
		}
		floats.AddScaled(x, size, floats.CumSum(moves, moves))
	}
	if g.chance(0.3 + 0.45*arith.OneIf[float64](slow)) { // a trend whose slope drifts
		slope, size := g.wander(n, g.sized(2, float64(n)/2+3), 0.3), g.sized(0.1, 7)/period
		floats.Scale(g.within(0, 1.3), slope)
		floats.AddConst(0.5*arith.OneIf[float64](!g.counts)+0.7*g.NormFloat64(), slope)
		if !slow {
			size *= g.sized(0.01, 1)
		} else if g.frequency.months > 1 { // what is counted over many years mostly grows
			floats.AddConst(0.4, slope)
			size *= 2
		}
		floats.AddScaled(x, size, floats.CumSum(slope, slope))
	}
	for range g.count(0, 3) { // departures that fade
		memory := g.sized(0.7, oneOf(g.dice, 2*period, max(8*period, float64(n)/10)))
		departure := g.wander(n, memory, 0.3)
		if g.chance(0.3) {
			blur(departure, memory*g.sized(0.05, 1))
		}
		floats.AddScaled(x, g.sized(0.2, 4), departure)
	}
	return x
}

// addChanges adds what happens now and then: shifts, regimes, take-offs and bursts.
func (g *generator) addChanges(x []float64, period float64) {
	n := len(x)
	for range g.rarely(0.13, 4) {
		size := g.NormFloat64() * g.sized(2, 20)
		from, to := g.IntN(n), n
		if g.chance(0.3) {
			from, to = g.episode()
		}
		floats.AddConst(size, x[from:to])
	}
	if g.chance(0.06) {
		length := g.sized(3, float64(n)/8+4)
		floats.AddScaled(x, g.sign(0.7)*g.sized(2, 20), blur(g.spells(n, length, length*g.sized(0.5, 10)), g.sized(0.01, length/3)))
	}
	if g.chance(0.04) {
		middle, width, size := g.within(0.2, 1.2)*float64(n), g.sized(0.02, 0.3)*float64(n), g.sign(0.8)*g.sized(5, 200)
		for t := range x {
			x[t] += size / (1 + math.Exp((middle-float64(t))/width))
		}
	}
	if g.chance(0.12) {
		rate, size, keep, burst := g.sized(0.005, 0.15)/math.Sqrt(period/4), g.sized(2, 30), math.Exp(-1/g.sized(0.5, 5*math.Sqrt(period))), 0.0
		for t := range x {
			if burst *= keep; g.chance(rate) {
				burst += size * g.ExpFloat64()
			}
			x[t] += burst
		}
	}
}

// sometimes returns, with the given chance, a count from 1 to most, and otherwise 0.
func (d dice) sometimes(chance float64, most int) int {
	if d.chance(chance) {
		return d.count(1, most)
	}
	return 0
}

// rarely is sometimes for what happens with the passing of time, and so less in a short series.
func (g *generator) rarely(chance float64, most int) int {
	return g.sometimes(chance*min(float64(g.steps)/100, 1), most)
}

// episode returns the steps of something that passes. What has lasted for long mostly stays, so a
// long one is seldom under way at a cutoff.
func (g *generator) episode() (from, to int) {
	const brief = 6
	length := int(g.sized(1, float64(g.steps)/10+2))
	if from = g.IntN(g.steps); length > brief*max(g.frequency.perDay/6, 1) && g.known > length && g.chance(0.9) {
		from = g.IntN(g.known - length)
	}
	return from, min(from+length, g.steps)
}

// profile returns one period of a season: smooth, rough, a few peaks, a ramp, or on and off.
func (d dice) profile(steps int) []float64 {
	x := make([]float64, steps)
	each := func(f func(phase float64) float64) {
		start := d.Float64()
		for i := range x {
			phase := float64(i)/float64(steps) + start
			x[i] += f(phase - math.Floor(phase))
		}
	}
	wave := func(k int, size float64) {
		each(func(phase float64) float64 { return size * math.Cos(2*math.Pi*float64(k)*phase) })
	}
	switch kind := d.Float64(); {
	case kind < 0.56 || steps < 4:
		fall := d.within(0.4, 2)
		for k := 1; k <= max(min(steps/2, int(d.sized(1.5, 24))), 1); k++ {
			wave(k, d.NormFloat64()*math.Pow(float64(k), -fall))
		}
	case kind < 0.67:
		x = d.shocks(steps, 0.5)
	case kind < 0.83:
		for range d.count(1, 3) {
			size, width, before := d.sign(0.7)*d.within(0.3, 1), d.sized(0.2/float64(steps), 0.1), d.sized(0.3, 3)
			each(func(phase float64) float64 { return size * math.Exp(-max(phase-0.5, (0.5-phase)/before)/width) })
		}
		wave(1, d.within(0, 0.15))
	case kind < 0.86:
		peak := oneOf(d, 0.001, 0.999, d.Float64())
		each(func(phase float64) float64 { return min(phase/peak, (1-phase)/(1-peak)) })
	default:
		open, bulge, tilt := d.within(0.1, 0.85), oneOf(d, 0, d.sized(0.1, 10), 100), d.within(-0.9, 0.9)*oneOf(d, 0.0, 1)
		each(func(phase float64) float64 {
			if phase /= open; phase > 1 {
				return 0
			}
			return (1 + bulge*math.Sin(math.Pi*phase)) * (1 + tilt*(2*phase-1))
		})
	}
	return standardised(x)
}

// repeated returns a new profile at each of the given places, which count periods.
func (d dice) repeated(places []float64, period float64) []float64 {
	const finest = 400
	profile, x := d.profile(min(max(int(period+0.5), 2), finest)), make([]float64, len(places))
	for t, place := range places {
		at := (place - math.Floor(place) + 1e-9) * float64(len(profile))
		i := int(at)
		x[t] = profile[i%len(profile)] + (at-float64(i))*(profile[(i+1)%len(profile)]-profile[i%len(profile)])
	}
	return x
}

// season returns a pattern of about unit size, whose shape and height may drift, and with a
// looseness above 0 its timing too.
func (g *generator) season(period, looseness float64) []float64 {
	n, places := g.steps, make([]float64, g.steps)
	for t := range places {
		places[t] = float64(t) / period
	}
	if looseness > 0 {
		slips := g.wander(n, period*g.sized(0.3, 3), 0)
		floats.AddScaled(places, looseness/period, floats.CumSum(slips, slips))
	}
	x := g.repeated(places, period)
	if g.steady && g.chance(0.6) {
		return x
	}
	smoothness, memory, size := oneOf(g.dice, 0, 0.3, 1), period*g.sized(1, 60), g.sized(0.03, 0.6)
	if g.smooth {
		smoothness, memory, size = 1, period*g.sized(5, 100), g.sized(0.003, 0.3)
	}
	for range g.sometimes(0.75, 4) {
		other := g.repeated(places, period)
		floats.Mul(other, blur(g.wander(n, memory*g.sized(0.3, 3), 0), smoothness*memory))
		floats.AddScaled(x, size*g.sized(0.3, 1.3), other)
	}
	if lag := int(period + 0.5); !g.smooth && g.chance(0.3) { // each place goes its own way
		own, keep := blur(g.shocks(n, 0), oneOf(g.dice, 0, period/g.sized(3, 30))), math.Exp(-1/g.sized(1, 30))
		for t := lag; t < n; t++ {
			own[t] = keep*own[t-lag] + math.Sqrt(1-keep*keep)*own[t]
		}
		floats.AddScaled(x, g.sized(0.03, 0.5), standardised(own))
	}
	if !g.smooth && g.chance(0.35) {
		floats.AddConst(-oneOf(g.dice, 0, floats.Min(x)), x)
		floats.Mul(x, g.swell(n, g.sized(0.05, 0.5), period*g.sized(0.3, 20)))
	}
	return x
}

// addSeasons adds what repeats to a signal.
func (g *generator) addSeasons(x []float64) {
	f, short := g.frequency, g.seasons.Short
	if g.priced {
		return
	}
	// A year of weeks shows a season less often than a week of days, or a year of months.
	if short > 1 && g.chance(g.course.seasonal*(1-0.4*arith.OneIf[float64](f.days > 0))) {
		size := g.sized(0.3, 8)
		if f.perDay > 1 || g.chance(0.4) {
			size = g.sized(0.5, 60)
		}
		floats.AddScaled(x, size, g.shortSeason())
	}
	share := longSeasonShare * (1.2 - 0.75*arith.OneIf[float64](g.steady))
	if f.perDay > 0 && g.chance(share) {
		floats.AddScaled(x, g.sized(0.3, 8), g.yearly(arith.DaysPerYear/f.stepDays()))
	}
	if f.perDay > 1 && g.chance(share/2) {
		floats.AddScaled(x, g.sized(0.3, 8), g.season(g.seasons.Long, 0))
	}
	// Where the calendar says little, what repeats is more often a cycle of the series' own.
	if share = cycleShare * (1 + 2.5*arith.OneIf[float64](f.stepDays() == 0 || short > 300)); g.known >= 24 && g.chance(share) {
		size := g.sized(0.5, 25)
		for range oneOf(g.dice, 1, 1, 2) {
			floats.AddScaled(x, size*g.sized(0.5, 1.5), g.cycle())
		}
	}
}

// cycle returns a pattern of any length, whose timing may slip.
func (g *generator) cycle() []float64 {
	period, looseness := g.sized(3, max(min(float64(g.known)/3, oneOf(g.dice, 40.0, 600)), 4)), 0.0
	if g.chance(0.4) {
		period = math.Round(period)
	} else if g.chance(0.35) {
		looseness = g.sized(0.02, 0.3)
	}
	if looseness > 0 || g.chance(0.65) {
		return g.season(period, looseness)
	}
	x, phase := make([]float64, g.steps), g.Float64()
	for t := range x {
		x[t] = math.Sqrt2 * math.Sin(2*math.Pi*(float64(t)/period+phase))
	}
	return x
}

// yearly holds for whole days, where steps are shorter.
func (g *generator) yearly(period float64) []float64 {
	x := g.season(period, 0)
	if g.frequency.perDay > 1 {
		blur(x, float64(g.frequency.perDay))
	}
	return x
}

// shortSeason lets days off differ from working days, in their level and in their shape.
func (g *generator) shortSeason() []float64 {
	f, x := g.frequency, g.season(g.seasons.Short, 0)
	if f.perDay == 0 || g.chance(0.35) {
		return x
	}
	var week [7]float64 // how far each weekday is a day off
	first := oneOf(g.dice, 5, 5, 5, 5, g.IntN(7))
	for day := range week {
		week[day] = 0.07 * g.NormFloat64()
	}
	week[first], week[(first+1)%7] = oneOf(g.dice, 1, g.Float64()), 1
	off := make([]float64, g.steps)
	if f.perDay == 1 {
		floats.Scale(g.sized(0.02, 0.6), x)
		floats.AddConst(g.sign(0.3)*g.within(1.5, 2.5), off)
	} else {
		floats.AddConst(-floats.Min(x), x)
		floats.AddScaled(off, oneOf(g.dice, 0, g.Float64(), g.within(0.6, 1.2)), x)
		floats.AddScaled(off, g.sized(0.02, 0.6), g.season(g.seasons.Short, 0))
	}
	for t := range x {
		share := max(week[example.Weekday(g.days[t])], g.restOn(g.days[t]))
		x[t] += share * (off[t] - x[t])
	}
	return x
}
