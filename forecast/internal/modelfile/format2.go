package modelfile

import (
	"encoding/json"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
)

// Format is the version that [Write] writes.
const Format = 3

// The families, as a manifest names them.
const (
	Analog      = "analog"
	Window      = "window"
	Autoencoder = "autoencoder"
	Baseline    = "baseline"
)

// A Manifest is all of a model but its tensors. It holds what every model has, and leaves the
// rest to the model's family. Format 3 only adds keys to format 2, which older releases must not ignore.
type Manifest struct {
	Format    int                   `json:"format"` // of the file that it was read from
	Family    string                `json:"family"`
	Model     Settings              `json:"model"`
	Input     Input                 `json:"input"`
	Frequency data.Frequency        `json:"frequency"`
	Season    int                   `json:"season"`
	Extent    Extent                `json:"extent,omitzero"`
	Outputs   Outputs               `json:"outputs,omitzero"`
	Groups    map[string]Group1     `json:"groups,omitempty"`
	Ranges    map[string][2]float64 `json:"ranges,omitempty"`  // of the future covariates in training
	Limits    *covariate.Limits     `json:"limits,omitempty"`  // of their effects; since format 3
	Format1   bool                  `json:"format1,omitempty"` // the model was first saved in format 1
	Curves    [][]float64           `json:"curves,omitempty"`
	State     json.RawMessage       `json:"state,omitempty"` // the family's own
}

// An Extent is the number of training series, and the median of their lengths.
type Extent struct {
	Series int `json:"series"`
	Steps  int `json:"steps"`
}

// Outputs are the quantiles, totals and groups that the model gives unless it is told otherwise.
type Outputs struct {
	Quantiles   []float64  `json:"quantiles,omitempty"`
	Above       *float64   `json:"above,omitempty"`
	Reaches     *float64   `json:"reaches,omitempty"`
	Total       int        `json:"total,omitempty"`
	TotalColumn string     `json:"total_column,omitempty"`
	Groups      [][]string `json:"groups,omitempty"`
	Joint       bool       `json:"joint,omitempty"`
}

func decode2(text []byte) (m Manifest, err error) {
	err = json.Unmarshal(text, &m)
	return m, err
}
