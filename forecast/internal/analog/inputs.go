package analog

import (
	"cmp"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/random"
)

// inputs is what a model knows of its covariates.
type inputs struct {
	Future []covariate.Input `json:"future"`
	Past   []covariate.Input `json:"past"`
	Static []covariate.Input `json:"static"`
	// Columns has one entry for each number or category of Future, then of Past, then one for
	// holidays if there are any.
	Columns   []effect.Column `json:"columns"`
	Strongest []int           `json:"leading"` // the columns that the network reads one by one
	Anchors   []anchor        `json:"anchors"` // for each column; none if no effect is shared

	End data.Time `json:"end"` // the latest cutoff in training

	// Those of the weights. A file of format 2 names neither.
	Method effect.Method  `json:"method"`
	Names  example.Inputs `json:"network_inputs"`
	layout *example.Layout

	Without example.ViewSet `json:"-"` // views that an ablation leaves out
}

// A reader turns the series of one panel into histories.
type reader struct {
	*inputs
	future, past, static []covariate.Source
	holidays             *data.HolidayCalendar
	seasons              example.Seasons
	siblings             func(data.Series) (mean, variance float64)
}

func (in *inputs) reader(s family.Settings, panel data.Panel) (*reader, error) {
	r := &reader{inputs: in, seasons: seasonsOf(panel.Frequency, s.Season)}
	r.siblings = func(series data.Series) (mean, variance float64) { return s.Siblings(panel, series) }
	var failures [4]error
	r.future, failures[0] = covariate.Future.Sources(in.Future, panel)
	r.past, failures[1] = covariate.Past.Sources(in.Past, panel)
	r.static, failures[2] = covariate.Static.Sources(in.Static, panel)
	if s.Holidays != "" {
		r.holidays, failures[3] = data.Holidays(s.Holidays)
	}
	return r, cmp.Or(failures[:]...)
}

// pastColumns says of each column that the inputs need whether it is known only up to the cutoff.
func (in *inputs) pastColumns(s family.Settings) (past []bool) {
	for i, input := range slices.Concat(in.Future, in.Past) {
		past = append(past, slices.Repeat([]bool{i >= len(in.Future)}, input.Width())...)
	}
	if s.Holidays != "" {
		past = append(past, false)
	}
	return past
}

// mostSharedValues bounds the values from which a panel's shared effects are estimated.
const mostSharedValues = 1 << 18

// learnInputs describes a panel's covariates, and what they do to its series as a whole.
func learnInputs(s family.Settings, w *Weights, panel data.Panel) (*reader, error) {
	in := &inputs{Future: covariate.Future.Inputs(panel), Past: covariate.Past.Inputs(panel), Static: covariate.Static.Inputs(panel)}
	in.End, in.Method, in.Names, in.layout = panel.End(), w.method, w.layout.Inputs, w.layout
	r, err := in.reader(s, panel)
	past := in.pastColumns(s)
	if err != nil || len(past) == 0 {
		return r, err
	}
	var sample []effect.Series
	for _, series := range within(panel.Series, mostSharedValues) {
		sample = append(sample, r.regressors(series, calendarOf(series.Timeline, len(series.Values), r.holidays), 0))
	}
	for i := range past {
		values := make([][]float64, len(sample))
		for j, series := range sample {
			values[j] = series.Inputs[i]
		}
		in.Columns = append(in.Columns, effect.Describe(values, past[i]))
	}
	r.widenRanges(panel.Series)
	if len(sample) > 1 {
		in.Method.Share(in.Columns, sample)
		in.Anchors = anchorsOf(in.Columns, sample, max(s.Horizon, s.Season))
	}
	in.Strongest = in.Method.Rank(in.Columns, sample)
	in.Strongest = in.Strongest[:min(len(in.Strongest), example.MostStrongest)]
	return r, nil
}

// widenRanges has the numeric columns' ranges take in every series, not only a sample.
func (r *reader) widenRanges(all []data.Series) {
	column := 0
	for _, source := range slices.Concat(r.future, r.past) {
		c := &r.Columns[column]
		column += source.Width()
		for _, series := range all {
			values := source.Values(series)
			for _, value := range values[:min(len(values), len(series.Values))] {
				if source.Categories == nil && (value < c.Low || value > c.High) {
					c.Low, c.High, c.Log = min(c.Low, value), max(c.High, value), c.Log && value > 0
				}
			}
		}
	}
}

