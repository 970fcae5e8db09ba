package anomaly

import "math"

// Each of these signals is followed over all the spans.
const (
	errorSignal     = iota // of the forecast
	valueSignal            // a level at which the series has not been, even if the forecast follows it there
	deviationSignal        // from the same time in earlier seasons: a change that is small beside the season
	moveSignal             // the root of the size of the value's change: more or less variance
	signalCount
)

var spans = [...]int{1, 6, 36}

const (
	routineShare     = 0.25    // a leap is routine, as a scheduled job's is, if earlier seasons came within this share of it
	visibleShare     = 0.03    // of the series' usual range: the least scale against which a row is judged
	runScale         = 0.6     // the same for a [runLength]
	fewRows          = 3       // so many repeats or missing steps are nothing, and one usual row more ends an incident
	youth, youthRows = 24, 200 // the most doubt of a new series' tails, and the rows over which it fades
)

// signals holds the statistics of one series.
type signals struct {
	means            [len(spans)][signalCount]statistic
	scaled           statistic // the error in widths of its band: a spike where the forecast was sure
	repeats, silence statistic // of the rows since the value changed, and the steps since there was one

	all   []*statistic
	sides []*side // those that raise alarms, with the most telling reason first

	seasons                     seasons
	last, run                   float64
	moves, moveSum, moveSquares float64
}

func newSignals(season int) *signals {
	s := &signals{seasons: seasons{length: season}, last: math.NaN()}
	add := func(st *statistic, span, sides int, reason Reason) {
		st.span, s.all = span, append(s.all, st)
		for i := range sides {
			st.sides[i].reason, s.sides = reason, append(s.sides, &st.sides[i])
		}
	}
	add(&s.silence, 1, 1, NoData)
	add(&s.repeats, 1, 1, Stuck)
	add(&s.scaled, 1, 2, Spike)
	for i, span := range spans {
		s.means[i][errorSignal].improves = true
		for signal, reason := range [signalCount]Reason{Shift, Shift, Shift, Variance} {
			if span == 1 {
				reason = Spike
			}
			add(&s.means[i][signal], span, 2, reason)
		}
	}
	return s
}

// observe takes a row and its forecast, which may be NaN. Only a usual row is kept as an example for later ones.
func (s *signals) observe(r reading, expected expectation, usual bool) {
	value, run, deviation, distance := within(r.value, largest), math.NaN(), math.NaN(), math.NaN()
	move := math.Abs(value - s.last)
	if !math.IsNaN(value) {
		if s.run++; !(move <= r.rounding) {
			s.run = 0
		}
		run, s.last = s.run, value
		deviation, distance = s.seasons.compare(r.step, value, usual)
	}
	if usual && !math.IsNaN(move) {
		s.moves, s.moveSum, s.moveSquares = s.moves+1, s.moveSum+move, s.moveSquares+move*move
	}
	s.silence.observe(runLength(float64(r.missing)), runScale, false)
	s.repeats.observe(runLength(run), runScale, false)

	// What earlier seasons agree on is no error, even while the forecast has yet to count on it.
	miss, usualRange := within(value-expected.mean, min(distance, largest)), &s.means[0][valueSignal].sides
	routine := distance < routineShare*math.Abs(value-s.means[len(spans)-1][valueSignal].mean)
	resolution := max(r.resolution, visibleShare*(usualRange[0].start+usualRange[1].start))
	s.scaled.observe(within(miss/(expected.hi-expected.lo+resolution), largest), 0, routine)
	resolutions := [signalCount]float64{resolution, resolution, resolution, math.Sqrt(resolution)}
	for signal, x := range [signalCount]float64{miss, value, deviation, math.Sqrt(move)} {
		for i := range spans {
			x = s.means[i][signal].observe(x, resolutions[signal], routine && signal != deviationSignal)
		}
	}
}

// runLength is the signal of a run of repeats or missing steps. It is a logarithm, since such runs have heavy tails.
func runLength(steps float64) float64 { return math.Log1p(max(steps-fewRows, 0)) }

// doubt is what a surprisal is worth less while too few rows have shown how heavy the tails are.
// It is 0 if the moves look Gaussian, by Geary's ratio.
func (s *signals) doubt() float64 {
	if s.moveSquares == 0 {
		return 0
	}
	gaussian := min(math.Pi/2*s.moveSum/s.moves*s.moveSum/s.moveSquares, 1)
	return youth * math.Exp(-s.moves/youthRows) * (1 - gaussian)
}

func within(x, bound float64) float64 { return max(min(x, bound), -bound) }
