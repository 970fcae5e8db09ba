package nightly

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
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
	page := s.get("forecast.html")
	s.check(json.NewDecoder(strings.NewReader(page[strings.Index(page, `{"step":`):])).Decode(&viewer))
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
