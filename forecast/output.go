package forecast

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/memory"
)

// maxSampleValues bounds paths × horizon, which one series holds in memory.
const maxSampleValues = 100_000_000

// A Table lays forecasts out in rows. The zero value gives a row for each series
// and step, in the layout that Nixtla's tools read:
//
//	unique_id,ds,plume,plume-lo-95,plume-lo-80,plume-hi-80,plume-hi-95
type Table struct {
	// Details adds sd, var_dropout, var_members, var_noise and method, then the id
	// columns apart if IDColumns names several.
	Details   bool
	IDColumns []string // the panel's
	// Cutoff adds cutoff and method.
	Cutoff bool
	// Explain adds baseline, trend, season, effect-NAME for each driver, and like, from [Forecast.Explanation].
	Explain bool
	// Total, if positive, gives instead one row a series, for the sum of so many steps.
	Total int
	// Totals, in place of Total, holds each series' own number of steps, by id. A group's row is
	// the sum of its members' totals.
	Totals map[string]int
	// Quantiles adds a column for each probability, such as plume-q-99.
	Quantiles []float64
	// Above adds plume-above: the probability of a value above it.
	Above *float64
	// Reaches gives instead one row a series: plume-reaches, the probability that it gets to that value
	// within the horizon, and ds-q-10, ds-q-50 and ds-q-90, the times by which it has with those probabilities.
	Reaches *float64
	// Samples, if positive, gives instead unique_id,ds,sample,value: so many whole paths.
	Samples int
}

// Validate says why the table cannot show forecasts of so many steps.
func (t Table) Validate(horizon int) error {
	switch {
	case t.Total < 0 || t.Total > horizon:
		return data.Invalidf("cannot total %d steps: the horizon is %d", t.Total, horizon)
	case t.Samples < 0 || t.Samples > maxSampleValues/max(horizon, 1):
		return data.Invalidf("cannot draw %d samples of %d steps: the limit is %d values a series", t.Samples, horizon, maxSampleValues)
	case slices.ContainsFunc(t.Quantiles, func(p float64) bool { return !(p > 0 && p < 1) }):
		return data.Invalidf("a quantile's probability must lie between 0 and 1")
	case t.Reaches != nil && (t.Samples > 0 || t.Summed() || t.TailColumns() != nil || t.Explain):
		return data.Invalidf("the time to reach a value is a table of its own, with no samples, total, quantiles or explanation; ask for one at a time")
	case t.Samples > 0 && t.TailColumns() != nil:
		return data.Invalidf("samples are a table of their own, with no quantiles or probabilities; ask for one at a time")
	case t.Samples > 0 && (t.Summed() || t.Details || t.Cutoff || t.Explain):
		return data.Invalidf("samples are a table of their own, with no total or details; ask for one at a time")
	}
	return nil
}

// Write writes forecasts, which must share their levels, to w.
func (t Table) Write(w io.Writer, format data.Format, forecasts []Forecast) error {
	columns, err := t.columns(forecasts)
	if err != nil {
		return err
	}
	return t.fill(data.NewTableWriter(w, format, columns), forecasts)
}

// Stream is as [Table.Write], for forecasts that come one by one, as from [Predictor.Stream].
// It holds none of them, so after an error w may have a part of the table.
func (t Table) Stream(w io.Writer, format data.Format, forecasts iter.Seq2[Forecast, error]) error {
	var table *data.TableWriter
	var first Forecast
	for f, err := range forecasts {
		if err == nil && table == nil {
			first, table = f, data.NewTableWriter(w, format, t.names(f))
		}
		if err == nil {
			err = t.check(f, first)
		}
		if err == nil {
			err = t.writeRows(table, f)
		}
		if err != nil {
			if table != nil {
				_ = table.Close() // the first error is the cause
			}
			return err
		}
	}
	if table == nil {
		return t.Write(w, format, nil)
	}
	return table.Close()
}

// DataFrame returns the table of forecasts, which must share their levels, as a gota DataFrame.
func (t Table) DataFrame(forecasts []Forecast) (dataframe.DataFrame, error) {
	columns, err := t.columns(forecasts)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	table, frame := data.NewFrameWriter(columns)
	if err := t.fill(table, forecasts); err != nil {
		return dataframe.DataFrame{}, err
	}
	return frame(), nil
}

// columns checks that forecasts fit in one table, and names its columns.
func (t Table) columns(forecasts []Forecast) ([]data.Column, error) {
	var last Forecast
	for _, f := range forecasts {
		if err := t.check(f, forecasts[0]); err != nil {
			return nil, err
		}
		last = f
	}
	return t.names(last), nil
}

// check says why a forecast cannot stand in the table that starts with first.
func (t Table) check(f, first Forecast) error {
	if !slices.EqualFunc(first.Intervals, f.Intervals, func(a, b Interval) bool { return a.Level == b.Level }) {
		return data.Invalidf("the forecasts of %q and %q have different levels", first.ID, f.ID)
	}
	return cmp.Or(t.Validate(len(f.Mean)), t.checkExplained(f, first))
}

