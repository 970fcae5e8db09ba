package calibrate

import "math"

const (
	leastRate  = 0.2 // at the 95% level, for one new actual in a batch
	mostRate   = 0.4 // and for sixteen or more
	seriesRate = 0.1
	fade       = 0.9 // what is left of a usual size, or of an idle tilt, after one more batch
	widest     = 200 // θ; beyond it a bound could overflow
)

// An Adaptive is the widening of a panel's bands at one level. Its θ is the sum of a part for the
// panel, one that grows along the horizon, and an offset for each series, which the caller keeps.
//
// A miss is judged under today's θ, not the one that was published: a forecast 28 steps ahead
// is scored 28 batches late, and a control that acts on news so old swings.
type Adaptive struct {
	Level float64 // in percent
	Tracker
	Tilt float64 // added to θ for each unit of [Positions]
	// Scores and Actuals are how many a usual batch brings.
	Scores, Actuals float64
	Tails           []Tail // of the latest batches, newest first
}

// NewAdaptive returns no widening, for bands that are of whole numbers or not.
func NewAdaptive(level float64, whole bool) *Adaptive {
	return &Adaptive{Level: level, Tracker: Tracker{Least: Support{Whole: whole}.LeastLog(), Most: widest}}
}

// Positions places each step along a horizon, on a log scale, with mean 0 and within ±2.
func Positions(horizon int) []float64 {
	places, mean := make([]float64, horizon), 0.0
	for step := range places {
		places[step] = 2 * math.Log(float64(step+1)) / math.Log(float64(horizon+1))
		mean += places[step] / float64(horizon)
	}
	for step := range places {
		places[step] -= mean
	}
	return places
}

// Factors returns the panel's factor at each step of a horizon.
func (a *Adaptive) Factors(horizon int) []float64 {
	factors := Positions(horizon)
	for step, position := range factors {
		factors[step] = math.Exp(a.Log + a.Tilt*position)
	}
	return factors
}

// SetFactors goes back to what [Adaptive.Factors] once returned.
func (a *Adaptive) SetFactors(factors []float64) {
	positions, last := Positions(len(factors)), len(factors)-1
	if a.Tilt = 0; last > 0 {
		a.Tilt = math.Log(factors[last]/factors[0]) / (positions[last] - positions[0])
	}
	a.Log = math.Log(factors[0]) - a.Tilt*positions[0]
}

// An Outcome is one actual beside one band.
type Outcome struct {
	Score            float64 // see [Bands.Score]
	Position, Offset float64 // of its step, and of its series
	// Weight is 1, or -1 to take back an actual that has been revised.
	Weight float64
	New    bool // it is no revision
}

// A Batch gathers the outcomes that arrive together. The zero value is empty.
type Batch struct {
	excess, tilted float64   // misses beyond the level's share; the same, weighted by position
	scores         []float64 // of the new actuals, less the tilt and the series' offset
}

func (a *Adaptive) share() float64 { return 1 - a.Level/100 }

// gain slows a lower level, whose misses answer more steeply to θ.
func (a *Adaptive) gain() float64 { return min(math.Sqrt(0.05/a.share()), 1) }

// Judge adds an outcome to a batch, and returns its weighted miss beyond the level's share.
func (a *Adaptive) Judge(b *Batch, o Outcome) (excess float64) {
	score := o.Score - a.Tilt*o.Position - o.Offset
	excess = o.Weight * excessOf(score > a.Log && o.Score > a.Least, a.share())
	b.excess += excess
	b.tilted += excess * o.Position
	if o.New {
		b.scores = append(b.scores, min(max(score, -widest), widest))
	}
	return excess
}

// Learn moves the panel's widening by a batch that came from so many new actuals, and returns the
// excess that it has answered. A batch of late or revised values is not regular, and counts by its size.
func (a *Adaptive) Learn(b Batch, actuals float64, regular bool) (answered float64) {
	if regular {
		a.Scores, a.Actuals = max(float64(len(b.scores)), fade*a.Scores), max(actuals, fade*a.Actuals)
	}
	scores := max(float64(len(b.scores)), a.Scores, 1)
	rate := a.gain() * min(max(leastRate*math.Pow(a.Actuals, 0.25), leastRate), mostRate)

	before := a.Log
	a.update(unit(b.excess/scores), rate)
	a.Tilt = unit(a.Tilt + rate/2*unit(b.tilted/scores))
	answered = (a.Log - before) / rate
	if a.narrow(tailOf(b.scores, actuals, a.share())); a.Log <= a.Least {
		a.Tilt *= fade // no miss would ever pull it back
	}
	return answered
}

// LearnOffset returns a series' offset after the part of its excess that the panel has not answered.
func (a *Adaptive) LearnOffset(offset, excess float64) float64 {
	own := Tracker{Log: offset, Least: a.Least - a.Log, Most: a.Most}
	own.update(unit(excess), a.gain()*seriesRate)
	return own.Log
}

func unit(x float64) float64 { return min(max(x, -1), 1) }

// Rebase takes out of θ what a new model has put into its own bands, whose log width grew by growth,
// so that the two do not add up. It returns what to take from the scores of the old model's forecasts.
func (a *Adaptive) Rebase(growth float64) (taken float64) {
	taken = Overlap(a.Log, growth)
	a.Log -= taken
	// Past scores are judged as if they had had all of a wider model's width, but only
	// that much of a narrower one's, which may be narrower because it errs less.
	taken = max(taken, growth)
	for _, tail := range a.Tails {
		for i := range tail.Scores {
			tail.Scores[i] -= float32(taken)
		}
	}
	return taken
}

// Overlap returns the part that two changes have in common.
func Overlap(a, b float64) float64 { return max(min(a, b), 0) + min(max(a, b), 0) }
