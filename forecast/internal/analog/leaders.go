package analog

import (
	"fmt"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/analog/lead"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/family"
)

// A leader is a series whose moves another follows so many steps later.
type leader struct {
	ID  string `json:"id"`
	Lag int    `json:"lag"`
}

// findLeaders compares the latest steps of all pairs of series in a small panel.
func findLeaders(panel []data.Series, seasons []int) map[string][]leader {
	const mostSteps = 2048
	if len(panel) < 2 || len(panel) > family.MostLedSeries {
		return nil
	}
	latest := slices.MaxFunc(panel, func(a, b data.Series) int { return a.Cutoff().Compare(b.Cutoff()) })
	steps := min(len(slices.MaxFunc(panel, func(a, b data.Series) int { return len(a.Values) - len(b.Values) }).Values), mostSteps)
	timeline, values := latest.Timeline.Shift(len(latest.Values)-steps), make([][]float64, len(panel))
	for i, s := range panel {
		values[i] = valuesOn(timeline, steps, s)
	}
	found := map[string][]leader{}
	for i, leads := range lead.Find(values, seasons) {
		for _, l := range leads {
			found[panel[i].ID] = append(found[panel[i].ID], leader{panel[l.Series].ID, l.Lag})
		}
	}
	return found
}

// valuesOn returns a series' values at the first steps of another timeline, and NaN where it has none.
func valuesOn(timeline data.Timeline, steps int, s data.Series) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, steps)
	if first, onGrid := s.Timeline.Index(timeline.At(0)); onGrid && first < len(s.Values) && -first < steps {
		copy(values[max(-first, 0):], s.Values[max(first, 0):])
	}
	return values
}

func (in *inputs) leaderIDs() (ids []string) {
	for _, leaders := range in.Leaders {
		for _, l := range leaders {
			ids = append(ids, l.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Leaders is as in [family.Led].
func (m *model) Leaders() []string { return m.Inputs.leaderIDs() }

// leadersOf returns those of a series' leaders that are present, with their values up to its cutoff.
// One whose values stopped a lag ago has nothing to tell.
func (r *reader) leadersOf(series data.Series) (present []leader, inputs [][]float64) {
	steps := len(series.Values)
	for _, l := range r.Leaders[series.ID] {
		i := slices.IndexFunc(r.related, func(s data.Series) bool { return s.ID == l.ID })
		if i < 0 {
			continue
		}
		values := valuesOn(series.Timeline, steps, r.related[i])
		if slices.ContainsFunc(values[steps-min(max(l.Lag, 0), steps):], func(y float64) bool { return !math.IsNaN(y) }) {
			present, inputs = append(present, l), append(inputs, covariate.Held(values, steps, 0))
		}
	}
	return present, inputs
}

// WithoutLeaders is as in [family.Led].
func (m *model) WithoutLeaders(panel data.Panel, series data.Series) (warnings []string) {
	r := reader{inputs: m.Inputs, related: panel.Related}
	present, _ := r.leadersOf(series)
	for _, l := range r.Leaders[series.ID] {
		if !slices.Contains(present, l) {
			warnings = append(warnings, fmt.Sprintf("forecast without its leader %q, whose latest values the data lacks", l.ID))
		}
	}
	return warnings
}

// led returns a history with the series' leaders as further past inputs. They serve only the leads
// that they reach. Further ahead a leader would itself have to be forecast, and the series' own past does that better.
func (r *reader) led(unled *example.History, series data.Series, regressors effect.Series, known int) *example.History {
	_, leaders := r.leadersOf(series)
	if leaders == nil || known == 0 {
		return unled
	}
	s, columns := unled.Series, slices.Clone(r.Columns)
	for _, values := range leaders {
		columns, regressors.Inputs = append(columns, effect.DescribeLeader(values[:known])), append(regressors.Inputs, values)
	}
	s.Effect, s.Unled = r.fit(series, columns, regressors, known), unled
	for column := len(r.Columns); column < len(columns); column++ {
		s.Reach = max(s.Reach, s.Effect.Reach(column))
	}
	if s.Reach == 0 {
		return unled
	}
	return example.NewHistory(s, known)
}
