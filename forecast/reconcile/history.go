package reconcile

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

const (
	// A sum's gaps are filled while the series that lack a value are at most this share of its size.
	mostFilled = 0.2
	// levelSteps is about how many of a series' last values make its level.
	levelSteps = 14
)

// addSums appends the sums to the panel and to the question.
func (h *Hierarchy) addSums(ids []string) error {
	series := h.Panel.Series
	h.Panel.Series = slices.Concat(series, make([]data.Series, len(ids)))
	h.question.Series = slices.Clone(h.Panel.Series)
	return parallel.Each(context.Background(), len(ids), h.model.Threads, func(i int) error {
		s := &h.sums[i]
		if s.scale = 1; h.bounded() {
			s.scale = float64(len(s.members))
		}
		longest := slices.MaxFunc(s.members, func(a, b int) int { return len(series[a].Values) - len(series[b].Values) })
		own := data.Series{ID: ids[i], Timeline: series[longest].Timeline}
		t := newTally(len(series[longest].Values))
		sizes := make([]float64, len(s.members))
		for m, member := range s.members {
			sizes[m] = t.add(series[member], h.held(member), h.ended[member])
		}
		own.Values = t.known()
		h.addCovariates(&own, s.members, sizes)
		h.Panel.Series[h.Series+i] = own
		own.Values = t.filled()
		floats.Scale(1/s.scale, own.Values)
		h.question.Series[h.Series+i] = own
		return nil
	})
}

func (h *Hierarchy) bounded() bool {
	binds := func(bound *float64) bool { return bound != nil && *bound != 0 && !math.IsInf(*bound, 0) }
	return binds(h.model.Minimum) || binds(h.model.Maximum)
}

// held returns a series' values within the model's bounds. Its forecast is of those, so its sums' must be too.
func (h *Hierarchy) held(position int) []float64 {
	return support.Held(h.Panel.Series[position].Values, h.model.Minimum, h.model.Maximum)
}

// A tally adds up series that end together. Its slices are indexed by step.
type tally struct {
	actual         []float64 // of the values as they were
	sum, guess     []float64 // of the held values, and of the levels of the series that lack one
	size, lacking  []float64 // the absolute levels of all series, and of those
	seen, unknown  []bool    // some series has a value; some series has a gap
	someFractional bool
}

func newTally(steps int) *tally {
	column := func() []float64 { return make([]float64, steps) }
	return &tally{
		actual: column(), sum: column(), guess: column(), size: column(), lacking: column(),
		seen: make([]bool, steps), unknown: make([]bool, steps),
	}
}

// add counts a series, which is 0 before its first value, outside its hours, and once it has
// ended. It returns the series' mean absolute value. No guess rests on a later step.
func (t *tally) add(s data.Series, held []float64, ended bool) float64 {
	var level, size, count float64
	offset, values := len(t.sum)-len(s.Values), held
	if ended {
		values = values[:s.Observed()]
	}
	for step, y := range values {
		at := offset + step
		switch {
		case !math.IsNaN(y):
			count++
			t.actual[at] += s.Values[step]
			level, size = level+(y-level)/min(count, levelSteps), size+math.Abs(y)
			t.sum[at], t.seen[at], t.someFractional = t.sum[at]+y, true, t.someFractional || y != math.Trunc(y)
		case count == 0 || s.IsClosed(step) && !marked(s, step):
			continue
		default:
			t.guess[at], t.lacking[at], t.unknown[at] = t.guess[at]+level, t.lacking[at]+math.Abs(level), t.unknown[at] || !marked(s, step)
		}
		t.size[at] += math.Abs(level)
	}
	return size / max(count, 1)
}

// marked reports whether a step is closed, but not by the series' regular hours.
func marked(s data.Series, step int) bool { return step < len(s.Closed) && s.Closed[step] }

// known returns the sums that are certain. A series that was unavailable adds nothing.
func (t *tally) known() []float64 {
	values := slices.Clone(t.actual)
	for step := range values {
		if !t.seen[step] || t.unknown[step] {
			values[step] = math.NaN()
		}
	}
	return values
}

// filled returns the sums as they would have been with every series available and recorded.
func (t *tally) filled() []float64 {
	values := make([]float64, len(t.sum))
	for step, guess := range t.guess {
		if !t.someFractional {
			guess = math.Round(guess)
		}
		if values[step] = t.sum[step] + guess; !t.seen[step] || t.lacking[step] > mostFilled*t.size[step] {
			values[step] = math.NaN()
		}
	}
	return values
}

// addCovariates gives a sum the mean of its members' numbers, weighted by their sizes, the
// category of the largest that has one, and the static values that all share.
func (h *Hierarchy) addCovariates(own *data.Series, members []int, sizes []float64) {
	series, steps := h.Panel.Series, len(own.Values)
	blend := func(c data.Covariate, length int, column func(s *data.Series) []float64) []float64 {
		values, weights := slices.Repeat([]float64{math.NaN()}, length), make([]float64, length)
		for m, member := range members {
			offset, weight, column := steps-len(series[member].Values), max(sizes[m], 1e-100), column(&series[member])
			for step, x := range column[:min(len(column), length-offset)] {
				switch at := offset + step; {
				case math.IsNaN(x):
				case weights[at] == 0 || c.Categories != nil && weight > weights[at]:
					values[at], weights[at] = x, weight
				case c.Categories == nil:
					weights[at] += weight
					values[at] += (x - values[at]) * weight / weights[at]
				}
			}
		}
		return values
	}
	for c, covariate := range h.Panel.Past {
		own.Past = append(own.Past, blend(covariate, steps, func(s *data.Series) []float64 { return s.Past[c] }))
	}
	for c, covariate := range h.Panel.Future {
		own.Future = append(own.Future, blend(covariate, steps+h.model.Horizon, func(s *data.Series) []float64 { return s.Future[c] }))
	}
	own.Static = slices.Clone(series[members[0]].Static)
	for c, value := range own.Static {
		if slices.ContainsFunc(members, func(m int) bool { return series[m].Static[c] != value }) {
			own.Static[c] = math.NaN()
		}
	}
	for step := range h.model.Horizon {
		if !slices.ContainsFunc(members, func(m int) bool { return !series[m].IsClosed(len(series[m].Values) + step) }) {
			own.Closed = append(own.Closed, make([]bool, steps+step+1-len(own.Closed))...)
			own.Closed[steps+step] = true
		}
	}
}
