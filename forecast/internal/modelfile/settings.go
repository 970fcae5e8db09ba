package modelfile

import "strconv"

// Settings are a forecast.Model, with its defaults, as every format stores it. Keys are only added.
type Settings struct {
	Horizon      int       `json:"horizon"`
	Levels       []float64 `json:"levels"`
	Calibration  string    `json:"calibration"`
	Kind         string    `json:"kind"`
	Task         string    `json:"task"`
	Dropout      []float64 `json:"dropout"`
	DropoutOn    []string  `json:"dropout_on"`
	Noise        string    `json:"noise"`
	Passes       int       `json:"passes"`
	Variance     string    `json:"variance"`
	Likelihood   string    `json:"likelihood"`
	Holidays     string    `json:"holidays"`
	Smooth       int       `json:"smooth"`
	Degree       *int      `json:"degree"`
	Alpha        float64   `json:"alpha"`
	Beta         float64   `json:"beta"`
	Epochs       int       `json:"epochs"`
	LearningRate float64   `json:"learning_rate"`
	Precision    string    `json:"precision"`
	Seed         uint64    `json:"seed"`
	Sizes

	// Since format 2.
	Tune        bool              `json:"tune,omitempty"`
	Minimum     *Bound            `json:"minimum,omitempty"`
	Maximum     *Bound            `json:"maximum,omitempty"`
	Cumulative  *bool             `json:"cumulative,omitempty"`
	Extrapolate bool              `json:"extrapolate,omitempty"`
	Signs       map[string]string `json:"signs,omitempty"`
	Leaders     string            `json:"leaders,omitempty"`

	// DefaultPasses, since format 3, says that the passes were left to the analog network's default.
	DefaultPasses bool `json:"default_passes,omitempty"`
}

// Sizes are the settings that training chooses from the data, where they are zero.
type Sizes struct {
	Hidden   []int `json:"hidden"`
	Window   int   `json:"window"`
	Patch    int   `json:"patch"`
	Steps    int   `json:"steps"`
	Pretrain int   `json:"pretrain"`
	Batch    int   `json:"batch"`
}

// A Bound is stored as text, since JSON has no infinity.
type Bound float64

// MarshalText writes the shortest text that reads back exactly.
func (b Bound) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(b), 'g', -1, 64), nil
}

// UnmarshalText reads what [Bound.MarshalText] wrote.
func (b *Bound) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*b = Bound(value)
	return err
}
