package baseline

import (
	"errors"
	"fmt"
	"math"
)

// degreeLimit is the highest degree that a [Polynomial] accepts.
const degreeLimit = 50

// The highest degrees that the evidence may choose.
const (
	maxFitDegree      = 12
	maxForecastDegree = 3
)

// A Polynomial is Bayesian polynomial regression (Bishop, Pattern Recognition
// and Machine Learning, 3.3). With φ(x) = (1, x, …, x^M), the prior N(0, I/α)
// and the noise precision β, the weights' posterior is N(w, S):
//
//	S⁻¹ = αI + β Σ φ(xₙ)φ(xₙ)ᵀ    w = βS Σ yₙφ(xₙ)
//
// Whatever is left unset is chosen by the evidence. With Alpha set, the prior
// is on the powers of x as they stand. Without it, the prior is on Legendre
// polynomials over the range of x and leaves the constant free, so the fit does
// not depend on the units or the origin of x or y.
type Polynomial struct {
	Degree      *int
	Alpha, Beta float64
}

// Fit conditions the model on the points (x[i], y[i]), leaving out any with a
// NaN. It panics if x and y differ in length.
func (m Polynomial) Fit(x, y []float64) (*Posterior, error) {
	if len(x) != len(y) {
		panic("baseline: x and y differ in length")
	}
	x, y = observed(x, y)
	return m.fit(x, y, maxFitDegree, func(*Posterior) bool { return true })
}

// Forecast fits the series against time, scaled so that its steps span [0, 1],
// and extends the curve.
//
// Evidence judges a curve only where there is data, and takes a wandering level
// for curvature. So an unset degree is at most 3, and passes 1 only if that
// makes the last step's forecast more certain than the straight line's.
func (m Polynomial) Forecast(y []float64, horizon int) (mean, variance []float64, err error) {
	n, step := len(y), 1/float64(max(len(y)-1, 1))
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i) * step
	}
	x, y = observed(x, y)
	var lineRisk float64
	p, err := m.fit(x, y, min(maxForecastDegree, max(len(y)/4, 1)), func(p *Posterior) bool {
		risk := extrapolationRisk(p, x, y, float64(n-1+horizon)*step)
		if p.Degree() == 1 {
			lineRisk = risk
		}
		return risk <= lineRisk
	})
	if err != nil {
		return nil, nil, err
	}
	mean, variance = make([]float64, horizon), make([]float64, horizon)
	for h := range horizon {
		mean[h], variance[h] = p.At(float64(n+h) * step)
	}
	return mean, variance, nil
}

// extrapolationRisk is the predictive variance at end, allowing for correlated
// residuals: n of them with lag-one correlation ρ fix the curve no better than
// n(1−ρ)/(1+ρ) independent ones.
func extrapolationRisk(p *Posterior, x, y []float64, end float64) float64 {
	const safety = 4 // a chosen degree fits better than it forecasts
	var squares, products, previous float64
	phi := make([]float64, len(p.weights))
	for i := range x {
		residual := (y[i] - p.curve(x[i], p.weights, phi)) / p.scale
		squares += residual * residual
		products += residual * previous
		previous = residual
	}
	rho := max(products/orOne(squares), 0)
	_, variance := p.At(end)
	noise := p.NoiseVariance()
	return noise + safety*(variance-noise)*(1+rho)/(1-rho)
}

func (m Polynomial) fit(x, y []float64, maxDegree int, admissible func(*Posterior) bool) (*Posterior, error) {
	if err := m.validate(); err != nil {
		return nil, err
	}
	if len(x) == 0 {
		return nil, errors.New("there are no points to fit")
	}
	switch {
	case m.Degree != nil:
		maxDegree = *m.Degree
	case m.Beta == 0: // some freedom must remain to measure the noise
		maxDegree = max(min(maxDegree, len(x)-2), 0)
	}
	if len(x) == 1 && m.Beta == 0 {
		m.Beta = 1 / loneVariance(y[0])
	}
	p := newRegression(m, x, y, maxDegree).best(admissible)
	if mean, variance := p.At(x[0]); !finite(mean) || !finite(variance) {
		return nil, fmt.Errorf("a polynomial of degree %d overflows on these values; rescale them, or lower the degree", p.Degree())
	}
	return p, nil
}

func (m Polynomial) validate() error {
	switch {
	case m.Degree != nil && (*m.Degree < 0 || *m.Degree > degreeLimit):
		return fmt.Errorf("degree is %d; it must be from 0 to %d", *m.Degree, degreeLimit)
	case m.Alpha < 0 || !finite(m.Alpha):
		return fmt.Errorf("alpha is %g; it must be a positive number", m.Alpha)
	case m.Beta < 0 || !finite(m.Beta):
		return fmt.Errorf("beta is %g; it must be a positive number", m.Beta)
	}
	return nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// observed returns the points that have both coordinates.
func observed(x, y []float64) (xs, ys []float64) {
	xs, ys = make([]float64, 0, len(x)), make([]float64, 0, len(x))
	for i := range x {
		if !math.IsNaN(x[i]) && !math.IsNaN(y[i]) {
			xs, ys = append(xs, x[i]), append(ys, y[i])
		}
	}
	return xs, ys
}
