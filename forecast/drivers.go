package forecast

import (
	"context"
	"maps"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
)

// A Sign is the only direction in which more of a covariate may move the target.
type Sign string

// The signs.
const (
	Raises Sign = "+"
	Lowers Sign = "-"
)

// Leaders says whether a series may be forecast from others of its panel that move before it.
type Leaders string

// The choices of leaders.
const (
	AutoLeaders Leaders = "auto" // training looks for them in a panel of up to [MostLedSeries]
	NoLeaders   Leaders = "none"
)

// MostLedSeries is the size of the largest panel in which leaders are sought.
const MostLedSeries = family.MostLedSeries

func (m Model) checkDrivers() error {
	for _, name := range slices.Sorted(maps.Keys(m.Signs)) {
		if sign := m.Signs[name]; sign != Raises && sign != Lowers {
			return require(false, "data.signs", `%q for %s is no sign; write "+" or "-"`, sign, name)
		}
	}
	if len(m.Signs) > 0 && m.ChosenNetwork() == WindowNetwork {
		return require(false, "data.signs", "only the analog network keeps to signs, and this is %s", m.DescribeNetwork())
	}
	return oneOf("data.leaders", m.Leaders, AutoLeaders, NoLeaders)
}

// checkSigns refuses a sign for anything but a numeric covariate of the panel.
func (m Model) checkSigns(train data.Panel) error {
	covariates := slices.Concat(train.Future, train.Past)
	for _, name := range slices.Sorted(maps.Keys(m.Signs)) {
		switch i := slices.IndexFunc(covariates, func(c data.Covariate) bool { return strings.EqualFold(c.Name, name) }); {
		case !m.Kind.Network():
		case i < 0:
			return require(false, "data.signs", "%q is not in data.future or data.past; name it there, or remove its sign", name)
		case covariates[i].Categories != nil:
			return require(false, "data.signs", "%q holds text, which has no more and less; write it as 0 and 1, or remove its sign", name)
		}
	}
	return nil
}

func retypedValues[To, From ~string](byName map[string]From) (retyped map[string]To) {
	for name, value := range byName {
		if retyped == nil {
			retyped = map[string]To{}
		}
		retyped[name] = To(value)
	}
	return retyped
}

// Leaders returns the ids of the series that training found to lead others. A panel that is to be
// forecast needs them among its Series or its Related.
func (p *Predictor) Leaders() []string {
	if led, ok := p.fitted.(family.Led); ok {
		return led.Leaders()
	}
	return nil
}

// leadersIn returns the predictor's leaders as its family reads them.
func (p *Predictor) leadersIn(panel data.Panel) []data.Series {
	ids := p.Leaders()
	if ids == nil {
		return nil
	}
	panel.Series = slices.DeleteFunc(slices.Concat(panel.Series, panel.Related), func(s data.Series) bool { return !slices.Contains(ids, s.ID) })
	return p.model.withIncrements(panel.On(p.frequency)).Series
}

// predictFilled forecasts a batch with the holes in its plans filled, and warns of those and of absent leaders.
func (p *Predictor) predictFilled(ctx context.Context, batch data.Panel) ([]Forecast, error) {
	s, warnings := p.settings(), make([][]string, len(batch.Series))
	if p.model.Kind.Network() {
		batch.Series, s.Guesses = slices.Clone(batch.Series), family.Guesses{}
		for i, series := range batch.Series {
			plan := p.model.fillPlan(p.ranges, batch, series)
			if batch.Series[i], warnings[i] = plan.Series, plan.warnings; plan.errors != nil {
				s.Guesses[series.ID] = plan.errors
			}
			if led, ok := p.fitted.(family.Led); ok {
				warnings[i] = append(warnings[i], led.WithoutLeaders(batch, series)...)
			}
		}
	}
	forecasts, err := p.predictBatch(ctx, s, batch)
	for i := range forecasts {
		forecasts[i].Warnings = append(forecasts[i].Warnings, warnings[i]...)
	}
	return forecasts, err
}
