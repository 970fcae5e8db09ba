package anomaly_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

var (
	sensitivity = flag.Float64("sensitivity", 2, "that TestFalseAlarms checks")
	repeats     = flag.Int("series", 10, "of each sort in TestFalseAlarms")
	length      = flag.Int("rows", 3000, "in each series of TestFalseAlarms")
)

// The promise of false alarms must not rest on one forecaster. [TestGeneratedStreams] has the default.
var cheap = forecast.Model{Kind: forecast.Naive}

func TestFalseAlarms(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(ordinary())) {
		series := make([][]float64, *repeats)
		for i := range series {
			series[i] = generate(ordinary()[name], uint64(i), *length)
		}
		var alarms, outside, rows float64
		for _, d := range detect(t, anomaly.Detector{Sensitivity: *sensitivity, Model: cheap}, hourly(t, series...)) {
			alarms += float64(len(d.Anomalies()))
			for row := d.Warmup; row < len(d.Values); row++ {
				if rows++; !(d.Values[row] >= d.Lo[row] && d.Values[row] <= d.Hi[row]) {
					outside++
				}
			}
		}
		ratio := 1000 * alarms / rows / *sensitivity
		t.Logf("%-9s %.2f times the promised alarms; %.1f%% outside the band", name, ratio, 100*outside/rows)
		if ratio < 0.5 || ratio > 2 {
			t.Errorf("%s has %.2f times the promised alarms", name, ratio)
		}
		// Counts are often zero, and nothing lies below that bound.
		if share := outside / rows; share > 0.06 || share < 0.02 {
			t.Errorf("%s has %.1f%% of its values outside the 95%% band", name, 100*share)
		}
	}
}

func TestFalseAlarmsOfYoungSeries(t *testing.T) {
	const rows = 500
	var allAlarms, allPromised float64
	for _, name := range slices.Sorted(maps.Keys(heavyTailed())) {
		series := make([][]float64, 10**repeats)
		for i := range series {
			series[i] = generate(heavyTailed()[name], uint64(i), rows)
		}
		var alarms, promised float64
		for _, d := range detect(t, anomaly.Detector{Model: cheap}, hourly(t, series...)) {
			alarms, promised = alarms+float64(len(d.Anomalies())), promised+anomaly.DefaultSensitivity*float64(rows-d.Warmup)/1000
		}
		t.Logf("%-9s %.2f times the promised alarms", name, alarms/promised)
		if alarms > 2*promised {
			t.Errorf("%s has %v alarms, where %.1f were promised", name, alarms, promised)
		}
		allAlarms, allPromised = allAlarms+alarms, allPromised+promised
	}
	// One sort has too few alarms for a closer check.
	if ratio := allAlarms / allPromised; ratio < 0.6 || ratio > 1.4 {
		t.Errorf("together they have %.2f times the promised alarms", ratio)
	}
}

// Heavy tails ask more of a single row, and must not hide what lasts.
func TestIncidentsShowInHeavyNoise(t *testing.T) {
	const start = 900
	for _, noise := range []string{"student", "lognormal", "pareto"} {
		for name, change := range map[string]func(row int, y float64) float64{
			"far spike": func(row int, y float64) float64 { return y + 1e6*float64(1/(row+1)) },
			"shift":     func(_ int, y float64) float64 { return y + 30 },
			"stuck":     func(int, float64) float64 { return 1.25 },
		} {
			values := generate(ordinary()[noise], 5, start+100)
			for row := range 100 {
				values[start+row] = change(row, values[start+row])
			}
			if rows := detect(t, anomaly.Detector{}, hourly(t, values))[0].Anomalies(); len(rows) == 0 || rows[len(rows)-1] < start {
				t.Errorf("%s in %s noise at row %d: alarms at %v", name, noise, start, rows)
			}
		}
	}
}

func TestEachIncidentRaisesOneAlarm(t *testing.T) {
	const start = 24 * 50
	for name, c := range map[string]struct {
		rows, delay int // that the incident lasts, and that its alarm may take
		change      func(value, noise float64) float64
	}{
		"spike":         {1, 0, func(y, _ float64) float64 { return y + 8 }},
		"dip":           {1, 0, func(y, _ float64) float64 { return y - 8 }},
		"glitch":        {1, 0, func(float64, float64) float64 { return 1e9 }},
		"small shift":   {400, 12, func(y, _ float64) float64 { return y + 3 }},
		"large shift":   {400, 0, func(y, _ float64) float64 { return y + 100 }},
		"more variance": {400, 24, func(y, noise float64) float64 { return y + 2*noise }},
		"missing peak":  {12, 4, func(_, noise float64) float64 { return 50 + noise }},
		"outage":        {10, 0, func(float64, float64) float64 { return 0 }},
	} {
		values := generate(seasonal, 7, start+400)
		for step := start; step < start+c.rows; step++ {
			values[step] = c.change(values[step], values[step]-50-10*day(step))
		}
		rows := detect(t, anomaly.Detector{}, hourly(t, values))[0].Anomalies()
		rows = slices.DeleteFunc(rows, func(row int) bool { return row < start || row > start+200 })
		if len(rows) != 1 || rows[0] > start+c.delay {
			t.Errorf("%s at row %d: alarms at %v", name, start, rows)
		}
	}
}