func (t Table) names(f Forecast) (columns []data.Column) {
	add := func(kind data.ColumnKind, names ...string) {
		for _, name := range names {
			for slices.ContainsFunc(columns, func(c data.Column) bool { return c.Name == name }) {
				name += "_id" // an id column may be called sd, or method
			}
			columns = append(columns, data.Column{Name: name, Kind: kind})
		}
	}
	add(data.TextColumn, "unique_id")
	switch {
	case t.Reaches != nil:
		columns = append(columns, t.ReachColumns()...)
	case t.Samples > 0:
		add(data.TimeColumn, "ds")
		add(data.IntColumn, "sample")
		add(data.NumberColumn, "value")
		return columns
	default:
		add(data.TimeColumn, "ds")
		add(data.NumberColumn, BandColumns("plume", f.Intervals)...)
		add(data.NumberColumn, t.TailColumns()...)
		if t.Details {
			add(data.NumberColumn, "sd", "var_dropout", "var_members", "var_noise")
		}
	}
	if t.Cutoff {
		add(data.TimeColumn, "cutoff")
	}
	if t.Details || t.Cutoff {
		add(data.TextColumn, "method")
	}
	add(data.TextColumn, t.keyColumns()...)
	if t.Explain {
		add(data.NumberColumn, f.Explanation.numberColumns()...)
		add(data.TextColumn, "like")
	}
	return columns
}

// BandColumns names the cells that [Forecast.WriteBands] writes, for a model with
// the given label: the mean, the lower bounds from the widest in, and the upper bounds.
func BandColumns(label string, intervals []Interval) []string {
	n := len(intervals)
	names := make([]string, 1+2*n)
	names[0] = label
	for i, interval := range intervals {
		level := strconv.FormatFloat(interval.Level, 'f', -1, 64)
		names[n-i], names[n+1+i] = label+"-lo-"+level, label+"-hi-"+level
	}
	return names
}

// WriteBands adds the mean and the bounds of one step to a table's row.
func (f Forecast) WriteBands(table *data.TableWriter, step int) {
	table.Number(f.Mean[step])
	for _, interval := range slices.Backward(f.Intervals) {
		table.Number(interval.Lo[step])
	}
	for _, interval := range f.Intervals {
		table.Number(interval.Hi[step])
	}
}

func (t Table) keyColumns() []string {
	if t.Details && len(t.IDColumns) > 1 {
		return t.IDColumns
	}
	return nil
}

// fill writes every row, and closes table.
func (t Table) fill(table *data.TableWriter, forecasts []Forecast) error {
	for _, f := range forecasts {
		if err := t.writeRows(table, f); err != nil {
			_ = table.Close() // the first error is the cause
			return err
		}
	}
	return table.Close()
}

func (t Table) writeRows(table *data.TableWriter, f Forecast) error {
	switch {
	case t.Samples > 0:
		return t.writeSamples(table, f)
	case t.Reaches != nil:
		table.Text(f.ID)
		t.WriteReach(table, f.Timeline, t.Reach(f))
		t.writeSource(table, f, f.Timeline.At(-1))
		return table.EndRow()
	}
	return t.writeSteps(table, f)
}

func (t Table) writeSteps(table *data.TableWriter, f Forecast) (err error) {
	cutoff := f.Timeline.At(-1)
	if f, err = t.Rows(f); err != nil {
		return err
	}
	for step := range f.Mean {
		table.Text(f.ID)
		table.Time(f.Timeline.At(step))
		f.WriteBands(table, step)
		for _, cell := range t.Tails(f, step) {
			table.Number(cell)
		}
		if t.Details {
			table.Number(f.SD(step))
			table.Number(f.VarDropout[step])
			table.Number(f.VarMembers[step])
			table.Number(f.VarNoise[step])
		}
		t.writeSource(table, f, cutoff)
		if t.Explain {
			f.writeExplanation(table, step)
		}
		if err := table.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

// writeSource adds the cutoff, the method and the ids, as far as the table has them.
func (t Table) writeSource(table *data.TableWriter, f Forecast, cutoff data.Time) {
	if t.Cutoff {
		table.Time(cutoff)
	}
	if t.Details || t.Cutoff {
		table.Text(f.Method)
	}
	keys := make([]string, len(t.keyColumns()))
	copy(keys, f.Keys)
	for _, key := range keys {
		table.Text(key)
	}
}

func (t Table) writeSamples(table *data.TableWriter, f Forecast) error {
	times := make([]data.Time, len(f.Mean))
	for step := range times {
		times[step] = f.Timeline.At(step)
	}
	if err := memory.Check(8*float64(t.Samples)*float64(len(f.Mean)+3), "drawing one series' samples", "ask for fewer"); err != nil {
		return err
	}
	for i, path := range f.Samples(t.Samples) {
		for step, value := range path {
			table.Text(f.ID)
			table.Time(times[step])
			table.Int(i + 1)
			table.Number(value)
			if err := table.EndRow(); err != nil {
				return err
			}
		}
	}
	return nil
}
