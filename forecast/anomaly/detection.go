package anomaly

import (
	"encoding/json"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/nullable"
)

// A Reason says what started an incident. It is what showed first, so an outage may start as a spike.
type Reason string

// The reasons.
const (
	Spike    Reason = "spike"    // one value lies far outside its band
	Shift    Reason = "shift"    // the latest values together lie higher or lower than usual
	Variance Reason = "variance" // they move more or less than usual
	Stuck    Reason = "stuck"    // the value repeats where it should have moved
	NoData   Reason = "no-data"  // values have stopped coming, or are a code such as -999
)

// An Event is the start or the end of an incident.
type Event struct {
	Row      int       // that showed it
	Time     data.Time // the row's, or an earlier one if rows were absent for too long before it
	Reason   Reason
	Resolved bool // it is the end
}

// A Detection holds the scores of one series. Its slices of numbers are indexed by row.
type Detection struct {
	data.Series        // as it was given
	Method      string // the model's kind, or the fallback that stood in for it at the end
	Warmup      int    // rows that score 0 because they only taught
	Counter     bool   // by the end, the series was judged by its rate

	// Expected is the forecast of a row from the rows before it. Lo and Hi should hold Level
	// percent of values. All three are NaN in the warm-up, where the value is missing, and
	// where a counter was reset.
	Expected, Lo, Hi []float64
	Level            float64
	// Score is from 0 to 1. The row that starts an incident has at least 0.5, and
	// the others of that incident have at most 0.25.
	Score []float64
	// Events are in order, and start and end incidents in turn.
	Events []Event
}

// Anomalies returns the rows that start an incident.
func (d Detection) Anomalies() (rows []int) {
	for _, e := range d.Events {
		if !e.Resolved {
			rows = append(rows, e.Row)
		}
	}
	return rows
}

// MarshalJSON writes the exported fields, with null for NaN.
func (d Detection) MarshalJSON() ([]byte, error) {
	type fields Detection // without this method
	return json.Marshal(struct {
		fields
		Values, Static, Expected, Lo, Hi nullable.Floats
		Past, Future                     []nullable.Floats
	}{fields(d), d.Values, d.Static, d.Expected, d.Lo, d.Hi, nullable.Lists(d.Past), nullable.Lists(d.Future)})
}

// A Result is the score of one row. Its numbers are as in [Detection].
type Result struct {
	Expected, Lo, Hi, Score float64

	Reason   Reason // of the incident that the row starts or ends, if any
	Resolved bool   // it ends one
}

// Anomaly reports whether the row starts an incident.
func (r Result) Anomaly() bool { return r.Score >= threshold }
