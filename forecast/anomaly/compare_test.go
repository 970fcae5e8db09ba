package anomaly_test

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

var (
	streams   = flag.Int("streams", 36, "in TestGeneratedStreams")
	firstSeed = flag.Uint64("seed", 100_000, "of its first stream; the constants were chosen on 0 to 499")
	binary    = flag.String("binary", "", "a plume whose detector it measures, in place of this package's")
)

func TestGeneratedStreams(t *testing.T) {
	incidents, found, rows, alarms := map[string]float64{}, map[string]float64{}, map[string]float64{}, map[string]float64{}
	var points float64
	for i := range uint64(*streams) {
		s := newLabelled(*firstSeed + i)
		warmup := min(len(s.values)*15/100, 750)
		raised := s.alarms(t, warmup)
		points += s.points(raised)
		for row := warmup; row < len(s.values); row++ {
			if slices.ContainsFunc(s.incidents, func(c incident) bool { return row >= c.start && row < c.end+50 }) {
				continue
			}
			for _, key := range []string{"all", s.background} {
				if rows[key]++; slices.Contains(raised, row) {
					alarms[key]++
				}
			}
		}
		for _, c := range s.incidents {
			for _, key := range []string{"all", s.background, c.kind} {
				if incidents[key]++; slices.ContainsFunc(raised, func(row int) bool { return row >= c.start && row < c.end+10 }) {
					found[key]++
				}
			}
		}
	}
	ratio := func(key string) float64 { return 1000 * alarms[key] / rows[key] / anomaly.DefaultSensitivity }
	for _, key := range slices.Concat([]string{"all"}, backgrounds, slices.Compact(slices.Clone(kinds))) {
		line := fmt.Sprintf("%-8s %.1f%% of %v incidents found", key, 100*found[key]/incidents[key], incidents[key])
		if rows[key] > 0 {
			line += fmt.Sprintf("; %.2f times the promised false alarms", ratio(key))
		}
		t.Log(line)
	}
	t.Logf("%.1f by the rules of the Numenta benchmark", 50*points/incidents["all"])
	// Two thirds are found in many streams, and a sample may fall two standard errors short of that.
	least := 2.0/3 - 2*math.Sqrt(2.0/9/incidents["all"])
	if share := found["all"] / incidents["all"]; share < least || ratio("all") > 2 {
		t.Errorf("%.0f%% were found, with %.2f times the promised false alarms", 100*share, ratio("all"))
	}
}

// points scores alarms by the standard profile of the Numenta benchmark (Lavin and Ahmad, 2015).
// Windows around the incidents share a tenth of the rows. The first alarm in each earns from 1 to 2,
// more if it is early, and an alarm outside them costs 0.11, less just after one.
func (s labelled) points(alarms []int) (points float64) {
	decay := func(position float64) float64 { return 2/(1+math.Exp(5*position)) - 1 }
	width, paid := len(s.values)/10/max(len(s.incidents), 1), 0
	for _, row := range alarms {
		position, last := math.Inf(1), 0
		for _, c := range s.incidents {
			if end := c.start + min((c.end-c.start)/2, width/4) + width/2; row >= end-width {
				position, last = float64(row-end)/float64(width), end
			}
		}
		if position > 0 {
			points += 0.11 * decay(position)
		} else if last > paid {
			points, paid = points+1+decay(position)/decay(-1), last
		}
	}
	return points
}

// alarms returns the rows that start an incident.
func (s labelled) alarms(t *testing.T, warmup int) (rows []int) {
	t.Helper()
	frequency, err := data.ParseFrequency(s.frequency)
	check(t, err)
	timeline, err := data.NewTimeline(data.WallClock(hour(0)), frequency)
	check(t, err)
	var times []data.Time
	for _, step := range s.steps {
		times = append(times, timeline.At(step))
	}
	if *binary == "" {
		panel := data.Panel{Series: []data.Series{{Times: times, Values: s.values}}}
		return detect(t, anomaly.Detector{Warmup: warmup}, panel)[0].Anomalies()
	}
	in := bytes.NewBufferString("ds,y\n")
	for row, y := range s.values {
		fmt.Fprintf(in, "%v,%s\n", times[row], strconv.FormatFloat(y, 'e', -1, 64))
	}
	plume := exec.CommandContext(t.Context(), *binary, "detect", "-", "--warmup", strconv.Itoa(warmup))
	plume.Stdin = in
	out, err := plume.Output()
	check(t, err)
	table, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	check(t, err)
	for row, cells := range table[1:] {
		if cells[slices.Index(table[0], "anomaly")] == "true" {
			rows = append(rows, row)
		}
	}
	return rows
}
