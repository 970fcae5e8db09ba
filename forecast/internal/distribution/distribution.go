// Package distribution describes one step of one forecast. A [Shape] is moved, scaled, cut at
// a floor and a cap, and perhaps rounded; the mean, variance, quantiles, CDF and CRPS of the
// result are worked out here, once, for every shape.
package distribution

import "math"

// A Shape is a distribution before it is moved, scaled and cut: [Normal], a [Curve], or
// that of [NegativeBinomial].
type Shape interface {
	// Quantile returns the least x with P(X ≤ x) ≥ p, for 0 < p < 1.
	Quantile(p float64) float64
	// Moments returns the mean and the variance.
	Moments() (mean, variance float64)

	upTo(x float64) partial
	// gini returns the integral of F(1 − F) up to x. Over the whole line it is E|X − X′|/2.
	gini(x float64) float64
}

// A partial holds P(X ≤ x), E[X; X ≤ x] and E[X²; X ≤ x].
type partial struct{ p, first, second float64 }

// moments returns the mean and the variance, where p is 1.
func (all partial) moments() (mean, variance float64) {
	return all.first, max(all.second-all.first*all.first, 0)
}

// A Distribution is that of Location + Scale·X, held to within Floor and Cap.
type Distribution struct {
	Shape           Shape
	Location, Scale float64
	Floor, Cap      float64 // infinite where there is none
	// Rounded takes each value to one of the whole numbers beside it, to the nearer with the
	// greater chance, which keeps the mean. Floor and Cap must then be whole.
	Rounded bool
}

const (
	far        = 1e100 // stands for infinity in a shape's units, and can be squared
	negligible = 1e-9  // a chance so small that cutting it off moves no moment
)

// New returns a distribution without a floor or a cap.
func New(shape Shape, location, scale float64) Distribution {
	return Distribution{Shape: shape, Location: location, Scale: scale, Floor: math.Inf(-1), Cap: math.Inf(1)}
}

// standard returns y in the shape's units.
func (d Distribution) standard(y float64) float64 {
	if d.Scale == 0 && y == d.Location {
		return far
	}
	return min(max((y-d.Location)/d.Scale, -far), far)
}

func (d Distribution) clamp(y float64) float64 { return min(max(y, d.Floor), d.Cap) }

// Quantile returns the least y whose CDF is at least p, for 0 < p < 1.
func (d Distribution) Quantile(p float64) float64 {
	y := d.clamp(d.Location + d.Scale*d.Shape.Quantile(p))
	if !d.Rounded {
		return y
	}
	if whole := math.Floor(y); whole == y || d.CDF(whole) >= p {
		return whole
	}
	return math.Floor(y) + 1
}

// CDF returns the probability of a value of at most y.
func (d Distribution) CDF(y float64) float64 {
	switch {
	case math.IsNaN(y + d.Location + d.Scale):
		return math.NaN()
	case y < d.Floor:
		return 0
	case y >= d.Cap:
		return 1
	case d.Rounded:
		return d.roundedCDF(math.Floor(y))
	}
	return d.Shape.upTo(d.standard(y)).p
}

// Moments returns the mean and the variance.
func (d Distribution) Moments() (mean, variance float64) {
	mean, variance = d.cutMoments()
	if d.Rounded {
		variance += d.roundingVariance()
	}
	return mean, variance
}

// cutMoments returns the moments before rounding.
func (d Distribution) cutMoments() (mean, variance float64) {
	mean, variance = d.Shape.Moments()
	if d.Scale == 0 {
		return d.clamp(d.Location), 0
	}
	from, to := d.standard(d.Floor), d.standard(d.Cap)
	under, within := d.Shape.upTo(math.Nextafter(from, math.Inf(-1))), d.Shape.upTo(to)
	switch {
	case under.p > 1-negligible/10:
		return d.Floor, 0
	case within.p < negligible/10:
		return d.Cap, 0
	case under.p > negligible || within.p < 1-negligible:
		mean = from*under.p + within.first - under.first + to*(1-within.p)
		variance = max(from*from*under.p+within.second-under.second+to*to*(1-within.p)-mean*mean, 0)
	}
	return d.clamp(d.Location + d.Scale*mean), d.Scale * d.Scale * variance
}

// CRPS returns the integral over x of (CDF(x) − [y ≤ x])², which is E|X − y| − E|X − X′|/2.
func (d Distribution) CRPS(y float64) float64 {
	if math.IsNaN(y + d.Location + d.Scale) {
		return math.NaN()
	}
	mean, _ := d.cutMoments()
	shortfall := d.shortfall(y)
	gini := d.Scale * (d.Shape.gini(d.standard(d.Cap)) - d.Shape.gini(d.standard(d.Floor)))
	if d.Rounded {
		whole := math.Floor(y)
		shortfall, gini = d.shortfall(whole)+(y-whole)*d.CDF(whole), d.roundedGini(gini)
	}
	return max(2*shortfall+(mean-y)-gini, 0)
}

// shortfall returns E[max(y − X, 0)] before rounding: the integral of the CDF up to y.
func (d Distribution) shortfall(y float64) float64 {
	if y <= d.Floor {
		return 0
	}
	sum, _ := d.uncutIntegrals(min(y, d.Cap))
	if !math.IsInf(d.Floor, -1) {
		under, _ := d.uncutIntegrals(d.Floor)
		sum -= under
	}
	return sum + max(y-d.Cap, 0)
}

// uncutIntegrals returns the integral up to y of the CDF without floor, cap or rounding,
// and the integral of that.
func (d Distribution) uncutIntegrals(y float64) (once, twice float64) {
	part, gap := d.Shape.upTo(d.standard(y)), y-d.Location
	return gap*part.p - d.Scale*part.first, (gap*gap*part.p + d.Scale*(d.Scale*part.second-2*gap*part.first)) / 2
}

// KeepingMoments returns d moved and stretched so that, cut at its floor, it has the mean and
// the variance that it has uncut. A mean at or under the floor leaves only the floor itself.
func (d Distribution) KeepingMoments() Distribution {
	const mostTries, tolerance = 60, 1e-8
	mean, variance := d.Shape.Moments()
	room, at := d.Location+d.Scale*mean-d.Floor, d.standard(d.Floor)
	if room <= 0 {
		d.Location, d.Scale = d.Floor, 0
		return d
	}
	if !(d.Shape.upTo(at).p > negligible) {
		return d
	}
	// Newton's method, within a bracket, finds where to cut the shape for what is left to have
	// the wanted ratio of mean to sd. That ratio falls as the cut rises.
	wanted, all := math.Log(room/(d.Scale*math.Sqrt(variance))), d.Shape.upTo(far)
	low, high := at, d.Shape.Quantile(1-negligible)
	for try := 0; ; try++ {
		part := d.Shape.upTo(at)
		excess := all.first - part.first - at*(1-part.p)
		spread := all.second - part.second - 2*at*excess - at*at*(1-part.p) - excess*excess
		miss := math.Log(excess/math.Sqrt(spread)) - wanted
		if excess > 0 {
			d.Scale = room / excess
			d.Location = d.Floor - at*d.Scale
		}
		if math.Abs(miss) < tolerance || try == mostTries {
			return d
		}
		if miss > 0 {
			low = at
		} else {
			high = at
		}
		if at -= miss / (excess*part.p/spread - (1-part.p)/excess); !(at > low && at < high) {
			at = (low + high) / 2
		}
	}
}
