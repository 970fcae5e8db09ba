package anomaly_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// Incidents start at this row. The detector is strict, so that chance adds none.
const onset = 24*30 + 3

var strict = anomaly.Detector{Sensitivity: 0.1}

func changed(values []float64, rows int, change func(y float64) float64) []float64 {
	for row := onset; row < min(onset+rows, len(values)); row++ {
		values[row] = change(values[row])
	}
	return values
}

// expectIncident checks that there is one incident, and the rows after onset within which it starts and ends.
func expectIncident(t *testing.T, d anomaly.Detection, reason anomaly.Reason, starts, ends [2]int) {
	t.Helper()
	within := func(e anomaly.Event, rows [2]int) bool {
		return e.Reason == reason && e.Row >= onset+rows[0] && e.Row <= onset+rows[1]
	}
	if e := d.Events; len(e) != 2 || !within(e[0], starts) || !within(e[1], ends) || e[0].Resolved || !e[1].Resolved {
		t.Errorf("want %s from %v to %v rows after %d, got %+v", reason, starts, ends, onset, e)
	}
}

func TestAnIncidentStartsAndEnds(t *testing.T) {
	to := func(y float64) func(float64) float64 { return func(float64) float64 { return y } }
	for name, c := range map[string]struct {
		rows         int
		change       func(float64) float64
		reason       anomaly.Reason
		starts, ends [2]int
	}{
		"spike":         {1, func(y float64) float64 { return y + 12 }, anomaly.Spike, [2]int{0, 0}, [2]int{4, 6}},
		"long outage":   {100, to(0), anomaly.Spike, [2]int{0, 0}, [2]int{100, 106}},
		"short outage":  {9, to(0), anomaly.Spike, [2]int{0, 0}, [2]int{9, 14}},
		"noisy outage":  {40, func(y float64) float64 { return y / 20 }, anomaly.Spike, [2]int{0, 0}, [2]int{40, 50}},
		"lasting shift": {1000, func(y float64) float64 { return y + 30 }, anomaly.Spike, [2]int{0, 0}, [2]int{40, 60}},
		"no data":       {100, to(math.NaN()), anomaly.NoData, [2]int{3, 10}, [2]int{100, 104}},
		"one code":      {1, to(-999), anomaly.NoData, [2]int{0, 0}, [2]int{4, 4}},
		"a run of code": {70, to(-999), anomaly.NoData, [2]int{0, 0}, [2]int{70, 74}},
		"another code":  {70, to(65535), anomaly.Spike, [2]int{0, 0}, [2]int{70, 76}},
	} {
		t.Run(name, func(t *testing.T) {
			values := generate(seasonal, 7, onset+400)
			expectIncident(t, detect(t, strict, hourly(t, changed(values, c.rows, c.change)))[0], c.reason, c.starts, c.ends)
		})
	}
}

func TestWhatNoSingleRowShows(t *testing.T) {
	for reason, change := range map[anomaly.Reason]func(float64) float64{
		anomaly.Shift:    func(y float64) float64 { return y + 1.5 },
		anomaly.Variance: func(y float64) float64 { return y / 10 },
	} {
		d := detect(t, anomaly.Detector{}, hourly(t, changed(generate(ordinary()["white"], 7, onset+130), 130, change)))[0]
		d.Events = slices.DeleteFunc(d.Events, func(e anomaly.Event) bool { return e.Row < onset })
		expectIncident(t, d, reason, [2]int{2, 60}, [2]int{20, 110})
	}
}

func TestASpikeDuringAShiftIsAnotherIncident(t *testing.T) {
	values := changed(generate(seasonal, 7, onset+100), 100, func(y float64) float64 { return y + 7 })
	values[onset+20] = 1e4
	e := detect(t, strict, hourly(t, values))[0].Events
	if len(e) != 4 || e[1].Row != onset+20 || !e[1].Resolved || e[2].Row != onset+20 {
		t.Errorf("got %+v", e)
	}
}

func TestAStuckSensorFiresUntilItMoves(t *testing.T) {
	values := changed(generate(ordinary()["white"], 1, onset+300), 200, func(float64) float64 { return 0.25 })
	expectIncident(t, detect(t, strict, hourly(t, values))[0], anomaly.Stuck, [2]int{4, 12}, [2]int{200, 204})
}

func TestACodeSpoilsNothing(t *testing.T) {
	values := changed(generate(seasonal, 2, onset+200), 30, func(float64) float64 { return -999 })
	values[0], values[onset+100] = -999, values[onset+100]+15
	d := detect(t, strict, hourly(t, values))[0]
	if !slices.Equal(d.Anomalies(), []int{onset, onset + 100}) || math.Abs(d.Expected[onset+30]-values[onset+30]) > 4 {
		t.Errorf("alarms at %v; expected %v for %v", d.Anomalies(), d.Expected[onset+30], values[onset+30])
	}
}

func TestAnAlarmInsideItsBandIsNoSpike(t *testing.T) {
	inside := 0
	for _, d := range detect(t, anomaly.Detector{Sensitivity: 10}, hourly(t, generate(ordinary()["walk"], 1, 3000), generate(seasonal, 1, 3000))) {
		for _, e := range d.Events {
			if y := d.Values[e.Row]; !e.Resolved && y >= d.Lo[e.Row] && y <= d.Hi[e.Row] {
				if inside++; e.Reason == anomaly.Spike {
					t.Errorf("row %d of series %s is a spike", e.Row, d.ID)
				}
			}
		}
	}
	if inside == 0 {
		t.Error("no alarm lay inside its band")
	}
}

