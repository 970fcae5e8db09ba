package anomaly

import (
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
)

const (
	leastRises    = 16 // that show a counter, beside
	risesPerReset = 8  // so many for each reset

	rounding = 1e-13 // a change below this share of a value is none
)

// A reading is what is judged of one row.
type reading struct {
	step  int
	value float64 // the row's, or a counter's rise in a step; NaN if there is none
	// A value v would have been written as base + v·steps.
	base, steps float64

	code     bool // the row holds a code such as -999
	repeated bool // it holds the same as the row before
	absent   int  // the steps between it and the last value
	missing  int  // those, and its own if it has no value

	rounding, resolution float64 // a change that is none; and the least that there can be
}

func (r reading) level(value float64) float64 { return r.base + value*r.steps }

// A sensor says what a series' values mean, by its earlier rows alone.
type sensor struct {
	counter  bool
	given    bool // by the user
	zeroGaps bool

	heard     bool
	last      float64 // value
	when, now float64 // the steps elapsed at that value, and at the latest row
	low, high float64
	fractions bool

	rises, resets, falls int
	steepest             float64 // rise in a step
}

// newSensor returns a sensor that has yet to read the warm-up, but knows what all of it shows.
func newSensor(warmup []float64, cumulative *bool, gaps data.Gaps) sensor {
	s := sensor{low: math.Inf(1), high: math.Inf(-1), zeroGaps: gaps == data.GapsZero}
	for _, y := range warmup {
		if !math.IsNaN(y) && !data.IsNines(y) {
			s.low, s.high = min(s.low, y), max(s.high, y)
		}
	}
	if cumulative != nil {
		s.counter, s.given = *cumulative, true
		return s
	}
	trial := s
	for row, y := range warmup {
		trial.read(y, float64(row))
	}
	s.counter, s.steepest = trial.showsCounter(), trial.steepest
	return s
}

// showsCounter keeps a counter through a few falls, which are then incidents.
func (s *sensor) showsCounter() bool {
	switch {
	case s.given:
		return s.counter
	case s.counter:
		return s.falls <= fewRows
	}
	return s.falls == 0 && s.rises >= leastRises+risesPerReset*s.resets
}

// stepsTo returns the whole steps from the last value to a time.
func (s *sensor) stepsTo(elapsed float64) int {
	return int(math.Round(min(elapsed-s.when, math.MaxInt32)))
}

// read takes the next row's value, and the steps elapsed at it.
func (s *sensor) read(y, elapsed float64) reading {
	if elapsed = max(elapsed, s.now); s.zeroGaps && elapsed > s.now+1 { // the absent rows are values too
		s.when = elapsed - 1
	}
	s.now = elapsed
	r := reading{value: y, steps: 1, code: data.IsCode(y, s.low, s.high), repeated: s.heard && y == s.last}
	if s.heard {
		r.absent = max(s.stepsTo(elapsed)-1, 0)
	}
	if r.missing = r.absent; r.code || math.IsNaN(y) {
		if r.value = math.NaN(); s.heard {
			r.missing = s.stepsTo(elapsed)
		}
		return r
	}
	s.low, s.high, s.fractions = min(s.low, y), max(s.high, y), s.fractions || y != math.Trunc(y)
	if r.rounding = rounding * math.Abs(y); !s.fractions {
		r.resolution = 1
	}
	r.resolution = max(r.resolution, r.rounding)

	steps, rate := max(elapsed-s.when, 0.5), math.NaN()
	if s.heard {
		rate = s.rate(y, steps)
	}
	if s.counter {
		if s.heard && elapsed-s.when < 0.5 { // too soon to show a rate
			r.value = math.NaN()
			return r
		}
		r.value, r.base, r.steps = rate, s.last, steps
	}
	s.heard, s.last, s.when = true, y, elapsed
	return r
}

// rate returns the rise in each step since the last value. It is NaN after a reset, which is a
// fall to no more than a counter could have gained since.
func (s *sensor) rate(y, steps float64) float64 {
	rate := (y - s.last) / steps
	switch {
	case rate > 0:
		s.rises, s.steepest = s.rises+1, max(s.steepest, rate)
	case rate < 0 && y >= 0 && y <= 2*s.steepest*steps:
		s.resets++
		return math.NaN()
	case rate < 0:
		s.falls++
	}
	return rate
}
