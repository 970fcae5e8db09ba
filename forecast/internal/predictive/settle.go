package predictive

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

// Settle makes the moments those of the final distribution, which it shows to visit step by
// step. It is called once, when the family has done.
func (p Prediction) Settle(visit func(step int, d distribution.Distribution)) {
	if p.Location != nil || p.Knots != nil { // it was made from a settled one
		for step := range p.Mean {
			visit(step, p.At(step))
		}
		return
	}
	p.Location, p.Scale = slices.Clone(p.Mean), p.sds(len(p.Mean))
	moved := false
	for step := range p.Mean {
		d := p.settleStep(step)
		moved = moved || p.Location[step] != p.Mean[step] || p.Scale[step] != p.SD(step)
		visit(step, d)
	}
	if !moved {
		p.Location, p.Scale = nil, nil
	}
}

func (p Prediction) settleStep(step int) distribution.Distribution {
	const rounding = 1e-6 // in sds: a mean or an sd that moves by less is left as the family gave it
	given, sd, closed := p.Mean[step], p.Scale[step], p.isClosed(step)
	p.Location[step] += p.lift(step, step+1)
	wanted, d := p.Location[step], p.At(step)
	median := p.KeepBand && (given <= d.Floor || (!p.Intermittent && sd > widestSD*(given-d.Floor)))
	if median {
		p.Mean[step] = min(max(given, d.Floor), d.Cap)
		p.Location[step], d.Location = p.Mean[step], p.Mean[step]
	} else if p.KeepMoments && !p.NegativeBinomial {
		d = d.KeepingMoments()
		p.Location[step], p.Scale[step] = d.Location, d.Scale
	}
	if p.KeepMean && !median && !closed && !math.IsInf(d.Cap, 1) {
		d = p.underCap(step, wanted)
	}
	mean, variance := d.Moments()
	if p.Dormant && !median && mean > d.Quantile(0.975) {
		d = p.dropTail(step, d)
		mean, variance = d.Moments()
	}
	switch {
	case closed:
	case median:
		if p.Lifts == nil {
			p.Lifts = make([]float64, len(p.Mean))
		}
		p.Lifts[step] = mean - p.Mean[step]
	case p.KeepMean:
		p.Mean[step] = min(max(given, d.Floor), d.Cap) // which only rounding can pass
	case math.Abs(mean-given) > rounding*sd || given < d.Floor || given > d.Cap:
		p.Mean[step] = mean
	}
	if math.Abs(math.Sqrt(variance)-sd) > rounding*sd {
		p.SetVariance(step, variance)
	}
	return d
}

// dropTail takes from a dormant series the remote chance of a large revival, which alone would hold
// its mean above its band. What is left is a bell between the floor and about the 97.5% quantile.
func (p Prediction) dropTail(step int, d distribution.Distribution) distribution.Distribution {
	if math.IsInf(d.Floor, -1) {
		return d
	}
	height := d.Quantile(0.975) - d.Floor
	p.DropCurve(step)
	p.Location[step], p.Scale[step] = d.Floor+height/4, height/3
	return p.At(step)
}
