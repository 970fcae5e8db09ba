package anomaly

import (
	"cmp"
	"math"
	"slices"
	"strconv"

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
	origin   float64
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
	}
	return g
}

// place puts each of some rows on the step nearest its time, and returns those steps.
func (g *grid) place(s data.Series, from, to int) []int {
	steps := make([]int, 0, to-from)
	for row := from; row < to; row++ {
		kept := 1
		if g.timed && g.rows > 0 {
			gap := max(int(math.Round(position(g.timeline, s.Times[row])-g.origin))-g.dropped-g.step, 0)
			kept = shorten(gap, min(stepsPerRow*(g.rows+min(g.season, mostWarmup))-g.step, longestGap), g.season)
			g.dropped += gap - kept
		}
		for i := range kept {
			if appendBlank(&g.pending); g.gaps == data.GapsZero && i < kept-1 {
				g.pending.Values[len(g.pending.Values)-1] = 0
			}
		}
		if g.rows, g.step = g.rows+1, g.step+kept; g.settled() == g.step {
			fillStep(&g.pending, s, row)
		}
		steps = append(steps, g.step)
	}
	return steps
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

// typicalStep returns the round frequency nearest the median distance between the times,
// or nil if there is none.
func typicalStep(times []data.Time) *data.Frequency {
	var gaps []float64
	for i := 1; i < len(times); i++ {
		if gap := times[i].Number() - times[i-1].Number(); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	slices.Sort(gaps)
	gap := gaps[(len(gaps)-1)/2]
	name := strconv.FormatFloat(math.Round(gap*1e6)/1e6, 'f', -1, 64)
	if _, ok := times[0].Calendar(); ok {
		name = clockStep(gap)
	}
	if frequency, err := data.ParseFrequency(name); err == nil {
		return &frequency
	}
	return nil
}

// clockStep names the usual frequency within a twentieth of so many seconds, else that exact one.
func clockStep(seconds float64) string {
	names := []string{
		"s", "2s", "5s", "10s", "15s", "20s", "30s", "min", "2min", "3min", "5min", "10min", "15min", "20min", "30min",
		"h", "2h", "3h", "4h", "6h", "8h", "12h", "D", "W", "2W", "MS", "QS", "YS",
	}
	for _, name := range names {
		if f, _ := data.ParseFrequency(name); math.Abs(seconds/f.Duration().Seconds()-1) < 0.05 {
			return name
		}
	}
	if seconds < 1 {
		return strconv.Itoa(int(math.Round(seconds*1e6))) + "us"
	}
	return strconv.Itoa(int(math.Round(seconds))) + "s"
}
