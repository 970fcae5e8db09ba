package forecast

import (
	"cmp"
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
	m.Calibration, m.Likelihood = cmp.Or(m.Calibration, Conformal), cmp.Or(m.Likelihood, AutoLikelihood)
	m.Noise, m.Precision = cmp.Or(m.Noise, BernoulliNoise), cmp.Or(m.Precision, AutoPrecision)
	m.Passes, m.Seed = new(valueOr(m.Passes, 50)), new(valueOr(m.Seed, 1))
	m.Dropout = listOr(m.Dropout, 0.05, 0.1)
	if m.Task == TaskReconstruct {
		m.DropoutOn, m.Hidden = listOr(m.DropoutOn, Input), listOr(m.Hidden, 120)
		m.Variance, m.LearningRate = cmp.Or(m.Variance, Residual), cmp.Or(m.LearningRate, 0.001)
		m.Window, m.Batch = cmp.Or(m.Window, 3), cmp.Or(m.Batch, 32)
	}
	m.DropoutOn = listOr(m.DropoutOn, Output)
	m.Variance, m.LearningRate = cmp.Or(m.Variance, Learned), cmp.Or(m.LearningRate, 0.003)
	return m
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
