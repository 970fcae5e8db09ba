package anomaly

import (
	"cmp"
	"math"
	"slices"
	"time"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// These bound a grid's length, so that time follows the number of rows and memory does not.
const (
	stepsPerRow = 16
	longestGap  = 1 << 18
)

// A grid lays the rows of a series on even steps, so that a gap does not shift the season.
// A step has the first value observed among its rows, which all share its forecast.
type grid struct {
	timeline data.Timeline
	timed    bool // else each row is a step
	first    data.Time
	origin   float64 // the position of first
	seconds  float64 // in a step, if it is shorter than a day and keeps no schedule
	season   int
	gaps     data.Gaps

	rows, step int // the rows so far, and the step of the last
	dropped    int // steps left out of long gaps
	taken      int
	pending    data.Series // the steps after those taken
}

// newGrid returns the grid of a series that starts with the given rows. Without row times, or a
// frequency that suits them, each row is a step.
func newGrid(s data.Series, frequency *data.Frequency, season int, gaps data.Gaps) *grid {
	g := &grid{pending: emptyLike(s), gaps: gaps, step: -1}
	g.pending.Times = nil
	if len(s.Times) == 0 || frequency == nil {
		return g
	}
	if timeline, err := data.NewTimeline(onWall(s.Times[0]), *frequency); err == nil {
		g.timeline, g.pending.Timeline, g.timed = timeline, timeline, true
		g.origin, g.season = position(timeline, s.Times[0]), max(cmp.Or(season, frequency.Season()), 1)
		if g.first = s.Times[0]; frequency.Duration() < 24*time.Hour && frequency.Schedule().IsZero() {
			g.seconds = frequency.Duration().Seconds()
		}
	}
	return g
}

// elapsed returns the steps, with their fraction, from the first row to a time. Steps shorter
// than a day count real time, which goes on evenly when the clocks change.
func (g *grid) elapsed(t data.Time) float64 {
	if g.seconds > 0 {
		return (t.Number() - g.first.Number()) / g.seconds
	}
	return position(g.timeline, t) - g.origin
}

// advance goes to the step nearest a row's time, and returns the time elapsed there.
func (g *grid) advance(s data.Series, row int) float64 {
	kept, elapsed := 1, float64(g.rows)
	if g.timed && g.rows > 0 {
		gap := max(int(math.Round(position(g.timeline, s.Times[row])-g.origin))-g.dropped-g.step, 0)
		kept = shorten(gap, min(stepsPerRow*(g.rows+min(g.season, mostWarmup))-g.step, longestGap), g.season)
		g.dropped, elapsed = g.dropped+gap-kept, g.elapsed(s.Times[row])
	}
	for i := range kept {
		if appendBlank(&g.pending); g.gaps == data.GapsZero && i < kept-1 {
			g.pending.Values[len(g.pending.Values)-1] = 0
		}
	}
	g.rows, g.step = g.rows+1, g.step+kept
	return elapsed
}

// fill gives the current step a value and a row's covariates, unless it has a value.
func (g *grid) fill(value float64, s data.Series, row int) {
	if g.settled() == g.step {
		fillStep(&g.pending, value, s, row)
	}
}

// settled counts the steps that no later row can change: all but a last one that has no value.
func (g *grid) settled() int {
	values := g.pending.Values
	if len(values) > 0 && math.IsNaN(values[len(values)-1]) {
		return g.step
	}
	return g.step + 1
}

// take returns the settled steps that it has not returned before.
func (g *grid) take() data.Series {
	all, steps := g.pending, g.settled()-g.taken
	g.pending, g.taken = all.Between(steps, len(all.Values)), g.settled()
	return all.Between(0, steps)
}

// onWall drops a time's zone, since people's habits follow the clock on the wall.
func onWall(t data.Time) data.Time {
	if wall, ok := t.Calendar(); ok {
		return data.WallClock(wall)
	}
	return t
}

// position returns the steps, with their fraction, from a timeline's start to a time.
func position(timeline data.Timeline, t data.Time) float64 {
	t = onWall(t)
	step, exact := timeline.Index(t)
	if exact {
		return float64(step)
	}
	before, after := timeline.At(step).Number(), timeline.At(step+1).Number()
	return float64(step) + (t.Number()-before)/(after-before)
}

// shorten fits a gap into the room left, if it can by dropping whole weeks or seasons.
func shorten(gap, room, season int) int {
	for _, cycle := range []int{7 * season, season, 1} {
		if gap > room {
			gap = (gap-1)%cycle + 1
		}
	}
	return gap
}

// emptyLike returns a series of no rows, with room for the columns of another.
func emptyLike(s data.Series) data.Series {
	empty := data.Series{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline, Static: slices.Clone(s.Static),
		Past: make([][]float64, len(s.Past)), Future: make([][]float64, len(s.Future)),
	}
	if len(s.Times) > 0 {
		empty.Times = []data.Time{}
	}
	return empty
}

func appendRow(to *data.Series, from data.Series, row int) {
	if to.Times != nil {
		to.Times = append(to.Times, from.Times[row])
	}
	appendBlank(to)
	fillStep(to, from.Values[row], from, row)
}

func appendBlank(s *data.Series) {
	s.Values = append(s.Values, math.NaN())
	for _, columns := range [...][][]float64{s.Past, s.Future} {
		for i := range columns {
			columns[i] = append(columns[i], math.NaN())
		}
	}
}

// fillStep gives a series' last step a value, and the covariates that it lacks and a row of another has.
func fillStep(to *data.Series, value float64, from data.Series, row int) {
	fill := func(to, from []float64) {
		if last := &to[len(to)-1]; math.IsNaN(*last) && row < len(from) {
			*last = from[row]
		}
	}
	to.Values[len(to.Values)-1] = value
	for i := range to.Past {
		fill(to.Past[i], from.Past[i])
	}
	for i := range to.Future {
		fill(to.Future[i], from.Future[i])
	}
}
