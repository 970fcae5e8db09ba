package monitor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// panelOf returns series of a frequency that start on a Monday.
func panelOf(frequency string, series, steps int, value func(series, step int) float64) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency(frequency))}
	for i := range series {
		s := data.Series{ID: fmt.Sprint("s", i), Timeline: must(data.NewTimeline(data.Date(2024, 1, 1), panel.Frequency))}
		for step := range steps {
			s.Values = append(s.Values, value(i, step))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

func noise(series, step int) float64 {
	return rand.New(rand.NewPCG(uint64(series), uint64(step))).NormFloat64()
}

// A service publishes a model's forecasts of each panel that it is given.
type service struct {
	Ledger
	model forecast.Model
	known data.Panel
	runs  int
}

func (s *service) night(t *testing.T, panel data.Panel) (Outcome, *Issued) {
	outcome := must(s.Score(t.Context(), s.known, panel))
	issued := NewIssued(panel, panel.SeasonLength(), must(must(s.model.Fit(t.Context(), panel)).Predict(t.Context(), panel)))
	s.known, s.runs = panel, s.runs+1
	s.Widen(issued)
	s.Record(s.runs, issued, issued)
	return outcome, issued
}

func TestLiveScoresAreTheBacktests(t *testing.T) {
	value := func(series, step int) float64 { return 100 + float64(series+1)*(5*float64(step%7)+noise(series, step)) }
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 5}}
	s.night(t, panelOf("D", 3, 200, value))
	got, _ := s.night(t, panelOf("D", 3, 205, value))
	want := must(eval.Backtest{Folds: 1, Models: []eval.Candidate{{Model: s.model}}}.Run(t.Context(), s.known)).Models[0]
	if live := got.Tally; math.Abs(live.MASE()-want.Overall.MASE) > 1e-12 || math.Abs(live.Band(80).Coverage()-want.Overall.Bands[0].Coverage) > 1e-12 {
		t.Errorf("got %+v with MASE %v, want %+v", live, live.MASE(), want.Overall)
	}
	if live := ErrorsOf(s.Nights); math.Abs(100*live.WAPE()-want.Overall.WAPE) > 1e-9 || math.Abs(100*live.Bias()-want.Overall.Bias) > 1e-9 {
		t.Errorf("got %+v, want %+v", live, want.Overall)
	}
}

func TestBandsWidenWithoutLimitButStayAboveTheMinimum(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Polynomial, Degree: new(0), Beta: 1, Horizon: 2, Minimum: new(-1500.0)}}
	var issued *Issued
	for steps := 30; steps <= 70; steps++ {
		_, issued = s.night(t, panelOf("D", 4, steps, func(series, step int) float64 { return max(1000*noise(series, step), -1500) }))
	}
	lowest := slices.Min(issued.Published()[0].Intervals[1].Lo)
	if issued.Widening()[1] < 300 || lowest < -1500 {
		t.Errorf("widening %v, lowest bound %v", issued.Widening(), lowest)
	}
}

func TestForecastsAreMatchedByTimeWhenTheCalendarChanges(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 7}}
	s.night(t, panelOf("D", 1, 17, func(_, day int) float64 { return float64(day) })) // up to a Wednesday
	weekdays := panelOf("B", 1, 17, func(_, step int) float64 { return float64(step/5*7 + step%5) })
	outcome, _ := s.night(t, weekdays)
	var errors []float64
	for _, step := range s.Account("s0").Steps {
		errors = append(errors, step.Error)
	}
	if outcome.Arrived != 4 || outcome.Revised > 0 || !slices.Equal(errors, []float64{1, 2, 0, 0, 5, 6, 0}) {
		t.Errorf("%+v, with errors %v", outcome, errors)
	}
}

func TestTheGatesFactorsKnowNothingOfTheHeldSteps(t *testing.T) {
	s := service{model: forecast.Model{Kind: forecast.Naive, Horizon: 3}}
	issued := map[int]*Issued{}
	for steps := 30; steps <= 40; steps++ {
		_, issued[steps] = s.night(t, panelOf("D", 4, steps, func(series, step int) float64 { return float64(1+step/30*9) * noise(series, step) }))
	}
	factors, then := must(s.FactorsAt(t.Context(), s.known.Series[0].Timeline.Shift(35), 3, []float64{80, 95})), issued[35]
	if got, want := factors("s2", 1)[1], then.Factors[Measured][1][1]*then.Series[2].Factors[1]; got != want || got < 1.2 || factors("new", 1)[1] != 1 {
		t.Errorf("got %v, want %v", got, want)
	}
}
