package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Rule is a simple way to forecast, which a model has to beat to be worth having.
type Rule struct {
	Kind   forecast.Kind
	Season int // the steps that seasonal naive repeats; 0 means the panel's season
}

// simpleRules returns the rules worth trying on a panel: seasonal naive at each
// season that the median series has gone round, naive, the moving average and smoothing.
func simpleRules(panel data.Panel) (rules []Rule) {
	length := medianLength(panel)
	for _, season := range seasonsOf(panel) {
		if rule := (Rule{forecast.SeasonalNaive, season}); season > 1 && season <= length && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return append(rules, Rule{Kind: forecast.Naive}, Rule{Kind: forecast.MovingAverage}, Rule{Kind: forecast.Smoothing})
}

// seasonsOf returns the panel's own season, then those of the calendar: the day, the
// week and the year. Under weekly steps the year is 52 weeks, so that weekdays match.
func seasonsOf(panel data.Panel) []int {
	const week = 7 * 24 * time.Hour
	natural, step := panel.Frequency.Season(), panel.Frequency.Duration()
	seasons := []int{panel.SeasonLength(), natural}
	if natural > 1 && step < week {
		perWeek := int(math.Round(float64(week) / float64(step)))
		seasons = append(seasons, perWeek, 52*perWeek)
	}
	return seasons
}

// Fit returns the rule as a predictor, with the horizon, levels, minimum, outputs and threads of like.
func (r Rule) Fit(ctx context.Context, like forecast.Model, train data.Panel) (*forecast.Predictor, error) {
	train.Season = cmp.Or(r.Season, train.Season)
	return forecast.Model{
		Kind: r.Kind, Horizon: like.Horizon, Levels: like.Levels, Minimum: like.Minimum, Maximum: like.Maximum,
		Cumulative: like.Cumulative, Outputs: like.Outputs, Threads: like.Threads,
	}.Fit(ctx, train)
}

// Describe returns the rule in everyday words, such as "repeating the last week".
func (r Rule) Describe(frequency data.Frequency) string {
	switch {
	case r.Kind == forecast.Naive || r.Kind == forecast.SeasonalNaive && r.Season == 1:
		return "repeating the last value"
	case r.Kind == forecast.SeasonalNaive && r.Season == 0:
		return "repeating the last season"
	case r.Kind == forecast.SeasonalNaive:
		return "repeating the last " + cmp.Or(PeriodName(frequency, r.Season), fmt.Sprint(r.Season, " steps"))
	case r.Kind == forecast.MovingAverage:
		return "a moving average"
	case r.Kind == forecast.Smoothing:
		return "exponential smoothing"
	}
	return string(r.Kind)
}

// PeriodName returns the everyday word for so many steps, such as "week", or "" if there is none.
func PeriodName(frequency data.Frequency, steps int) string {
	if frequency.String() == "B" && steps == 1 {
		return "business day"
	}
	hours := float64(steps) * frequency.Duration().Hours()
	for name, length := range map[string]float64{"hour": 1, "day": 24, "week": 168, "month": 730.5, "quarter": 2191.5, "year": 8766} {
		if math.Abs(hours/length-1) < 0.005 {
			return name
		}
	}
	return ""
}

type ruleFitter struct {
	rule Rule
	like forecast.Model
}

func (f ruleFitter) Fit(ctx context.Context, train data.Panel) (forecast.Forecaster, error) {
	return f.rule.Fit(ctx, f.like, train)
}

// setBaseline finds the best of the simple rules, and adds it to the models if they
// lack it. One that they have wins a tie. It returns the candidate that it added, if any.
func (p *Plan) setBaseline(ctx context.Context, r *Result) ([]Candidate, error) {
	var added []Candidate
	var best Rule
	least, plain := math.Inf(1), p.common
	plain.Outputs = forecast.Outputs{} // only the best is worth measuring
	for _, rule := range simpleRules(p.heads(p.Folds[len(p.Folds)-1])) {
		candidate, asked := Candidate{Model: forecast.Model{Kind: rule.Kind}}, rule
		if rule.Season == r.Season {
			asked.Season = 0 // where the values show the season, each fold must find its own
		} else if rule.Season > 0 {
			candidate.Name = fmt.Sprintf("%s (season %d)", rule.Kind, rule.Season)
		}
		listed := slices.IndexFunc(p.models, func(c Candidate) bool { return !c.external() && c.Model.Kind == rule.Kind && asked.Season == 0 })
		var e *Evaluation
		if listed >= 0 {
			e = r.Models[listed]
		} else {
			var err error
			if e, err = p.run(ctx, plainLabel(candidate), ruleFitter{asked, plain}); err != nil {
				return nil, err
			}
		}
		e.Rule = rule
		if loss := r.losses(r.Measure, e).Mean(); r.Baseline == nil || loss < least || loss == least && listed >= 0 {
			r.Baseline, least, best, added = e, loss, asked, nil
			if listed < 0 {
				added = []Candidate{candidate}
			}
		}
	}
	if outputs := p.common.Outputs; added != nil && (outputs.Joint || outputs.Totals() || outputs.Reaches != nil) {
		e, err := p.run(ctx, plainLabel(added[0]), ruleFitter{best, p.common})
		if err != nil {
			return nil, err
		}
		e.Rule, r.Baseline = r.Baseline.Rule, e
	}
	if added != nil {
		r.Models = append(r.Models, r.Baseline)
	}
	return added, nil
}
