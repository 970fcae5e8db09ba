package modelfile

import (
	"encoding/json"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// Format is the version that [Write] writes.
const Format = 2

// The families, as a manifest names them.
const (
	Analog      = "analog"
	Window      = "window"
	Autoencoder = "autoencoder"
	Baseline    = "baseline"
)

// A Manifest is all of a model but its tensors. Format 2 holds what every model has, and
// leaves the rest to the model's family.
type Manifest struct {
	Format    int               `json:"format"` // of the file that it was read from
	Family    string            `json:"family"`
	Model     Settings          `json:"model"`
	Input     data.Options      `json:"input"`
	Frequency data.Frequency    `json:"frequency"`
	Season    int               `json:"season"`
	Groups    map[string]Group1 `json:"groups,omitempty"`
	Curves    [][]float64       `json:"curves,omitempty"`
	State     json.RawMessage   `json:"state,omitempty"` // the family's own
}

// Settings are those that format 2 stores.
type Settings struct {
	Settings1
	Tune    *bool  `json:"tune,omitempty"`
	Minimum string `json:"minimum,omitempty"` // text, since JSON has no -Inf
}

func decode2(text []byte) (m Manifest, err error) {
	err = json.Unmarshal(text, &m)
	return m, err
}
