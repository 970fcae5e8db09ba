package analog

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

const mostLike = 3

// A driver is a covariate, the holidays or a leader.
type driver struct {
	name         string
	first, width int // its columns
	categorical  bool
	holidays     bool
	past         bool
	leader       bool // its column differs from series to series
}

// drivers lists the model's drivers, which are the same for all series.
func (r *reader) drivers() (all []driver) {
	column := 0
	for i, source := range slices.Concat(r.future, r.past) {
		all = append(all, driver{name: source.Name, first: column, width: source.Width(), categorical: source.Categories != nil, past: i >= len(r.future)})
		column += source.Width()
	}
	if r.holidays != nil {
		all = append(all, driver{name: "holidays", first: column, width: len(r.Columns) - column, holidays: true})
	}
	for _, id := range r.leaderIDs() {
		all = append(all, driver{name: id, past: true, leader: true})
	}
	return all
}

// An explanation works out the reasons for one series.
type explanation struct {
	*model
	reader   *reader
	settings family.Settings
	series   data.Series
	history  *example.History
	inputs   [][]float64 // as planned, from the series' first step
}

// Explain is as in [family.Explainer].
func (m *model) Explain(ctx context.Context, s family.Settings, panel data.Panel, series data.Series) (reasons family.Reasons, err error) {
	panel.Series = []data.Series{series}
	e := explanation{model: m, settings: s, series: ensemble.Recent(panel, s.Season).Series[0]}
	if e.reader, err = m.Inputs.reader(s, panel); err != nil {
		return reasons, err
	}
	e.history = e.reader.history(e.series, len(e.series.Values), s.Horizon)
	e.inputs = e.reader.regressors(e.series, e.history.Calendar, s.Horizon).Inputs
	leaders, values := e.reader.leadersOf(e.series)
	e.inputs = append(e.inputs, values...)
	var active []driver
	for _, d := range e.reader.drivers() {
		if i := slices.IndexFunc(leaders, func(l leader) bool { return l.ID == d.name }); d.leader && i >= 0 && e.history.Unled != nil {
			d.first, d.width = len(m.Inputs.Columns)+i, 1
		}
		var without *predictive.Prediction
		if e.acts(d) {
			if without, err = e.atRest(ctx, d); err != nil {
				return reasons, err
			}
			active, reasons.Baseline = append(active, d), without
		}
		reasons.Drivers, reasons.Without = append(reasons.Drivers, d.name), append(reasons.Without, without)
	}
	if len(active) > 1 {
		if reasons.Baseline, err = e.atRest(ctx, active...); err != nil {
			return reasons, err
		}
	}
	reasons.Like = make([][]family.Analog, s.Horizon)
	if !e.isNew() {
		reasons.History, reasons.Periods = e.historyAtRest(active), e.history.Periods()
		_, err = e.predict(ctx, e.history, reasons.Like)
	}
	return reasons, err
}

func (e *explanation) isNew() bool { return arith.Observed(e.series.Values) <= 1 }

// acts reports whether a driver can change the forecast. Only a few can, so the cost of
// explaining does not grow with the square of their number.
func (e *explanation) acts(d driver) bool {
	for column := d.first; column < d.first+d.width; column++ {
		switch {
		case e.isNew():
			if e.Inputs.Columns[column].Shared != 0 {
				return true
			}
		case d.holidays || e.history.Effect.Uses(column) || slices.Contains(e.Inputs.Strongest, column):
			return true
		}
	}
	return false
}

// atRest predicts the series with some drivers at rest over the horizon.
func (e *explanation) atRest(ctx context.Context, drivers ...driver) (*predictive.Prediction, error) {
	if !e.isNew() {
		return e.predict(ctx, e.resting(drivers), nil)
	}
	p := e.settings.NewPrediction(e.series)
	e.Inputs.setFactors(&p, e.series, e.restingInputs(drivers), e.inputs)
	return &p, nil
}

