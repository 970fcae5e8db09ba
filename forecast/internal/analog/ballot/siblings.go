package ballot

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// A Level sums up the recent values of some series. Its SD is that of one value of one of them.
type Level struct{ Mean, SD float64 }

// YoungSteps is the length from which a series has no need of its siblings.
const YoungSteps = 32

// siblingSpreads, in SDs, cover the siblings' values, and lie thickest near their mean.
var siblingSpreads = [nn.Proposals / 2]float64{0, 0, -0.4, 0.4, -1, 1, -2, 2}

// addSiblings sets each of a young series' last values beside what its siblings sell. It proposes
// their level, and the value drawn part of the way to it.
func (q *question) addSiblings() {
	like := q.Siblings
	if !(like.SD > 0) || q.length() >= YoungSteps || q.Without>>Siblings&1 == 1 || len(q.ballot.Views) == nn.MaxViews {
		return
	}
	v := q.newView(Siblings, min(q.length(), nn.Analogs))
	for k := range v.Count {
		var p [nn.Proposals]float64
		y, row := q.plain[q.now-k], nn.Analogs-1-k
		distance := (y - like.Mean) / like.SD
		for j, spread := range siblingSpreads {
			p[2*j], p[2*j+1] = like.Mean+spread*like.SD, like.Mean+like.SD*hold(distance, -3, 3)*float64(j+1)/8
		}
		q.write(&v.Proposals[row], &p)
		v.Notes[row] = [nn.Notes]float32{
			noteHeight: q.inSwings(y - q.centre), noteRoughness: roughLog(like.SD*q.perSwing + 0.01), noteZero: arith.OneIf[float32](y == 0),
			noteUnusual: float32(distance), noteDistance: float32(math.Abs(distance)), noteKind: -2,
			noteLastMiss: roughLog(like.SD/(math.Abs(like.Mean)+like.SD/100) + 0.01),
		}
		if q.steps != nil {
			q.steps[len(q.ballot.Views)-1][row] = q.now
		}
	}
}
