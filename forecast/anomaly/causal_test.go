package anomaly_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// monitoring returns the lines of a file of two hosts, with spikes, empty cells and covariates.
// If uneven, it has gaps and repeated times, and its usual step changes on the way.
func monitoring(uneven bool) []string {
	r, lines := rand.New(rand.NewPCG(1, 2)), []string{"host,time,load,users,deploy\n"}
	for _, host := range []string{"a", "b"} {
		at := hour(0)
		for row := range 300 {
			users, deploy := r.Float64(), r.IntN(8)/7
			load := fmt.Sprint(seasonal(r, at.Hour(), 0) + users + float64(5*deploy+40*(row%97/96)))
			if row%41 == 40 {
				load = ""
			}
			lines = append(lines, fmt.Sprintf("%s,%s,%s,%v,%d\n", host, at.Format(time.DateTime), load, users, deploy))
			step := time.Hour
			if uneven {
				step = time.Duration([]int{0, 55, 60, 60, 60, 60, 60, 200}[r.IntN(8)]*60/(1+row/120)) * time.Second
			}
			at = at.Add(step)
		}
	}
	return lines
}

func read(t *testing.T, lines []string, opts data.Options) data.Panel {
	t.Helper()
	opts.Target = []string{"load"}
	panel, _, err := data.Read(t.Context(), strings.NewReader(strings.Join(lines, "")), "load.csv", opts)
	check(t, err)
	return panel
}

// streamed returns the table of a panel's first series, whose rows are pushed 0 to 3 at a time.
func streamed(t *testing.T, d anomaly.Detector, panel data.Panel) string {
	t.Helper()
	stream, err := d.Stream(panel)
	check(t, err)
	var parts []anomaly.Detection
	for s, from := panel.Series[0], 0; from < len(s.Values); {
		to := min(from+len(parts)%4, len(s.Values))
		rows := s.Between(from, to)
		rows.Times, from = s.Times[from:to], to
		part, err := stream.PushRows(t.Context(), rows)
		check(t, err)
		parts = append(parts, part)
	}
	return listing(parts)
}

// listing gives each row a line, with its events.
func listing(detections []anomaly.Detection) string {
	var out strings.Builder
	for _, d := range detections {
		for row, value := range d.Values {
			fmt.Fprint(&out, d.ID, d.TimeAt(row), value, d.Expected[row], d.Lo[row], d.Hi[row], d.Score[row])
			for _, e := range d.Events {
				if e.Row == row {
					fmt.Fprint(&out, e.Time, e.Reason, e.Resolved)
				}
			}
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func TestCuttingChangesNothing(t *testing.T) {
	small := forecast.Model{Steps: 10, Hidden: []int{8}}
	covariates := data.Options{Past: []string{"users"}, Future: []string{"deploy"}}
	fit := func(m forecast.Model, opts data.Options) *forecast.Predictor {
		m.Steps, m.Hidden, m.Passes = 10, []int{8}, new(4)
		p, err := m.Fit(t.Context(), read(t, monitoring(false), opts))
		check(t, err)
		return p
	}
	for name, c := range map[string]struct {
		detector anomaly.Detector
		opts     data.Options
	}{
		"pretrained":            {anomaly.Detector{}, data.Options{}},
		"pretrained covariates": {anomaly.Detector{Warmup: 70}, covariates},
		"tuned":                 {anomaly.Detector{Model: forecast.Model{Steps: 2, Batch: 8}}, data.Options{}},
		"trained":               {anomaly.Detector{Model: small}, data.Options{}},
		"covariates":            {anomaly.Detector{Model: small, Warmup: 70}, covariates},
		"baseline":              {anomaly.Detector{Model: forecast.Model{Kind: forecast.SeasonalNaive}}, data.Options{}},
		"saved":                 {anomaly.Detector{From: fit(forecast.Model{Horizon: 6}, data.Options{})}, data.Options{}},
		"saved covariates":      {anomaly.Detector{From: fit(forecast.Model{Horizon: 6}, covariates)}, covariates},
		"saved autoencoder":     {anomaly.Detector{From: fit(forecast.Model{Task: forecast.TaskReconstruct, Smooth: 3}, data.Options{})}, data.Options{}},
	} {
		c.opts.EveryRow = true
		lines := monitoring(true)
		table := func(rows, threads int) string {
			c.detector.Model.Threads = threads
			return listing(detect(t, c.detector, read(t, lines[:1+rows], c.opts)))
		}
		whole := table(len(lines)-1, 2)
		if !strings.Contains(whole, "spike") {
			t.Errorf("%s: no spike was found", name)
		}
		for _, rows := range []int{20, 49, 71, 97, 123, 199, 300, 380, 599} {
			if cut := table(rows, 1); !strings.HasPrefix(whole, cut) || strings.Count(cut, "\n") != rows {
				t.Errorf("%s: the first %d rows alone give another result", name, rows)
			}
		}
		panel := read(t, lines[:301], c.opts)
		if got := streamed(t, c.detector, panel); !strings.HasPrefix(whole, got) || strings.Count(got, "\n") != 300 {
			t.Errorf("%s: rows pushed a few at a time give another result", name)
		}
	}
}

func TestGapsKeepTheSeasonInPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var s data.Series
	for step := 0; len(s.Values) < 1200; step++ {
		switch len(s.Values) {
		case 700:
			step += 11
		case 900:
			step += 24*365*500 + 5 // too long to lay out
		}
		for range 1 + step%50/49 {
			jitter := time.Duration(r.IntN(600)-300) * time.Second
			s.Times, s.Values = append(s.Times, data.WallClock(hour(step).Add(jitter))), append(s.Values, seasonal(r, step, 0))
		}
	}
	d := detect(t, anomaly.Detector{}, data.Panel{Series: []data.Series{s}})[0]
	for row := 600; row < len(s.Values); row++ {
		if miss := s.Values[row] - d.Expected[row]; !(math.Abs(miss) < 5) {
			t.Fatalf("row %d was missed by %v", row, miss)
		}
	}
}
