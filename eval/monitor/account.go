package monitor

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

// An Account is the record of one series.
type Account struct {
	ID        string
	Issued    int   // the last run that forecast it
	Withdrawn int   // the last run whose forecast of it is no longer scored
	Recent    Tally // with weights that fade by the night
	Steps     []StepErrors
	Bands     []AccountBand
	// OffCalendar holds the scored actuals whose steps the series' calendar has since dropped,
	// so that they do not count again if those steps return.
	OffCalendar []Actual
}

// An Actual is a value that the forecasts up to a run have been scored against.
type Actual struct {
	At    data.Time
	Value float64
	Run   int
}

// StepErrors sums the errors, actual less mean, at one step of the horizon.
type StepErrors struct{ Scores, Error, AbsoluteError float64 }

// Bias returns the mean error. Like the other means, it is NaN without scores.
func (e StepErrors) Bias() float64 { return ratio(e.Error, e.Scores) }

// MAE returns the mean absolute error.
func (e StepErrors) MAE() float64 { return ratio(max(e.AbsoluteError, 0), e.Scores) }

// An AccountBand is the record of a series' bands at one level.
type AccountBand struct {
	Level  float64
	Offset float64 // the log of its own widening, beyond its class's
	Steps  []StepMisses
}

// StepMisses counts the actuals outside the published band at one step of the horizon.
type StepMisses struct{ Scores, Misses float64 }

// Coverage returns the share of actuals within the band of a level at a step, counted from 0.
func (a *Account) Coverage(level float64, step int) float64 {
	b := a.band(level)
	if b == nil || step >= len(b.Steps) {
		return math.NaN()
	}
	return 1 - ratio(b.Steps[step].Misses, b.Steps[step].Scores)
}

func (a *Account) band(level float64) *AccountBand {
	for i := range a.Bands {
		if a.Bands[i].Level == level {
			return &a.Bands[i]
		}
	}
	return nil
}

// admit makes room for the scores of a forecast.
func (a *Account) admit(horizon int, levels []float64) {
	a.Steps = append(a.Steps, make([]StepErrors, max(horizon-len(a.Steps), 0))...)
	for _, level := range levels {
		if a.band(level) == nil {
			a.Bands = append(a.Bands, AccountBand{Level: level})
		}
		b := a.band(level)
		b.Steps = append(b.Steps, make([]StepMisses, max(horizon-len(b.Steps), 0))...)
	}
}
