package analog

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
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
	// holidays if there are any and, unless the method is Neighbours, one for their own effects.
	Columns   []effect.Column `json:"columns"`
	Strongest []int           `json:"leading"` // the columns that the network reads one by one
	Anchors   []anchor        `json:"anchors"` // for each column; none if no effect is shared

	Holidays holidayEffects      `json:"holiday_effects,omitempty"`
	Leaders  map[string][]leader `json:"leaders,omitempty"` // by the id of the series that they lead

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
	related              []data.Series // among which leaders are sought
	guesses              family.Guesses
}

func (in *inputs) reader(s family.Settings, panel data.Panel) (*reader, error) {
	r := &reader{inputs: in, seasons: seasonsOf(panel.Frequency, s.Season), related: panel.Related, guesses: s.Guesses}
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
	if s.Holidays != "" && in.Method != effect.Neighbours {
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
	if in.Method == effect.Neighbours && len(s.Signs) > 0 {
		return nil, family.Require(false, "data.signs", "the weights of model.weights are from a release without signs; pretrain them again, or leave them out")
	}
	panel.Related = panel.Series
	r, err := in.reader(s, panel)
	if err != nil {
		return nil, err
	}
	if in.Method != effect.Neighbours && s.Leaders != "none" {
		in.Leaders = findLeaders(panel.Series, r.seasons.Lags())
	}
	past := in.pastColumns(s)
	if len(past) == 0 {
		return r, nil
	}
	chosen := covariate.Sample(panel.Series, mostSharedValues)
	sample := make([]effect.Series, len(chosen))
	for i, series := range chosen {
		sample[i] = r.regressors(series, calendarOf(series.Timeline, len(series.Values), r.holidays), 0)
	}
	in.Columns = effect.DescribeAll(sample, past)
	r.widenRanges(panel.Series)
	for _, d := range r.drivers() {
		for _, name := range slices.Sorted(maps.Keys(s.Signs)) {
			if strings.EqualFold(name, d.name) && !d.holidays && !d.leader {
				in.Columns[d.first].Sign = map[string]float64{"+": 1, "-": -1}[s.Signs[name]]
			}
		}
	}
	if r.holidays != nil && in.Method != effect.Neighbours {
		r.learnHolidays(chosen, sample)
	}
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

// regressors returns a series with one input for each column, which runs so many steps ahead if it can.
func (r *reader) regressors(series data.Series, calendar *example.Calendar, ahead int) effect.Series {
	s, known := effect.Series{Values: series.Values, Seasons: r.seasons.Lags()}, len(series.Values)
	s.Inputs = slices.Concat(covariate.Columns(r.future, series, known+ahead), covariate.Columns(r.past, series, known))
	if r.holidays != nil {
		s.Inputs = append(s.Inputs, calendar.HolidayShares(known+ahead))
	}
	if r.holidays != nil && r.Method != effect.Neighbours {
		s.Inputs = append(s.Inputs, r.Holidays.over(r.holidays, series.Timeline, known+ahead))
	}
	return s
}

// history prepares a series for examples that reach so many steps past its end. Its cycle and its
// effects come from the first known steps.
func (r *reader) history(series data.Series, known, ahead int) *example.History {
	s := example.Series{
		Layout: r.layout, Values: series.Values, Seasons: r.seasons, Strongest: r.Strongest, Without: r.Without,
		Calendar: calendarOf(series.Timeline, len(series.Values)+ahead, r.holidays),
	}
	regressors := r.regressors(series, s.Calendar, ahead)
	if len(r.Columns) > 0 && known > 0 {
		s.Effect = r.fit(series, r.Columns, regressors, known)
	}
	// What siblings did after the series' own cutoff must not reach it.
	if known == len(series.Values) && ahead > 0 && known < siblingSteps && series.Cutoff().Compare(r.End) >= 0 {
		s.Siblings = r.siblingLevel(series, regressors.Inputs, s.Effect)
	}
	for _, source := range r.static {
		addStatic(&s.Static, source, source.Values(series)[0], len(r.static))
	}
	return r.led(example.NewHistory(s, known), series, regressors, known)
}

// fit estimates a series' effects. The columns start with the model's own.
func (r *reader) fit(series data.Series, columns []effect.Column, regressors effect.Series, known int) *effect.Estimate {
	e := r.Method.Fit(columns, regressors, known)
	e.Withhold()
	if guesses := r.guesses[series.ID]; guesses != nil && known == len(series.Values) {
		for _, d := range r.drivers()[:len(r.future)] {
			for column := d.first; column < d.first+d.width; column++ {
				e.Guessed(column, guesses[strings.ToLower(d.name)])
			}
		}
	}
	return e
}

// widenForDoubt adds to a step what the network cannot know of its effect.
func (m *model) widenForDoubt(j *job, lead int) {
	e, step := j.history.For(lead).Effect, j.first+lead-1
	if e == nil {
		return
	}
	size, target := 1.0, j.known+lead-1
	if e.Multiplies {
		size = max(j.out.Mean[step], 0)
	}
	variance := j.out.Variance(step)
	if m.Inputs.Method != effect.Neighbours {
		variance = max(variance, math.Pow(size*e.Unknown(target, j.known), 2))
	}
	covariate.Widen(*j.out, step, variance+size*size*e.Doubt(target))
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
