package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A Level sums up the recent values of some series. Its SD is that of one value of one of them.
type Level struct{ Mean, SD float64 }

// YoungSteps is the length from which a series has no need of its siblings.
const YoungSteps = 32

// siblingSpreads, in SDs, cover the siblings' values, and lie thickest near their mean.
var siblingSpreads = [proposals / 2]float64{0, 0, -0.4, 0.4, -1, 1, -2, 2}

// addSiblings sets each of a young series' last values beside what its siblings sell. It proposes
// their level, and the value drawn part of the way to it.
func (b *builder) addSiblings() {
	like := b.Siblings
	if !(like.SD > 0) || b.length() >= YoungSteps || b.full() {
		return
	}
	v := b.newView(min(b.length(), mostRows))
	for k := range v.Count {
		y, p := b.adjusted[b.now-k], b.proposed[siblingSpread:]
		apart := (y - like.Mean) / like.SD
		for j, spread := range siblingSpreads {
			p[2*j], p[2*j+1] = like.Mean+spread*like.SD, like.Mean+like.SD*clamp(apart, -3, 3)*float64(j+1)/8
		}
		b.propose(v, k, b.now)

		r := b.row(v, k)
		r.set(height, b.inScales(y-b.centre))
		r.set(roughness, roughLog(like.SD*b.perScale+0.01))
		r.set(isZero, arith.OneIf[float32](y == 0))
		r.set(unusual, float32(apart))
		r.set(distance, float32(math.Abs(apart)))
		r.set(viewType, siblingsType)
		r.set(siblingVariation, roughLog(like.SD/(math.Abs(like.Mean)+like.SD/100)+0.01))
	}
}
