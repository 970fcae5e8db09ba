package analog

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/nn"
)

// quantiles are those of some passes, averaged, beside their mean.
type quantiles struct {
	values [nn.Quantiles]float64
	mean   float64
}

const middle = nn.Quantiles / 2

// stretch multiplies the quantiles' distances from the median, by all and by a calibration's factors.
func (v *quantiles) stretch(all float64, factors [len(stretched)]float64) {
	q, last := &v.values, nn.Quantiles-1
	median := q[middle]
	for i := 1; i <= middle; i++ {
		below, above := factors[1], factors[2]
		if middle+i == last {
			below, above = factors[0], factors[3]
		}
		q[middle-i] = min(median+all*below*(q[middle-i]-median), q[middle-i+1])
		q[middle+i] = max(median+all*above*(q[middle+i]-median), q[middle+i-1])
	}
}

// curveLevels are the network's levels, and one more in each tail, where a straight line would bulge.
var curveLevels = []float64{0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975}

// A curve is a quantile function through curveLevels with exponential tails, cut at a floor and a cap.
type curve struct {
	knots        [nn.Quantiles + 2]float64
	lower, upper float64
	floor, cap   float64
}

func (c *curve) moments() (mean, variance float64) {
	origin, knots := c.knots[middle+1], c.knots // so that a high level keeps its spread
	for i := range knots {
		knots[i] -= origin
	}
	d := distribution.New(distribution.NewCurve(curveLevels, knots[:], c.lower, c.upper), 0, 1)
	d.Floor, d.Cap = c.floor-origin, c.cap-origin
	mean, variance = d.Moments()
	return origin + mean, variance
}

// curve joins the quantiles, and sets the tails so that, within reason, its mean is the passes'.
func (v *quantiles) curve(floor, ceiling float64) *curve {
	const (
		halfway           = 0.5  // from the 10% quantile to the 2.5% one, where the 5% one lies
		tailScale         = 0.66 // of that distance: between a Gaussian's tail and an exponential one
		gaussianTail      = 0.35 // the share of the way from the median to the 97.5% quantile that lies beyond the 90% one
		lightest, longest = 0.5, 4
	)
	q, last := v.values, nn.Quantiles-1
	c := &curve{floor: floor, cap: ceiling}
	q[last] = max(q[last], floor) // the tail may be all that leaves the floor
	copy(c.knots[2:], q[1:last])
	below, above := q[1]-q[0], q[last]-q[last-1]
	c.knots[0], c.knots[1], c.knots[last+1], c.knots[last+2] = q[0], q[1]-halfway*below, q[last-1]+halfway*above, q[last]
	c.lower, c.upper = tailScale*below, tailScale*above

	// The quantiles give the steadier mean, but the more of the spread lies in the tail, the less they know of it.
	share, reach := 1.0, math.MaxFloat64
	if top := q[last]; top > floor+0.1*(v.mean-floor) || math.IsInf(floor, -1) {
		inTail := (top - max(q[last-1], floor)) / (top - max(q[middle], floor) + 1e-12)
		share, reach = min(max((inTail-gaussianTail)/(1-gaussianTail), 0), 1), longest*c.upper
	}
	mean, _ := c.moments()
	c.upper = min(max(c.upper+share*share*(v.mean-mean)/curveLevels[0], lightest*c.upper), reach)
	return c
}
