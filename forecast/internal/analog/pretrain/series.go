package pretrain

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast/internal/analog/ballot"
	"github.com/plume-forecast/plume/nn"
)

// A generator makes one series.
type generator struct {
	dice
	almanac
	frequency frequency
	seasons   ballot.Seasons
	days      []int // of each step, and of one more

	counts   bool
	priced   bool    // it behaves as a price does
	steady   bool    // its level and its seasons hardly change
	smooth   bool    // it changes only slowly, with little noise
	glitched bool    // shortly before the first cutoff
	stride   float64 // of its random walk, if it has one

	steps   int
	known   int // the first cutoff that is trained on
	horizon int
	inputs  []input
	notable []int // steps after known that are rare enough to need asking about
	edges   []int // of those, the ones near the start or the end of a stretch of the year
}

// A series is a generated one, ready to be trained on.
type series struct {
	history            *ballot.History
	outcomes, expected []float64
	known, horizon     int
	notable, edges     []int
}

// generate returns the series of a seed.
func generate(seed, index uint64) series {
	g := &generator{dice: dice{rand.New(rand.NewPCG(seed, index))}}
	for {
		if s := g.series(); s.history.First() < s.known {
			return s
		}
		*g = generator{dice: g.dice}
	}
}

func (g *generator) series() series {
	f := g.dice.frequency()
	g.frequency, g.seasons, g.known = f, f.seasons(), int(g.sized(float64(f.shortest), float64(f.longest)))
	if g.chance(0.06 + 0.05*oneIf(f.perDay == 1)) {
		g.known = int(g.sized(2, min(float64(f.shortest), oneOf(g.dice, 20.0, 100))))
	}
	g.smooth = g.chance(0.07)
	g.priced = g.chance(0.06) || f.days > 0 && g.chance(0.12) || f.openDays == 5 && g.chance(0.3)
	g.steady = g.chance(0.18) || f.perDay == 1 && g.chance(0.12) || g.known < 20 && f.months == 0 && g.chance(0.5)
	if g.chance(0.5 + 0.3*oneIf(f.perDay == 0)) {
		g.stride = g.sized(0.05, 1.5)
	}
	g.counts = !g.priced && !g.smooth && g.chance(0.25)
	g.horizon = min(f.horizon, max(g.known*2/3, 14))
	g.steps = g.known + g.known/4 + g.horizon + 1
	news := g.chance(0.06) || g.steady && g.chance(0.15) || g.known < 20 && f.months == 0 && g.chance(0.3)
	g.glitched = !news && g.known > 12 && g.chance(0.025)
	if news || g.glitched {
		g.steps = g.known + g.horizon + 1
	}
	var dayOf func(step int) int
	if f.stepDays() > 0 {
		dayOf = g.dates(f)
		for step := range g.steps + 1 {
			g.days = append(g.days, dayOf(step))
		}
	}
	g.fillAlmanac()
	g.drawInputs()
	factors := g.calendarFactors()
	g.addClosing(factors)
	if g.addUpsets(factors); news {
		g.addNews(factors)
	}
	outcomes, expected := g.observe(g.signal(), factors)

	s := ballot.Series{Values: g.damage(outcomes), Seasons: g.seasons}
	var holidays []float64
	switch {
	case dayOf == nil || g.chance(0.12): // steps are only numbered
		if float64(g.known) > 4*g.seasons.Short+24 && g.chance(0.2) {
			s.Seasons = ballot.Seasons{}
		}
		g.seasons = s.Seasons
	case g.holidays == nil:
		s.Calendar = ballot.NewCalendar(g.steps, f.stepDays(), dayOf, nil)
	default:
		s.Calendar = ballot.NewCalendar(g.steps, f.stepDays(), dayOf, g.holidayOn)
		holidays = s.Calendar.HolidayShares(g.steps)
	}
	s.Effect, s.Leading = g.estimate(s.Values, holidays)
	if g.known < ballot.YoungSteps && g.chance(0.6) {
		s.Siblings = g.siblings(outcomes, expected)
	}
	if g.chance(0.1) { // so that no view is needed for the others to work
		s.Without = 2 << g.IntN(int(ballot.KindCount)-1)
	}
	return series{ballot.NewHistory(s, g.known), outcomes, expected, g.known, g.horizon, g.notable, g.edges}
}

// siblings returns the level of series like this one, whose own levels lie close together or far apart.
func (g *generator) siblings(outcomes, expected []float64) ballot.Level {
	level := slices.Sorted(slices.Values(expected[:g.known]))[g.known/2]
	apart := oneOf(g.dice, g.sized(0.003, 0.1), g.sized(0.1, 2))
	mean := level * math.Exp(apart*(g.NormFloat64()+apart/2))
	return ballot.Level{Mean: mean, SD: math.Hypot(stat.PopStdDev(outcomes[g.known:], nil), apart*mean)}
}

