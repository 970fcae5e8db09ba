package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
)

// Seasons are the lengths, in steps, at which a series may repeat. Zero means none.
type Seasons struct {
	Short float64 // a day of hours, a week of days, a year of months
	Long  float64 // a week of hours, a year of days
	Given float64 // any other that the user named
}

// Lags lists the seasons at which steps are near enough to be compared, rounded.
func (s Seasons) Lags() (lags []int) {
	if s.Short >= 2 {
		lags = append(lags, int(math.Round(s.Short)))
	}
	if s.Long >= 2 && s.Long <= 7*s.Short {
		lags = append(lags, int(math.Round(s.Long)))
	}
	return lags
}

// A Series is what is known of one series. Only Layout and Values are needed.
type Series struct {
	Layout   *Layout
	Values   []float64 // NaN is a gap
	Seasons  Seasons
	Calendar *Calendar
	Effect   *effect.Estimate
	// Unled, if Effect has leaders, is the history without them. It forecasts the leads beyond their Reach.
	Unled *History
	Reach int
	// Strongest lists the inputs of Effect, known ahead, that the network reads one by one.
	Strongest []int
	Static    [StaticFeatures]float32
	Siblings  Level   // as they were by the cutoff; zero if there are none
	Generated bool    // it is for pretraining, which leaves the tuned features at zero
	Without   ViewSet // views to leave out
}

// A History is a series made ready to give examples from any cutoff. An example reads no value
// after its cutoff, apart from what its cycles, its patterns and its effect were estimated on.
type History struct {
	Series
	fitted int // the steps that those were estimated on
	cycle  float64
	season int // the short one, rounded; 0 if there is none

	cycleIsCertain bool
	monthly        bool // some days of the month stand out
	waves          waves
	withoutWaves   *History // nil if there are none

	first    int       // observed step
	adjusted []float64 // the values without their effect, and with gaps filled
	observed []bool
	effects  []float64 // nil if there are none
	records  []record  // up to each step
	recorder recorder
	span     span

	guessMisses [3]float64 // of the ways to fill a gap
	fadingMean  float64

	base                      float64   // sums leave it out, to keep the precision of small changes at a high level
	sums, moves               []float64 // before each step: of adjusted, and of its absolute changes
	plainKinks, seasonalKinks []float64 // of the absolute changes in those changes, over a step and over a season
	logMoves                  []float64 // of the logarithms of the changes that are not zero
	moveCounts                []int32
	signedFrom, fractionFrom  int // the first negative value, and the first that is not whole
}

// NewHistory prepares a series. Its cycles and its monthly pattern are sought in the first known steps.
func NewHistory(s Series, known int) *History {
	h := summed(s, known)
	if known <= h.first {
		return h
	}
	h.cycle, h.cycleIsCertain = findCycle(h.adjusted[h.first:known], s.Seasons)
	h.monthly = s.Layout.reads[monthStart] && h.showsMonths(known)
	if s.Layout.reads[levelsBesideWaves] {
		if h.waves = findWaves(h.adjusted[h.first:known], s.Seasons); h.waves.sinusoids != nil {
			h.waves.origin += h.first
			h.takeOutWaves()
		}
	}
	return h
}

// summed returns a history that has only its values and their running sums.
func summed(s Series, known int) *History {
	h := &History{Series: s, fitted: known, signedFrom: math.MaxInt, fractionFrom: math.MaxInt}
	if s.Seasons.Short >= 2 {
		h.season = int(math.Round(s.Seasons.Short))
	}
	if s.Effect != nil {
		h.effects = s.Effect.Observed()
	}
	h.read()
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range h.adjusted[h.first:max(h.first, known)] {
		low, high = min(low, y), max(high, y)
	}
	if math.Abs(low) > 1000*(high-low) && low <= high {
		h.base = low
	}
	h.accumulate(0)
	return h
}

// Extend makes the history what [NewHistory] would give for a longer run of the same values. It
// must have no effect, and a calendar that reaches far enough.
func (h *History) Extend(values []float64) {
	from := len(h.adjusted)
	h.Values = values
	h.read()
	h.accumulate(from)
	if h.withoutWaves != nil {
		h.takeOutWaves()
	}
}

