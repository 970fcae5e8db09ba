package example

import (
	"fmt"
	"math"
	"testing"

	"github.com/plume-forecast/plume/nn"
)

// BenchmarkExamples times a daily series' history, and the examples of a forecast and of tuning.
func BenchmarkExamples(b *testing.B) {
	const horizon, cutoffs = 28, 100
	for _, steps := range []int{365, 1000} {
		values, set := noise(steps), nn.NewSet(current.Sizes)
		for step := range values {
			values[step] = 100 + 8*values[step] + 20*math.Sin(2*math.Pi*float64(step)/7)
		}
		calendar := NewCalendar(steps+horizon, 1, func(step int) int { return 18000 + step }, nil)
		series := Series{Layout: current, Values: values, Seasons: Seasons{Short: 7, Long: 364}, Calendar: calendar}
		history := NewHistory(series, steps)
		for _, task := range []struct {
			name string
			do   func(i int)
		}{
			{"history", func(int) { NewHistory(series, steps) }},
			{"forecast", func(i int) { history.Fill(set, steps-i/horizon%cutoffs, 1+i%horizon, nil) }},
			{"tuning", func(i int) { history.Fill(set, steps-i%cutoffs, 1+i/3%horizon, nil) }},
		} {
			b.Run(fmt.Sprint(task.name, "/", steps), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					task.do(i)
				}
			})
		}
	}
}
