package eval

import (
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Issued is a forecast of one series that was made in the past.
type Issued struct {
	ID     string
	Cutoff data.Time   // the last time that it could see
	Times  []data.Time // of the steps forecast
	Mean   []float64   // [time]; NaN where there is none
	// Intervals is optional. Only the backtest's own levels are scored.
	Intervals []forecast.Interval
}

// An incumbent is a candidate's issued forecasts, laid on the steps of the panel.
type incumbent struct {
	model     int
	forecasts map[cutPoint]forecast.Forecast
	cutoffs   []data.Time // distinct and rising
	lacking   int         // values that the folds would have scored
}

// A cutPoint is a series, by its position, after so many of its steps.
type cutPoint struct{ series, steps int }

// has reports whether the forecast from a cut holds a step of its series.
func (in *incumbent) has(at cutPoint, step int) bool {
	mean := in.forecasts[at].Mean
	return step-at.steps < len(mean) && known(mean[step-at.steps])
}

func (p *Plan) allIssued(series, steps, step int) bool {
	return !slices.ContainsFunc(p.incumbents, func(in *incumbent) bool { return !in.has(cutPoint{series, steps}, step) })
}

func (p *Plan) indexIssued() error {
	for model, c := range p.models {
		if c.Issued == nil {
			continue
		}
		in := &incumbent{model: model, forecasts: make(map[cutPoint]forecast.Forecast, len(c.Issued))}
		// Of several forecasts from within one step, the latest counts.
		for _, issued := range slices.SortedStableFunc(slices.Values(c.Issued), func(a, b Issued) int { return a.Cutoff.Compare(b.Cutoff) }) {
			series, ok := p.position[issued.ID]
			if !ok {
				continue
			}
			if err := issued.check(p.dated()); err != nil {
				return fmt.Errorf("%s: %w", plainLabel(c), err)
			}
			timeline := p.panel.Series[series].Timeline
			last, _ := timeline.Index(issued.Cutoff)
			in.forecasts[cutPoint{series, last + 1}] = issued.on(timeline.Shift(last+1), p.horizon)
			if n := len(in.cutoffs); n == 0 || in.cutoffs[n-1].Compare(issued.Cutoff) < 0 {
				in.cutoffs = append(in.cutoffs, issued.Cutoff)
			}
		}
		if len(in.forecasts) == 0 {
			return p.errNoSeries(c)
		}
		p.incumbents = append(p.incumbents, in)
	}
	return nil
}

func (p *Plan) errNoSeries(c Candidate) error {
	if len(c.Issued) == 0 || len(p.panel.Series) == 0 {
		return data.Invalidf("%s has no forecasts to score", plainLabel(c))
	}
	return data.Invalidf("%s forecasts none of the series: its ids look like %q, and the data's like %q; make unique_id match",
		plainLabel(c), c.Issued[0].ID, p.panel.Series[0].ID)
}

func (is Issued) check(dated bool) error {
	if _, ok := is.Cutoff.Calendar(); ok != dated {
		return data.Invalidf("the cutoff %s is not like the data's times; use dates in both, or step numbers in both", is.Cutoff)
	}
	uneven := func(band forecast.Interval) bool {
		return len(band.Lo) != len(is.Times) || len(band.Hi) != len(is.Times)
	}
	if len(is.Mean) != len(is.Times) || slices.ContainsFunc(is.Intervals, uneven) {
		return data.Invalidf("the forecast of %q from %s needs a mean and bounds for each of its times", is.ID, is.Cutoff)
	}
	return nil
}

// on returns the forecast at the first steps of a timeline, with NaN where it has none.
func (is Issued) on(timeline data.Timeline, horizon int) forecast.Forecast {
	f := forecast.Forecast{ID: is.ID, Timeline: timeline, Mean: unknown(horizon)}
	for _, band := range is.Intervals {
		f.Intervals = append(f.Intervals, forecast.Interval{Level: band.Level, Lo: unknown(horizon), Hi: unknown(horizon)})
	}
	for i, t := range is.Times {
		if step, onGrid := timeline.Index(t); onGrid && step >= 0 && step < horizon {
			f.Mean[step] = is.Mean[i]
			for k, band := range is.Intervals {
				f.Intervals[k].Lo[step], f.Intervals[k].Hi[step] = band.Lo[i], band.Hi[i]
			}
		}
	}
	return f
}

// preferIssuedCutoffs moves the folds to the incumbent's own latest cutoffs, if that
// gives more of them: a planner who forecasts on Mondays cannot be scored from Thursdays.
func (p *Plan) preferIssuedCutoffs(end data.Timeline, count int) {
	if len(p.incumbents) == 0 {
		return
	}
	var cutoffs []data.Time
	latest := -p.horizon // steps from the end
	for _, cutoff := range slices.Backward(p.incumbents[0].cutoffs) {
		if step, _ := end.Index(cutoff); step <= latest && len(cutoffs) < count {
			cutoffs, latest = append(cutoffs, end.At(step)), step-p.horizon
		}
	}
	if own := p.foldsAt(cutoffs); p.issuedIn(own) > p.issuedIn(p.Folds) {
		p.Folds = own
	}
}

// issuedIn counts the forecasts of the folds for which every incumbent has one too.
func (p *Plan) issuedIn(folds []Fold) (n int) {
	for _, fold := range folds {
		for series, served := range fold.trainingOf {
			lacks := func(in *incumbent) bool { return in.forecasts[cutPoint{series, fold.steps[series]}].Mean == nil }
			if served != unscored && !slices.ContainsFunc(p.incumbents, lacks) {
				n++
			}
		}
	}
	return n
}

// matchIssued counts what each incumbent lacks, and drops the series and the folds
// in which that leaves nothing to score.
func (p *Plan) matchIssued() error {
	if len(p.incumbents) == 0 {
		return nil
	}
	latest := p.Folds[len(p.Folds)-1].Latest
	for f := range p.Folds {
		fold := &p.Folds[f]
		for _, in := range p.incumbents {
			p.addIssuedSums(in, *fold)
		}
		for series, served := range fold.trainingOf {
			if served != unscored && !p.countLacking(cutPoint{series, fold.steps[series]}) {
				fold.trainingOf[series] = unscored
				fold.trainings[served].series--
				fold.Scored--
			}
		}
	}
	if p.Folds = slices.DeleteFunc(p.Folds, func(f Fold) bool { return f.Scored == 0 }); len(p.Folds) == 0 {
		in := slices.MaxFunc(p.incumbents, func(a, b *incumbent) int { return a.lacking - b.lacking })
		return data.Invalidf("%s has no forecast of the steps scored: its cutoffs run from %s to %s, and the backtest's last is %s; "+
			"its cutoff must be the last time that it saw, with a horizon of data after it, and its ds must be times of the data",
			plainLabel(p.models[in.model]), in.cutoffs[0], in.cutoffs[len(in.cutoffs)-1], latest)
	}
	return nil
}

// countLacking reports whether any known value after a cut has every incumbent's forecast.
func (p *Plan) countLacking(at cutPoint) (scorable bool) {
	values := p.panel.Series[at.series].Values
	for step := at.steps; step < min(at.steps+p.horizon, len(values)); step++ {
		if !known(values[step]) {
			continue
		}
		all := true
		for _, in := range p.incumbents {
			if !in.has(at, step) {
				in.lacking, all = in.lacking+1, false
			}
		}
		scorable = scorable || all
	}
	return scorable
}

// replay returns the incumbent's forecasts of the series that the other models forecast.
func (p *Plan) replay(in *incumbent) (*Evaluation, error) {
	e := p.newEvaluation()
	e.Issued, e.Lacking, e.incumbent = true, in.lacking, in
	for _, fit := range p.fitsOf(in.model) {
		past, err := p.past(fit)
		if err != nil {
			return nil, err
		}
		scored := slices.DeleteFunc(slices.Clone(past.Series), func(s data.Series) bool { return !p.scores(fit, s.ID) })
		outcome := p.newOutcome(fit, len(scored))
		for i, s := range scored {
			series := p.position[s.ID]
			at := cutPoint{series, p.Folds[fit.Fold].steps[series]}
			outcome.Forecasts[i] = p.besideTruth(fit.Fold, delayed(in.forecasts[at], at.steps-len(s.Values)))
		}
		e.gather(outcome)
	}
	return e, nil
}

// delayed returns a forecast of the same length that starts so many steps earlier, as
// the models' do for a series with no value at its cutoff.
func delayed(f forecast.Forecast, steps int) forecast.Forecast {
	if steps <= 0 {
		return f
	}
	shift := func(values []float64) []float64 {
		return append(unknown(min(steps, len(values))), values...)[:len(values)]
	}
	f.Timeline, f.Mean, f.Intervals = f.Timeline.Shift(-steps), shift(f.Mean), slices.Clone(f.Intervals)
	for k, band := range f.Intervals {
		f.Intervals[k].Lo, f.Intervals[k].Hi = shift(band.Lo), shift(band.Hi)
	}
	return f
}
