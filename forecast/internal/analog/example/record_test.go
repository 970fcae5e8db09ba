package example

import (
	"math"
	"testing"
)

func TestARecordCountsTheValuesNearIt(t *testing.T) {
	follow := func(value func(x float64) float64) (last record) {
		var r recorder
		for _, x := range noise(1000) {
			r.add(math.NaN())
			last = r.add(value(x))
		}
		return last
	}
	capped := func(x float64) float64 { return min(x, 1) }
	limit := follow(capped)
	// 16% of normal values reach the cap, and 23% come within a quarter of the way to the mean.
	if limit.value != 1 || limit.visits < 140 || limit.visits > 230 {
		t.Errorf("a cap has the record %+v", limit)
	}
	if moved := follow(func(x float64) float64 { return 50*capped(x) - 1000 }); math.Abs(moved.visits-limit.visits) > 1e-6 {
		t.Errorf("in other units it has %v visits, not %v", moved.visits, limit.visits)
	}
	if tail := follow(math.Exp); tail.visits > 5 {
		t.Errorf("a long tail has the record %+v", tail)
	}
}
