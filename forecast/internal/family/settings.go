package family

import (
	"fmt"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// Settings are a valid forecast.Model in its stored form, with the defaults that do not depend on
// the data filled in, and what a family needs besides. A family changes none of their slices.
type Settings struct {
	modelfile.Settings
	Season   int     // at least 1
	Threads  int     // 0 means all cores
	Format1  bool    // the model was first saved in format 1, and keeps its automatic bounds
	Stepwise bool    // the model is fitted only to be a [Roller]
	Guesses  Guesses // of the batch that is being predicted
	// Siblings returns the mean and the variance of the last values of the training series that are
	// like a series, or zeros if there are none.
	Siblings func(panel data.Panel, s data.Series) (mean, variance float64)
	// LargePanel says that predicting a panel like the training one is most of the work.
	LargePanel bool
}

// Sizes are the settings that a plan may choose from the data, where they are zero.
type Sizes = modelfile.Sizes

// Cell returns the recurrent cell of a network.
func (s Settings) Cell() nn.Cell {
	if s.Kind == "gru" {
		return nn.GRU
	}
	return nn.LSTM
}

// Arithmetic returns the number format inside matrix products.
func (s Settings) Arithmetic() nn.Precision {
	if s.Precision == "float32" {
		return nn.Float32
	}
	return nn.BFloat16
}

// Masks says where and how dropout acts. It has no rate, since each member has its own.
func (s Settings) Masks() nn.Dropout {
	on := func(site string) bool { return slices.Contains(s.DropoutOn, site) }
	return nn.Dropout{Gaussian: s.Noise == "gaussian", Input: on("input"), Recurrent: on("recurrent"), Output: on("output")}
}

// Calibrate reports whether held-out errors correct the bands.
func (s Settings) Calibrate() bool { return s.Calibration == "conformal" }

// Residual reports whether the noise variance is the held-out error, not the network's own.
func (s Settings) Residual() bool { return s.Variance == "residual" }

// AutoCounts reports whether a series' values decide if it is forecast as counts.
func (s Settings) AutoCounts() bool {
	return s.network() && !s.Residual() && (s.Likelihood == "" || s.Likelihood == "auto")
}

func (s Settings) network() bool { return s.Kind == "lstm" || s.Kind == "gru" }

// Counts reports whether a series is forecast as counts.
func (s Settings) Counts(t support.Traits) bool {
	return (s.network() && s.Likelihood == "negative-binomial") || (s.AutoCounts() && t.Whole && t.Small && s.NonNegative(t))
}

// NonNegative reports whether zero is a barrier to a series.
func (s Settings) NonNegative(t support.Traits) bool {
	return t.NonNegative && (s.Format1 || !t.Crosses)
}

// Floor returns the bound below a series' forecast; -Inf where there is none.
func (s Settings) Floor(t support.Traits) float64 {
	switch {
	case s.Minimum != nil:
		return float64(*s.Minimum)
	case s.NonNegative(t) && (s.Maximum == nil || *s.Maximum >= 0):
		return 0
	}
	return math.Inf(-1)
}

// Cap returns the bound above a series' forecast; +Inf where there is none.
func (s Settings) Cap(values []float64) float64 {
	if s.Maximum != nil {
		return float64(*s.Maximum)
	}
	if top, ok := support.Limit(values, s.Season); ok && !s.Format1 && (s.Minimum == nil || float64(*s.Minimum) < top) {
		return top
	}
	return math.Inf(1)
}

// NewPrediction returns zeros for the steps that follow a series, under its cap.
func (s Settings) NewPrediction(series data.Series) predictive.Prediction {
	p := predictive.NewPrediction(s.Horizon)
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
