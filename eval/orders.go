package eval

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
	"github.com/plume-forecast/plume/forecast"
)

// OutputScores judge the totals, quantiles and probabilities of one level of a hierarchy. Without
// totals, they are of single steps.
type OutputScores struct {
	Level string
	// Scores has no scaled metrics. A total is scored only if all its steps are known. Of a model
	// without a distribution, such as an incumbent, whatever needs one is NaN.
	Scores    Scores
	Quantiles []QuantileScore
	// Chance is the mean probability given to exceeding or reaching the threshold, Exceeded how often that
	// happened, and Brier the mean squared difference. All are NaN without a threshold.
	Chance, Exceeded, Brier float64
}

// A QuantileScore says how the forecasts of one quantile fared.
type QuantileScore struct {
	P       float64
	Met     float64 // the share of outcomes at or below it: the service level, had it been ordered
	Pinball float64
}

// ActualSum returns the sum of so many of a series' values, from the step at a time on. It is NaN
// unless every open step has a value.
func ActualSum(s data.Series, from data.Time, steps int) (sum float64) {
	first, _ := s.Timeline.Index(from)
	for step := first; step < first+steps; step++ {
		switch {
		case step < 0 || s.IsClosed(step):
		case step >= len(s.Values):
			return math.NaN()
		default:
			sum += s.Values[step]
		}
	}
	return sum
}

func (p *Plan) totalSteps(position int) int {
	return cmp.Or(p.table.Totals[p.panel.Series[position].ID], p.table.Total)
}

// actualTotal returns what the total of the series or the sum at a position came to.
func (p *Plan) actualTotal(position int, from data.Time) (total float64) {
	members := p.hierarchy.Members(position)
	if members == nil {
		return ActualSum(p.panel.Series[position], from, p.totalSteps(position))
	}
	for _, member := range members {
		total += p.actualTotal(member, from)
	}
	return total
}

// asShown returns a model's total beside the true one, if the table has totals. As with steps, one
// that an incumbent lacks is scored for no model.
func (p *Plan) asShown(e *Evaluation, f FoldForecast) (_ FoldForecast, err error) {
	if !p.table.Summed() {
		return f, nil
	}
	from, distributed := f.Timeline.At(0), f.hasDistribution()
	lacks := func(in *incumbent) bool { return !known(p.issuedTotal(in, f.Series, from)) }
	f.Actual = unknown(1)
	if start, _ := p.panel.Series[f.Series].Timeline.Index(from); start >= p.Folds[f.Fold].steps[f.Series] && !slices.ContainsFunc(p.incumbents, lacks) {
		f.Actual[0] = p.actualTotal(f.Series, from)
	}
	switch {
	case distributed:
		f.Forecast, err = p.table.Rows(f.Forecast)
	case e.incumbent != nil:
		f.Forecast = pointForecast(p.issuedTotal(e.incumbent, f.Series, from), f.Intervals)
	default:
		f.Forecast = pointForecast(floats.Sum(f.Mean[:p.totalSteps(f.Series)]), f.Intervals)
	}
	return f, err
}

// pointForecast returns one step whose bands are unknown, since those of steps do not add up to a total's.
func pointForecast(mean float64, like []forecast.Interval) forecast.Forecast {
	f := forecast.Forecast{Mean: []float64{mean}}
	for _, band := range like {
		f.Intervals = append(f.Intervals, forecast.Interval{Level: band.Level, Lo: unknown(1), Hi: unknown(1)})
	}
	return f
}

// An outputTally holds the sums behind some [OutputScores].
type outputTally struct {
	level                   string
	all                     tally
	met, pinball            []average
	chance, exceeded, brier average
}

func (t *outputTally) add(table forecast.Table, f *FoldForecast, step int, point tally) {
	y := f.Actual[step]
	point.set(f, step, Scale{}, seriesWeights{}, new(PIT))
	t.all.add(point)
	if !f.hasDistribution() {
		return
	}
	cells := table.Tails(f.Forecast, step)
	for i, p := range table.Quantiles {
		t.met[i].add(indicator.Of(y <= cells[i]))
		t.pinball[i].add(max(p*(y-cells[i]), (p-1)*(y-cells[i])))
	}
	if table.Above != nil {
		t.addEvent(cells[len(cells)-1], indicator.Of(y > *table.Above))
	}
}

func (t *outputTally) addEvent(chance, happened float64) {
	t.chance.add(chance)
	t.exceeded.add(happened)
	t.brier.add((chance - happened) * (chance - happened))
}

// ActualReach returns 1 if a series got to a value within its next steps, from the side that it was
// on before them, and else 0. It is NaN while the last of them, or the side, is unknown.
func ActualReach(before, next []float64, value float64) float64 {
	last := len(before) - 1
	for last >= 0 && !known(before[last]) {
		last--
	}
	if last < 0 || !known(next[len(next)-1]) {
		return math.NaN()
	}
	side := float64(cmp.Compare(value, before[last]))
	return indicator.Of(slices.ContainsFunc(next, func(y float64) bool { return side*(y-value) >= 0 }))
}

// addReach scores a forecast's probability of reaching the table's value.
func (p *Plan) addReach(t *outputTally, f FoldForecast) {
	if p.table.Reaches == nil || !f.hasDistribution() {
		return
	}
	s := p.panel.Series[f.Series]
	start, _ := s.Timeline.Index(f.Timeline.At(0))
	if happened := ActualReach(s.Values[:min(max(start, 0), len(s.Values))], f.Actual, *p.table.Reaches); known(happened) {
		t.addEvent(p.table.Reach(f.Forecast)[0], happened)
	}
}

// scoreOutputs scores a model's forecasts, if the table shows more than their bands.
func (p *Plan) scoreOutputs(e *Evaluation, levels []float64) (scores []OutputScores, err error) {
	if !p.table.Summed() && p.table.TailColumns() == nil && p.table.Reaches == nil {
		return nil, nil
	}
	var tallies []*outputTally
	point, quantiles := newTally(len(levels)), len(p.table.Quantiles)
	for series, forecasts := range e.Forecasts {
		if level := LevelOf(p.hierarchy, series); len(tallies) == 0 || tallies[len(tallies)-1].level != level {
			tallies = append(tallies, &outputTally{level: level, all: newTally(len(levels)), met: make([]average, quantiles), pinball: make([]average, quantiles)})
		}
		for _, f := range forecasts {
			if f, err = p.asShown(e, f); err != nil {
				return nil, err
			}
			p.addReach(tallies[len(tallies)-1], f)
			for step, y := range f.Actual {
				if known(y) {
					tallies[len(tallies)-1].add(p.table, &f, step, point)
				}
			}
		}
	}
	for _, t := range slices.DeleteFunc(tallies, func(t *outputTally) bool { return t.all[sumPoints] == 0 }) {
		t.all[sumTotalMiss] = math.NaN()
		s := OutputScores{Level: t.level, Scores: t.all.scores(levels), Chance: t.chance.mean(), Exceeded: t.exceeded.mean(), Brier: t.brier.mean()}
		for i, p := range p.table.Quantiles {
			s.Quantiles = append(s.Quantiles, QuantileScore{p, t.met[i].mean(), t.pinball[i].mean()})
		}
		scores = append(scores, s)
	}
	return scores, nil
}
