package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A Frame relates an example's numbers to a series' values: value = Origin + Unit·number. The unit
// is about the error to expect, and is 0 for a series that has never moved.
type Frame struct{ Origin, Unit float64 }

// Number returns a value in the frame.
func (f Frame) Number(value float64) float32 {
	if f.Unit == 0 {
		return 0
	}
	return float32(clamp((value-f.Origin)/f.Unit, -1e4, 1e4))
}

// Value is the inverse of [Frame.Number].
func (f Frame) Value(number float64) float64 { return f.Origin + f.Unit*number }

// agreed returns an origin and a unit, in scales, from the proposals on which a view's newest
// analogs agree best. It blends them, so that neighbouring leads get nearly the same frame.
func (b *builder) agreed() (origin, unit float32) {
	const newest = 8
	// Where most values are equal, as in intermittent demand, agreement says little.
	leastUnit := float32(0.012 + 0.5*b.shareAtMedian*b.shareAtMedian*b.shareAtMedian*b.shareAtMedian)
	var weights, origins, units float64
	for i := range b.views {
		v := &b.views[i]
		n := min(v.Count, newest)
		agreement(v.Candidates[mostRows-n:], &v.Centres, &v.scatter)
		if n == 1 || !v.ofAnalogs {
			continue
		}
		doubt := 1 + 4/float32((n-1)*(n-1)) + 1/float32(n-1) + 0.3*arith.OneIf[float32](v.strided)
		for j, s := range v.scatter {
			// Proposals that a glitch has all moved agree as well as before, but lie far off.
			if score := float64((s + leastUnit/2) * doubt * (1 + v.Centres[j]*v.Centres[j]/400)); !v.averaged[j] {
				weight := 1 / (score * score)
				weight *= weight * weight
				weights, origins, units = weights+weight, origins+weight*float64(v.Centres[j]), units+weight*float64(s)
			}
		}
	}
	if weights == 0 {
		return b.inScales(b.adjusted[b.now] - b.centre), 1 + leastUnit
	}
	return float32(origins / weights), float32(units/weights) + leastUnit
}

// chooseFrame puts all proposals in the agreed frame, and gives each row the features that all have.
func (b *builder) chooseFrame() {
	origin, unit := b.agreed()
	// Analogs agree on what they have seen, which at a long lead is little of a trend.
	if unseen := min(2*float64(b.lead)/float64(b.length()), 1); b.drift != 0 {
		unit += b.inScales(0.08 * unseen * unseen * math.Abs(b.drift))
	}
	b.frame, b.unitsPerScale = Frame{b.centre + float64(origin)*b.scale, float64(unit) * b.scale}, 1/unit
	perUnit, centre := b.unitsPerScale, b.inScales(b.centre)
	for i := range b.views {
		v := &b.views[i]
		for k := range v.Count {
			p, r := &v.Candidates[mostRows-1-k], b.row(v, k)
			r.set(rank, float32(k)/4-1)
			r.set(size, (p[0]+centre)*perUnit/8)
			r.set(rowLead, b.logLead/3)
			for j, x := range p {
				p[j] = (x - origin) * perUnit
			}
		}
		for j, x := range v.Centres {
			v.Centres[j] = (x - origin) * perUnit
		}
	}
}

// agreement sets the centre of each column, and its absolute deviation. One analog far from the
// rest, as after a glitch or across a shift, hardly moves either.
func agreement(rows [][proposals]float32, centres, scatter *[proposals]float32) {
	share, spreadShare := 1/float32(len(rows)), 1.1/float32(max(len(rows)-1, 1))
	// Columns are innermost, so that no sum waits for the one before it.
	var mean, limit, perSquare, shift, weights, spread [proposals]float32
	for k := range rows {
		for j, x := range &rows[k] {
			mean[j] += x
		}
	}
	for j := range mean {
		mean[j] *= share
	}
	for k := range rows {
		for j, x := range &rows[k] {
			limit[j] += arith.Abs(x - mean[j])
		}
	}
	for j, deviation := range limit {
		limit[j] = 2*share*deviation + 1e-12
		perSquare[j] = 1 / (limit[j] * limit[j])
	}
	for k := range rows {
		for j, x := range &rows[k] {
			gap := x - mean[j]
			square := gap * gap * perSquare[j]
			weight := 1 / (1 + 2*square*square)
			shift[j], weights[j] = shift[j]+weight*gap, weights[j]+weight
		}
	}
	for j := range centres {
		centres[j] = mean[j] + shift[j]/weights[j]
	}
	for k := range rows {
		for j, x := range &rows[k] {
			spread[j] += min(arith.Abs(x-centres[j]), limit[j])
		}
	}
	for j := range scatter {
		scatter[j] = spread[j] * spreadShare
	}
}
