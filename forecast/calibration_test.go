package forecast_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast"
)

func holds(interval forecast.Interval, step int, y float64) float64 {
	if y >= interval.Lo[step] && y <= interval.Hi[step] {
		return 100
	}
	return 0
}

func TestBandsHoldTheirLevels(t *testing.T) {
	const length, trained, scored = 160, 300, 1500
	var level float64
	for name, noise := range map[string]func(random *rand.Rand, step int) float64{
		"constant": func(random *rand.Rand, _ int) float64 { return 2 * random.NormFloat64() },
		"varying":  func(random *rand.Rand, step int) float64 { return float64(1+step%week) * random.NormFloat64() },
		"heavy":    func(random *rand.Rand, _ int) float64 { return distuv.StudentsT{Sigma: 2, Nu: 3, Src: random}.Rand() },
		"persistent": func(random *rand.Rand, _ int) float64 {
			level = 0.9*level + random.NormFloat64()
			return level
		},
	} {
		random := seeded()
		whole := daily(t, scored, length+week, func(i, step int) float64 { return signal(i, step) + noise(random, step) })
		past, train := head(whole, length), head(whole, length)
		train.Series = train.Series[:trained]
		m := tiny()
		m.Steps, m.Hidden, m.Batch = 300, []int{16}, 32
		var held80, held95, totals []float64
		for i, f := range predict(t, fit(t, m, train), past) {
			truth := whole.Series[i].Values[length:]
			for step, y := range truth {
				held80, held95 = append(held80, holds(f.Intervals[0], step, y)), append(held95, holds(f.Intervals[1], step, y))
			}
			total, err := f.Total(week)
			if err != nil {
				t.Fatal(err)
			}
			totals = append(totals, holds(total.Intervals[1], 0, floats.Sum(truth)))
		}
		t.Logf("%s: %.1f%% and %.1f%%, totals %.1f%%", name, mean(held80), mean(held95), mean(totals))
		near(t, name+": coverage", mean(held80), 80, 2)
		near(t, name+": coverage", mean(held95), 95, 2)
		near(t, name+": coverage of totals", mean(totals), 95, 3)
	}
}

func TestSamplesAgreeWithBandsAndTotals(t *testing.T) {
	random, level := seeded(), 0.0
	panel := daily(t, 100, 120, func(int, int) float64 {
		level += random.NormFloat64()
		return 1000 + level
	})
	for _, kind := range []forecast.Kind{forecast.LSTM, forecast.Naive, forecast.SeasonalNaive} {
		m := tiny()
		m.Kind, m.Steps, m.Horizon = kind, 150, 10
		f := run(t, m, panel)[50]
		var held, sums, fourth, fifth []float64
		for _, path := range f.Samples(4000) {
			held, sums = append(held, holds(f.Intervals[0], 4, path[4])), append(sums, floats.Sum(path))
			fourth, fifth = append(fourth, path[3]), append(fifth, path[4])
		}
		total, err := f.Total(10)
		if err != nil {
			t.Fatal(err)
		}
		near(t, string(kind)+": samples within the 80% band", mean(held), 80, 2)
		for i, sum := range sums {
			sums[i] = holds(total.Intervals[1], 0, sum)
		}
		near(t, string(kind)+": sums within the total's 95% band", mean(sums), 95, 3)
		want := math.Sqrt(4.0 / 5) // a random walk's
		if kind == forecast.SeasonalNaive {
			want = 0
		}
		near(t, string(kind)+": correlation of steps 4 and 5", stat.Correlation(fourth, fifth, nil), want, 0.06)
	}
}

func TestIntervalsNestAndFewErrorsAreNoted(t *testing.T) {
	m := tiny()
	m.Levels = []float64{99.9, 10, 50, 80, 95, 99}
	panel := waves(t, 1, 300)
	predictor := fit(t, m, panel)
	f := predict(t, predictor, panel)[0]
	for step, mean := range f.Mean {
		lo, hi := mean, mean
		for _, interval := range f.Intervals {
			if interval.Lo[step] > lo || interval.Hi[step] < hi {
				t.Fatalf("the %v%% band does not hold the one before it: %v", interval.Level, f.Intervals)
			}
			lo, hi = interval.Lo[step], interval.Hi[step]
		}
	}
	if notes := strings.Join(predictor.Notes(), "\n"); !strings.Contains(notes, "99.9%") || strings.Contains(notes, "80%") {
		t.Errorf("with 60 held-out values, the notes are %q", notes)
	}
}

func TestCRPSIsItsIntegral(t *testing.T) {
	for _, counts := range []bool{false, true} {
		f := forecast.Forecast{Mean: []float64{3}, VarDropout: []float64{1}, VarMembers: []float64{1}, VarNoise: []float64{4}, Counts: counts}
		for _, y := range []float64{-1, 0, 2, 9} {
			const width = 0.002
			integral := 0.0
			for x := -20 + width/2; x < 40; x += width {
				gap := f.CDF(0, x)
				if x >= y {
					gap--
				}
				integral += gap * gap * width
			}
			near(t, "CRPS", f.CRPS(0, y), integral, 1e-4)
		}
	}
}
