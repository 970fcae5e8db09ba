package distribution

import (
	"math"
	"sort"
)

// A Curve is a quantile function that is straight between its knots, with exponential tails.
type Curve struct {
	shares       []float64 // the probability at each knot
	knots        []knot
	lower, upper float64
	all          partial
}

// A knot holds a quantile, and the integrals of [Shape] up to it.
type knot struct{ x, first, second, gini float64 }

// NewCurve returns the curve through the quantiles, which must not fall, at shares that rise
// strictly within (0, 1). It keeps shares. Lower and upper are the tails' scales: the mean
// distance of a value beyond an outer knot from that knot.
func NewCurve(shares, quantiles []float64, lower, upper float64) *Curve {
	c := &Curve{shares: shares, knots: make([]knot, len(shares)), lower: lower, upper: upper}
	tail := exponentialTail(shares[0], quantiles[0], -lower)
	c.knots[0] = knot{quantiles[0], tail.first, tail.second, tailGini(shares[0], lower)}
	last := len(shares) - 1
	for i := range last {
		c.knots[i+1] = c.along(i, shares[i+1], quantiles[i+1])
	}
	tail = exponentialTail(1-shares[last], quantiles[last], upper)
	c.all = partial{1, c.knots[last].first + tail.first, c.knots[last].second + tail.second}
	return c
}

// exponentialTail returns the partial moments of a share that lies beyond x, by scale on average.
func exponentialTail(share, x, scale float64) partial {
	return partial{share, share * (x + scale), share * ((x+scale)*(x+scale) + scale*scale)}
}

func tailGini(share, scale float64) float64 { return scale * share * (1 - share/2) }

// along carries the integrals from knot i straight on to the quantile x at p.
func (c *Curve) along(i int, p, x float64) knot {
	k, from := c.knots[i], c.shares[i]
	return knot{
		x:      x,
		first:  k.first + (p-from)*(k.x+x)/2,
		second: k.second + (p-from)*(k.x*k.x+k.x*x+x*x)/3,
		gini:   k.gini + (x-k.x)*((from+p)/2-(from*from+from*p+p*p)/3),
	}
}

// Quantile is as in [Shape].
func (c *Curve) Quantile(p float64) float64 {
	i, last := sort.SearchFloat64s(c.shares, p), len(c.knots)-1
	switch {
	case i == 0:
		return c.knots[0].x + c.lower*math.Log(p/c.shares[0])
	case i > last:
		return c.knots[last].x - c.upper*math.Log((1-p)/(1-c.shares[last]))
	}
	return c.knots[i].x - (c.knots[i].x-c.knots[i-1].x)*(c.shares[i]-p)/(c.shares[i]-c.shares[i-1])
}

// Moments is as in [Shape].
func (c *Curve) Moments() (mean, variance float64) { return c.all.moments() }

func (c *Curve) upTo(x float64) partial {
	p, k := c.at(x)
	return partial{p, k.first, k.second}
}

func (c *Curve) gini(x float64) float64 {
	_, k := c.at(x)
	return k.gini
}

// at returns P(X ≤ x), and the integrals up to x.
func (c *Curve) at(x float64) (float64, knot) {
	last := len(c.knots) - 1
	if x < c.knots[0].x {
		tail := exponentialTail(c.shares[0]*math.Exp((x-c.knots[0].x)/c.lower), x, -c.lower)
		return tail.p, knot{x, tail.first, tail.second, tailGini(tail.p, c.lower)}
	}
	if end, share := c.knots[last], 1-c.shares[last]; !(x < end.x) {
		var tail partial
		if c.upper > 0 {
			tail = exponentialTail(share*math.Exp((end.x-x)/c.upper), x, c.upper)
		}
		gini := end.gini + tailGini(share, c.upper) - tailGini(tail.p, c.upper)
		return 1 - tail.p, knot{x, c.all.first - tail.first, c.all.second - tail.second, gini}
	}
	i := sort.Search(last, func(i int) bool { return c.knots[i+1].x > x })
	p := c.shares[i] + (c.shares[i+1]-c.shares[i])*(x-c.knots[i].x)/(c.knots[i+1].x-c.knots[i].x)
	return p, c.along(i, p, x)
}

// Curves holds a shape of its own for each step of a forecast, in four bytes a knot.
type Curves struct {
	Shares []float64 // as for [NewCurve]; may be shared by many forecasts
	Values []float32 // [step][quantiles, lower, upper], with mean 0 and variance 1
}

// NewCurves makes room for so many steps.
func NewCurves(shares []float64, steps int) *Curves {
	return &Curves{Shares: shares, Values: make([]float32, steps*(len(shares)+2))}
}

// Set keeps the shape of a step's curve, given as to [NewCurve] in any units, and returns the
// mean and the variance that it had.
func (c *Curves) Set(step int, quantiles []float64, lower, upper float64) (mean, variance float64) {
	n := len(c.Shares)
	origin, centred := quantiles[n/2], make([]float64, n) // so that a level of 1e9 keeps its spread
	for i, quantile := range quantiles {
		centred[i] = quantile - origin
	}
	mean, variance = NewCurve(c.Shares, centred, lower, upper).Moments()
	row, sd := c.Values[step*(n+2):][:n+2], math.Sqrt(variance)
	if clear(row); sd > 0 {
		for i, quantile := range centred {
			row[i] = float32((quantile - mean) / sd)
		}
		row[n], row[n+1] = float32(lower/sd), float32(upper/sd)
	}
	return origin + mean, variance
}

// At returns a step's shape. It is Normal if the step's curve had no spread.
func (c *Curves) At(step int) Shape {
	n := len(c.Shares)
	row := make([]float64, n+2)
	for i, value := range c.Values[step*(n+2):][:n+2] {
		row[i] = float64(value)
	}
	if row[0] == row[n-1] && row[n]+row[n+1] == 0 {
		return Normal{}
	}
	return NewCurve(c.Shares, row[:n], row[n], row[n+1])
}