// Up to three earlier incidents count for little. What comes more often is no longer rare.
func TestPastIncidentsHideNoNewOne(t *testing.T) {
	values := generate(seasonal, 3, 2000)
	values[500] = 1e12
	spikes := []int{900, 1000, 1800}
	for _, row := range spikes {
		values[row] += 12
	}
	rows := detect(t, anomaly.Detector{}, hourly(t, values))[0].Anomalies()
	for _, row := range spikes {
		if !slices.Contains(rows, row) {
			t.Errorf("no alarm at row %d, only at %v", row, rows)
		}
	}
}

func TestExactSeriesAlarmOnlyWhenTheyBreak(t *testing.T) {
	for name, exact := range map[string]process{
		"zero":     func(*rand.Rand, int, float64) float64 { return 0 },
		"constant": func(*rand.Rand, int, float64) float64 { return 0.1 },
		"periodic": func(_ *rand.Rand, step int, _ float64) float64 { return 10 * day(step) },
	} {
		values := generate(exact, 0, 1000)
		values[900] += 3
		if rows := detect(t, anomaly.Detector{}, hourly(t, values))[0].Anomalies(); !slices.Equal(rows, []int{900}) {
			t.Errorf("%s: alarms at %v, want only 900", name, rows)
		}
	}
}

func TestAScheduledJobIsNoAnomaly(t *testing.T) {
	const season = 288
	for _, length := range []int{1, 110} {
		values := generate(func(_ *rand.Rand, step int, _ float64) float64 {
			if step%season >= 100 && step%season < 100+length {
				return 80
			}
			return 20
		}, 0, 7*season)
		panel := data.FromValues("disk", values)
		panel.Season = season
		if rows := detect(t, anomaly.Detector{}, panel)[0].Anomalies(); len(rows) > 0 {
			t.Errorf("a job of %d steps: alarms at %v", length, rows)
		}
	}
}

func TestAWeeklyPatternIsLearned(t *testing.T) {
	office := func(r *rand.Rand, step int, _ float64) float64 {
		if step%24 >= 9 && step%24 < 17 && step/24%7 < 5 {
			return 80 + r.NormFloat64()
		}
		return 20 + r.NormFloat64()
	}
	const monday = 7*24*8 + 9
	values := generate(office, 1, monday+100)
	for step := monday; step < monday+8; step++ {
		values[step] -= 60 // a day that looks like a Sunday
	}
	d := detect(t, anomaly.Detector{}, hourly(t, values))[0]
	if !slices.Contains(d.Anomalies(), monday) || math.Abs(d.Expected[monday]-80) > 10 {
		t.Errorf("expected %v at row %d; alarms at %v", d.Expected[monday], monday, d.Anomalies())
	}
}

func TestAwkwardValuesScoreWithinRange(t *testing.T) {
	nan := math.NaN()
	late := append(slices.Repeat([]float64{nan}, 100), generate(seasonal, 1, 200)...)
	huge := generate(seasonal, 2, 300)
	huge[10], huge[100], huge[101] = 1e308, -1e308, 1e308
	tiny := generate(func(r *rand.Rand, _ int, _ float64) float64 { return 1e-300 * r.Float64() }, 3, 200)
	panel := hourly(t, nil, []float64{1}, []float64{1, 2, 4}, slices.Repeat([]float64{nan}, 80), late, huge, tiny)
	for _, warmup := range []int{0, 1} {
		for _, d := range detect(t, anomaly.Detector{Warmup: warmup}, panel) {
			if len(d.Score) != len(d.Values) || slices.ContainsFunc(d.Score, func(s float64) bool { return !(s >= 0 && s <= 1) }) {
				t.Errorf("series %s, warm-up %d: scores %v", d.ID, warmup, d.Score)
			}
		}
	}
}

func TestImpossibleSettings(t *testing.T) {
	for _, d := range []anomaly.Detector{
		{Sensitivity: -1}, {Sensitivity: math.NaN()}, {Sensitivity: 1000}, {Warmup: -1}, {Frequency: "often"},
		{Model: forecast.Model{Kind: forecast.Polynomial}}, {Model: forecast.Model{Dropout: []float64{2}}},
	} {
		if _, err := d.Detect(t.Context(), hourly(t, generate(seasonal, 1, 100))); !errors.Is(err, data.ErrInvalid) {
			t.Errorf("%+v: got %v", d, err)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	for _, size := range [][2]int{{1, 1000}, {1, 100_000}, {200, 365}} {
		b.Run(fmt.Sprintf("series=%d/rows=%d", size[0], size[1]), func(b *testing.B) {
			panel := hourly(b, slices.Repeat([][]float64{generate(seasonal, 1, size[1])}, size[0])...)
			b.ReportAllocs()
			for b.Loop() {
				detect(b, anomaly.Detector{}, panel)
			}
		})
	}
}