// read takes in the values that are new.
func (h *History) read() {
	from, n := len(h.adjusted), len(h.Values)
	h.adjusted, h.observed, h.records = lengthen(h.adjusted, n), lengthen(h.observed, n), lengthen(h.records, n)
	for t := from; t < n; t++ {
		y := h.Values[t]
		h.records[t] = h.recorder.add(y)
		if y < 0 {
			h.signedFrom = min(h.signedFrom, t)
		}
		if math.Abs(y-math.Trunc(y)) > 0 {
			h.fractionFrom = min(h.fractionFrom, t)
		}
		if h.Effect != nil {
			factor, shift := h.split(h.effects[t])
			if y = (y - shift) / factor; factor < effect.LeastFactor {
				y = math.NaN()
			}
		}
		if h.Layout.reads[outOfScaleIsGap] && h.span.add(y, h.Layout.reads[repeatedCodeIsGap]) {
			y = math.NaN()
		}
		if h.adjusted[t], h.observed[t] = y, !math.IsNaN(y); !h.observed[t] && h.first == t {
			h.first++
		}
	}
	h.fillGaps(from)
}

func lengthen[T any](s []T, n int) []T { return append(s, make([]T, n-len(s))...) }

// WithEffect returns the history under other inputs for the steps that follow it.
func (h *History) WithEffect(e *effect.Estimate, c *Calendar) *History {
	other := *h
	other.Effect, other.effects, other.Calendar = e, e.Observed(), c
	return &other
}

// First returns the first step that has a value to propose. Examples need a later cutoff.
func (h *History) First() int { return h.first }

// Moves reports whether the series has ever changed.
func (h *History) Moves() bool { return h.moveCounts[len(h.adjusted)] > 0 }

// Signed reports whether any of the first known values is negative.
func (h *History) Signed(known int) bool { return h.signedFrom < known }

// split turns an effect into value = adjusted·factor + shift.
func (h *History) split(e float64) (factor, shift float64) {
	if h.Effect != nil && h.Effect.Multiplies {
		return math.Exp(min(max(e, -30), 10)), 0
	}
	return 1, e
}

// fillGaps gives each gap the last value, the one a season before or a fading mean, whichever has
// been nearest so far. Filled steps serve in levels, and are never analogs.
func (h *History) fillGaps(from int) {
	const fading, forgetting = 0.1, 0.02
	misses, level := h.guessMisses, h.fadingMean
	for t := max(from, h.first+1); t < len(h.adjusted); t++ {
		last := h.adjusted[t-1]
		level += max(fading, 1/float64(t-h.first)) * (last - level)
		guesses := [3]float64{last, level, level}
		if h.season > 0 && t-h.season >= h.first {
			guesses[2] = h.adjusted[t-h.season]
		}
		best := 0
		for i, guess := range guesses {
			if h.observed[t] {
				misses[i] += forgetting * (math.Abs(h.adjusted[t]-guess) - misses[i])
			} else if misses[i] < misses[best] {
				best = i
			}
		}
		if !h.observed[t] {
			h.adjusted[t] = guesses[best]
		}
	}
	h.guessMisses, h.fadingMean = misses, level
}

func (h *History) accumulate(from int) {
	n := len(h.adjusted)
	h.sums, h.moves = lengthen(h.sums, n+1), lengthen(h.moves, n+1)
	h.logMoves, h.moveCounts = lengthen(h.logMoves, n+1), lengthen(h.moveCounts, n+1)
	h.plainKinks, h.seasonalKinks = lengthen(h.plainKinks, n+1), lengthen(h.seasonalKinks, n+1)
	for t := max(from, h.first); t < n; t++ {
		h.plainKinks[t+1], h.seasonalKinks[t+1] = h.plainKinks[t]+h.kink(t, 1), h.seasonalKinks[t]+h.kink(t, h.season)
		move := math.Abs(h.adjusted[t] - h.adjusted[max(t-1, h.first)])
		h.sums[t+1], h.moves[t+1] = h.sums[t]+(h.adjusted[t]-h.base), h.moves[t]+move
		h.logMoves[t+1], h.moveCounts[t+1] = h.logMoves[t], h.moveCounts[t]
		if move > 0 {
			h.logMoves[t+1] += math.Log(move)
			h.moveCounts[t+1]++
		}
	}
}

// kink returns how much the change into a step differs from the one a lag before.
func (h *History) kink(t, lag int) float64 {
	if t-lag <= h.first {
		return 0
	}
	y := h.adjusted
	return math.Abs(y[t] - y[t-1] - y[t-lag] + y[t-lag-1])
}
