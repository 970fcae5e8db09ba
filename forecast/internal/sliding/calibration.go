package sliding

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// HeldOut is the windows whose outcomes the early phase of training never sees.
type HeldOut struct {
	Cuts   []HeldCut
	Steps  int // in a window's forecast
	Series int
	Values int // distinct ones that the cuts are scored on

	members []ensemble.Moments
}

// A HeldCut is one of those windows.
type HeldCut struct {
	Cut
	Outcomes []float64 // may be fewer than the steps
}

// Forecast fills out with what the members made of a cut before they trained on it, and
// returns how much of a value one unit of output is at each step.
func (h HeldOut) Forecast(out ensemble.Moments, cut int, shrinkage float64) (slopes []float64) {
	return merge(out, h.members, cut*(len(h.members[0].Mean)/len(h.Cuts)), h.Cuts[cut].Cut, shrinkage)
}

// A Calibration is what an ensemble learned from its held-out errors. A model file stores it.
type Calibration struct {
	// Shrinkage multiplies the networks' outputs, other than counts.
	Shrinkage float64 `json:"trust"`
	// Residual is the mean squared error at each step, in units of output, where that is the noise variance.
	Residual []float64 `json:"residual"`
	// Gaussian and Counts hold the errors of each sort of series; nil where there were none.
	Gaussian *conformal.Errors `json:"gaussian"`
	Counts   *conformal.Errors `json:"counts"`
	// Spread multiplies the variance of counts.
	Spread float64 `json:"spread"`
}

// errors names the sets of held-out errors that there are, by the prefix of their tensors.
func (c Calibration) errors() map[string]*conformal.Errors {
	named := map[string]*conformal.Errors{"errors.gaussian.": c.Gaussian, "errors.counts.": c.Counts}
	maps.DeleteFunc(named, func(_ string, errors *conformal.Errors) bool { return errors == nil })
	return named
}

// sound reports whether a calibration from a file is one that training could have given.
func (c Calibration) sound() bool {
	const maxSpread = 100
	return c.Shrinkage >= 0 && c.Shrinkage <= 1 && c.Spread > 0 && c.Spread < maxSpread && !slices.ContainsFunc(c.Residual, math.Signbit)
}

// calibrate compares the ensemble's held-out forecasts with what happened.
func (p *Plan) calibrate(h HeldOut) Calibration {
	c := Calibration{Shrinkage: 1, Spread: 1}
	if p.Shrinkage != nil && p.Settings.Calibrate() {
		c.Shrinkage = p.Shrinkage(h)
	}
	forecasts, slopes := make([]ensemble.Moments, len(h.Cuts)), make([][]float64, len(h.Cuts))
	for i := range h.Cuts {
		forecasts[i] = ensemble.NewMoments(h.Steps)
		slopes[i] = h.Forecast(forecasts[i], i, c.Shrinkage)
	}
	if p.Settings.Residual() {
		c.Residual = residualVariance(h, forecasts, slopes)
	}
	for i, held := range h.Cuts {
		c.setResidual(forecasts[i], slopes[i])
		sort := &c.Gaussian
		if held.Source.Counts() {
			sort = &c.Counts
		}
		if *sort == nil {
			*sort = &conformal.Errors{Steps: h.Steps}
		}
		(*sort).Add(held.Outcomes, forecasts[i].Mean, forecasts[i].SD)
	}
	for _, errors := range c.errors() {
		errors.Values = min(h.Values*len(errors.Scores)/(h.Steps*len(h.Cuts)), len(errors.Scores))
		if h.Series < FewSeries {
			errors.DropWild()
		}
	}
	if c.Counts != nil && p.Settings.Calibrate() {
		c.Spread = countSpread(h.Cuts, forecasts, c.Counts.Values)
	}
	return c
}

// residualVariance returns the mean squared error at each step. A step without outcomes
// takes the one before it, and without any the variance is one unit of output.
func residualVariance(h HeldOut, forecasts []ensemble.Moments, slopes [][]float64) []float64 {
	const maxResidual = 50 // in units of output; keeps one outlier from setting every series' variance
	sums, counts := make([]float64, h.Steps), make([]float64, h.Steps)
	for i, held := range h.Cuts {
		for step, outcome := range held.Outcomes {
			if miss := (outcome - forecasts[i].Mean[step]) / slopes[i][step]; !math.IsNaN(miss) {
				miss = min(math.Abs(miss), maxResidual)
				sums[step], counts[step] = sums[step]+miss*miss, counts[step]+1
			}
		}
	}
	last := 1.0
	for step := range sums {
		if counts[step] > 0 {
			last = sums[step] / counts[step]
		}
		sums[step] = last
	}
	return sums
}

func (c Calibration) setResidual(m ensemble.Moments, slopes []float64) {
	for step, variance := range c.Residual[:min(len(c.Residual), len(slopes))] {
		m.VarNoise[step] = variance * slopes[step] * slopes[step]
	}
}

// countSpread returns the factor on the variance of counts under which the held-out values
// are likeliest, leaning to 1 where they are few.
func countSpread(cuts []HeldCut, forecasts []ensemble.Moments, values int) float64 {
	const (
		ratio, mostTries = 1.12, 20 // of a search from 1, up and down
		leastProbability = 1e-6     // so that one outlier cannot decide
		priorWeight      = 4        // on the squared logarithm of the factor
	)
	score := func(spread float64) float64 {
		sum, n := 0.0, 0.0
		for i, held := range cuts {
			for step, outcome := range held.Outcomes {
				if held.Source.Counts() && !math.IsNaN(outcome) {
					d := distribution.NegativeBinomial(forecasts[i].Mean[step], spread*forecasts[i].Variance(step))
					sum, n = sum+math.Log(d.CDF(max(outcome, 0))-d.CDF(max(outcome, 0)-1)+leastProbability), n+1
				}
			}
		}
		return sum/n*float64(values) - priorWeight*math.Log(spread)*math.Log(spread)
	}
	spread, best := 1.0, score(1)
	for _, by := range []float64{ratio, 1 / ratio} {
		for range mostTries {
			next := score(spread * by)
			if !(next > best) {
				break
			}
			spread, best = spread*by, next
		}
	}
	return spread
}

// Apply gives a prediction, whose moments are the networks', its method and its calibrated form.
func (c Calibration) Apply(p *predictive.Prediction, s family.Settings, counts bool) {
	// A sort of series that training never met borrows the other's correlation, but not its shape.
	p.Method, p.Lag, p.Correlation = s.Kind, 1, cmp.Or(c.Gaussian, c.Counts)
	if counts {
		p.NegativeBinomial, p.Correlation = true, cmp.Or(c.Counts, c.Gaussian)
		for step := range p.Mean {
			p.SetVariance(step, c.Spread*p.Variance(step))
		}
		return
	}
	if s.Calibrate() {
		p.Calibration = cmp.Or(c.Gaussian, conformal.None)
	}
	for step, mean := range p.Mean {
		p.Mean[step] = max(mean, p.Floor) // so that the band keeps a width
	}
}

// Notes says which levels the held-out errors were too few for.
func (c Calibration) Notes(s family.Settings) (notes []string) {
	held := cmp.Or(c.Gaussian, c.Counts, conformal.None)
	for _, level := range s.Levels {
		if s.Calibrate() && !held.Enough(0.5+level/200) {
			notes = append(notes, fmt.Sprintf(
				"%d held-out values are too few errors to calibrate the %v%% level; that band is widened to allow for it", held.Values, level))
		}
	}
	return notes
}
