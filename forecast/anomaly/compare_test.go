package anomaly_test

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

var (
	streams   = flag.Int("streams", 20, "in TestGeneratedStreams")
	firstSeed = flag.Uint64("seed", 100_000, "of its first stream; the constants were chosen on 0 to 999")
	binary    = flag.String("binary", "", "a plume whose detector it measures, in place of this package's")
)

func TestGeneratedStreams(t *testing.T) {
	incidents, found, rows, alarms := map[string]float64{}, map[string]float64{}, map[string]float64{}, map[string]float64{}
	for i := range uint64(*streams) {
		s := newLabelled(*firstSeed + i)
		warmup := max(2*s.season, 32)
		raised := s.alarms(t, warmup)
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
	for _, key := range slices.Concat([]string{"all"}, backgrounds, kinds) {
		line := fmt.Sprintf("%-8s %.1f%% of %v incidents found", key, 100*found[key]/incidents[key], incidents[key])
		if rows[key] > 0 {
			line += fmt.Sprintf("; %.2f times the promised false alarms", ratio(key))
		}
		t.Log(line)
	}
	if share := found["all"] / incidents["all"]; share < 0.6 || ratio("all") > 2 {
		t.Errorf("%.0f%% were found, with %.2f times the promised false alarms", 100*share, ratio("all"))
	}
}

// alarms returns the rows that start an incident.
func (s labelled) alarms(t *testing.T, warmup int) (rows []int) {
	t.Helper()
	frequency, err := data.ParseFrequency(s.frequency)
	check(t, err)
	timeline, err := data.NewTimeline(data.WallClock(hour(0)), frequency)
	check(t, err)
	if *binary == "" {
		panel := data.Panel{Frequency: frequency, Series: []data.Series{{Timeline: timeline, Values: s.values}}}
		return detect(t, anomaly.Detector{Warmup: warmup}, panel)[0].Anomalies()
	}
	in := bytes.NewBufferString("ds,y\n")
	for row, y := range s.values {
		fmt.Fprintf(in, "%v,%s\n", timeline.At(row), strconv.FormatFloat(y, 'e', -1, 64))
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
