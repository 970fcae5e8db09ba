package forecast_test

import (
	"math"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A course gives a series' mean at a time that is 0 at its first step and 1 at its cutoff.
type course func(time float64) float64

// followed forecasts a course with noise in proportion to it. It returns the forecast, and the true means.
func followed(t *testing.T, c course, frequency string, length, horizon int, noise float64) (forecast.Forecast, []float64) {
	t.Helper()
	at := func(step int) float64 { return 1000 * c(float64(step+1)/float64(length)) }
	panel := stages(t, frequency, data.Date(2001, 1, 1), map[string]stage{
		"course": {length, func(step int, normal float64) float64 { return at(step) * (1 + noise*normal) }},
	})
	truth := make([]float64, horizon)
	for step := range truth {
		truth[step] = at(length + step)
	}
	return run(t, forecast.Model{Horizon: horizon}, panel)[0], truth
}

func width95(f forecast.Forecast) float64 { return mean(f.Intervals[1].Hi) - mean(f.Intervals[1].Lo) }

func TestCoursesGoOn(t *testing.T) {
	const noise = 0.01
	for name, c := range map[string]course{
		"rising line":   func(u float64) float64 { return 1 + 3*u },
		"falling line":  func(u float64) float64 { return 1 - 0.4*u },
		"growth":        func(u float64) float64 { return math.Exp(1.5 * u) },
		"decay":         func(u float64) float64 { return math.Exp(-1.5 * u) },
		"levelling off": func(u float64) float64 { return 2 - math.Exp(-5*u) },
	} {
		for _, calendar := range []struct {
			frequency       string
			length, horizon int
		}{{"D", 120, 120}, {"MS", 60, 30}, {"h", 300, 72}} {
			f, truth := followed(t, c, calendar.frequency, calendar.length, calendar.horizon, noise)
			what, level := name+" by "+calendar.frequency, mean(truth)
			moved := math.Abs(level - 1000*c(1))
			near(t, what, mean(f.Mean), level, moved/4+2*noise*level)
			if most := 2*moved + 0.2*level; width95(f) > most {
				t.Errorf("%s: the 95%% band is %.0f wide, want at most %.0f", what, width95(f), most)
			}
		}
	}
}

func TestAnExactLineGoesOnAtAnyHorizon(t *testing.T) {
	const length = 100
	for _, horizon := range []int{10, length, 3 * length} {
		f, truth := followed(t, func(u float64) float64 { return u }, "D", length, horizon, 0)
		last := horizon - 1
		// Beyond the history's length the forecast may hedge, but it keeps its direction.
		near(t, "the last mean", f.Mean[last], truth[last], (truth[last]-1000)*0.12*max(float64(horizon)/length, 1))
		if lo := f.Intervals[1].Lo[last]; horizon <= length && lo < 1000 {
			t.Errorf("at step %d the band reaches back to %.0f", horizon, lo)
		}
	}
}

func TestBandsHedgeWithTheEvidence(t *testing.T) {
	line := func(u float64) float64 { return 1 + u }
	var widths []float64
	for _, noise := range []float64{0.002, 0.02, 0.1} {
		f, _ := followed(t, line, "D", 80, 40, noise)
		widths = append(widths, width95(f))
	}
	if !slices.IsSorted(widths) || widths[0] > widths[2]/3 {
		t.Errorf("with ever more noise, the bands' widths are %.0f", widths)
	}
}

func TestTwoOddCyclesAreBothFound(t *testing.T) {
	const length, horizon = 600, 60
	for _, periods := range [][2]float64{{11, 37}, {17.3, 45}, {9, 23.5}} {
		truth := func(step int) float64 {
			return 100 + 10*math.Sin(2*math.Pi*float64(step)/periods[0]) + 8*math.Cos(2*math.Pi*float64(step)/periods[1])
		}
		random, m := seeded(), untuned()
		m.Horizon = horizon
		f := run(t, m, daily(t, 1, length, func(_, step int) float64 { return truth(step) + random.NormFloat64() }))[0]
		// To miss the smaller cycle would cost 5.7.
		near(t, "the error", rmse(f, func(step int) float64 { return truth(length + step) }), 0, 2)
	}
}

func TestAWalkIsForecastWithoutZigzags(t *testing.T) {
	random, m := seeded(), untuned()
	m.Horizon = 90
	levels := []float64{500, 500, 500, 500}
	panel := daily(t, len(levels), 200, func(i, _ int) float64 {
		levels[i] += 3 * random.NormFloat64()
		return levels[i]
	})
	for _, f := range run(t, m, panel) {
		for _, line := range [][]float64{f.Mean, f.Intervals[1].Lo, f.Intervals[1].Hi} {
			takenBack := 0.0
			for i := 2; i < len(line); i++ {
				if a, b := line[i-1]-line[i-2], line[i]-line[i-1]; a*b < 0 {
					takenBack += min(math.Abs(a), math.Abs(b)) / float64(len(line))
				}
			}
			near(t, f.ID+": the mean move that the next takes back", takenBack, 0, width95(f)/200)
		}
	}
}

func TestWildValuesLeaveTheBandsAlone(t *testing.T) {
	const length = 300
	clean := waves(t, 1, length)
	for name, wild := range map[string]func(step int, value float64) float64{
		"a ninefold last value": func(step int, value float64) float64 { return value * (1 + 8*is(step == length-1)) },
		"a code on 1% of rows":  func(step int, value float64) float64 { return max(value, 999999*is(step%97 == 40)) },
	} {
		panel := daily(t, 1, length, func(_, step int) float64 { return wild(step, clean.Series[0].Values[step]) })
		f := run(t, forecast.Model{Horizon: 2 * week}, panel)[0]
		near(t, name+": the error", rmse(f, func(step int) float64 { return signal(0, length+step) }), 0, 5)
		near(t, name+": the band's width", width95(f), 0, 30)
	}
}

func TestZerosAreAnOutageAtFirstAndThenTheEnd(t *testing.T) {
	const length = 300
	clean, zeros := waves(t, 1, length).Series[0].Values, []int{2, 3, 8 * week}
	forecasts := run(t, untuned(), daily(t, len(zeros), length, func(i, step int) float64 { return clean[step] * is(step < length-zeros[i]) }))
	for i, f := range forecasts[:2] {
		if hi := mean(f.Intervals[1].Hi); hi < 90 {
			t.Errorf("after %d zeros the band ends at %.1f, and rules out a return to 100", zeros[i], hi)
		}
	}
	near(t, "the mean after eight weeks of zeros", mean(forecasts[2].Mean), 0, 1)
}
