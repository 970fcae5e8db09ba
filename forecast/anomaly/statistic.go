package anomaly

import "math"

const (
	leastPeaks = 8 // that a long mean needs before it is judged; single rows need two
	outgrown   = 6 // a statistic that improves forgets the first of so many parts of its peaks
)

// A statistic is the exponential moving mean of a signal over some span, judged in both directions.
type statistic struct {
	span         int
	improves     bool // its early peaks are outgrown, as the errors of a forecast that knew little
	blocks       int
	rows         int // in the open block
	mean, centre float64
	sides        [2]side // up, and down with every sign turned
}

// A side is one direction of a statistic.
type side struct {
	tail
	reason Reason // that its alarms give

	surprisal float64 // of the latest row
	away      bool    // the latest row itself lay at least half as far out as the mean
	involved  bool    // it has come near the bar during the open incident
	muted     bool    // it raises no alarm until it has left its tail
}

// observe takes a signal's next value, which may be NaN. If excused, it mutes a side that is in its tail.
func (s *statistic) observe(x, resolution float64, excused bool) {
	if math.IsNaN(x) {
		s.sides[0].surprisal, s.sides[1].surprisal = 0, 0
		return
	}
	gain := 2 / float64(s.span+1)
	resolution *= gain
	if s.rows++; len(s.sides[0].sorted) == 0 {
		gain = max(gain, 1/float64(s.rows))
	}
	s.mean = (1-gain)*s.mean + gain*x
	for i, sign := range [...]float64{1, -1} {
		side, mean := &s.sides[i], sign*s.mean
		if s.rows == 1 || mean > side.peak {
			side.peak = mean
		}
		side.surprisal = side.tail.surprisal(mean, resolution)
		side.away = sign*(x-s.centre) > sign*(s.mean-s.centre)/2
		side.muted = side.surprisal > 0 && (side.muted || excused)
	}
}

// learn closes the open block if it is full, and fits the tails again.
func (s *statistic) learn() {
	block, up, down := max(s.span, blockRows), &s.sides[0], &s.sides[1]
	if s.rows < block {
		return
	}
	s.rows = 0
	most := memory / block
	if s.blocks++; s.improves {
		most = min(most, s.blocks-s.blocks/outgrown)
	}
	up.closeBlock(most)
	down.closeBlock(most)
	if n := len(up.sorted); n >= min(s.span+1, leastPeaks) {
		s.centre = (up.sorted[n/2] - down.sorted[n/2]) / 2
		up.fit(s.centre, block)
		down.fit(-s.centre, block)
	}
}

// clip holds x within a unit of the tails' starts, so that one wild value does not linger in longer means.
func (s *statistic) clip(x, resolution float64) float64 {
	up, down := &s.sides[0], &s.sides[1]
	if up.rows == 0 {
		return x
	}
	return max(min(x, up.start+up.unit(resolution)), -down.start-down.unit(resolution))
}