// noise is symmetric, so a value with the opposite noise is as likely.
func (g *generator) noise() []float64 {
	noise, size := g.shocks(g.steps, 0.55), g.sized(0.1, 1.5)
	if g.smooth || g.chance(0.12) {
		size = g.sized(0.005, 0.1)
	}
	floats.Scale(size, noise)
	if !g.steady && g.chance(0.4) {
		floats.Mul(noise, g.swell(g.steps, 0.5, g.sized(3, 200)))
	}
	if short := g.seasons.Short; short > 1 && g.chance(0.25) { // some places in a season are noisier
		strength := g.within(0.2, 0.8)
		for t, x := range g.season(short, 0) {
			noise[t] *= math.Exp(strength * min(x, 2))
		}
	}
	if rate, size := g.sized(0.002, 0.03), g.sized(3, 20); !g.smooth && g.chance(0.15) {
		for t := range noise {
			if g.chance(rate) {
				noise[t] += size * g.NormFloat64()
			}
		}
	}
	return noise
}

// link returns a function from a standardised signal to what a file might hold: the signal at some
// height, its exponential, a share that saturates, or the signal cut off at zero and perhaps at a cap.
func (g *generator) link(counts bool) (link func(z float64) float64, signed bool) {
	kind := g.Float64()
	switch height, growth, cut := g.sized(2, 50), g.sized(0.06, 1.3), g.within(-0.7, 1.5); {
	case kind < 0.08 && !counts:
		height = g.NormFloat64() * 2
		return func(z float64) float64 { return z + height }, true
	case kind < 0.32:
		return func(z float64) float64 { return max(z+height, 0) }, false
	case kind < 0.81 || g.priced:
		return func(z float64) float64 { return math.Exp(min(max(z*growth, -8), 6)) }, false
	case kind < 0.85:
		top := g.within(0.5, 2.5)
		return func(z float64) float64 { return min(max(z+cut, 0), top) }, false
	case kind < 0.9:
		steep := g.sized(0.7, 4)
		return func(z float64) float64 { return 1 / (1 + math.Exp(-steep*(z+cut))) }, false
	default:
		return func(z float64) float64 { return max(z+cut, 0) }, false
	}
}

// observe turns a signal into outcomes. It also returns their expected values given all but the
// last draw of noise, which teach the mean far sooner than outcomes do.
func (g *generator) observe(x, factors []float64) (outcomes, expected []float64) {
	counts := g.counts
	noise, inputsAdd := g.noise(), g.chance(0.35)
	link, signed := g.link(counts)
	scatter := g.scatter(counts, signed)
	if scatter != nil && g.chance(0.65) {
		clear(noise)
	}
	mean, sd := stat.PopMeanStdDev(x, nil)
	sd = math.Hypot(sd, stat.PopStdDev(noise, nil)) + 1e-9
	outcomes, expected = make([]float64, g.steps), make([]float64, g.steps)
	for t := range x {
		z, factor, effects := (x[t]-mean)/sd, factors[t], 0.0
		for _, in := range g.inputs {
			effects += in.effect[t]
		}
		switch {
		case signed:
			z, factor = z+3*math.Log(min(max(factor, 0.1), 10))+4*max(effects, -2), 1
		case inputsAdd && effects > -2:
			z += 4 * effects
		case effects != 0:
			factor *= math.Exp(min(effects, 5))
		}
		if factor < 1e-8 {
			factor = 0
		}
		outcomes[t] = factor * link(z+noise[t]/sd)
		expected[t] = (outcomes[t] + factor*link(z-noise[t]/sd)) / 2
	}
	if !signed && !g.priced && g.chance(0.03+0.06*oneIf(g.frequency.perDay > 1)) {
		g.dim(outcomes, expected)
	}
	if counts && !g.steady && g.chance(0.5) { // an item's demand fades more often than it grows
		fading := g.sized(0.2, 3) / float64(g.steps)
		for t := range outcomes {
			outcomes[t], expected[t] = outcomes[t]*math.Exp(-fading*float64(t)), expected[t]*math.Exp(-fading*float64(t))
		}
	}
	if level := stat.Mean(expected, nil); counts && level > 0 {
		rate := oneOf(g.dice, g.sized(0.03, 10), g.sized(0.5, 500)) / level
		floats.Scale(rate, outcomes)
		floats.Scale(rate, expected)
	}
	for t := 0; scatter != nil && t < g.steps; t++ {
		outcomes[t] = scatter(outcomes[t])
	}
	if !counts && g.chance(0.1+0.4*oneIf(g.smooth)) {
		g.round(outcomes, expected)
	}
	return outcomes, expected
}

