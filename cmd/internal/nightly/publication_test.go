package nightly

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
)

func TestTheMorningReportOpensOnThePublishedTotal(t *testing.T) {
	s := newSite(t, "model: {kind: seasonal-naive}\nforecast: {horizon: 4, groups: [[]], quantiles: [0.9]}\n").onDisk()
	s.night(weekly(3, 60).csv(60))

	var viewer struct {
		Series []struct {
			ID     string
			Size   float64
			Bounds []string
		}
	}
	const start = `{"step":`
	_, rest, _ := strings.Cut(s.get("forecast.html"), start)
	s.check(json.NewDecoder(strings.NewReader(start + rest)).Decode(&viewer))
	mean := 0.0
	for _, row := range s.table(s.get("forecast.csv")) {
		if row[0] == "total" {
			mean += s.number(row[2]) / 4
		}
	}
	if first := viewer.Series[0]; len(viewer.Series) != 4 || first.ID != "total" || math.Abs(first.Size/mean-1) > 1e-6 || len(first.Bounds) != 4 {
		t.Errorf("the report shows %+v, and the published total averages %v", viewer.Series, mean)
	}
}

func TestAWideFileIsPublishedReplayedAndRolledBack(t *testing.T) {
	for groups, rows := range map[string]int{"": 2, ", groups: [[]]": 3} {
		config := baseline + "forecast: {horizon: 2" + groups + "}\n"
		g, s := weekly(2, 42), newSite(t, config)
		s.night(g.csv(40))
		long := s.get("forecast.csv")
		s.configure(config + "nightly: {wide: true}\n")
		got := s.night(g.csv(40))
		wide := s.get("forecast.csv")
		if got.Trained || !strings.HasPrefix(wide, fmt.Sprintf("unique_id,%s,%s\n", date(40), date(41))) || len(s.table(wide)) != rows {
			t.Fatalf("%+v published\n%s", got, wide)
		}
		for i, cells := range s.table(long) {
			if row := s.table(wide)[i/2]; row[0] != cells[0] || row[1+i%2] != cells[2] {
				t.Errorf("%q is not in %q", cells, row)
			}
		}
		if s.replay(1) != long || s.replay(2) != wide || s.night(g.csv(41)).Scored == 0 {
			t.Errorf("replayed\n%s%s", s.replay(1), s.replay(2))
		}
		if s.rollback(2); s.get("forecast.csv") != wide {
			t.Errorf("rolled back to\n%s", s.get("forecast.csv"))
		}
	}
}

func TestAWideFileHasRoomOnlyForMeans(t *testing.T) {
	for _, config := range []string{
		"forecast: {horizon: 2, reaches: 9}\nnightly: {wide: true}\n",
		"forecast: {horizon: 2, quantiles: [0.9]}\nnightly: {wide: true}\n",
		"nightly: {wide: true, publish: 'postgres:///shop', table: forecasts}\n",
	} {
		if err := Check(newSite(t, config).job); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), "nightly.wide") {
			t.Errorf("%s: %v", config, err)
		}
	}
}

func TestReachesIsPublishedReplayedAndScored(t *testing.T) {
	// The first series passes 215 every week, and the second never comes near it.
	g, s := weekly(2, 70), newSite(t, baseline+"forecast: {horizon: 7, reaches: 215}\n")
	g[1] = g.changed(0, 70, times(0.1))[1]
	s.night(g.csv(62)) // whose last value is under 215
	file := s.get("forecast.csv")
	rows := s.table(file)
	if !strings.HasPrefix(file, "unique_id,plume-reaches,ds-q-10,ds-q-50,ds-q-90,cutoff,method\n") || len(rows) != 2 ||
		s.number(rows[0][1]) < 0.9 || rows[0][3] == "" || s.number(rows[1][1]) > 0.1 || rows[1][3] != "" || s.replay(1) != file {
		t.Fatalf("published\n%s", file)
	}
	got := s.night(g.csv(69)).Outputs
	if len(got) != 1 || got[0].Column != "plume-reaches" || got[0].Scored != 2 || math.Abs(float64(got[0].Observed)-0.5) > 1e-9 {
		t.Errorf("%+v", got)
	}
}
