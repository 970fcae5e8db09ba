package autoencoder

import (
	"cmp"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// A Range is the span of a series' values, which an autoencoder sees as [0, 1].
type Range struct {
	Least float64 `json:"least"`
	Size  float64 `json:"size"`
}

// RangeOf returns the range of the observed values.
func RangeOf(values []float64) Range {
	least, most := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if !math.IsNaN(value) {
			least, most = min(least, value), max(most, value)
		}
	}
	if least > most {
		return Range{Size: 1}
	}
	return Range{Least: least, Size: cmp.Or(most-least, math.Abs(least), 1)}
}

// Smooth returns the centred moving average over an odd number of points, without the
// edges where it would be incomplete. A missing value stays missing and is left out of
// its neighbours' averages.
func Smooth(values []float64, points int) []float64 {
	if points <= 1 {
		return values
	}
	smoothed := make([]float64, max(len(values)-points+1, 0))
	for i := range smoothed {
		var mean arith.Moments
		for _, value := range values[i : i+points] {
			mean.Add(value)
		}
		smoothed[i] = mean.Mean + 0*values[i+points/2]
	}
	return smoothed
}

// A Mirror is a series ready for an autoencoder, which gives back the window that it reads.
type Mirror struct {
	Values []float64
	Window int
	Range  Range
}

// Fill writes the window that ends after the first known steps, as input and as target.
// A missing value repeats the one before it, and is no target.
func (m Mirror) Fill(ex *nn.Example, known, _ int) {
	var last float32 = 0.5
	for i, value := range m.Values[known-m.Window : known] {
		if ex.Weight[i] = 0; !math.IsNaN(value) {
			ex.Weight[i] = 1
			last = float32(min(max((value-m.Range.Least)/m.Range.Size, -1e6), 1e6))
		}
		ex.Encoder[i], ex.Target[i], ex.Offset[i] = last, last, 0
	}
	ex.Counts, ex.LogSpread = false, -2
}

// Restore is as in [sliding.Source].
func (m Mirror) Restore(_ int, outputs, slopes []float64) {
	for i, output := range outputs {
		outputs[i], slopes[i] = m.Range.Least+output*m.Range.Size, m.Range.Size
	}
}

// Cutoffs is as in [sliding.Source].
func (m Mirror) Cutoffs(limit int) (first, last int) { return m.Window, limit }

// Counts is false: an autoencoder's distribution is Gaussian.
func (Mirror) Counts() bool { return false }