func (e *explanation) resting(drivers []driver) *example.History {
	if drivers == nil {
		return e.history
	}
	calendar := e.history.Calendar
	var past []int
	for _, d := range drivers {
		if d.holidays {
			calendar = calendarOf(e.series.Timeline, len(e.series.Values)+e.settings.Horizon, nil)
		}
		for i := 0; d.past && i < d.width; i++ {
			past = append(past, d.first+i)
		}
	}
	inputs := e.restingInputs(drivers)
	rested := func(h *example.History) *example.History {
		if h == nil || h.Effect == nil {
			return h
		}
		return h.WithEffect(h.Effect.With(inputs).Resting(past), calendar)
	}
	h := rested(e.history)
	h.Unled = rested(h.Unled)
	return h
}

// historyAtRest returns the series' values as they would have been with the drivers at rest.
func (e *explanation) historyAtRest(drivers []driver) []float64 {
	h, known, rest := e.resting(drivers), len(e.series.Values), 0.0
	for step := known; h.Effect != nil && step < known+e.settings.Horizon; step++ {
		rest += h.Effect.Ahead(step, known) / float64(e.settings.Horizon)
	}
	return h.Under(rest)
}

func (e *explanation) restingInputs(drivers []driver) [][]float64 {
	known, inputs := len(e.series.Values), slices.Clone(e.inputs)
	for _, d := range drivers {
		if d.past {
			continue
		}
		for i, value := range e.rest(d) {
			inputs[d.first+i] = slices.Concat(inputs[d.first+i][:known], slices.Repeat([]float64{value}, e.settings.Horizon))
		}
	}
	return inputs
}

// rest returns the values of a driver's columns when it is not acting: a flag is off, and
// anything else is as it has mostly been over the last year, or for a new item is planned to be.
func (e *explanation) rest(d driver) []float64 {
	const leastSteps, undatedSteps = 24, 512
	known, year := len(e.series.Values), undatedSteps
	if days := e.series.Timeline.Frequency().Duration().Hours() / 24; days > 0 {
		year = max(int(min(arith.DaysPerYear/days, float64(known))), leastSteps)
	}
	lately := func(column int) []float64 {
		if e.isNew() {
			return e.inputs[column][known:]
		}
		return e.inputs[column][max(known-year, 0):known]
	}
	values := make([]float64, d.width)
	switch c := e.Inputs.Columns[d.first]; {
	case d.categorical:
		counts := make([]float64, d.width)
		for i := 0; i < d.width && !e.isNew(); i++ { // the first is the panel's commonest
			counts[i] = floats.Sum(lately(d.first + i))
		}
		values[floats.MaxIdx(counts)] = 1
	case !d.holidays && (!c.Flag || c.Low != 0):
		values[0] = arith.Median(slices.Clone(lately(d.first)))
	}
	return values
}

// predict forecasts a history and, unless like is nil, finds each step's weightiest analogs.
func (e *explanation) predict(ctx context.Context, history *example.History, like [][]family.Analog) (*predictive.Prediction, error) {
	s := e.settings
	p := s.NewPrediction(e.series)
	var attended func(int, [][]float32)
	if like != nil {
		attended = func(step int, shares [][]float32) { like[step] = weightiest(history, step+1, shares) }
	}
	only := e.newJob(s, e.series.ID, history, support.TraitsOf(e.series.Values), &p)
	return &p, e.forecast(ctx, s, e.members, []job{only}, attended)
}

// weightiest adds up each past step's attention over the views in which it stands.
func weightiest(history *example.History, lead int, shares [][]float32) (like []family.Analog) {
	set, known := nn.NewSet(history.Layout.Sizes), len(history.Values)
	var steps example.Steps
	history.Fill(set, known, lead, &steps)
	for v, view := range set.Views {
		for row := len(view.Candidates) - view.Count; row < len(view.Candidates) && steps[v][row] >= 0; row++ {
			step := steps[v][row] - known
			i := slices.IndexFunc(like, func(a family.Analog) bool { return a.Step == step })
			if i < 0 {
				i, like = len(like), append(like, family.Analog{Step: step})
			}
			like[i].Share += float64(shares[v][row])
		}
	}
	slices.SortFunc(like, func(a, b family.Analog) int { return cmp.Or(cmp.Compare(b.Share, a.Share), b.Step-a.Step) })
	return slices.Clone(like[:min(len(like), mostLike)])
}
