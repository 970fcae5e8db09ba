package covariate

import "github.com/plume-forecast/plume/forecast/internal/predictive"

// Widen raises the variance of a step. More of it is then cut at the floor, which would raise the
// mean, so its centre gives way: doubt about a price must not sell more.
func Widen(p predictive.Prediction, step int, variance float64) {
	const rounds = 8
	if !(variance > p.Variance(step)) {
		return
	}
	before, _ := p.At(step).Moments()
	p.SetVariance(step, variance)
	for i := 0; i < rounds && !p.KeepMoments && !p.NegativeBinomial; i++ {
		after, _ := p.At(step).Moments()
		p.Mean[step] += before - after
	}
}
