package pretrain

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// A generator makes one series.
type generator struct {
	dice
	almanac
	frequency frequency
	seasons   example.Seasons
	days      []int // of each step, and of one more

	course course
	counts bool
	priced bool // it behaves as a price does
	steady bool // its signal's level and seasons hardly change
	smooth bool // it changes only slowly, with little noise
	// path, unless nil, multiplies the series, or if additive only its level.
	path     []float64
	additive bool

	steps   int
	known   int // the first cutoff that is trained on
	horizon int
	inputs  []input
	notable []int // steps after known that are rare enough to need asking about
	edges   []int // of those, the ones near the start or the end of a stretch of the year
}

// A series is a generated one, ready to be trained on.
type series struct {
	history        *example.History
	ahead          draws // from known on
	known, horizon int
	notable, edges []int
}

// generate returns the series of a seed.
func generate(layout *example.Layout, seed, index uint64) series {
	g := &generator{dice: dice{rand.New(rand.NewPCG(seed, index))}}
	for {
		if s := g.series(layout); s.history.First() < s.known {
			return s
		}
		*g = generator{dice: g.dice}
	}
}

// An ending is what happens just before a series' first cutoff.
type ending int

const (
	plainEnd ending = iota
	oddEnd
	lateShift
	lateOutage
	lateCode
)

// drawOutline chooses a series' frequency, length, course and ending.
func (g *generator) drawOutline() ending {
	const longestLead = 2000
	f := g.dice.frequency()
	g.frequency, g.seasons, g.known = f, f.seasons(), int(g.sized(float64(f.shortest), float64(f.longest)))
	if g.chance(youngShare) {
		g.known = int(g.sized(2, min(float64(f.shortest), oneOf(g.dice, 20.0, 100))))
	}
	pace := min(max(2-f.perDay, 0), 2)
	g.course = courses[g.among(len(courses), func(i int) float64 { return courses[i].shares[pace] })]
	g.horizon = min(f.horizon, max(g.known*2/3, 14))
	if g.chance(g.course.longLead) {
		g.horizon = max(g.horizon, min(int(float64(g.known)*g.sized(0.3, oneOf(g.dice, 1.3, 1.3, 3))), longestLead))
	}
	endings := [...]float64{oddEnd: oddEndShare, lateShift: lateShiftShare, lateOutage: lateOutageShare, lateCode: lateCodeShare}
	endings[plainEnd] = 1 - floats.Sum(endings[:])
	end := ending(g.among(len(endings), func(i int) float64 { return endings[i] }))
	// Later cutoffs would leave an ending behind.
	if g.steps = g.known + g.horizon + 1; end == plainEnd {
		g.steps += g.known / 4
	}
	return end
}

func (g *generator) series(layout *example.Layout) series {
	end := g.drawOutline()
	f := g.frequency
	var dayOf func(step int) int
	if f.stepDays() > 0 {
		dayOf = g.dates(f)
		for step := range g.steps + 1 {
			g.days = append(g.days, dayOf(step))
		}
	}
	g.counts = g.chance(countShare * (1 - 0.6*arith.OneIf[float64](f.months > 1)))
	x := g.course.draw(g)
	g.counts = g.counts && !g.priced && !g.smooth
	g.fillAlmanac()
	g.drawInputs()
	g.addSeasons(x)
	factors := g.calendarFactors()
	g.addClosing(factors)
	g.addUpsets(factors)
	g.addEnding(factors, end)
	d := g.observe(x, factors)

	s := example.Series{Layout: layout, Generated: true, Values: g.damage(d, end == lateCode), Seasons: g.seasons}
	var holidays []float64
	switch {
	case dayOf == nil || g.chance(numberedShare): // steps are only numbered
		if float64(g.known) > 4*g.seasons.Short+24 && g.chance(0.2) {
			s.Seasons = example.Seasons{}
		}
		g.seasons = s.Seasons
	case g.holidays == nil:
		s.Calendar = example.NewCalendar(g.steps, f.stepDays(), dayOf, nil)
	default:
		s.Calendar = example.NewCalendar(g.steps, f.stepDays(), dayOf, g.holidayOn)
		holidays = s.Calendar.HolidayShares(g.steps)
	}
	s.Effect, s.Strongest = g.estimate(s.Values, holidays)
	if g.known < example.YoungSteps && g.chance(siblingShare) {
		s.Siblings = g.siblings(d.happened(), d.expected())
	}
	if g.chance(fewerViewShare) {
		s.Without = 2 << g.IntN(len(layout.Views())-1) // never the first
	}
	for i, values := range d {
		d[i] = slices.Clone(values[g.known:])
	}
	return series{example.NewHistory(s, g.known), d, g.known, g.horizon, g.notable, g.edges}
}

