package covariate

import (
	"math"
	"slices"
	"sync"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// Limits are what the future covariates did in a panel's history, by which a plan is judged.
type Limits struct {
	Future  []Input         `json:"future"`
	Columns []effect.Column `json:"columns"`
	Largest effect.Size     `json:"largest"`
	Series  int             `json:"series"`
}

// LimitsOf takes a sample of a panel now, and measures it when first asked, since most plans need no judging.
func LimitsOf(panel data.Panel) func() *Limits {
	const mostValues, mostSteps = 1 << 16, 10_000
	l := &Limits{Future: Future.Inputs(panel), Series: len(panel.Series)}
	sources, _ := Future.Sources(l.Future, panel) // they are the panel's own
	var sample []effect.Series
	for _, series := range Sample(panel.Series, mostValues) {
		s := regression(sources, panel, series, 0)
		first := max(len(s.Values)-mostSteps, 0)
		s.Values = slices.Clone(s.Values[first:])
		for i, x := range s.Inputs {
			s.Inputs[i] = x[first:]
		}
		sample = append(sample, s)
	}
	return sync.OnceValue(func() *Limits {
		l.Columns = effect.DescribeAll(sample, make([]bool, l.width()))
		if len(sample) > 1 {
			effect.Latest.Share(l.Columns, sample)
		}
		for _, s := range sample {
			l.Largest = l.Largest.Max(effect.Latest.Fit(l.Columns, s, len(s.Values)).Largest())
		}
		return l
	})
}

// Sample returns an even spread of the series that have values, with about so many in all.
func Sample(series []data.Series, values int) []data.Series {
	series = slices.DeleteFunc(slices.Clone(series), func(s data.Series) bool { return len(s.Values) == 0 })
	total := 0
	for _, s := range series {
		total += len(s.Values)
	}
	return arith.EvenlySpaced(series, max(int(float64(len(series))*float64(values)/float64(max(total, 1))), 1))
}

func (l *Limits) width() (columns int) {
	for _, input := range l.Future {
		columns += input.Width()
	}
	return columns
}

// Sound reports whether limits from a file are such as training could have given.
func (l *Limits) Sound() bool {
	return len(l.Columns) == l.width() && !slices.ContainsFunc(l.Columns, func(c effect.Column) bool { return c.Past || !c.Sound() })
}

func regression(sources []Source, panel data.Panel, series data.Series, ahead int) effect.Series {
	s := effect.Series{Values: series.Values, Inputs: Columns(sources, series, len(series.Values)+ahead)}
	season := max(panel.Season, panel.Frequency.Season())
	for _, lag := range []int{season, panel.Frequency.StepsPerWeek()} {
		if lag > 1 && (s.Seasons == nil || lag > season) {
			s.Seasons = append(s.Seasons, lag)
		}
	}
	return s
}

// Judge finds the first open step ahead at which a series' plan, if its effect went on unchecked,
// would move it over three times as far as covariates moved any series. It names the covariate to blame.
func (l *Limits) Judge(panel data.Panel, series data.Series, horizon int) (step int, name string, far bool) {
	const times, harmless = 3, 0.25 // the second is a share of the level
	sources, err := Future.Sources(l.Future, panel)
	if err != nil { // the model says so
		return 0, "", false
	}
	s, known, largest := regression(sources, panel, series, horizon), len(series.Values), l.Largest
	var unchecked func(step int) (effect.Size, int)
	if arith.Observed(series.Values) == 0 {
		unchecked = effect.UncheckedShared(l.Columns, s.Inputs)
	} else {
		s.Among = l.Series // or one chance effect in thousands would refuse the whole file
		e := effect.Latest.Fit(l.Columns, s, known)
		unchecked, largest = e.Unchecked, largest.Max(e.Largest())
	}
	for step = known; step < known+horizon; step++ {
		size, column := unchecked(step)
		if series.IsClosed(step) || !size.Exceeds(times, largest) || max(size.Rise, size.Fall) < harmless {
			continue
		}
		for _, source := range sources {
			if column -= source.Width(); column < 0 && source.Categories == nil {
				return step, source.Name, true
			} else if column < 0 {
				break
			}
		}
	}
	return 0, "", false
}

// Range returns the least and the greatest of some values. Without any, the first is above the second.
func Range(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if math.Abs(value) <= math.MaxFloat64 {
			low, high = min(low, value), max(high, value)
		}
	}
	return low, high
}
