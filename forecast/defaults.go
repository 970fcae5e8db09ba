package forecast

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

func defaultLevels() []float64 { return []float64{80, 95} }

// withDefaults returns a copy with the settings filled in that do not depend on the data.
func (m Model) withDefaults() Model {
	m = m.clone()
	m.Levels = listOr(m.Levels, defaultLevels()...)
	m.Levels = slices.Compact(slices.Sorted(slices.Values(m.Levels)))
	m.Kind, m.Task = cmp.Or(m.Kind, LSTM), cmp.Or(m.Task, TaskForecast)
	m.Calibration, m.Leaders = cmp.Or(m.Calibration, Conformal), cmp.Or(m.Leaders, AutoLeaders)
	m.Noise, m.Precision = cmp.Or(m.Noise, BernoulliNoise), cmp.Or(m.Precision, AutoPrecision)
	m.Dropout, m.Seed = listOr(m.Dropout, 0.05, 0.1), new(valueOr(m.Seed, 1))
	if !m.Kind.Network() {
		return m
	}
	if m.Network = m.network(); m.Network == AnalogNetwork {
		if m.Tune = new(valueOr(m.Tune, true)); *m.Tune {
			m.LearningRate = cmp.Or(m.LearningRate, 0.001)
		}
		return m
	}
	m.Passes, m.Likelihood = new(valueOr(m.Passes, 50)), cmp.Or(m.Likelihood, AutoLikelihood)
	if m.Task == TaskReconstruct {
		m.DropoutOn, m.Hidden = listOr(m.DropoutOn, Input), listOr(m.Hidden, 120)
		m.Variance, m.LearningRate = cmp.Or(m.Variance, Residual), cmp.Or(m.LearningRate, 0.001)
		m.Window, m.Batch = cmp.Or(m.Window, 3), cmp.Or(m.Batch, 32)
	}
	m.DropoutOn = listOr(m.DropoutOn, Output)
	m.Variance, m.LearningRate = cmp.Or(m.Variance, Learned), cmp.Or(m.LearningRate, 0.003)
	return m
}

func (m Model) network() Network {
	if m.Network == "" && m.windowKey() != "" {
		return WindowNetwork
	}
	return cmp.Or(m.Network, AnalogNetwork)
}

// windowKey names the first setting that only the window network has, if any is set.
func (m Model) windowKey() string {
	for _, setting := range []struct {
		key string
		set bool
	}{
		{"model.task", m.Task == TaskReconstruct}, {"model.hidden", m.Hidden != nil}, {"model.window", m.Window != 0},
		{"model.patch", m.Patch != 0}, {"model.dropout_on", m.DropoutOn != nil}, {"model.variance", m.Variance != ""},
		{"model.likelihood", m.Likelihood != ""}, {"train.pretrain", m.Pretrain != 0},
	} {
		if setting.set {
			return setting.key
		}
	}
	return ""
}

// BandLevels returns the levels of the model's intervals, rising.
func (m Model) BandLevels() []float64 { return m.withDefaults().Levels }

func listOr[T any](list []T, otherwise ...T) []T {
	if list == nil {
		return otherwise
	}
	return list
}

// clone returns a copy that shares no list and no number with m.
func (m Model) clone() Model {
	unshare(reflect.ValueOf(&m).Elem())
	m.Signs = maps.Clone(m.Signs)
	return m
}

func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet() || v.IsZero():
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			unshare(field)
		}
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case kind == reflect.Pointer && v.Elem().Kind() != reflect.Struct: // a Predictor never changes
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		v.Set(own)
	}
}
