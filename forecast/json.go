package forecast

import (
	"encoding/json"
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/nullable"
)

// resultJSON is a Reconstruction, or without its last two fields a Forecast.
type resultJSON struct {
	ID                                     string
	Keys                                   []string
	Method                                 string
	Timeline                               data.Timeline
	Mean, VarDropout, VarMembers, VarNoise nullable.Floats
	Intervals                              []intervalJSON
	Counts                                 bool
	Cumulative                             bool `json:",omitzero"`
	Minimum                                *float64
	Explanation                            *Explanation    `json:",omitzero"`
	Warnings                               []string        `json:",omitzero"`
	Actual                                 nullable.Floats `json:",omitzero"`
	Window                                 int             `json:",omitzero"`
}

type intervalJSON struct {
	Level  float64
	Lo, Hi nullable.Floats
}

// MarshalJSON writes the exported fields, with null for NaN and for a Minimum of -Inf.
func (f Forecast) MarshalJSON() ([]byte, error) { return Reconstruction{Forecast: f}.MarshalJSON() }

// UnmarshalJSON reads what [Forecast.MarshalJSON] wrote. The result is as a literal: it has the
// same bands and moments, but not the calibrated shape between them.
func (f *Forecast) UnmarshalJSON(text []byte) error {
	var r Reconstruction
	err := r.UnmarshalJSON(text)
	*f = r.Forecast
	return err
}

// MarshalJSON is as [Forecast.MarshalJSON].
func (r Reconstruction) MarshalJSON() ([]byte, error) {
	j := resultJSON{
		ID: r.ID, Keys: r.Keys, Method: r.Method, Timeline: r.Timeline, Counts: r.Counts, Cumulative: r.Cumulative, Minimum: nullable.Finite(r.Minimum),
		Mean: r.Mean, VarDropout: r.VarDropout, VarMembers: r.VarMembers, VarNoise: r.VarNoise, Actual: r.Actual, Window: r.Window,
		Explanation: r.Explanation, Warnings: r.Warnings,
	}
	for _, interval := range r.Intervals {
		j.Intervals = append(j.Intervals, intervalJSON{interval.Level, interval.Lo, interval.Hi})
	}
	return json.Marshal(j)
}

// UnmarshalJSON is as [Forecast.UnmarshalJSON].
func (r *Reconstruction) UnmarshalJSON(text []byte) error {
	var j resultJSON
	err := json.Unmarshal(text, &j)
	*r = Reconstruction{Actual: j.Actual, Window: j.Window, Forecast: Forecast{
		ID: j.ID, Keys: j.Keys, Method: j.Method, Timeline: j.Timeline, Counts: j.Counts, Cumulative: j.Cumulative, Minimum: valueOr(j.Minimum, math.Inf(-1)),
		Mean: j.Mean, VarDropout: j.VarDropout, VarMembers: j.VarMembers, VarNoise: j.VarNoise, Explanation: j.Explanation, Warnings: j.Warnings,
	}}
	for _, interval := range j.Intervals {
		r.Intervals = append(r.Intervals, Interval{interval.Level, interval.Lo, interval.Hi})
	}
	return err
}
