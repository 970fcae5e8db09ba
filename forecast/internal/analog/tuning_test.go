package analog

import (
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
)

func TestCutoffsMoveToTheTimeOfDayAtWhichASeriesEnds(t *testing.T) {
	const steps = 10*24 + 5
	layout, _ := example.NewLayout(example.Current())
	series := example.Series{Layout: layout, Values: make([]float64, steps), Seasons: example.Seasons{Short: 24, Long: 168}}
	numbered := source{History: example.NewHistory(series, steps)}
	series.Calendar = example.NewCalendar(steps, 1.0/24, func(step int) int { return 18000 + step/24 }, nil)
	hourly := source{History: example.NewHistory(series, steps)}
	for _, c := range []struct {
		source                source
		known, earliest, want int
		draw                  float64
	}{
		{hourly, 100, 1, 77, 0}, {hourly, 101, 1, 101, 0}, {hourly, 100, 78, 100, 0}, {hourly, 100, 1, 100, 0.9}, {numbered, 100, 1, 100, 0},
	} {
		if got := c.source.aligned(c.known, c.earliest, c.draw); got != c.want {
			t.Errorf("%d, not before %d, by the draw %v, moves to %d; want %d", c.known, c.earliest, c.draw, got, c.want)
		}
	}
}
