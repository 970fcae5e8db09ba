package distribution

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Normal is the standard Gaussian.
type Normal struct{}

// Quantile is as in [Shape].
func (Normal) Quantile(p float64) float64 { return distuv.UnitNormal.Quantile(p) }

// Moments is as in [Shape].
func (Normal) Moments() (mean, variance float64) { return 0, 1 }

// normalEnd is where the Gaussian's tail is lost in rounding.
const normalEnd = 9

func (Normal) upTo(z float64) partial {
	switch {
	case z < -normalEnd:
		return partial{}
	case z > normalEnd:
		return partial{1, 0, 1}
	}
	p, density := distuv.UnitNormal.CDF(z), normalDensity(z)
	return partial{p, -density, p - z*density}
}

func (Normal) gini(z float64) float64 {
	z = min(max(z, -normalEnd), normalEnd)
	p := distuv.UnitNormal.CDF(z)
	return z*p*(1-p) + normalDensity(z)*(1-2*p) + distuv.UnitNormal.CDF(math.Sqrt2*z)/math.SqrtPi
}

func normalDensity(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }
