// Package distributed carries results between processes of one release. It is plume-cluster's
// plumbing, and may change in any release.
package distributed

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"

	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/conformal"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// A batch is results as gob can write them. The held-out errors that they share go once.
type batch struct {
	Results []result
	Errors  []*conformal.Errors
}

type result struct {
	ID, Method                                     string
	Keys, Warnings                                 []string
	Timeline                                       []byte
	Mean, VarDropout, VarMembers, VarNoise, Actual []float64
	Intervals                                      []forecast.Interval
	Counts, Cumulative                             bool
	Minimum                                        float64
	Window                                         int
	Explanation                                    *forecast.Explanation

	Form                     predictive.Form // without its errors
	Calibration, Correlation int             // indexes into the batch's errors, or -1
}

func (b *batch) index(e *conformal.Errors) int {
	if e != nil && !slices.Contains(b.Errors, e) {
		b.Errors = append(b.Errors, e)
	}
	return slices.Index(b.Errors, e)
}

// withErrors returns the form that may have held-out errors: for a running total, that of its increments.
func withErrors(form *predictive.Form) *predictive.Form {
	if form.Running != nil {
		return form.Running.Increments.Form
	}
	return form
}

// MarshalResults encodes, exactly, what a predictor predicted or reconstructed. A forecast goes
// as a Reconstruction with no Window.
func MarshalResults(results []forecast.Reconstruction) ([]byte, error) {
	b := batch{Results: make([]result, len(results))}
	for i, r := range results {
		timeline, err := r.Timeline.MarshalJSON()
		if err != nil {
			return nil, err
		}
		form := *predictive.FormOf(r)
		if form.Running != nil { // copied, since its errors are taken out
			form.Running = new(*form.Running)
			form.Running.Increments.Form = new(*form.Running.Increments.Form)
		}
		own := withErrors(&form)
		calibration, correlation := b.index(own.Calibration), b.index(own.Correlation)
		own.Calibration, own.Correlation = nil, nil
		b.Results[i] = result{
			ID: r.ID, Method: r.Method, Keys: r.Keys, Warnings: r.Warnings, Timeline: timeline, Actual: r.Actual, Window: r.Window,
			Mean: r.Mean, VarDropout: r.VarDropout, VarMembers: r.VarMembers, VarNoise: r.VarNoise, Intervals: r.Intervals,
			Counts: r.Counts, Cumulative: r.Cumulative, Minimum: r.Minimum, Explanation: r.Explanation, Form: form, Calibration: calibration, Correlation: correlation,
		}
	}
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(b)
	return buffer.Bytes(), err
}

// UnmarshalResults reads what [MarshalResults] wrote. The forecasts give the same quantiles,
// samples and totals as the originals.
func UnmarshalResults(encoded []byte) ([]forecast.Reconstruction, error) {
	var b batch
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&b); err != nil {
		return nil, err
	}
	results, shared := make([]forecast.Reconstruction, len(b.Results)), append([]*conformal.Errors{nil}, b.Errors...)
	for i, r := range b.Results {
		if min(r.Calibration, r.Correlation) < -1 || max(r.Calibration, r.Correlation) >= len(b.Errors) {
			return nil, errors.New("the results lack their held-out errors")
		}
		results[i] = forecast.Reconstruction{Actual: r.Actual, Window: r.Window, Forecast: forecast.Forecast{
			ID: r.ID, Method: r.Method, Keys: r.Keys, Warnings: r.Warnings, Intervals: r.Intervals, Counts: r.Counts, Cumulative: r.Cumulative, Minimum: r.Minimum,
			Mean: r.Mean, VarDropout: r.VarDropout, VarMembers: r.VarMembers, VarNoise: r.VarNoise, Explanation: r.Explanation,
		}}
		form := r.Form
		own := withErrors(&form)
		own.Calibration, own.Correlation = shared[1+r.Calibration], shared[1+r.Correlation]
		predictive.SetForm(&results[i], &form)
		if err := results[i].Timeline.UnmarshalJSON(r.Timeline); err != nil {
			return nil, err
		}
	}
	return results, nil
}
