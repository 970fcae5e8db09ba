package example

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAnExtendedHistoryEqualsOneMadeWhole(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 300)
	for i := range values {
		if values[i] = math.Round(20+10*math.Sin(float64(i))+8*math.Sin(float64(i)/2.3)) - float64(i/200)*30*r.Float64(); i < 5 || r.IntN(6) == 0 {
			values[i] = math.NaN()
		}
	}
	for _, known := range []int{2, 100} {
		s := Series{Layout: current, Values: values, Seasons: Seasons{Short: 7}}
		whole := NewHistory(s, known)
		s.Values = values[:known]
		grown := NewHistory(s, known)
		for n := known; n < len(values); {
			n = min(n+1+r.IntN(3), len(values))
			grown.Extend(values[:n])
		}
		if (whole.withoutWaves != nil) != (known > 2) {
			t.Errorf("from %d known steps, the waves are %v", known, whole.waves)
		}
		for _, h := range []*History{whole, grown, whole.withoutWaves, grown.withoutWaves} {
			if h != nil {
				h.Values, h.adjusted = nil, h.adjusted[h.first:] // NaN equals nothing
			}
		}
		if !reflect.DeepEqual(whole, grown) {
			t.Errorf("from %d known steps, the histories differ", known)
		}
	}
}
