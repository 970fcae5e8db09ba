package nightly

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/cmd/internal/store"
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

	Series   int             `json:"series"` // that were published
	SetAside []data.SetAside `json:"set_aside"`
	New      []string        `json:"new"`
	Ended    []string        `json:"ended"`
	Stale    []string        `json:"stale"`

	Arrived int           `json:"arrived"` // actuals
	Revised int           `json:"revised"`
	Scored  int           `json:"scored"` // steps of earlier forecasts, by those that arrived
	MASE    Figure        `json:"mase"`   // of those
	Bands   []BandSummary `json:"bands"`

	Anomalies []report.Anomaly `json:"anomalies"` // among the actuals that arrived, by falling score

	Notes []string `json:"notes"`
}

// A BandSummary describes the bands of one level.
type BandSummary struct {
	Level         float64 `json:"level"`
	Coverage      Figure  `json:"coverage"`       // of tonight's scores, as a share
	FixedCoverage Figure  `json:"fixed_coverage"` // the same, had no band been adjusted
	Widening      Figure  `json:"widening"`       // the typical factor on tonight's half-widths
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

// A Run is the record of one run, with all that its replay needs.
type Run struct {
	Summary
	Version string `json:"version"`
	Source  string `json:"source"` // the data's name, without its folder
	Config  string `json:"config"` // as YAML, without locations and threads

	Predictor  Model           `json:"predictor"`
	Prediction prediction      `json:"prediction"`
	History    store.History   `json:"history"`
	Sheet      ledger.SheetRef `json:"sheet"`
}

// A Model is a stored predictor.
type Model struct {
	Object  store.Ref `json:"object"`
	Run     int       `json:"run"`
	Through data.Time `json:"through"` // the last step that it learned from
	Recipe  string    `json:"recipe"`  // see settings
	Inputs  string    `json:"inputs"`
	Warm    int       `json:"warm"` // trainings since it was last made from new weights
	// AutoSteps says that the config left the length of training to the data.
	AutoSteps bool `json:"auto_steps,omitempty"`
}

func (r Run) needs() []store.Ref {
	return append(append(r.History.Needs(), r.Sheet.Needs()...), r.Predictor.Object)
}

// state is what a run starts from, besides the last run's record. A rollback leaves most
// of it alone, since the actuals that have arrived stay known.
type state struct {
	Ledger store.Ref `json:"ledger"`
	// History holds the series of the last file, then those that it lacked but whose
	// forecasts are still open.
	History store.History `json:"history"`
	File    lastFile      `json:"file"`

	// Tried is the last step of the data at the last training or rollback, and TriedRecipe
	// the recipe then.
	Tried       data.Time `json:"tried"`
	TriedRecipe string    `json:"tried_recipe"`
	Held        bool      `json:"held"`     // by a rollback
	Rejected    bool      `json:"rejected"` // the last challenger was
}

// lastFile is what the next file is compared with.
type lastFile struct {
	End          data.Time  `json:"end"`
	Series       int        `json:"series"`
	Unread       []string   `json:"unread"` // ids that had bad cells
	FinalNewline bool       `json:"final_newline"`
	Reading      string     `json:"reading"` // see settings
	Hints        data.Hints `json:"hints"`
	Subject      string     `json:"subject"` // see subjectOf
}
