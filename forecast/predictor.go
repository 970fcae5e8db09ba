package forecast

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/newitem"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// A Predictor is a fitted [Model]. It never changes, and is safe for concurrent use.
type Predictor struct {
	model     Model // with every default filled in
	frequency data.Frequency
	season    int
	extent    extent

	family string // a key of families
	fitted family.Fitted
	groups newitem.Groups
	ranges Ranges
	curves [][]float64

	format1 bool // it was first saved in that format
}

// Model returns a copy of the predictor's model, with its defaults filled in.
func (p *Predictor) Model() Model { return p.model.clone() }

func (p *Predictor) settings() family.Settings {
	const manySteps = 1 << 14
	s := p.model.settings(p.season)
	s.LargePanel = p.extent.Series*p.model.Horizon > manySteps
	s.Format1, s.Siblings = p.format1, p.groups.Siblings
	return s
}

// Season returns the steps in the season that the predictor was fitted with.
func (p *Predictor) Season() int { return p.season }

// Frequency returns that of the data that the predictor was fitted to.
func (p *Predictor) Frequency() data.Frequency { return p.frequency }

// Curves returns each member's training loss, as up to 100 means over equal stretches of its steps.
func (p *Predictor) Curves() [][]float64 {
	curves := make([][]float64, len(p.curves))
	for i, curve := range p.curves {
		curves[i] = slices.Clone(curve)
	}
	return curves
}

// Notes returns what a user should know about the predictor's forecasts, as sentences.
func (p *Predictor) Notes() []string { return p.fitted.Notes(p.settings()) }

// changeable names the fields of a Model that act when predicting.
var changeable = []string{"Horizon", "Levels", "Minimum", "Maximum", "Cumulative", "Extrapolate", "Explain", "Passes", "Seed", "Outputs", "Input", "Threads", "Progress"}

// With returns the same predictor under other settings. Only those that act when predicting
// may change: Levels, Minimum, Maximum, Cumulative, Extrapolate, Explain, Passes, Seed, Outputs, Input, Threads,
// Progress, and Horizon, which a network may only shorten. A change to any other is an error; one set to zero stays as it was.
func (p *Predictor) With(change func(*Model)) (*Predictor, error) {
	asked, q := p.Model(), *p
	change(&asked)
	asked.Horizon = cmp.Or(asked.Horizon, p.model.Horizon)
	kept := reflect.ValueOf(&q.model).Elem()
	for field, value := range reflect.ValueOf(asked).Fields() {
		switch own := kept.FieldByIndex(field.Index); {
		case slices.Contains(changeable, field.Name):
			own.Set(value)
		case field.IsExported() && !value.IsZero() && !reflect.DeepEqual(value.Interface(), own.Interface()):
			return nil, data.Invalidf("Model.%s was fixed by training; fit another model to change it", field.Name)
		}
	}
	if err := q.model.Validate(); err != nil {
		return nil, err
	}
	q.model = q.model.withDefaults()
	if err := q.checkHorizon(); err != nil {
		return nil, err
	}
	return &q, nil
}

func (p *Predictor) checkHorizon() error {
	most := p.fitted.Horizon()
	return family.Require(most == 0 || p.model.Horizon <= most, "forecast.horizon",
		"the model was trained for %d steps; train again for %d", most, p.model.Horizon)
}

// Predict forecasts the steps that follow the end of each series, seen in training or not.
// A series' forecast depends on no other in the panel but its [Predictor.Leaders]. It keeps to the weekly schedule,
// or the lack of one, that the predictor was fitted on.
func (p *Predictor) Predict(ctx context.Context, past data.Panel) ([]Forecast, error) {
	if err := p.model.CheckMemory(len(past.Series)); err != nil {
		return nil, err
	}
	forecasts := make([]Forecast, 0, len(past.Series))
	for f, err := range p.Stream(ctx, past) {
		if err != nil {
			return nil, err
		}
		forecasts = append(forecasts, f)
	}
	return forecasts, nil
}

