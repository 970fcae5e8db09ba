package anomaly

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// stepsPerRow bounds a grid's length, so that time and memory follow the number of rows.
const stepsPerRow = 16

// A grid is the rows of a series laid on even steps, so that a gap does not shift the
// season. Rows that fall on one step share its forecast.
type grid struct {
	series data.Series
	steps  []int // [row]
}

// layOut puts each row on the step nearest its time. Without row times, or a frequency that
// suits them, each row is a step.
func layOut(s data.Series, frequency *data.Frequency, season int, gaps data.Gaps) grid {
	g := grid{series: s, steps: make([]int, len(s.Values))}
	for row := range g.steps {
		g.steps[row] = row
	}
	if len(s.Times) == 0 || frequency == nil {
		return g
	}
	timeline, err := data.NewTimeline(onWall(s.Times[0]), *frequency)
	if err != nil {
		return g
	}
	season = max(cmp.Or(season, frequency.Season()), 1)
	origin, dropped := position(timeline, s.Times[0]), 0
	for row := 1; row < len(g.steps); row++ {
		gap := max(int(math.Round(position(timeline, s.Times[row])-origin))-dropped-g.steps[row-1], 0)
		kept := shorten(gap, stepsPerRow*(row+min(season, mostWarmup))-g.steps[row-1], season)
		g.steps[row], dropped = g.steps[row-1]+kept, dropped+gap-kept
	}
	g.series = data.Series{ID: s.ID, Timeline: timeline, Values: g.spread(s.Values), Static: s.Static}
	for _, column := range s.Past {
		g.series.Past = append(g.series.Past, g.spread(column))
	}
	for _, column := range s.Future {
		g.series.Future = append(g.series.Future, g.spread(column))
	}
	for row := 1; gaps == data.GapsZero && row < len(g.steps); row++ {
		clear(g.series.Values[min(g.steps[row-1]+1, g.steps[row]):g.steps[row]])
	}
	return g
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

// spread gives each step the first value observed among its rows.
func (g grid) spread(rows []float64) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, g.steps[len(g.steps)-1]+1)
	for row, value := range rows[:min(len(rows), len(g.steps))] {
		if step := g.steps[row]; math.IsNaN(values[step]) {
			values[step] = value
		}
	}
	return values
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
