package anomaly

import "math"

// witnesses is how many of the highest surprises are averaged. An incident shows in
// several statistics at once, where chance lifts only one.
const witnesses = 3

// sizeWeight discounts the means of the errors' sizes, which overlap, and so agree by chance.
const sizeWeight = 0.8

// routineShare is how nearly a value's leap from the recent mean must repeat, to be no surprise.
const routineShare = 0.25

// A young series has fewer statistics at work, and its tails allow for what they do not know, so
// chance lifts it less. Each tenfold of its rows, between these, takes so much from a surprise.
const maturing, youngest, oldest = 0.12, 200, 1500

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
	moves  gauge   // the sizes of the value's changes: a stuck sensor, even where the forecast misses it

	routine    routine
	clustering clustering
	terms      terms
	rows       int
	last       float64
	magnitude  float64 // of the largest usual value
}

func newEvidence(season int) *evidence {
	const ofErrors, ofValues = true, false
	return &evidence{
		errors: newLadder(ofErrors), scaled: newTail(1, ofErrors),
		sizes:  []gauge{newGauge(16, ofErrors), newGauge(32, ofErrors), newGauge(64, ofErrors)},
		values: newLadder(ofValues), moves: newGauge(32, ofValues),
		routine: routine{season: season}, terms: terms{resolution: 1},
	}
}

// weigh returns the surprise of a value under its forecast, whose mean may be NaN.
func (e *evidence) weigh(step int, value, mean, sd float64) float64 {
	var highest podium
	value, mean = within(value, -largest, largest), within(mean, -largest, largest)
	if value != math.Trunc(value) {
		e.terms.resolution = 0
	}
	e.terms.noise = e.clustering.noise()
	own := e.values.judge(value, e.terms, &highest)
	e.magnitude = max(e.magnitude*(1-1/recentRows), math.Abs(own.value))
	unusual := e.routine.miss(step, value)
	if unusual < routineShare*math.Abs(value-e.values.level()) {
		highest = podium{}
	}
	if miss := within(value-mean, -unusual, unusual); !math.IsNaN(miss) {
		e.weighError(miss, sd, &highest)
	}
	if e.rows > 0 {
		move := math.Sqrt(math.Abs(own.value - e.last))
		highest.add(sizeWeight * e.moves.judge(sample{value: move, usual: move}, e.terms))
	}
	e.rows, e.last = e.rows+1, own.value
	return highest.mean() - maturing*math.Log10(within(float64(e.rows), youngest, oldest)/1000)
}

func (e *evidence) weighError(miss, sd float64, highest *podium) {
	if math.Abs(miss) <= rounding*e.magnitude {
		miss = 0
	}
	size := e.errors.judge(miss, e.terms, highest)
	size.value, size.usual = math.Sqrt(math.Abs(size.value)), math.Sqrt(math.Abs(size.usual)) // whose mean is nearly Gaussian
	e.clustering.add(size.value)
	for i := range e.sizes {
		highest.add(sizeWeight * e.sizes[i].judge(size, e.terms))
	}
	if sd > 0 {
		scaled := min(math.Abs(miss)/math.Hypot(sd, e.terms.resolution/math.Sqrt(12)), largest) // with the sd of rounding
		highest.add(e.scaled.surprise(scaled, e.terms.noise))
		e.scaled.learn(scaled, 1)
	}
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
