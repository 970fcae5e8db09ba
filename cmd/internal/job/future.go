package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// planned returns the series that have a plan, under the scenario, and names the others. It refuses
// a plan whose effect would be far beyond any in the history.
func (j *Job) planned(panel data.Panel, model forecast.Model, scenario []string, seen forecast.Ranges, reading data.Reading) (data.Panel, error) {
	changed, err := model.Scenario(panel, scenario...)
	if err != nil {
		return panel, err
	}
	kept, leftOut, err := model.Forecastable(changed)
	if err != nil {
		return panel, err
	}
	if err := model.CheckRanges(seen, kept); err != nil {
		if own := model.CheckRanges(seen, panel); scenario != nil && (own == nil || own.Error() != err.Error()) {
			return panel, fmt.Errorf("under --scenario, %w", err)
		}
		return panel, AtLine(err, reading)
	}
	if leftOut != nil {
		j.Console.Warnf("left out %s for lack of future covariates: %v", someOf(leftOut), model.CheckFuture(changed))
	}
	j.warnOfChangedHoles(panel, kept, model, scenario)
	return kept, nil
}

// warnOfChangedHoles names the guesses that a scenario has changed, and of which the forecasts so know nothing.
func (j *Job) warnOfChangedHoles(panel, kept data.Panel, model forecast.Model, scenario []string) {
	setting := slices.DeleteFunc(slices.Clone(scenario), func(change string) bool {
		name, _, sets := strings.Cut(change, "=")
		return !sets || strings.ContainsAny(name, "*/+-")
	})
	if len(setting) == len(scenario) {
		return
	}
	panel, _ = model.Scenario(panel, setting...) // all of it has passed
	holes, warned := map[string][]string{}, forecastWarnings{}
	for _, s := range panel.Series {
		holes[s.ID] = model.Holes(panel, s)
	}
	for _, s := range kept.Series {
		left := model.Holes(kept, s)
		warned.add(forecast.Forecast{ID: s.ID, Warnings: slices.DeleteFunc(holes[s.ID], func(w string) bool { return slices.Contains(left, w) })})
	}
	warned.show(j.Console)
}

// AtLine adds the file and the line to an error about a future covariate's value. Other errors pass through.
func AtLine(err error, reading data.Reading) error {
	if far, ok := errors.AsType[*forecast.RangeError](err); ok {
		if file, line, ok := reading.FutureLine(far.ID, far.Covariate, far.Time); ok && (files.IsDatabase(file) || file == futureQueryKey) {
			return fmt.Errorf("%s, row %d: %w", file, line, err)
		} else if ok {
			return fmt.Errorf("%s:%d: %w", file, line, err)
		}
	}
	return err
}
