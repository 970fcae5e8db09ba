package forecast

import (
	"fmt"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
)

// CheckFuture reports, without training, why the model could not forecast the panel: it is an
// autoencoder, or a series has no plan, that is, no future covariate at any open step of the horizon.
// A sum must not lack a member, so with [Outputs.Groups] it is enough that some series has a plan.
// Holes in a plan are no error: they are filled from the covariate's own past, with a warning.
func (m Model) CheckFuture(panel data.Panel) (err error) {
	if m.Task == TaskReconstruct {
		return require(false, "model.task", "an autoencoder does not forecast; use it to evaluate or detect, or remove this setting")
	}
	if !m.Kind.Network() || len(panel.Future) == 0 {
		return nil
	}
	grouped := len(m.Outputs.Groups) > 0
	for _, s := range panel.Series {
		switch step, planned := m.firstOpenStep(s); {
		case planned && grouped:
			return nil
		case !planned && step >= 0 && err == nil:
			err = data.Invalidf("series %q has no value of the future covariate %q at %s; "+
				"add it in a row with an empty target, or in data.future_path; if that step is closed, mark it with 0 in the column of data.available",
				s.ID, panel.Future[0].Name, s.Timeline.At(step))
		}
	}
	return err
}

// firstOpenStep returns that of the horizon, or -1, and whether any open step has a future covariate.
func (m Model) firstOpenStep(s data.Series) (first int, planned bool) {
	first = -1
	for step := len(s.Values); step < len(s.Values)+m.Horizon && !planned; step++ {
		if s.IsClosed(step) {
			continue
		}
		if first < 0 {
			first = step
		}
		planned = slices.ContainsFunc(s.Future, func(values []float64) bool { return step < len(values) && !math.IsNaN(values[step]) })
	}
	return first, planned
}

// Forecastable returns the panel without the series that [Model.CheckFuture] refuses, and their
// ids. It returns that error only if no series is left.
func (m Model) Forecastable(panel data.Panel) (kept data.Panel, leftOut []string, err error) {
	if err = m.CheckFuture(panel); err == nil {
		return panel, nil, nil
	}
	kept, lone := panel, panel
	kept.Series, kept.Related = nil, slices.Clone(panel.Related)
	for i, s := range panel.Series {
		if lone.Series = panel.Series[i : i+1]; m.CheckFuture(lone) == nil {
			kept.Series = append(kept.Series, s)
		} else {
			kept.Related, leftOut = append(kept.Related, s), append(leftOut, s.ID)
		}
	}
	if len(kept.Series) > 0 && len(m.Outputs.Groups) == 0 {
		err = nil
	}
	return kept, leftOut, err
}

// Holes returns the warnings that the forecast of a series of the panel would have for the holes in
// its plan. [Model.Scenario] fills those that it changes, so ask before it.
func (m Model) Holes(panel data.Panel, s data.Series) []string {
	return m.fillPlan(Ranges{}, panel, s).warnings
}

// A filledPlan is a series whose plan has no holes.
type filledPlan struct {
	data.Series
	errors   map[string][]float64 // as in family.Guesses; nil if nothing was guessed
	warnings []string
}

// fillPlan guesses what a series' plan lacks at open steps. A code such as -999 is a hole too.
func (m Model) fillPlan(seen Ranges, panel data.Panel, s data.Series) filledPlan {
	plan, known := filledPlan{Series: s}, len(s.Values)
	open := func(step int) bool { return !s.IsClosed(step) }
	for column, c := range panel.Future[:min(len(panel.Future), len(s.Future))] {
		suspect := func(x float64) bool { return math.IsNaN(x) || c.Categories == nil && data.IsNines(x) }
		if ahead := futureBetween(s, column, known, known+m.Horizon); len(ahead) == m.Horizon && !slices.ContainsFunc(ahead, suspect) {
			continue
		}
		values := slices.Repeat([]float64{math.NaN()}, known+m.Horizon)
		copy(values, s.Future[column])
		low, high := seen.around(c.Name, values[:known])
		lacking := "no value"
		for step := known; step < len(values); step++ {
			if c.Categories == nil && data.IsCode(values[step], low, max(high, low+1)) {
				lacking, values[step] = fmt.Sprintf("no value, or the code %v,", values[step]), math.NaN()
			}
		}
		season := max(panel.Season, panel.Frequency.Season())
		errors := covariate.Guesser{Values: values, Known: known, Season: season, Categorical: c.Categories != nil}.Fill(open)
		if plan.errors == nil {
			plan.errors, plan.Future = map[string][]float64{}, slices.Clone(s.Future)
		}
		plan.Future[column], plan.errors[strings.ToLower(c.Name)] = values, errors
		// The steps are not counted, so that all series with such holes share one warning.
		if slices.ContainsFunc(errors[:m.shownSteps(panel, s)], func(e float64) bool { return e != 0 }) {
			plan.warnings = append(plan.warnings, fmt.Sprintf("the plan has %s of %q at some steps; there it is guessed from its past", lacking, c.Name))
		}
	}
	return plan
}

// shownSteps returns how many steps need a plan: a total needs only its own, such as a lead time.
func (m Model) shownSteps(panel data.Panel, s data.Series) int {
	steps := float64(m.Outputs.Total)
	if i := slices.IndexFunc(panel.Static, func(c data.Covariate) bool { return strings.EqualFold(c.Name, m.Outputs.TotalColumn) }); i >= 0 && i < len(s.Static) {
		steps = s.Static[i]
	}
	if !(steps >= 1 && steps < float64(m.Horizon)) {
		return m.Horizon
	}
	return int(steps)
}
