package forecast

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/conformal"
)

// A packedResult is a Reconstruction, unexported fields too, as gob can write it.
type packedResult struct {
	ID, Method                                     string
	Keys                                           []string
	Timeline                                       []byte
	Mean, VarDropout, VarMembers, VarNoise, Actual []float64
	Intervals                                      []Interval
	Counts, Whole, Calibrated                      bool
	Spread, Minimum                                float64
	Window, Lag                                    int
	Errors                                         int // an index into pathErrors
	Seed                                           uint64
}

// pathErrors lists the held-out errors that the paths of p's forecasts may follow.
func (p *Predictor) pathErrors() []*conformal.Errors {
	return []*conformal.Errors{nil, p.calibration.Gaussian, p.calibration.Counts}
}

// MarshalResults encodes what p predicted or reconstructed, exactly, for another process
// of the same release. A forecast goes as a Reconstruction with no Window.
func (p *Predictor) MarshalResults(results []Reconstruction) ([]byte, error) {
	packed, known := make([]packedResult, len(results)), p.pathErrors()
	for i, r := range results {
		timeline, err := r.Timeline.MarshalJSON()
		if err != nil {
			return nil, err
		}
		packed[i] = packedResult{
			ID: r.ID, Method: r.Method, Keys: r.Keys, Timeline: timeline, Actual: r.Actual, Window: r.Window,
			Mean: r.Mean, VarDropout: r.VarDropout, VarMembers: r.VarMembers, VarNoise: r.VarNoise, Intervals: r.Intervals,
			Counts: r.Counts, Whole: r.whole, Spread: r.Spread, Minimum: r.Minimum,
			Errors: slices.Index(known, r.paths.errors), Lag: r.paths.lag, Calibrated: r.paths.calibrated, Seed: r.paths.seed,
		}
	}
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(packed)
	return buffer.Bytes(), err
}

// UnmarshalResults reads what p, or a saved copy of it, wrote with [Predictor.MarshalResults].
// The forecasts give the same samples and totals as the originals.
func (p *Predictor) UnmarshalResults(encoded []byte) ([]Reconstruction, error) {
	var packed []packedResult
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&packed); err != nil {
		return nil, err
	}
	results, known := make([]Reconstruction, len(packed)), p.pathErrors()
	for i, r := range packed {
		if r.Errors < 0 || r.Errors >= len(known) {
			return nil, errors.New("the results come from another predictor")
		}
		results[i] = Reconstruction{Actual: r.Actual, Window: r.Window, Forecast: Forecast{
			ID: r.ID, Method: r.Method, Keys: r.Keys,
			Mean: r.Mean, VarDropout: r.VarDropout, VarMembers: r.VarMembers, VarNoise: r.VarNoise, Intervals: r.Intervals,
			Counts: r.Counts, whole: r.Whole, Spread: r.Spread, Minimum: r.Minimum,
			paths: pathModel{errors: known[r.Errors], lag: r.Lag, calibrated: r.Calibrated, seed: r.Seed},
		}}
		if err := results[i].Timeline.UnmarshalJSON(r.Timeline); err != nil {
			return nil, err
		}
	}
	return results, nil
}
