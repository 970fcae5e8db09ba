package anomaly_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// The series is long enough for its oldest steps to be dropped.
func TestPushEqualsDetect(t *testing.T) {
	values := generate(seasonal, 4, 6500)
	values[0], values[3000], values[6400] = math.NaN(), math.NaN(), 200
	whole := detect(t, anomaly.Detector{}, hourly(t, values))[0]
	stream, err := anomaly.Detector{}.Stream(data.Panel{})
	check(t, err)
	for row, value := range values {
		got, err := stream.Push(t.Context(), data.WallClock(hour(row)), value)
		check(t, err)
		want := anomaly.Result{Expected: whole.Expected[row], Lo: whole.Lo[row], Hi: whole.Hi[row], Score: whole.Score[row]}
		for _, e := range whole.Events {
			if e.Row == row {
				want.Reason, want.Resolved = e.Reason, e.Resolved
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || value == 200 && !got.Anomaly() {
			t.Fatalf("row %d: got %v, want %v", row, got, want)
		}
	}
}

func TestAStreamStopsGrowing(t *testing.T) {
	stream, err := anomaly.Detector{Model: forecast.Model{Kind: forecast.Naive}}.Stream(data.Panel{})
	check(t, err)
	rows := hourly(t, generate(seasonal, 1, 1000)).Series[0]
	heapAfter := func(pushes int) float64 {
		for range pushes {
			_, err := stream.PushRows(t.Context(), rows)
			check(t, err)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heapAfter(40)
	if grown := heapAfter(200) - before; grown > 4*200_000 {
		t.Errorf("200,000 more rows took %v more bytes", grown)
	}
	runtime.KeepAlive(stream)
}

func TestABadRowLeavesAStreamWhole(t *testing.T) {
	stream, err := anomaly.Detector{}.Stream(data.Panel{})
	check(t, err)
	for row, value := range generate(seasonal, 1, 60) {
		_, err := stream.Push(t.Context(), data.WallClock(hour(row)), value)
		check(t, err)
		for _, bad := range []data.Series{
			{Values: []float64{1}},
			{Values: []float64{math.Inf(1)}, Times: []data.Time{data.WallClock(hour(row))}},
			{Values: []float64{1}, Times: []data.Time{data.WallClock(hour(row))}, Past: [][]float64{{1}}},
		} {
			if _, err := stream.PushRows(t.Context(), bad); !errors.Is(err, data.ErrInvalid) {
				t.Fatalf("%v: got %v", bad, err)
			}
		}
	}
}

func BenchmarkPush(b *testing.B) {
	stream, err := anomaly.Detector{}.Stream(data.Panel{})
	check(b, err)
	values := generate(seasonal, 1, 24_000)
	b.ReportAllocs()
	for row := 0; b.Loop(); row++ {
		_, err := stream.Push(b.Context(), data.WallClock(hour(row)), values[row%len(values)])
		check(b, err)
	}
}
