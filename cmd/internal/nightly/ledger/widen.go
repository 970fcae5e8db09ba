package ledger

import (
	"math"

	"github.com/plume-forecast/plume/forecast"
)

// A class is a sort of forecast whose bands are adjusted together.
type class int

const (
	measured class = iota
	counted        // its bounds are whole numbers
	classes
)

func classOf(f forecast.Forecast) class {
	if f.Counts {
		return counted
	}
	// A fallback for counts rounds the bounds of a Gaussian.
	for _, interval := range f.Intervals {
		for step, lo := range interval.Lo {
			if hi := interval.Hi[step]; lo != math.Trunc(lo) || hi != math.Trunc(hi) || f.SD(step) == 0 || hi > 1e6 {
				return measured
			}
		}
	}
	return counted
}

// margin is how far beyond its bounds a band reaches. A whole number stands for the values
// that round to it, so even the band from 0 to 0 has a width to multiply.
func (c class) margin() float64 {
	if c == counted {
		return 0.5
	}
	return 0
}

// narrowest is the log of the least factor. Whole-number bounds hold more than their level
// by their nature, so that is no reason to narrow them.
func (c class) narrowest() float64 {
	if c == counted {
		return 0
	}
	return -math.Ln2 * 2
}

// centre returns the point from which a cell's bands are stretched.
func (c cell) centre() float64 {
	lo, hi := c.band(0)
	return min(max(c.mean(), lo), hi)
}

// reach returns how far a band extends on each side of the centre.
func (c cell) reach(level int, of class) (below, above float64) {
	lo, hi := c.band(level)
	centre := c.centre()
	return centre - lo + of.margin(), hi - centre + of.margin()
}

// widen sets published to a cell with its bands stretched. They stay nested, above the
// floor, and whole for counts.
func (s *Sheet) widen(published cell, series, step int) {
	h, own := &s.heads[series], s.cell(series, step)
	centre, least := own.centre(), math.Exp(h.class.narrowest())
	published[0] = own.mean()
	innerLo, innerHi := centre, centre
	for level := range s.Levels {
		lo, hi := own.band(level)
		if factor := max(h.factors[level]*s.Factors[h.class][level][step], least); factor != 1 {
			below, above := own.reach(level, h.class)
			// The conversions forbid fused multiplication, so every processor rounds alike.
			if lo > h.floor { // else the floor has hidden how far the band reached
				lo = max(centre-float64(factor*below), h.floor)
			}
			if hi = centre + float64(factor*above); h.class == counted {
				lo, hi = math.Ceil(lo)+0, math.Floor(hi) // adding 0 turns -0 into 0
			}
		}
		innerLo, innerHi = min(lo, innerLo), max(hi, innerHi)
		published[1+2*level], published[2+2*level] = innerLo, innerHi
	}
}

// need returns the log of the least factor under which a band holds y. It reports false
// where no factor makes a difference: the band has no width, or y is below the floor.
func (h *head) need(own cell, level int, y float64) (float64, bool) {
	lo, _ := own.band(level)
	below, above := own.reach(level, h.class)
	switch gap := y - own.centre(); {
	case y < h.floor || below+above == 0:
		return 0, false
	case gap > 0:
		return math.Log(gap / above), above > 0
	case gap == 0 || lo <= h.floor:
		return math.Inf(-1), true
	default:
		return math.Log(-gap / below), below > 0
	}
}
