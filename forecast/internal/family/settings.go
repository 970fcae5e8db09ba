package family

import (
	"fmt"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/nn"
)

// Settings are a valid forecast.Model as a family reads it, with the defaults that do not
// depend on the data filled in. A family changes none of their slices.
type Settings struct {
	Kind      string
	Horizon   int
	Season    int // at least 1
	Levels    []float64
	Calibrate bool
	Minimum   *float64 // see [Settings.Floor]
	Maximum   *float64 // see [Settings.Cap]
	Format1   bool     // the model was first saved in format 1, and keeps its automatic bounds
	Holidays  string

	Cell       nn.Cell
	Dropout    []float64  // one member for each rate
	Noise      nn.Dropout // where and how dropout acts; without a rate
	Passes     int
	Residual   bool // the noise variance is the held-out error, not the network's own
	Likelihood Likelihood
	// Siblings returns the mean and the variance of the last values of the training series that are
	// like a series, or zeros if there are none.
	Siblings func(panel data.Panel, s data.Series) (mean, variance float64)
	Smooth   int

	Degree      *int
	Alpha, Beta float64

	Sizes
	Tune         bool // pretrained weights go on training
	Epochs       int
	LearningRate float64
	Precision    nn.Precision
	Seed         uint64
	Threads      int  // 0 means all cores
	Stepwise     bool // the model is fitted only to be a [Roller]
}

// MaxSteps bounds a member's training.
const MaxSteps = 100_000_000

// Sizes are the settings that a plan may choose from the data, where they are zero.
type Sizes struct {
	Hidden                                []int
	Window, Patch, Batch, Steps, Pretrain int
}

// Likelihood says which series are forecast as counts.
type Likelihood int

// The likelihoods.
const (
	AutoCounts Likelihood = iota // those of small whole numbers
	NoCounts
	AllCounts
)

// Counts reports whether a series is forecast as counts.
func (s Settings) Counts(t Traits) bool {
	return s.Likelihood == AllCounts || (s.Likelihood == AutoCounts && t.Whole && t.Small && s.NonNegative(t))
}

// NewPrediction returns zeros for the steps that follow a series, under its cap.
func (s Settings) NewPrediction(series data.Series) Prediction {
	p := NewPrediction(s.Horizon)
	p.Cap = s.Cap(series.Values)
	return p
}

// A SettingError reports an impossible setting. It matches [data.ErrInvalid].
type SettingError struct {
	Key     string // as in a config file, such as "model.dropout"
	Problem string
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Problem }

// Unwrap returns [data.ErrInvalid].
func (e *SettingError) Unwrap() error { return data.ErrInvalid }

// Require returns a [*SettingError] unless ok.
func Require(ok bool, key, format string, args ...any) error {
	if ok {
		return nil
	}
	return &SettingError{Key: key, Problem: fmt.Sprintf(format, args...)}
}
