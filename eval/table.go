package eval

import (
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// A Metric is one of the [Scores], under the name that files give it.
type Metric struct {
	Name  string
	Value func(Scores) float64
}

// Metrics lists the result's metrics: rmse, variance, coverage (at the highest
// level), mae, wape, bias, mase, rmsse, crps and msis, then coverage-80,
// width-80 and so on for each level.
func (r *Result) Metrics() []Metric {
	metrics := []Metric{
		{"rmse", func(s Scores) float64 { return s.RMSE }},
		{"variance", func(s Scores) float64 { return s.Variance }},
		{"coverage", Scores.Coverage},
		{"mae", func(s Scores) float64 { return s.MAE }},
		{"wape", func(s Scores) float64 { return s.WAPE }},
		{"bias", func(s Scores) float64 { return s.Bias }},
		{"mase", func(s Scores) float64 { return s.MASE }},
		{"rmsse", func(s Scores) float64 { return s.RMSSE }},
		{"crps", func(s Scores) float64 { return s.CRPS }},
		{"msis", func(s Scores) float64 { return s.MSIS }},
	}
	for k, level := range r.Levels {
		suffix := strconv.FormatFloat(level, 'f', -1, 64)
		metrics = append(metrics,
			Metric{"coverage-" + suffix, func(s Scores) float64 { return s.Bands[k].Coverage }},
			Metric{"width-" + suffix, func(s Scores) float64 { return s.Bands[k].Width }})
	}
	return metrics
}

// DataFrame returns the comparison table: a row for each model, with its label
// in the column "model" and then each of [Result.Metrics] for the whole panel.
func (r *Result) DataFrame() dataframe.DataFrame {
	labels := make([]string, len(r.Models))
	for i, e := range r.Models {
		labels[i] = e.Label
	}
	columns := []series.Series{series.New(labels, series.String, "model")}
	for _, metric := range r.Metrics() {
		values := make([]float64, len(r.Models))
		for i, e := range r.Models {
			values[i] = metric.Value(e.Overall)
		}
		columns = append(columns, series.New(values, series.Float, metric.Name))
	}
	return dataframe.New(columns...)
}