// dim takes a wandering share off a series, as clouds do off sunlight. It never adds any.
func (g *generator) dim(values, expected []float64) {
	bright, steep := g.within(-0.3, 1.2), g.sized(1, 4)
	for t, x := range g.wander(g.steps, g.sized(0.1, 2)*max(float64(g.frequency.perDay), 2), 0) {
		share := 1 / (1 + math.Exp(-steep*(x+bright)))
		values[t], expected[t] = share*values[t], share*expected[t]
	}
}

// round keeps only the digits that an instrument would show.
func (g *generator) round(values, expected []float64) {
	lag := min(max(int(g.seasons.Short), 1), len(values)-1)
	digit := g.sized(0.05, 2) * floats.Distance(values[lag:], values[:len(values)-lag], 1) / float64(len(values))
	scale := oneOf(g.dice, 1, 0.1) // whole numbers, or not
	for t := 0; digit > 0 && t < len(values); t++ {
		values[t], expected[t] = math.Round(values[t]/digit)*scale, expected[t]/digit*scale
	}
}

// scatter returns a draw whose mean is its argument: a count, a share more or less, or a lump.
// It is nil for a series that has only its symmetric noise.
func (g *generator) scatter(counts, signed bool) func(mean float64) float64 {
	if signed || g.priced || g.smooth || !counts && g.chance(0.7) {
		return nil
	}
	spread, occurs := g.sized(0.01, 0.3), 1.0
	switch {
	case counts && g.chance(0.3):
		spread = 0
	case g.chance(0.3):
		spread, occurs = g.within(0.3, 1.3), oneOf(g.dice, 1, g.within(0.05, 1))
	case counts:
		spread = g.sized(0.05, 0.9)
	}
	return func(mean float64) float64 {
		if mean == 0 || !g.chance(occurs) {
			return 0
		}
		if mean *= math.Exp(spread*(g.NormFloat64()-spread/2)) / occurs; counts {
			return distuv.Poisson{Lambda: mean, Src: g.Rand}.Rand()
		}
		return mean
	}
}

// damage returns the outcomes as a file might hold them: with gaps, outages and a sensor's codes.
// Only outages are outcomes too.
func (g *generator) damage(outcomes []float64) []float64 {
	now := func(values []float64, rate, length, value float64) {
		for t, hit := range g.spells(len(values), length, length/rate) {
			if hit > 0 {
				values[t] = value
			}
		}
	}
	if g.chance(0.05) && floats.Min(outcomes) >= 0 {
		now(outcomes, g.sized(0.002, 0.05), oneOf(g.dice, 0.5, g.sized(1, 10)), 0)
	}
	values := slices.Clone(outcomes)
	code := g.sign(0.7) * g.sized(10, 1e6) * floats.Norm(values, 1) / float64(len(values))
	if g.chance(0.02) {
		now(values, g.sized(0.002, 0.02), 0.5, code)
	}
	if g.glitched {
		from := g.known - int(g.sized(1, min(float64(g.known)/2, 60)))
		for t := from; t < min(from+oneOf(g.dice, 1, 1, 2), g.known); t++ {
			values[t] = code
		}
	}
	if g.chance(0.1) {
		now(values, g.sized(0.01, 0.7), oneOf(g.dice, 0.5, g.sized(1, float64(g.known)/10+2)), math.NaN())
	}
	return values
}

// ask fills a ballot with one question about the series.
func (s *series) ask(d dice, b *nn.Ballot) {
	known, lead := s.question(d)
	s.history.FillExample(b, known, lead, s.outcomes[known+lead-1], s.expected[known+lead-1])
}

// question draws a cutoff and a lead.
func (s *series) question(d dice) (known, lead int) {
	const usualHorizon = 60
	horizon := s.horizon
	if horizon > 4*usualHorizon && d.chance(0.55) {
		horizon = usualHorizon
	}
	lead = 1 + d.IntN(horizon)
	if d.chance(0.4) {
		lead = int(d.sized(1, float64(horizon+1)))
	}
	known = d.count(s.known, len(s.outcomes)-s.horizon)
	if len(s.notable) > 0 && d.chance(0.45) {
		target := oneOf(d, s.notable...)
		if len(s.edges) > 0 && d.chance(0.65) {
			target = oneOf(d, s.edges...)
		}
		known = max(target+1-lead, s.known)
		lead = target + 1 - known
	}
	return known, lead
}
