package calibrate

import "math"

// Stretched is the distribution whose quantiles are the bounds that [Bands.Stretch] gives. Between
// two levels the log of the factor is straight, and beyond them it is that of the nearest.
type Stretched struct {
	Own             Bands
	OwnQuantile     func(p float64) float64
	Levels, Factors []float64 // of the bands
	Support         Support
}

// Quantile returns the p-quantile.
func (d Stretched) Quantile(p float64) float64 { return d.stretch(p, d.OwnQuantile(p)) }

func (d Stretched) stretch(p, own float64) float64 {
	level, factor := 200*math.Abs(p-0.5), d.Factors[0]
	for i := 1; i < len(d.Levels) && level > d.Levels[i-1]; i++ {
		factor = d.Factors[i-1] * math.Pow(d.Factors[i]/d.Factors[i-1], min((level-d.Levels[i-1])/(d.Levels[i]-d.Levels[i-1]), 1))
	}
	return max(d.Support.stretch(own, d.Own.centre(), factor, p > 0.5), d.Support.Floor)
}

// CRPSChange returns what stretching adds to the CRPS of y, which is twice the integral over p of
// the quantiles' pinball loss. It is exactly 0 where every factor is 1.
func (d Stretched) CRPSChange(y float64) (change float64) {
	const nodes = 24
	pinball := func(q, p float64) float64 { return max(p*(y-q), (p-1)*(y-q)) }
	for i := range nodes {
		angle := math.Pi * (float64(i) + 0.5) / nodes // so that they crowd into the tails
		p := (1 - math.Cos(angle)) / 2
		own := d.OwnQuantile(p)
		change += math.Pi / nodes * math.Sin(angle) * (pinball(d.stretch(p, own), p) - pinball(own, p))
	}
	return change
}
