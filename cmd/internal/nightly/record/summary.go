package record

import (
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/plume-forecast/plume/data"
)

// A Summary says what a run did. Its JSON is what the commands print.
type Summary struct {
	Run  int       `json:"run"`
	AsOf data.Time `json:"as_of"` // the last step of the data
	// Changed is false where there was nothing new, and Run is then the last one.
	Changed      bool `json:"changed"`
	RolledBackTo int  `json:"rolled_back_to,omitempty"`

	Model    int       `json:"model"`     // the run that trained it
	ModelAge int       `json:"model_age"` // steps of data that it has not learned from
	Trained  bool      `json:"trained"`
	Promoted bool      `json:"promoted"`
	Training *Training `json:"training,omitempty"`
	Rule     string    `json:"rule,omitempty"` // see Model.Rule

	Series   int      `json:"series"` // that were published
	SetAside []Remark `json:"set_aside"`
	New      []string `json:"new"`
	Ended    []string `json:"ended"`
	Stale    []string `json:"stale"`
	Stopped  []Remark `json:"stopped,omitempty"`

	Arrived int     `json:"arrived"` // actuals
	Revised int     `json:"revised"`
	Scored  int     `json:"scored"` // steps of earlier forecasts, by those that arrived
	MASE    Figure  `json:"mase"`   // of those
	Bands   []Band  `json:"bands"`
	Change  *Change `json:"forecast_change,omitempty"`
	// Outputs scores the published groups, totals, quantiles and probabilities, over all nights.
	Outputs []OutputScore `json:"outputs,omitempty"`

	Anomalies []Anomaly `json:"anomalies"` // among the actuals that arrived, by falling score

	Notes []string `json:"notes"`

	Status   Status   `json:"status,omitempty"` // "" in format 1
	Concerns []string `json:"concerns,omitempty"`
	LookAt   []Remark `json:"look_at,omitempty"`
}

// Print writes the summary as one line of JSON.
func (s Summary) Print(w io.Writer) error { return json.NewEncoder(w).Encode(s) }

// A Status says whether a run that published needs a person.
type Status string

// The statuses.
const (
	Healthy    Status = "healthy"
	NeedsALook Status = "needs-a-look"
)

// A Remark names a series, and what is the matter with it.
type Remark struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// A Band describes the bands of one level.
type Band struct {
	Level         float64 `json:"level"`
	Coverage      Figure  `json:"coverage"`       // of tonight's scores, as a share
	FixedCoverage Figure  `json:"fixed_coverage"` // the same, had no band been adjusted
	Widening      Figure  `json:"widening"`       // the typical factor on tonight's half-widths
}

// A Change compares the forecast with the last run's, over the series and steps that both have.
type Change struct {
	Series int    `json:"series"`
	Was    Figure `json:"was"` // the sum of the means
	Is     Figure `json:"is"`
	Most   []Move `json:"most"` // the few that moved furthest for the width of their bands
}

// A Move is one series' part of a [Change].
type Move struct {
	ID  string `json:"id"`
	Was Figure `json:"was"` // the mean of its means
	Is  Figure `json:"is"`
}

// An Anomaly is an actual that starts an incident, beside the last forecast that was
// published for it. Its JSON has the names of detect's columns.
type Anomaly struct {
	ID       string    `json:"unique_id"`
	Time     data.Time `json:"ds"`
	Actual   float64   `json:"y"`
	Expected float64   `json:"expected"`
	Lo       float64   `json:"lo"` // of the widest band
	Hi       float64   `json:"hi"`
	Score    float64   `json:"score"`
	Reason   string    `json:"reason,omitempty"`
}

// A Cause is why a run trained.
type Cause string

// The causes. The first three replace the model without a comparison.
const (
	NoModel       Cause = "no-model"
	InputsChanged Cause = "inputs-changed"
	WentBack      Cause = "went-back" // the model has seen steps after tonight's last
	ConfigChanged Cause = "config-changed"
	Drift         Cause = "drift"
	NewWeights    Cause = "new-weights" // the release ships others than the model started from
	Due           Cause = "due"
)

// A Training is the record of a training and of its verdict.
type Training struct {
	Cause Cause  `json:"cause"`
	Why   string `json:"why"`
	Warm  bool   `json:"warm"` // it started from the last weights
	// Verdict says why the new model was promoted or not.
	Verdict string `json:"verdict"`
	Gate    *Gate  `json:"gate,omitempty"`
}

// A Gate is the comparison of a challenger on steps that neither it nor its rivals have seen.
// The losses are mean CRPS, in units of each series' scale.
type Gate struct {
	Steps         int    `json:"steps"`
	Series        int    `json:"series"`
	Challenger    Figure `json:"challenger"`
	Current       Figure `json:"current"`
	SeasonalNaive Figure `json:"seasonal_naive"`
	BestRule      string `json:"best_rule,omitempty"`
	Rule          Figure `json:"rule,omitempty"`
}

// A Figure is a measurement. NaN, for none, is null in JSON.
type Figure float64

// MarshalJSON writes six digits.
func (f Figure) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(f), 'g', 6, 64), nil
}

// UnmarshalJSON reads a number or null.
func (f *Figure) UnmarshalJSON(text []byte) error {
	*f = Figure(math.NaN())
	return json.Unmarshal(text, (*float64)(f))
}
