package forecast

import data "github.com/plume-forecast/plume/data/timeseries"

// A Model is a recipe for a [Predictor]. The zero value of each field is its default.
type Model struct {
	Horizon     int         `json:"horizon"`     // steps forecast; required, except to reconstruct
	Levels      []float64   `json:"levels"`      // of the intervals, in percent; nil means 80 and 95
	Calibration Calibration `json:"calibration"` // default Conformal
	// Minimum cuts the distribution from below. Nil means 0 for a series
	// that is never negative but for a rare return or glitch; -Inf means no bound.
	Minimum *float64 `json:"-"`
	// Maximum cuts it from above. Nil means the highest value of a series whose values pile up
	// there, or 100 or 1 for a percentage or a share that presses on it. The analog network also stays
	// near a record that drivers have often failed to break. +Inf means no bound.
	Maximum *float64 `json:"-"`
	// Cumulative says whether the series are running totals or counters, which only a reset brings
	// down. Nil means those whose history shows it.
	Cumulative *bool `json:"cumulative"`
	// Signs holds, by a numeric covariate's name, the only direction in which more of it may move the target.
	Signs map[string]Sign `json:"signs,omitempty"`
	// Leaders is AutoLeaders by default. Only the analog network has any.
	Leaders Leaders `json:"leaders,omitempty"`
	// Extrapolate has a plan forecast from, not refused, however large an effect it implies.
	Extrapolate bool `json:"extrapolate"`
	// Explain gives each forecast an [Explanation]. It needs the analog network, and is not saved.
	Explain bool `json:"explain"`

	Kind Kind `json:"kind"` // default LSTM
	// Network is AnalogNetwork by default, or WindowNetwork if one of that one's own settings is
	// set: Task, DropoutOn, Variance, Likelihood, Hidden, Window, Patch or Pretrain.
	Network    Network    `json:"network"`
	Weights    *Weights   `json:"-"`          // that the analog network starts from; nil means the shipped ones
	Task       Task       `json:"task"`       // default TaskForecast
	Dropout    []float64  `json:"dropout"`    // one member for each rate; nil means 0.05 and 0.1
	DropoutOn  []Site     `json:"dropout_on"` // nil means Output, or Input to reconstruct
	Noise      Noise      `json:"noise"`      // default BernoulliNoise
	Passes     *int       `json:"passes"`     // for each member; nil stays nil and means 4 (in a large panel, at the first step only), or 50 for the window network; 0 turns dropout off
	Variance   Variance   `json:"variance"`   // default Learned, or Residual to reconstruct
	Likelihood Likelihood `json:"likelihood"` // default AutoLikelihood
	Hidden     []int      `json:"hidden"`     // units in each layer; nil means chosen from the size of the data
	Window     int        `json:"window"`     // past steps read; 0 means chosen from the season and the lengths
	Patch      int        `json:"patch"`      // values read in one recurrent step; 0 means chosen from the season
	Holidays   string     `json:"holidays"`   // a country code, such as "JP"
	Smooth     int        `json:"smooth"`     // points in a centred moving average; only to reconstruct

	Degree *int    `json:"degree"` // of the polynomial; nil means the best evidence
	Alpha  float64 `json:"alpha"`  // its prior precision; 0 means the best evidence
	Beta   float64 `json:"beta"`   // its noise precision; 0 means the best evidence

	Tune         *bool     `json:"tune"`          // nil means true; false uses the analog network as it was pretrained
	Steps        int       `json:"steps"`         // optimiser steps for each member; 0 means chosen from the data
	Epochs       int       `json:"epochs"`        // instead of Steps: so many windows as that many passes over the data
	Pretrain     int       `json:"pretrain"`      // autoencoder steps before the forecaster's
	Batch        int       `json:"batch"`         // windows in a step; 0 means chosen from the size of the data
	LearningRate float64   `json:"learning_rate"` // the schedule's peak; 0 means 0.001, or 0.003 for the window network
	Precision    Precision `json:"precision"`     // default AutoPrecision
	Seed         *uint64   `json:"seed"`          // nil means 1

	Outputs Outputs `json:"outputs,omitzero"` // quantiles, totals and groups

	// Input records how the training data was read, so that new data can be read alike.
	// Fitting does not use it, but adds the panel's covariates if it names none.
	Input data.Options `json:"input"`

	Threads int `json:"-"` // 0 means all cores
	// Progress, if set, is called as training or predicting advances, one call at a time.
	Progress func(Progress) `json:"-"`
	// From, if it has the same inputs, horizon and shape, is where training starts: the
	// new members continue from its weights, for fewer steps by default. It has seen the
	// steps that would be held out, so its calibration is kept.
	From *Predictor `json:"-"`

	stepwise bool // it serves [Model.Roll], which has no method for intermittent series
}

// Kind is a sort of model.
type Kind string

// The kinds. All but the first two are baselines, fitted to each series when predicting.
const (
	LSTM          Kind = "lstm"
	GRU           Kind = "gru"
	Polynomial    Kind = "polynomial"
	Naive         Kind = "naive"
	SeasonalNaive Kind = "seasonal-naive"
	MovingAverage Kind = "moving-average"
	Smoothing     Kind = "smoothing"
)

// Network reports whether the kind trains networks, as the zero value does.
func (k Kind) Network() bool { return k == "" || k == LSTM || k == GRU }

// Network is a design of network.
type Network string

// The networks.
const (
	AnalogNetwork Network = "analog" // pretrained; weighs the values that a series' past proposes
	WindowNetwork Network = "window" // trained from nothing; reads a window of the past
)

// Task is what a network learns to write.
type Task string

// The tasks.
const (
	TaskForecast    Task = "forecast"    // the steps after its window
	TaskReconstruct Task = "reconstruct" // its own window
)

// Site is a place in a network where dropout acts.
type Site string

// The sites.
const (
	Input     Site = "input"
	Recurrent Site = "recurrent"
	Output    Site = "output"
)

// Noise is the distribution of a dropout mask.
type Noise string

// The noises, for a rate p.
const (
	BernoulliNoise Noise = "bernoulli" // 0 with probability p, else 1/(1−p)
	GaussianNoise  Noise = "gaussian"  // N(1, p/(1−p))
)

// Variance is the source of [Forecast.VarNoise].
type Variance string

// The sources of the noise variance.
const (
	Learned  Variance = "learned"  // the networks' own σ²
	Residual Variance = "residual" // the squared error on windows not yet trained on
)

// Likelihood is the form of the predictive distribution.
type Likelihood string

// The likelihoods.
const (
	AutoLikelihood   Likelihood = "auto" // NegativeBinomial for each series of small whole numbers, else Gaussian
	Gaussian         Likelihood = "gaussian"
	NegativeBinomial Likelihood = "negative-binomial"
)

// Calibration is how intervals are made to hold their level.
type Calibration string

// The calibrations.
const (
	Conformal     Calibration = "conformal" // by errors that the networks did not train on
	NoCalibration Calibration = "none"
)

// Precision is the number format inside matrix products.
type Precision string

// The precisions.
const (
	AutoPrecision Precision = "auto" // BFloat16 where the processor has it
	Float32       Precision = "float32"
	BFloat16      Precision = "bfloat16"
)
