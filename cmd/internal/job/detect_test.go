package job_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// BenchmarkNAB scores the default alarms on the Numenta Anomaly Benchmark, by its standard profile.
// It is no test, so that no change is fitted to these files.
func BenchmarkNAB(b *testing.B) {
	labels := testenv.RealData(b, "nab/windows.json")
	var windows map[string][][2]data.Time
	text, err := os.ReadFile(labels)
	if err == nil {
		err = json.Unmarshal(text, &windows)
	}
	if err != nil {
		b.Fatal(err)
	}
	var gain, incidents float64
	for name, spans := range windows {
		panel, _, err := data.ReadFile(b.Context(), filepath.Join(filepath.Dir(labels), name), data.Options{EveryRow: true})
		if err != nil {
			b.Fatal(err)
		}
		found, err := anomaly.Detector{Warmup: min(len(panel.Series[0].Values)*15/100, 750)}.Detect(b.Context(), panel)
		if err != nil {
			b.Fatal(err)
		}
		gain, incidents = gain+nabGain(found[0], spans), incidents+float64(len(spans))
	}
	b.ReportMetric(100*gain/(2*incidents), "score")
}

// nabGain returns what the alarms earn over raising none. The first in a labelled window
// earns from 1 to 2, more if early; one outside costs up to 0.11, less just after a window.
func nabGain(d anomaly.Detection, spans [][2]data.Time) (gain float64) {
	rowOf := func(at data.Time) int {
		return slices.IndexFunc(d.Times, func(own data.Time) bool { return own.Compare(at) == 0 })
	}
	decay := func(position float64) float64 { return 2/(1+math.Exp(5*position)) - 1 }
	caught := -1
	for _, row := range d.Anomalies() {
		first, last := 0, -1
		for _, span := range spans {
			if start := rowOf(span[0]); start <= row {
				first, last = start, rowOf(span[1])
			}
		}
		switch {
		case last < 0:
			gain -= 0.11
		case row > last:
			gain += 0.11 * decay(float64(row-last)/float64(last-first))
		case first != caught:
			gain, caught = gain+1+decay(float64(row-last-1)/float64(last-first+1))/decay(-1), first
		}
	}
	return gain
}