// counted returns the running total of some rates, which starts again at the given rows.
func counted(rates []float64, resets ...int) []float64 {
	for row := 1; row < len(rates); row++ {
		if !slices.Contains(resets, row) {
			rates[row] += rates[row-1]
		}
	}
	return rates
}

func TestACounterIsJudgedByItsRate(t *testing.T) {
	stalled := changed(generate(seasonal, 3, onset+200), 30, func(float64) float64 { return 0 })
	d := detect(t, strict, hourly(t, counted(stalled, 20, 300, 301, 600)))[0]
	expectIncident(t, d, anomaly.Stuck, [2]int{0, 0}, [2]int{30, 40})
	if !d.Counter || math.Abs(d.Expected[500]-d.Values[500]) > 4 || !math.IsNaN(d.Expected[600]) {
		t.Errorf("expected %v for %v, and %v at a reset", d.Expected[500], d.Values[500], d.Expected[600])
	}
	told := strict
	told.Model.Cumulative = new(false)
	if d := detect(t, told, hourly(t, stalled))[0]; d.Counter || !slices.Contains(d.Anomalies(), 300) {
		t.Errorf("as no counter, it has alarms at %v", d.Anomalies())
	}
}

func TestLaterRowsMayShowWhatASeriesIs(t *testing.T) {
	rare := counted(generate(ordinary()["rare"], 1, 1000), 800)
	rising := generate(func(r *rand.Rand, step int, last float64) float64 {
		if step < 100 {
			return 1000 + float64(step) + r.Float64()/2
		}
		return last + r.NormFloat64()
	}, 1, 1000)
	whole := detect(t, strict, hourly(t, rare, rising))
	if !whole[0].Counter || slices.Contains(whole[0].Anomalies(), 800) || whole[1].Counter {
		t.Errorf("counters: %v and %v; alarms of the first at %v", whole[0].Counter, whole[1].Counter, whole[0].Anomalies())
	}
	for i, d := range whole {
		for _, rows := range []int{60, 105, 150, 220} {
			if cut := listing(detect(t, strict, hourly(t, nil, d.Values[:rows]))[1:]); len(cut) == 0 ||
				cut != listing(detect(t, strict, hourly(t, nil, d.Values))[1:])[:len(cut)] {
				t.Errorf("the first %d rows of series %d alone give another result", rows, i)
			}
		}
	}
}

func TestAScheduledJobOnlyAlarmsWhenMissed(t *testing.T) {
	const season, missed = 288, 9*288 + 24
	for seed := range uint64(3) {
		values := generate(func(r *rand.Rand, step int, _ float64) float64 {
			if at := step % season; at >= 24 && at < 30 && step/season != missed/season {
				return 80 + 2*r.NormFloat64()
			}
			return 20 + 2*r.NormFloat64()
		}, seed, 12*season)
		panel := data.FromValues("disk", values)
		panel.Season = season
		rows := slices.DeleteFunc(detect(t, strict, panel)[0].Anomalies(), func(row int) bool { return row%season < 24 || row%season > 40 })
		if !slices.Equal(rows, []int{missed}) {
			t.Errorf("alarms around the job at %v, want %d", rows, missed)
		}
	}
}

func TestAbsentRows(t *testing.T) {
	zone := func(step int) data.Time { // whose clocks go forward
		offset := 1 + min(step/500, 1)
		var at data.Time
		check(t, at.UnmarshalText([]byte(hour(0).Add(time.Duration(step)*time.Minute).In(time.FixedZone("", 3600*offset)).Format("2006-01-02 15:04:05-07:00"))))
		return at
	}
	detector := strict
	detector.Warmup = 50
	live, err := detector.Stream(data.Panel{})
	check(t, err)
	var s data.Series
	for step, value := range generate(ordinary()["white"], 1, onset+100) {
		if step >= onset && step < onset+60 || step%100 > 97 { // a missed scrape or two are nothing
			continue
		}
		s.Times, s.Values = append(s.Times, zone(step)), append(s.Values, value)
		if step < onset {
			_, err := live.Push(t.Context(), zone(step), value)
			check(t, err)
		}
	}
	d := detect(t, detector, data.Panel{Series: []data.Series{s}})[0]
	if len(d.Events) != 2 || d.Events[0].Reason != anomaly.NoData || d.TimeAt(d.Events[0].Row) != zone(onset+60) ||
		d.Events[0].Time.Compare(zone(onset+15)) > 0 {
		t.Fatalf("got %+v", d.Events)
	}
	if silence, next := live.Wait(zone(onset + 2)); silence != nil || next == nil || next.Compare(zone(onset+2)) <= 0 {
		t.Errorf("after two steps: %v, %v", silence, next)
	}
	if silence, _ := live.Wait(zone(onset + 50)); silence == nil || fmt.Sprint(silence.TimeAt(0)) != fmt.Sprint(d.Events[0].Time) {
		t.Errorf("after 50 steps: %+v, want %v", silence, d.Events[0].Time)
	}
	if silence, next := live.Wait(zone(onset + 51)); silence != nil || next != nil {
		t.Errorf("the silence was told twice: %v, %v", silence, next)
	}
}

func TestNightlyClosuresAreLearned(t *testing.T) {
	values := generate(func(r *rand.Rand, step int, last float64) float64 {
		if step%24 < 10 {
			return math.NaN()
		}
		return seasonal(r, step, last)
	}, 1, 1000)
	if d := detect(t, strict, hourly(t, values))[0]; len(d.Events) > 0 {
		t.Errorf("got %+v", d.Events)
	}
}
