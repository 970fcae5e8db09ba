package forecast

import (
	"cmp"
	"fmt"
	"math"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/count"
)

// calibration is what a predictor learned from its held-out errors.
type calibration struct {
	// Trust multiplies the networks' corrections to the base forecast.
	Trust float64 `json:"trust"`
	// Residual is the mean squared error at each step, in units of output, where that is the noise variance.
	Residual []float64 `json:"residual"`
	// Gaussian and Counts hold the errors of each sort of series; nil where there were none.
	Gaussian *conformal.Errors `json:"gaussian"`
	Counts   *conformal.Errors `json:"counts"`
	// Spread multiplies the variance of counts.
	Spread float64 `json:"spread"`
}

// calibrate compares the ensemble's held-out forecasts with what happened.
func (p *Plan) calibrate(members []summary) calibration {
	m, steps := p.untrained.model, p.untrained.steps()
	forecasts, slopes := make([]Forecast, len(p.heldOut)), make([][]float64, len(p.heldOut))
	c := calibration{Trust: 1, Spread: 1}
	if m.Task == TaskForecast && m.Calibration == Conformal {
		c.Trust = p.trust(members)
	}
	for i, held := range p.heldOut {
		forecasts[i] = newForecast(data.Series{}, steps, nil)
		slopes[i] = forecasts[i].merge(members, i, held.cut, c.Trust)
	}
	if m.Variance == Residual {
		c.Residual = residualVariance(p.heldOut, forecasts, slopes, steps)
	}
	for i, held := range p.heldOut {
		c.addResidual(forecasts[i], slopes[i])
		sort := &c.Gaussian
		if held.subject.Counts() {
			sort = &c.Counts
		}
		if *sort == nil {
			*sort = &conformal.Errors{Steps: steps}
		}
		addPath(*sort, forecasts[i], held.outcomes)
	}
	for _, errors := range []*conformal.Errors{c.Gaussian, c.Counts} {
		if errors != nil {
			errors.Values = min(p.heldValues*len(errors.Scores)/(steps*len(p.heldOut)), len(errors.Scores))
			if p.heldSeries < fewSeries {
				errors.DropWild()
			}
		}
	}
	if c.Counts != nil && m.Calibration == Conformal {
		c.Spread = countSpread(p.heldOut, forecasts, c.Counts.Values)
	}
	return c
}

// residualVariance returns the mean squared error at each step. A step without outcomes
// takes the one before it, and without any the variance is one unit of output.
func residualVariance(heldOut []heldCut, forecasts []Forecast, slopes [][]float64, steps int) []float64 {
	sums, counts := make([]float64, steps), make([]float64, steps)
	for i, held := range heldOut {
		for step, outcome := range held.outcomes {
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

// maxResidual, in units of output, keeps one outlier from setting every series' variance.
const maxResidual = 50

func (c calibration) addResidual(f Forecast, slopes []float64) {
	for step, variance := range c.Residual[:min(len(c.Residual), len(slopes))] {
		f.VarNoise[step] = variance * slopes[step] * slopes[step]
	}
}

// addPath records a forecast's standardised errors, kept well within float32.
func addPath(errors *conformal.Errors, f Forecast, outcomes []float64) {
	const maxScore = 1e6
	for step, mean := range f.Mean {
		score, spread := math.NaN(), f.SD(step)/f.SD(0)
		if step < len(outcomes) && spread > 0 && spread < math.MaxFloat32 {
			score = min(max((outcomes[step]-mean)/f.SD(step), -maxScore), maxScore)
		}
		errors.Scores, errors.Spreads = append(errors.Scores, float32(score)), append(errors.Spreads, float32(spread))
	}
}

// countSpread returns the factor on the variance of counts under which the held-out values
// are likeliest, leaning to 1 where they are few.
func countSpread(heldOut []heldCut, forecasts []Forecast, values int) float64 {
	const (
		ratio, mostTries = 1.12, 20 // of a search from 1, up and down
		leastProbability = 1e-6     // so that one outlier cannot decide
		priorWeight      = 4        // on the squared logarithm of the factor
	)
	var table count.Distribution
	score := func(spread float64) float64 {
		sum, n := 0.0, 0.0
		for i, held := range heldOut {
			for step, outcome := range held.outcomes {
				if held.subject.Counts() && !math.IsNaN(outcome) {
					table.Set(forecasts[i].Mean[step], spread*forecasts[i].variance(step))
					sum, n = sum+math.Log(table.CDF(max(outcome, 0))-table.CDF(max(outcome, 0)-1)+leastProbability), n+1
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

// stretch returns the reach of a network's Gaussian intervals.
func (p *Predictor) stretch() stretcher {
	if p.model.Calibration == NoCalibration {
		return gaussianStretch(p.model.Levels)
	}
	samples, group := []conformal.Sample{{}}, make([]int, p.steps())
	if p.calibration.Gaussian != nil {
		samples, group = p.calibration.Gaussian.Groups()
	}
	reaches := make([]stretcher, len(samples))
	for i, sample := range samples {
		reaches[i] = sampleStretch(sample, p.model.Levels)
	}
	return func(interval, step int) (below, above float64) {
		return reaches[group[step%len(group)]](interval, step)
	}
}

// sampleStretch returns the reach that a sample of errors shows, the same at every step.
func sampleStretch(sample conformal.Sample, levels []float64) stretcher {
	reach := make([][2]float64, len(levels))
	for i, level := range levels {
		reach[i][0], reach[i][1] = sample.Reach(upperShare(level))
	}
	return func(interval, _ int) (below, above float64) { return reach[interval][0], reach[interval][1] }
}

// Notes returns what a user should know about the predictor's forecasts, as sentences.
func (p *Predictor) Notes() []string {
	if !p.model.Kind.Network() {
		return nil
	}
	if len(p.networks) == 0 {
		return []string{"no network was trained, since the series are constant, exactly periodic, intermittent or too short; " +
			"simple methods stand in"}
	}
	held := p.calibration.Gaussian
	if held == nil {
		held = cmp.Or(p.calibration.Counts, &conformal.Errors{})
	}
	var notes []string
	for _, level := range p.model.Levels {
		if p.model.Calibration == Conformal && !held.Enough(upperShare(level)) {
			notes = append(notes, fmt.Sprintf(
				"%d held-out values are too few errors to calibrate the %v%% level; that band is widened to allow for it", held.Values, level))
		}
	}
	return notes
}
