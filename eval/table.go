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
// level), mae, wape, bias, mase, rmsse, crps, msis and total-wape, then
// coverage-80, width-80 and so on for each level.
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
		{"total-wape", func(s Scores) float64 { return s.TotalWAPE }},
	}
	for k, level := range r.Levels {
		suffix := strconv.FormatFloat(level, 'f', -1, 64)
		metrics = append(metrics,
			Metric{"coverage-" + suffix, func(s Scores) float64 { return s.Bands[k].Coverage }},
			Metric{"fair-" + suffix, func(s Scores) float64 { return s.Bands[k].Fair }},
			Metric{"width-" + suffix, func(s Scores) float64 { return s.Bands[k].Width }})
	}
	return metrics
}

// DataFrame returns the comparison table: a row for each model, with its label
// in the column "model" and then each of [Result.Metrics] for the whole panel.
func (r *Result) DataFrame() dataframe.DataFrame {
	return r.frame(nil, func(e *Evaluation, add addRow) { add(e.Overall) })
}

// SeriesFrame is like [Result.DataFrame], with a row for each model and series scored,
// and the column "unique_id".
func (r *Result) SeriesFrame() dataframe.DataFrame {
	return r.frame([]string{"unique_id"}, func(e *Evaluation, add addRow) {
		for i, s := range e.BySeries {
			if s.Points > 0 {
				add(s, r.Panel.Series[i].ID)
			}
		}
	})
}

// SegmentFrame is like [Result.DataFrame], with a row for each model and segment, and
// the columns "by" and "segment".
func (r *Result) SegmentFrame() dataframe.DataFrame {
	return r.frame([]string{"by", "segment"}, func(e *Evaluation, add addRow) {
		for b, breakdown := range r.Breakdowns {
			for i, segment := range breakdown.Segments {
				add(e.BySegment[b][i], breakdown.By, segment.Name)
			}
		}
	})
}

type addRow func(s Scores, keys ...string)

func (r *Result) frame(keyNames []string, rows func(*Evaluation, addRow)) dataframe.DataFrame {
	metrics := r.Metrics()
	texts, numbers := make([][]string, 1+len(keyNames)), make([][]float64, len(metrics))
	for _, e := range r.Models {
		rows(e, func(s Scores, keys ...string) {
			for i, key := range append([]string{e.Label}, keys...) {
				texts[i] = append(texts[i], key)
			}
			for i, metric := range metrics {
				numbers[i] = append(numbers[i], metric.Value(s))
			}
		})
	}
	var columns []series.Series
	for i, name := range append([]string{"model"}, keyNames...) {
		columns = append(columns, series.New(texts[i], series.String, name))
	}
	for i, metric := range metrics {
		columns = append(columns, series.New(numbers[i], series.Float, metric.Name))
	}
	return dataframe.New(columns...)
}
