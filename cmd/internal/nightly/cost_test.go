package nightly

import (
	"fmt"
	"testing"
	"time"
)

// Past the first weeks, a night moves no more bytes than before and the store stops growing,
// but for the one copy of the history that has become longer.
func TestCostDoesNotGrowWithTheNights(t *testing.T) {
	t.Parallel()
	const start = 100
	g, s := weekly(8, start+300), newSite(t, baseline+"nightly: {keep: 10}\n")
	var moved, stored [301]int
	for night := 1; night <= 300; night++ {
		s.night(g.csv(start + night))
		moved[night], stored[night] = s.memory.read+s.memory.written, s.memory.size()
	}
	history := 8 * 150 * 8 // at most, of the 150 nights in between
	early, late := (moved[150]-moved[120])/30, (moved[300]-moved[270])/30
	t.Logf("bytes a night: %d, then %d; stored: %d, then %d", early, late, stored[150], stored[300])
	if late > early+history || stored[300] > stored[150]+2*history {
		t.Error("they grew by more than the history")
	}
}

// BenchmarkNight times a night without training, on disk, with a horizon of 28 and a year of
// history to start with. It gives the time to read the input apart. Run it with -benchtime 5x.
func BenchmarkNight(b *testing.B) {
	for _, series := range []int{100, 1000, 10_000} {
		for _, model := range [][2]string{{"lstm", "train: {steps: 50}\n"}, {"seasonal-naive", baseline}} {
			b.Run(fmt.Sprintf("series=%d/%s", series, model[0]), func(b *testing.B) {
				const start = 365
				g, s := weekly(series, start+400), newSite(b, model[1]+"forecast: {horizon: 28}\nnightly: {retrain: 1000}\n").onDisk()
				done := 0
				for _, night := range []int{30, 300} {
					b.Run(fmt.Sprint("night=", night), func(b *testing.B) {
						for ; done < night-1; done++ {
							s.night(g.csv(start + done))
						}
						var reading time.Duration
						for b.Loop() {
							b.StopTimer()
							s.put("data.csv", g.csv(start+done))
							began := time.Now()
							_, _, err := s.job.ReadPanel(b.Context(), s.job.Options())
							reading, done = reading+time.Since(began), done+1
							b.StartTimer()
							if summary, failure := s.try(Options{}); err != nil || failure != nil || summary.Trained {
								b.Fatal(err, failure, summary.Training)
							}
						}
						b.ReportMetric((b.Elapsed()-reading).Seconds()/float64(b.N), "s-without-reading")
					})
				}
			})
		}
	}
}
