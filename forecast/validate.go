package forecast

import (
	"cmp"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// Limits on settings, well above real use.
const (
	maxHorizon = window.MaxWindow
	maxWindow  = window.MaxWindow
	maxSeason  = 1_000_000
	maxLevels  = 100
	maxMembers = 64
	maxPasses  = 10_000
	maxLayers  = 8
	maxUnits   = 2048
	maxDegree  = 30
	maxSteps   = ensemble.MaxSteps
	maxBatch   = 16_384
	maxThreads = 4096
)

// A SettingError reports an impossible setting. It matches [data.ErrInvalid]. Its field Key
// is as in a config file, such as "model.dropout", and Problem says what is wrong.
type SettingError = family.SettingError

// Validate returns a [*SettingError] for the first impossible setting. It accepts a
// horizon of 0, which [Model.Fit] does only to reconstruct.
func (m Model) Validate() error {
	if err := m.checkExplain(); err != nil {
		return err
	}
	return cmp.Or(m.checkNames(), m.checkSizes(), m.checkNumbers(), m.checkCombinations(), m.checkNetwork(), m.checkDrivers(), m.Outputs.validate())
}

func (m Model) checkNames() error {
	err := cmp.Or(
		oneOf("forecast.calibration", m.Calibration, Conformal, NoCalibration),
		oneOf("model.kind", m.Kind, LSTM, GRU, Polynomial, Naive, SeasonalNaive, MovingAverage, Smoothing),
		oneOf("model.network", m.Network, AnalogNetwork, WindowNetwork),
		oneOf("model.task", m.Task, TaskForecast, TaskReconstruct),
		oneOf("model.noise", m.Noise, BernoulliNoise, GaussianNoise),
		oneOf("model.variance", m.Variance, Learned, Residual),
		oneOf("model.likelihood", m.Likelihood, AutoLikelihood, Gaussian, NegativeBinomial),
		oneOf("train.precision", m.Precision, AutoPrecision, Float32, BFloat16),
	)
	for _, site := range m.DropoutOn {
		err = cmp.Or(err, oneOf("model.dropout_on", site, Input, Recurrent, Output))
	}
	if m.Holidays != "" {
		_, unknown := data.Holidays(m.Holidays)
		err = cmp.Or(err, require(unknown == nil, "data.holidays", "%v", unknown))
	}
	return err
}

func (m Model) checkSizes() error {
	err := cmp.Or(
		optional("forecast.horizon", m.Horizon, maxHorizon),
		optional("model.window", m.Window, maxWindow),
		optional("model.patch", m.Patch, maxWindow),
		optional("data.smooth", m.Smooth, maxWindow),
		optional("train.steps", m.Steps, maxSteps),
		optional("train.epochs", m.Epochs, maxSteps),
		optional("train.batch", m.Batch, maxBatch),
		between("train.pretrain", m.Pretrain, 0, maxSteps),
		between("train.threads", m.Threads, 0, maxThreads),
		between("model.passes", valueOr(m.Passes, 0), 0, maxPasses),
		between("model.degree", valueOr(m.Degree, 0), 0, maxDegree),
		listed("forecast.levels", m.Levels, maxLevels),
		listed("model.dropout", m.Dropout, maxMembers),
		listed("model.dropout_on", m.DropoutOn, 3),
		listed("model.hidden", m.Hidden, maxLayers),
	)
	for _, units := range m.Hidden {
		err = cmp.Or(err, between("model.hidden", units, 1, maxUnits))
	}
	return err
}

func (m Model) checkNumbers() error {
	minimum, maximum := valueOr(m.Minimum, math.Inf(-1)), valueOr(m.Maximum, math.Inf(1))
	err := cmp.Or(
		require(minimum < math.Inf(1), "forecast.minimum", "%v is not a number; use auto, none or a number", minimum),
		require(maximum > math.Inf(-1), "forecast.maximum", "%v is not a number; use auto, none or a number", maximum),
		require(maximum > minimum, "forecast.maximum", "%v is not above forecast.minimum, which is %v", maximum, minimum),
		positive("model.alpha", m.Alpha),
		positive("model.beta", m.Beta),
		positive("train.learning_rate", m.LearningRate),
	)
	for _, level := range m.Levels {
		err = cmp.Or(err, require(level >= 1 && level < 100, "forecast.levels",
			"%v is not a level; give percentages from 1 to below 100, such as 80 and 95", level))
	}
	for _, rate := range m.Dropout {
		err = cmp.Or(err, require(rate >= 0 && rate < 1, "model.dropout",
			"%v is not a rate; give shares from 0 to below 1, such as 0.1 for 10%%", rate))
	}
	return err
}

func (m Model) checkCombinations() error {
	reconstruct := m.Task == TaskReconstruct
	return cmp.Or(
		require(m.Steps == 0 || m.Epochs == 0, "train.epochs", "train.steps is set too; keep one of them"),
		require(m.Window == 0 || m.Patch <= m.Window, "model.patch", "%d is longer than the window of %d", m.Patch, m.Window),
		require(m.Likelihood != NegativeBinomial || (m.Variance != Residual && !reconstruct), "model.likelihood",
			"negative-binomial needs model.variance: learned and model.task: forecast"),
		require(m.Smooth == 0 || reconstruct, "data.smooth",
			"a centred average looks ahead, so it needs model.task: reconstruct"),
		require(m.Smooth == 0 || m.Smooth%2 == 1, "data.smooth", "a centred average needs an odd number of points, such as %d", m.Smooth+1),
		require(!reconstruct || m.Kind.Network(), "model.task", "%s cannot reconstruct; use lstm or gru", m.Kind),
		require(!reconstruct || m.Pretrain == 0, "train.pretrain", "only a forecaster is pretrained; remove it to reconstruct"),
		require(!reconstruct || m.Patch <= 1, "model.patch", "an autoencoder reads one value a step; remove it to reconstruct"),
	)
}

// checkNetwork refuses a setting that the chosen network would not use.
func (m Model) checkNetwork() error {
	if !m.Kind.Network() {
		return nil
	}
	if m.network() == WindowNetwork {
		chosen := cmp.Or(m.windowKey(), "model.network")
		return cmp.Or(
			require(valueOr(m.Tune, true), "train.tune", "%s chooses the window network, which is not pretrained; remove one of them", chosen),
			require(m.Weights == nil, "model.weights", "%s chooses the window network, which is not pretrained; remove one of them", chosen),
		)
	}
	return cmp.Or(
		require(m.windowKey() == "", m.windowKey(), "the analog network has no such setting; remove it, or use model.network: window"),
		require(valueOr(m.Tune, true) || m.Steps+m.Epochs+m.Batch == 0 && m.LearningRate == 0, "train.tune",
			"without tuning, train.steps, epochs, batch and learning_rate do nothing; remove them, or this"),
		require(m.Weights == nil || m.Weights.kind() == cmp.Or(m.Kind, LSTM), "model.weights",
			"the weights are of another kind of network than %s; set model.kind to theirs", cmp.Or(m.Kind, LSTM)),
	)
}

func require(ok bool, key, format string, args ...any) error {
	return family.Require(ok, key, format, args...)
}

func between(key string, value, least, most int) error {
	return require(value >= least && value <= most, key, "%d is out of range; use %d to %d", value, least, most)
}

// optional checks a size whose zero stands for the default.
func optional(key string, value, most int) error {
	return between(key, cmp.Or(value, 1), 1, most)
}

func positive(key string, value float64) error {
	return require(value >= 0 && !math.IsInf(value, 1), key, "%v is out of range; use a number above 0", value)
}

func listed[T any](key string, list []T, most int) error {
	return require(list == nil || (len(list) > 0 && len(list) <= most), key, "the list has %d entries; give 1 to %d", len(list), most)
}

func oneOf[T ~string](key string, value T, allowed ...T) error {
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return require(value == "" || slices.Contains(allowed, value), key, "%q is not known; use one of %s", value, strings.Join(names, ", "))
}

func valueOr[T any](pointer *T, otherwise T) T {
	if pointer == nil {
		return otherwise
	}
	return *pointer
}