// Stream gives what [Predictor.Predict] would, as it is made, and holds only a batch of
// forecasts at a time. An error ends it.
func (p *Predictor) Stream(ctx context.Context, past data.Panel) iter.Seq2[Forecast, error] {
	return func(yield func(Forecast, error) bool) {
		leaders, past := p.leadersIn(past), past.On(p.frequency)
		past.Related = leaders
		if err := p.checkPanel(past); err != nil {
			yield(Forecast{}, err)
			return
		}
		batch, progress := past, newMeter(p.model.Progress, len(past.Series))
		for batch.Series = range slices.Chunk(past.Series, ensemble.BatchSize(p.model.Horizon, max(len(p.curves), len(p.model.Levels)))) {
			forecasts, err := p.predictFilled(ctx, batch)
			if err != nil {
				yield(Forecast{}, err)
				return
			}
			progress.add(len(forecasts))
			for _, f := range forecasts {
				if !yield(f, nil) {
					return
				}
			}
		}
	}
}

// predictSteps has the family forecast the values of a batch as they are. Joint measures their past errors too.
func (p *Predictor) predictSteps(ctx context.Context, s family.Settings, batch data.Panel, joint bool) ([]Forecast, error) {
	if len(batch.Series) == 0 {
		return nil, nil
	}
	predictions := make([]predictive.Prediction, len(batch.Series))
	err := parallel.Each(ctx, len(predictions), s.Threads, func(i int) error {
		predictions[i] = s.NewPrediction(batch.Series[i])
		return nil
	})
	if err == nil {
		err = p.fitted.Predict(ctx, s, batch, predictions)
	}
	if err != nil {
		return nil, err
	}
	if joint {
		if err := p.replay(ctx, s, batch, predictions); err != nil {
			return nil, err
		}
	}
	forecasts := make([]Forecast, len(predictions))
	return forecasts, parallel.Share(ctx, len(forecasts), s.Threads, func(ctx context.Context, i, threads int) (err error) {
		f, own := &forecasts[i], s
		if *f, err = p.finish(s, batch, batch.Series[i], predictions[i]); err == nil && p.model.Explain {
			own.Threads = threads
			f.Explanation, err = p.explain(ctx, own, batch, batch.Series[i], f.Mean)
		}
		return err
	})
}

// finish makes a family's prediction for a series of the batch its forecast.
func (p *Predictor) finish(s family.Settings, batch data.Panel, series data.Series, prediction predictive.Prediction) (f Forecast, err error) {
	if prediction.Method == "" {
		if err := p.groups.Fill(&prediction, s, batch, series); err != nil {
			return f, err
		}
	}
	prediction.Dormant = support.Dormant(series.Values)
	p.ranges.widen(prediction, s.Guesses[series.ID], batch, series)
	if prediction.Seed = random.Mix(s.Seed, random.OfID(series.ID)); prediction.Finite() {
		f = settle(series, prediction, s.Levels)
	}
	if !prediction.Finite() {
		return f, p.overflow(series)
	}
	if p.groups.Unlike(batch, series) {
		f.Warnings = append(f.Warnings, unlikeWarning)
	}
	if p.model.Kind.Network() {
		f.warnOfHolidays(s.Holidays)
	}
	return f, nil
}

// overflow says why a series' forecast is not finite. A network computes in float32.
func (p *Predictor) overflow(series data.Series) error {
	inputs := slices.Concat(series.Values, series.Static, slices.Concat(series.Past...), slices.Concat(series.Future...))
	if p.model.Kind.Network() && !slices.ContainsFunc(inputs, func(x float64) bool { return x*x > math.MaxFloat32 }) {
		return fmt.Errorf("%w: the forecast of series %q is not finite; try a train.learning_rate below %v", ErrDiverged, series.ID, p.model.LearningRate)
	}
	return data.Invalidf("series %q has values too large to square; divide them by a power of ten", series.ID)
}
