package calibrate

import "math"

// A Support says which values a series can take.
type Support struct {
	Whole bool
	Floor float64  // -Inf for none
	Cap   *float64 // nil for none
}

// LeastLog returns the log of the least factor on a band. Whole-number bounds hold more
// than their level by their nature, so that is no reason to narrow them.
func (s Support) LeastLog() float64 { return math.Log(s.leastFactor()) }

func (s Support) leastFactor() float64 {
	if s.Whole {
		return 1
	}
	return 0.25
}

// margin is how far beyond its bounds a band reaches. A whole number stands for the values
// that round to it, so even the band from 0 to 0 has a width to multiply.
func (s Support) margin() float64 {
	if s.Whole {
		return 0.5
	}
	return 0
}

// CapAt returns the cap of a forecast whose maximum may be +Inf.
func CapAt(maximum float64) *float64 {
	if math.IsInf(maximum, 1) {
		return nil
	}
	return &maximum
}

func (s Support) reachesCap(y float64) bool { return s.Cap != nil && y >= *s.Cap }

func (s Support) capped(y float64) float64 {
	if s.reachesCap(y) {
		return *s.Cap
	}
	return y
}

// stretch moves a low or a high bound away from the centre by a factor.
func (s Support) stretch(bound, centre, factor float64, high bool) float64 {
	// The conversions forbid fused multiplication, so every processor rounds alike.
	switch factor = max(factor, s.leastFactor()); {
	case factor == 1, !high && bound <= s.Floor, high && s.reachesCap(bound): // a bound has hidden how far the band reached
		return bound
	case high && s.Whole:
		return math.Floor(s.capped(centre + float64(factor*(bound-centre+s.margin()))))
	case high:
		return s.capped(centre + float64(factor*(bound-centre)))
	}
	if bound = max(centre-float64(factor*(centre-bound+s.margin())), s.Floor); s.Whole {
		return math.Ceil(bound) + 0 // adding 0 turns -0 into 0
	}
	return bound
}

// Bands are one step of a forecast: the mean, then the low and the high bound of each
// band, by rising level. Methods name a band by its index.
type Bands []float64

// Mean returns the forecast's mean.
func (b Bands) Mean() float64 { return b[0] }

// Bounds returns the ends of a band.
func (b Bands) Bounds(band int) (lo, hi float64) { return b[1+2*band], b[2+2*band] }

// Misses reports whether y is outside a band.
func (b Bands) Misses(band int, y float64) bool { return y < b[1+2*band] || y > b[2+2*band] }

// centre returns the point from which the bands are stretched.
func (b Bands) centre() float64 { return min(max(b[0], b[1]), b[2]) }

func (b Bands) reach(band int, s Support) (below, above float64) {
	lo, hi := b.Bounds(band)
	centre := b.centre()
	return centre - lo + s.margin(), hi - centre + s.margin()
}

// Width returns the width that a factor multiplies.
func (b Bands) Width(band int, s Support) float64 {
	below, above := b.reach(band, s)
	return below + above
}

// Stretch sets to as b with each band's two sides multiplied by its factor. The bands stay
// nested and within the support.
func (b Bands) Stretch(to Bands, factors []float64, s Support) {
	centre := b.centre()
	to[0] = b[0]
	innerLo, innerHi := centre, centre
	for band, factor := range factors {
		lo, hi := b.Bounds(band)
		innerLo, innerHi = min(s.stretch(lo, centre, factor, false), innerLo), max(s.stretch(hi, centre, factor, true), innerHi)
		to[1+2*band], to[2+2*band] = innerLo, innerHi
	}
}

// Score returns the nonconformity score of y: the log of the least factor under which a band holds
// it. It reports false where no factor makes a difference: the band has no width, or y is outside the support.
func (b Bands) Score(band int, y float64, s Support) (float64, bool) {
	lo, hi := b.Bounds(band)
	below, above := b.reach(band, s)
	switch gap := y - b.centre(); {
	case y < s.Floor || s.capped(y) < y || below+above == 0:
		return 0, false
	case gap > 0 && s.reachesCap(hi):
		return math.Inf(-1), true
	case gap > 0:
		return math.Log(gap / above), above > 0
	case gap == 0 || lo <= s.Floor:
		return math.Inf(-1), true
	default:
		return math.Log(-gap / below), below > 0
	}
}
