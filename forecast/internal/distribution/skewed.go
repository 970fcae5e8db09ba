package distribution

import "gonum.org/v1/gonum/stat/distuv"

var skewedShares = []float64{0.001, 0.005, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99}

// Skewed returns, as one step, the shape of the gamma distribution with a skewness above 0.
func Skewed(skewness float64) *Curves {
	gamma, quantiles := distuv.Gamma{Alpha: 4 / (skewness * skewness), Beta: 1}, make([]float64, len(skewedShares))
	for i, share := range skewedShares {
		quantiles[i] = gamma.Quantile(share)
	}
	const lowDecay, highDecay = 1.609, 0.916 // the logarithms of the ratios of the outer shares
	c, last := NewCurves(skewedShares, 1), len(quantiles)-1
	c.Set(0, quantiles, (quantiles[1]-quantiles[0])/lowDecay, (quantiles[last]-quantiles[last-1])/highDecay)
	return c
}
