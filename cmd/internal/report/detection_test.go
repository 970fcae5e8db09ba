package report

import (
	"math"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

func TestMissingValuesAreCircledWhereTheyStopped(t *testing.T) {
	c := DetectionChart(anomaly.Detection{
		Series: data.FromValues("load", []float64{1, 2, math.NaN(), math.NaN()}).Series[0], Warmup: 4,
		Events: []anomaly.Event{{Row: 3, Reason: anomaly.NoData}},
	})
	if marks := c.Lines[len(c.Lines)-1]; !slices.Equal(marks.Y, []float64{2}) {
		t.Errorf("circled %v", marks.Y)
	}
}
