// Package reconcile forecasts sums of series, such as each store's and the whole company's, so
// that all levels add up.
//
// Each sum is forecast as a series of its own. Where that forecast and its members' disagree, the
// members move by a share of the gap, and every sum is then the sum of its members. [Predict] does
// it all; [New], [Hierarchy.Question] and [Hierarchy.Reconcile] are its steps.
package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/family"
)

// TotalID is the id of the sum of all series.
const TotalID = "total"

// A Hierarchy is a panel with its sums, which may be nested or crossed.
type Hierarchy struct {
	// Panel holds the series, all brought to the last cutoff, and then the sums. A sum has no
	// value where one of its series has a gap.
	Panel  data.Panel
	Series int // how many come before the sums
	Levels []Level
	// Ended lists the series that stopped long before the others. They are 0 from then on.
	Ended []string

	model    forecast.Model
	sums     []sum
	question data.Panel
	ended    map[int]bool
}

// A Level is the sums by some columns.
type Level struct {
	Name     string // such as "store/brand", or "total"
	From, To int    // the positions of its sums in the panel
}

type sum struct {
	members []int // positions in the panel
	// scale is what the sum was divided by to be forecast: a bound that the model puts on each
	// series holds for their mean, and not for their sum.
	scale float64
}

// New returns a panel's sums by the model's Outputs.Groups. Without any, its panel is the one given.
func New(panel data.Panel, model forecast.Model) (*Hierarchy, error) {
	h := &Hierarchy{Panel: panel, Series: len(panel.Series), model: model, question: panel, ended: map[int]bool{}}
	if len(model.Outputs.Groups) == 0 || h.Series == 0 {
		return h, nil
	}
	var err error
	if h.Panel, err = LineUp(panel, model.Horizon); err != nil {
		return nil, err
	}
	h.findEnded()
	ids, err := h.group()
	if err != nil {
		return nil, err
	}
	return h, h.addSums(ids)
}

// Predict is [forecast.Predictor.Predict], followed by the sums of the predictor's Outputs.Groups.
func Predict(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	h, err := New(panel, predictor.Model())
	if err != nil {
		return nil, err
	}
	return h.Predict(ctx, predictor, func(ctx context.Context, p *forecast.Predictor, question data.Panel) ([]forecast.Forecast, error) {
		return p.Predict(ctx, question)
	})
}

// Predict has predict, which may run elsewhere, answer the question, and reconciles its forecasts.
func (h *Hierarchy) Predict(ctx context.Context, predictor *forecast.Predictor,
	predict func(context.Context, *forecast.Predictor, data.Panel) ([]forecast.Forecast, error),
) ([]forecast.Forecast, error) {
	predictor, err := predictor.With(h.Prepare)
	if err != nil {
		return nil, err
	}
	forecasts, err := predict(ctx, predictor, h.question)
	if err != nil {
		return nil, err
	}
	return forecasts, h.Reconcile(ctx, forecasts)
}

// Question returns the panel to forecast. It is Panel, with small gaps in the sums filled in.
// The model is trained on the series alone.
func (h *Hierarchy) Question() data.Panel { return h.question }

// Members returns the positions of the series that the sum at a position adds up; nil for a series.
func (h *Hierarchy) Members(position int) []int {
	if position < h.Series {
		return nil
	}
	return h.sumAt(position).members
}

// Prepare has a model measure the past errors that [Hierarchy.Reconcile] learns from.
func (h *Hierarchy) Prepare(m *forecast.Model) { m.Outputs.Joint = m.Outputs.Joint || h.learns() }

func (h *Hierarchy) learns() bool {
	return len(h.sums) > 0 && h.model.JointIsCheap(len(h.Panel.Series))
}

// LineUp brings every series to the panel's last step, as [New] does first. One that ended long
// before is closed from then on, through the horizon.
func LineUp(panel data.Panel, horizon int) (data.Panel, error) {
	end := panel.End()
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		last, onGrid := s.Timeline.Index(end)
		if !onGrid {
			return panel, groupsError("series %q has no step at %s, where others end, so they cannot be added up; give them the same dates", s.ID, end)
		}
		if last < len(s.Values) {
			continue
		}
		if panel.IsStale(s, end) {
			closed := slices.Repeat([]bool{true}, last+1+horizon)
			clear(closed[:len(s.Values)])
			copy(closed[:len(s.Values)], s.Closed)
			s.Closed = closed
		}
		s.Values, s.Past, s.Future = padded(s.Values, last+1), paddedEach(s.Past, last+1), paddedEach(s.Future, last+1)
		panel.Series[i] = s
	}
	return panel, nil
}

// findEnded lists the series that have long had no value, and are closed from the cutoff through the horizon.
func (h *Hierarchy) findEnded() {
	for i, s := range h.Panel.Series {
		if from, to := len(s.Values)-1, len(s.Values)+h.model.Horizon; from >= 0 && to <= len(s.Closed) &&
			!slices.Contains(s.Closed[from:to], false) && h.Panel.IsStale(s, s.Cutoff()) {
			h.ended[i], h.Ended = true, append(h.Ended, s.ID)
		}
	}
}

func padded(values []float64, n int) []float64 {
	return slices.Concat(values, slices.Repeat([]float64{math.NaN()}, max(n-len(values), 0)))
}

func paddedEach(columns [][]float64, n int) (all [][]float64) {
	for _, values := range columns {
		all = append(all, padded(values, n))
	}
	return all
}

// group finds each level's sums, in the order in which the panel first has them, and returns their ids.
func (h *Hierarchy) group() (ids []string, err error) {
	taken, levels := make(map[string]bool, h.Series), map[string]bool{}
	for _, s := range h.Panel.Series {
		taken[s.ID] = true
	}
	for _, columns := range h.model.Outputs.Groups {
		level := Level{Name: cmp.Or(strings.Join(columns, "/"), TotalID), From: h.Series + len(ids)}
		same := fmt.Sprintf("%q", slices.Sorted(slices.Values(columns)))
		if levels[strings.ToLower(same)] {
			return nil, groupsError("the level %s is there twice; remove one", level.Name)
		}
		levels[strings.ToLower(same)] = true
		labels, err := h.labels(columns)
		if err != nil {
			return nil, err
		}
		place := map[string]int{}
		for i, id := range labels {
			if _, seen := place[id]; !seen {
				if taken[id] {
					return nil, groupsError("%q is the id of a series and of a sum; rename the series, or remove its rows if they are a sum already", id)
				}
				place[id], taken[id], ids, h.sums = len(ids), true, append(ids, id), append(h.sums, sum{})
			}
			h.sums[place[id]].members = append(h.sums[place[id]].members, i)
		}
		level.To = h.Series + len(ids)
		h.Levels = append(h.Levels, level)
	}
	return ids, nil
}

// labels returns the id of each series' sum by some columns.
func (h *Hierarchy) labels(columns []string) ([]string, error) {
	labels := slices.Repeat([]string{TotalID}, h.Series)
	for c, column := range columns {
		valueOf, ok := h.Panel.Label(column)
		if !ok {
			return nil, groupsError("%q is neither an id column nor a static one; add it to data.static", column)
		}
		for i, s := range h.Panel.Series {
			if label := column + "=" + valueOf(s); c == 0 {
				labels[i] = label
			} else {
				labels[i] += "/" + label
			}
		}
	}
	return labels, nil
}

func groupsError(format string, args ...any) error {
	return family.Require(false, "forecast.groups", format, args...)
}
