package anomaly

import "math"

// witnesses is how many of the highest surprises are averaged. An incident shows in
// several statistics at once, where chance lifts only one.
const witnesses = 3

// sizeWeight discounts the means of the errors' sizes, which overlap, and so agree by chance.
const sizeWeight = 0.8

// routineShare is how nearly a value's leap from the recent mean must repeat, to be no surprise.
const routineShare = 0.25

const (
	recentRows = 256.0 // over which the values' magnitude fades
	largest    = 1e150 // keeps differences, sums and squares of values finite
	rounding   = 1e-12 // an error below this share of the values is none
)

// evidence weighs each row of one series against the rows before it.
type evidence struct {
	errors ladder  // spikes, and a peak that fails to come
	values ladder  // a shift or a drift, which the forecast follows, to where the series has never been
	sizes  []gauge // of the errors: a change of variance, up or down
	scaled tail    // the error in standard deviations: a spike where the ensemble was sure

	routine   routine
	magnitude float64 // of the largest usual value
	// resolution is 1 while all values are whole. Counts cannot change by less, however still they have been.
	resolution float64
}

func newEvidence(season int) *evidence {
	return &evidence{
		errors: newLadder(), values: newLadder(), sizes: []gauge{newGauge(16), newGauge(32), newGauge(64)}, scaled: newTail(1),
		routine: routine{season: season}, resolution: 1,
	}
}

// weigh returns the surprise of a value under its forecast, whose mean may be NaN.
func (e *evidence) weigh(step int, value, mean, sd float64) float64 {
	var highest podium
	value, mean = within(value, -largest, largest), within(mean, -largest, largest)
	if value != math.Trunc(value) {
		e.resolution = 0
	}
	e.magnitude = max(e.magnitude*(1-1/recentRows), math.Abs(e.values.judge(value, e.resolution, &highest)))
	unusual := e.routine.miss(step, value)
	if unusual < routineShare*math.Abs(value-e.values[len(e.values)-1].mean) {
		highest = podium{}
	}
	if miss := within(value-mean, -unusual, unusual); !math.IsNaN(miss) {
		if math.Abs(miss) <= rounding*e.magnitude {
			miss = 0
		}
		size := math.Sqrt(math.Abs(e.errors.judge(miss, e.resolution, &highest))) // whose mean is nearly Gaussian
		for i := range e.sizes {
			highest.add(sizeWeight * e.sizes[i].judge(size, e.resolution))
		}
		if sd > 0 {
			sd = math.Hypot(sd, e.resolution/math.Sqrt(12)) // with that of rounding
			highest.add(e.scaled.judge(min(math.Abs(miss)/sd, largest), 1))
		}
	}
	return highest.mean()
}

func within(x, least, most float64) float64 { return max(min(x, most), least) }

// A podium holds the highest surprises of a row, falling.
type podium [witnesses]float64

func (p *podium) add(surprise float64) {
	for i := range p {
		if surprise > p[i] {
			surprise, p[i] = p[i], surprise
		}
	}
}

func (p *podium) mean() (mean float64) {
	for _, surprise := range p {
		mean += surprise / witnesses
	}
	return mean
}

// A ladder judges a statistic, and its means over longer and longer spans.
type ladder [4]gauge

func newLadder() ladder { return ladder{newGauge(1), newGauge(4), newGauge(16), newGauge(64)} }

// judge adds the surprises of x to the podium. The longer spans get x held to its usual
// range, as returned, so that one wild value does not echo through them.
func (l *ladder) judge(x, resolution float64, highest *podium) (held float64) {
	held = within(x, -l[0].down.ceiling(), l[0].up.ceiling())
	highest.add(l[0].judge(x, resolution))
	for i := 1; i < len(l); i++ {
		highest.add(l[i].judge(held, resolution))
	}
	return held
}

// A gauge follows the exponential moving mean of a statistic, and judges it both ways.
type gauge struct {
	span, rows int
	mean       float64
	up, down   tail
}

func newGauge(span int) gauge { return gauge{span: span, up: newTail(span), down: newTail(span)} }

// judge returns the surprise of the mean with x in it.
func (g *gauge) judge(x, resolution float64) float64 {
	g.rows++
	gain := 2 / float64(g.span+1)
	if g.mean += (x - g.mean) * max(1/float64(g.rows), gain); g.span == 1 {
		g.mean = x // exactly, whatever the size of the value before
	}
	if g.rows < g.span {
		return 0
	}
	return max(g.up.judge(g.mean, gain*resolution), g.down.judge(-g.mean, gain*resolution))
}
