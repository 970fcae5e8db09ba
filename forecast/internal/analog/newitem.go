package analog

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// An anchor says how much of a column's shared effect is already in the recent values of the
// series from which a new item is forecast.
type anchor struct {
	Recent float64 `json:"recent"` // the logarithm of the column's mean factor on those values
	// Own is the share of the column's variance that lies between series. So far, as with the
	// prices of unlike goods, a new item is measured against its own mean instead.
	Own float64 `json:"own"`
}

// anchorsOf measures each column that has a shared effect, over so many recent steps.
func anchorsOf(columns []effect.Column, sample []effect.Series, recent int) []anchor {
	anchors := make([]anchor, len(columns))
	for i, c := range columns {
		if c.Shared == 0 {
			continue
		}
		var last []float64
		means, inside := make([]float64, len(sample)), 0.0
		for j, s := range sample {
			logs := c.SharedEffect(s.Inputs[i])
			mean, variance := stat.PopMeanVariance(logs, nil)
			means[j], inside, last = mean, inside+variance/float64(len(sample)), append(last, logs[max(len(logs)-recent, 0):]...)
		}
		between := stat.PopVariance(means, nil)
		if a := (anchor{floats.LogSumExp(last) - math.Log(float64(len(last))), between / (between + inside)}); a.sound() {
			anchors[i] = a
		}
	}
	return anchors
}

func (a anchor) sound() bool {
	return math.Abs(a.Recent) <= math.MaxFloat64 && a.Own >= 0 && a.Own <= 1
}

// setFactors gives a series that is too short to propose anything the shared effects of some inputs,
// over the horizon and at its value, if it has one. Planned are the inputs that it truly has.
func (in *inputs) setFactors(p *predictive.Prediction, series data.Series, inputs, planned [][]float64) {
	known, first := len(series.Values), slices.IndexFunc(series.Values, func(y float64) bool { return !math.IsNaN(y) })
	if first < 0 {
		first = known
	}
	from := func(columns [][]float64) (cut [][]float64) {
		for _, column := range columns {
			cut = append(cut, column[min(first, len(column)):])
		}
		return cut
	}
	if factors := in.factors(from(inputs), from(planned)); factors != nil {
		p.Factors, p.OwnFactor = factors[known-first:], factors[0]
	}
}

// factors returns what the shared effects of some inputs multiply a new item's group mean by,
// or nil. Planned are the inputs that it truly has.
func (in *inputs) factors(inputs, planned [][]float64) (factors []float64) {
	const widest = 3 // in the logarithm
	for i, a := range in.Anchors {
		if c := in.Columns[i]; c.Shared != 0 && !c.Past {
			logs := c.SharedEffect(inputs[i])
			floats.AddConst(-(1-a.Own)*a.Recent-a.Own*stat.Mean(c.SharedEffect(planned[i]), nil), logs)
			if factors != nil {
				floats.Add(logs, factors)
			}
			factors = logs
		}
	}
	for step, log := range factors {
		factors[step] = math.Exp(min(max(log, -widest), widest))
	}
	return factors
}
