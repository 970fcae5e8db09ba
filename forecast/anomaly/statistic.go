package anomaly

import "math"

const outgrown = 6 // a statistic that improves forgets the first of so many parts of its peaks

// A statistic is the exponential moving mean of a signal over some span, judged in both directions.
type statistic struct {
	span, blocks             int
	rows                     int  // in the open block
	improves                 bool // as the errors of a forecast do, which knew little at first
	mean, centre, resolution float64
	sides                    [2]side // up, and down with every sign turned
}

// A side is one direction of a statistic.
type side struct {
	tail
	reason Reason  // that its alarms give
	peak   float64 // of the open block

	surprisal float64 // of the latest row
	away      bool    // the latest row itself lay at least half as far out as the peak
	involved  bool    // it was near the bar when the open incident started
	muted     bool    // it raises no alarm until it has left its tail
}

// observe takes a signal's next value, which may be NaN. If excused, it mutes a side that is in its tail.
// It returns the value held within a unit of the tails' starts, so that a wild one does not linger in longer means.
func (s *statistic) observe(x, resolution float64, excused bool) float64 {
	up, down := &s.sides[0], &s.sides[1]
	if math.IsNaN(x) {
		up.surprisal, down.surprisal = 0, 0
		return x
	}
	gain := 2 / float64(s.span+1)
	if s.rows, s.resolution = s.rows+1, gain*resolution; s.blocks == 0 {
		gain = max(gain, 1/float64(s.rows))
	}
	s.mean = (1-gain)*s.mean + gain*x
	for i, sign := range [...]float64{1, -1} {
		side, mean := &s.sides[i], sign*s.mean
		if s.rows == 1 || mean > side.peak {
			side.peak = mean
		}
		side.surprisal = side.tail.surprisal(mean)
		side.away = sign*(x-s.centre) > (side.peak-sign*s.centre)/2
		side.muted = side.surprisal > 0 && (side.muted || excused)
	}
	if up.weight == 0 || s.span > 1 {
		return x
	}
	return max(min(x, up.start+up.unit), -down.start-down.unit)
}

// learn closes the open block if it is full, and fits the tails again. A mean waits for as many peaks as the prior has.
func (s *statistic) learn() {
	block, up, down := max(s.span, blockRows), &s.sides[0], &s.sides[1]
	if s.rows < block {
		return
	}
	most := memory / block
	if s.rows, s.blocks = 0, s.blocks+1; s.improves {
		most = min(most, s.blocks-s.blocks/outgrown)
	}
	up.add(up.peak, most)
	down.add(down.peak, most)
	if n := len(up.sorted); n > min(s.span, priorPeaks) {
		s.centre = (up.sorted[n/2] - down.sorted[n/2]) / 2
		up.fit(s.centre, s.resolution, block)
		down.fit(-s.centre, s.resolution, block)
	}
}