// within returns an even spread of the series that have values, with about so many in all.
func within(series []data.Series, values int) []data.Series {
	series = slices.DeleteFunc(slices.Clone(series), func(s data.Series) bool { return len(s.Values) == 0 })
	total := 0
	for _, s := range series {
		total += len(s.Values)
	}
	return arith.EvenlySpaced(series, max(int(float64(len(series))*float64(values)/float64(max(total, 1))), 1))
}

// regressors returns a series with one input for each column, which runs so many steps ahead if it can.
func (r *reader) regressors(series data.Series, calendar *example.Calendar, ahead int) effect.Series {
	s, known := effect.Series{Values: series.Values, Seasons: r.seasons.Lags()}, len(series.Values)
	for _, source := range r.future {
		s.Inputs = appendColumns(s.Inputs, source, series, known+ahead)
	}
	for _, source := range r.past {
		s.Inputs = appendColumns(s.Inputs, source, series, known)
	}
	if r.holidays != nil {
		s.Inputs = append(s.Inputs, calendar.HolidayShares(known+ahead))
	}
	return s
}

// appendColumns adds a number, whose gaps hold the last value, or a flag for each category.
func appendColumns(columns [][]float64, source covariate.Source, series data.Series, steps int) [][]float64 {
	first, values := len(columns), source.Values(series)
	values = values[:min(len(values), steps)]
	for range source.Width() {
		columns = append(columns, make([]float64, steps))
	}
	if source.Categories != nil {
		for step, value := range values {
			if code := source.Code(value); code >= 0 {
				columns[first+code][step] = 1
			}
		}
		return columns
	}
	last := source.Mean
	if i := slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) }); i >= 0 {
		last = values[i]
	}
	for step := range steps {
		if step < len(values) && !math.IsNaN(values[step]) {
			last = values[step]
		}
		columns[first][step] = last
	}
	return columns
}

// siblingSteps is the length from which a series' own values say more than its siblings'. Tuning
// never sees siblings, so they are used on less than pretraining has them for.
const siblingSteps = example.YoungSteps / 2

// history prepares a series for examples that reach so many steps past its end. Its cycle and its
// effects come from the first known steps.
func (r *reader) history(series data.Series, known, ahead int) *example.History {
	s := example.Series{
		Layout: r.layout, Values: series.Values, Seasons: r.seasons, Strongest: r.Strongest, Without: r.Without,
		Calendar: calendarOf(series.Timeline, len(series.Values)+ahead, r.holidays),
	}
	if len(r.Columns) > 0 && known > 0 {
		s.Effect = r.Method.Fit(r.Columns, r.regressors(series, s.Calendar, ahead), known)
	}
	// What siblings did after the series' own cutoff must not reach it.
	if known == len(series.Values) && ahead > 0 && known < siblingSteps && series.Cutoff().Compare(r.End) >= 0 {
		mean, variance := r.siblings(series)
		s.Siblings = example.Level{Mean: mean, SD: math.Sqrt(variance)}
	}
	for _, source := range r.static {
		addStatic(&s.Static, source, source.Values(series)[0], len(r.static))
	}
	return example.NewHistory(s, known)
}

// addStatic gives each number, and each category, a direction of its own among the static features.
func addStatic(features *[example.StaticFeatures]float32, source covariate.Source, value float64, covariates int) {
	name, size := source.Name, min(max((value-source.Mean)/source.SD, -3), 3)
	if source.Categories != nil {
		code := source.Code(value)
		if code < 0 {
			return
		}
		name, size = name+"="+source.Categories[code], 1
	}
	if math.IsNaN(size) {
		return
	}
	signs := random.Mix(random.OfID(name), 0)
	for i := range features {
		features[i] += float32(size/math.Sqrt(float64(covariates))) * (float32(signs>>i&1)*2 - 1)
	}
}