// siblings returns the level of series like this one, whose own levels lie close together or far apart.
func (g *generator) siblings(outcomes, expected []float64) example.Level {
	level := arith.Median(slices.Clone(expected[:g.known]))
	apart := g.sized(0.1, 2)
	if g.chance(0.4 + 0.3*arith.OneIf[float64](g.steady)) {
		apart = g.sized(0.003, 0.1)
	}
	mean := level * math.Exp(apart*(g.NormFloat64()+apart/2))
	if g.chance(0.3) { // they are so unlike it that their level says only what its own values do
		mean, apart = stat.Mean(outcomes[:g.known], nil), g.sized(0.05, 0.5)
	}
	return example.Level{Mean: mean, SD: math.Hypot(stat.PopStdDev(outcomes[g.known:], nil), apart*mean)}
}

// damage returns the outcomes as a file might hold them: with gaps, outages and a sensor's codes.
// Only outages are outcomes too.
func (g *generator) damage(d draws, lateCode bool) []float64 {
	outcomes := d.happened()
	now := func(values []float64, rate, length, value float64) {
		for t, hit := range g.spells(len(values), length, length/rate) {
			if hit > 0 {
				values[t] = value
			}
		}
	}
	if g.chance(outageShare) && floats.Min(outcomes) >= 0 {
		working := ones(g.steps)
		now(working, g.sized(0.002, 0.05), oneOf(g.dice, 0.5, g.sized(1, 10)), 0)
		d.multiply(working)
	}
	values := slices.Clone(outcomes)
	code := g.sign(0.7) * g.sized(10, 1e6) * floats.Norm(values, 1) / float64(len(values))
	if g.chance(codeShare) {
		now(values, g.sized(0.002, 0.03), 0.5, code)
	}
	if lateCode && g.known > 12 {
		from := g.known - int(g.sized(1, min(float64(g.known)/2, 60)))
		for t := from; t < min(from+oneOf(g.dice, 1, 1, 2), g.known); t++ {
			values[t] = code
		}
	}
	if g.chance(gapShare) {
		now(values, g.sized(0.01, 0.7), oneOf(g.dice, 0.5, g.sized(1, float64(g.known)/10+2)), math.NaN())
	}
	return values
}

// ask writes one example of the series.
func (s *series) ask(d dice, set *nn.Set) {
	known, lead := s.question(d)
	var outcomes [len(s.ahead)]float64
	for i, values := range s.ahead {
		outcomes[i] = values[known+lead-1-s.known]
	}
	s.history.FillWithTargets(set, known, lead, outcomes[targets], outcomes[:targets]...)
}

// question draws a cutoff and a lead.
func (s *series) question(d dice) (known, lead int) {
	const usualHorizon = 60
	horizon := s.horizon
	if horizon > 4*usualHorizon && d.chance(0.45) {
		horizon = usualHorizon
	}
	lead = 1 + d.IntN(horizon)
	if d.chance(0.4) {
		lead = int(d.sized(1, float64(horizon+1)))
	}
	known = d.count(s.known, len(s.history.Values)-s.horizon)
	if len(s.notable) > 0 && d.chance(0.4) {
		target := oneOf(d, s.notable...)
		if len(s.edges) > 0 && d.chance(0.65) {
			target = oneOf(d, s.edges...)
		}
		known = max(target+1-lead, s.known)
		lead = target + 1 - known
	}
	return known, lead
}
