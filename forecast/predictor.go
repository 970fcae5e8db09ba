package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
)

// A Predictor is a fitted [Model]. It never changes, and is safe for concurrent use.
type Predictor struct {
	model     Model // with every default filled in
	frequency data.Frequency
	season    int
	groups    groups

	layout      *window.Layout          // of a forecaster
	ranges      map[string]window.Range // of an autoencoder's training series
	networks    []*nn.Network
	curves      [][]float64
	calibration calibration
}

// Model returns the predictor's model, with its defaults filled in.
func (p *Predictor) Model() Model { return p.model.withDefaults() }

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

// With returns the same predictor under other settings. Only those that act when predicting
// may change: Levels, Minimum, Passes, Seed, Input, Threads, Progress, and Horizon, which a
// network can only shorten. Changes to any other are ignored.
func (p *Predictor) With(change func(*Model)) (*Predictor, error) {
	asked := p.Model()
	change(&asked)
	q := *p
	m := &q.model
	m.Levels, m.Minimum, m.Passes, m.Seed, m.Input = asked.Levels, asked.Minimum, asked.Passes, asked.Seed, asked.Input
	m.Threads, m.Progress, m.Horizon = asked.Threads, asked.Progress, cmp.Or(asked.Horizon, m.Horizon)
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if p.layout != nil && m.Horizon > p.layout.Horizon {
		problem := fmt.Sprintf("the model was trained for %d steps; train again for %d", p.layout.Horizon, m.Horizon)
		return nil, &SettingError{"forecast.horizon", problem}
	}
	*m = m.withDefaults()
	return &q, nil
}

// Predict forecasts the steps that follow the end of each series, seen in training or not.
// A series' forecast does not depend on the others in the panel.
func (p *Predictor) Predict(ctx context.Context, past data.Panel) ([]Forecast, error) {
	if err := p.checkPanel(past); err != nil {
		return nil, err
	}
	past = p.recent(past)
	run := prediction{Predictor: p, panel: past, calibrated: p.stretch(), textbook: gaussianStretch(p.model.Levels)}
	if len(p.networks) > 0 {
		var err error
		if run.reader, err = p.layout.Reader(past); err != nil {
			return nil, err
		}
	}
	forecasts, progress := make([]Forecast, len(past.Series)), newMeter(p.model.Progress, len(past.Series))
	for start, size := 0, p.batchSize(); start < len(forecasts); start += size {
		end := min(start+size, len(forecasts))
		if err := run.fill(ctx, past.Series[start:end], forecasts[start:end]); err != nil {
			return nil, err
		}
		progress.add(end - start)
	}
	return forecasts, nil
}

// batchSize is the number of windows whose moments are held at once.
func (p *Predictor) batchSize() int {
	const values, least, most = 1 << 20, 16, 2048
	return min(max(values/(p.steps()*max(len(p.networks), 1)), least), most)
}

func (p *Predictor) checkPanel(panel data.Panel) error {
	if err := p.model.CheckFuture(panel); err != nil {
		return err
	}
	if !p.frequency.SameStep(panel.Frequency) {
		return data.Invalidf("the model was trained on data that is %s, but this is %s; train a model on it",
			p.frequency.Describe(), panel.Frequency.Describe())
	}
	return nil
}

// CheckFuture reports, without training, why the model could not forecast the panel: it is
// an autoencoder, or a series lacks a future covariate within the horizon.
func (m Model) CheckFuture(panel data.Panel) error {
	if m.Task == TaskReconstruct {
		return &SettingError{"model.task", "an autoencoder does not forecast; use it to evaluate or detect, or remove this setting"}
	}
	if !m.Kind.Network() {
		return nil
	}
	for _, s := range panel.Series {
		for column, covariate := range panel.Future {
			for step := len(s.Values); step < len(s.Values)+m.Horizon; step++ {
				if step >= len(s.Future[column]) || math.IsNaN(s.Future[column][step]) {
					return data.Invalidf("series %q has no value of the future covariate %q at %s; "+
						"add it in a row with an empty target, or in data.future_path",
						s.ID, covariate.Name, s.Timeline.At(step))
				}
			}
		}
	}
	return nil
}

// A prediction is one call of Predict.
type prediction struct {
	*Predictor
	panel                data.Panel
	reader               *window.Reader
	calibrated, textbook stretcher
}

func (run prediction) fill(ctx context.Context, series []data.Series, forecasts []Forecast) error {
	m := run.model
	all, cuts := make([]traits, len(series)), make([]cut, len(series))
	err := parallel.Each(ctx, len(series), m.Threads, func(i int) error {
		s := series[i]
		all[i], forecasts[i] = traitsOf(s.Values, run.season), newForecast(s, m.Horizon, m.Levels)
		if run.reader != nil && all[i].learnable() && !run.intermittent(s, all[i]) {
			prepared, err := run.reader.Prepare(ctx, s, window.Treatment{Known: len(s.Values), Counts: m.counts(all[i])})
			if err != nil {
				return err
			}
			cuts[i] = cut{prepared, len(s.Values), hashID(s.ID)}
		}
		return m.checkLikelihood(s, all[i])
	})
	if err != nil {
		return err
	}
	var learned []Forecast
	for i, c := range cuts {
		if c.subject != nil {
			learned = append(learned, forecasts[i])
		}
	}
	if len(learned) > 0 {
		ready := slices.DeleteFunc(slices.Clone(cuts), func(c cut) bool { return c.subject == nil })
		if err := run.fillFromNetworks(ctx, ready, learned); err != nil {
			return err
		}
	}
	return parallel.Each(ctx, len(series), m.Threads, func(i int) error {
		return run.finish(&forecasts[i], series[i], all[i], cuts[i].subject != nil)
	})
}

// finish names a forecast's method and sets its bounds, falling back where the networks gave nothing.
func (run prediction) finish(f *Forecast, s data.Series, t traits, learned bool) error {
	f.Minimum, f.paths.seed = run.model.minimum(t), mix(*run.model.Seed, hashID(s.ID))
	if learned && f.finite() {
		f.Method, f.Counts = string(run.model.Kind), run.model.counts(t)
		own, other := run.calibration.Gaussian, run.calibration.Counts
		if f.Counts {
			f.Spread, own, other = run.calibration.Spread, other, own
		}
		// A sort of series that training never met borrows the other's correlation, but not its reach.
		f.paths.lag, f.paths.errors = 1, cmp.Or(own, other)
		f.paths.calibrated = run.model.Calibration == Conformal && own != nil
		f.setBounds(run.calibrated)
		return nil
	}
	clear(f.VarDropout)
	clear(f.VarMembers)
	f.whole = run.model.counts(t)
	if err := run.fillSimple(f, run.panel, s, t); err != nil {
		return err
	}
	if !f.finite() {
		return data.Invalidf("series %q has values too large to square; divide them by a power of ten", s.ID)
	}
	f.setBounds(run.textbook)
	return nil
}
