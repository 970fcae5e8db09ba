package anomaly

import "math"

// These signals are followed over all the spans.
const (
	valueSignal     = iota // a level at which the series has not been, even if the forecast follows it there
	deviationSignal        // from the same time in earlier seasons: a change that is small beside the season
	sizeSignal             // the root of the size of the forecast's error: more or less variance
	signalCount
)

var spans = [...]int{1, 6, 36}

const (
	// A leap is routine, as a scheduled job's is, if earlier seasons came within this share of it.
	routineShare = 0.25
	// So many repeats or missing steps are nothing, and one usual row more ends an incident.
	fewRows = 3
	// The most doubt of a new series' tails, and the rows over which it fades.
	youth, youthRows = 12, 200

	precision = 1e-9 // below this share of a series' range, a difference is rounding
)

// signals holds the statistics of one series.
type signals struct {
	means [len(spans)][signalCount]statistic
	// The forecast's error itself is judged row by row only, since the forecast soon follows what lasts.
	miss             statistic
	repeats, silence statistic // of the rows since the value changed, and the steps since there was one

	all   []*statistic
	sides []*side // those that raise alarms, with the most telling reason first

	seasons   seasons
	last, run float64

	moves, moveSum, moveSquares float64
}

func newSignals(season int) *signals {
	s := &signals{miss: statistic{improves: true}, seasons: seasons{length: season}, last: math.NaN()}
	add := func(st *statistic, span, sides int, reason Reason) {
		st.span, s.all = span, append(s.all, st)
		for i := range sides {
			st.sides[i].reason, s.sides = reason, append(s.sides, &st.sides[i])
		}
	}
	add(&s.silence, 1, 1, NoData)
	add(&s.repeats, 1, 1, Stuck)
	add(&s.miss, 1, 2, Spike)
	for i, span := range spans {
		for signal, reason := range [signalCount]Reason{Shift, Shift, Variance} {
			if span == 1 {
				reason = Spike
			}
			add(&s.means[i][signal], span, 2, reason)
		}
	}
	return s
}

// observe takes a row and its forecast, which may be NaN. Only a usual row is kept as an example for later ones.
func (s *signals) observe(r reading, expected float64, usual bool) {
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
	s.silence.observe(max(float64(r.missing)-fewRows, 0), 1, false)
	s.repeats.observe(max(run-fewRows, 0), 1, false)
	// What earlier seasons agree on is no error, even while the forecast has yet to count on it.
	miss := within(value-expected, min(distance, largest))
	resolution := max(r.resolution, precision*s.means[0][valueSignal].sides[0].reach)
	s.miss.observe(miss, resolution, false)

	routine := distance < routineShare*math.Abs(value-s.means[len(spans)-1][valueSignal].mean)
	resolutions := [signalCount]float64{resolution, resolution, math.Sqrt(resolution)}
	for signal, x := range [signalCount]float64{value, deviation, math.Sqrt(math.Abs(within(value-expected, largest)))} {
		for i := range spans {
			s.means[i][signal].observe(x, resolutions[signal], routine && signal != deviationSignal)
			if i == 0 {
				x = s.means[i][signal].clip(x, resolutions[signal])
			}
		}
	}
}

// doubt is what a surprisal is worth less while too few rows have shown how heavy the tails are.
// It is 0 if the moves look Gaussian, by Geary's ratio.
func (s *signals) doubt() float64 {
	if s.moveSquares == 0 || s.moves > 10*youthRows {
		return 0
	}
	gaussian := min(math.Pi/2*s.moveSum/s.moves*s.moveSum/s.moveSquares, 1)
	return youth * math.Exp(-s.moves/youthRows) * (1 - gaussian*gaussian)
}

func within(x, bound float64) float64 { return max(min(x, bound), -bound) }
