package predictive

import (
	"math"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

func TestLargerPastOrdersNeverLowerTheOrderQuantity(t *testing.T) {
	const steps, cutoffs = 14, 20
	slowSeller := func(counts bool) Prediction {
		p := NewPrediction(steps)
		p.Floor, p.Cap, p.Rounded, p.KeepMoments = 0, math.Inf(1), counts, true
		for step := range steps {
			p.Mean[step], p.VarNoise[step] = 2, 100
		}
		return p
	}
	order := func(large float64, counts bool) (quantity float64) {
		p := slowSeller(counts)
		p.Past = NewPast(Grid{Cutoffs: cutoffs, Steps: steps, Nearest: steps, Stride: steps}, 1)
		for cutoff := range cutoffs {
			outcomes := make([]float64, steps)
			outcomes[0] = 28
			if cutoff%2 == 0 {
				outcomes[1] = large
			}
			p.Past.Record(cutoff, slowSeller(counts), outcomes)
		}
		p.Settle(func(int, distribution.Distribution) {})
		p.Total(steps).Settle(func(_ int, d distribution.Distribution) { quantity = d.Quantile(0.95) })
		return quantity
	}
	for _, counts := range []bool{false, true} {
		modest := order(60, counts)
		for _, large := range []float64{120, 250, 1e6} {
			if got := order(large, counts); got <= modest {
				t.Errorf("counts %v: past orders of %v give a 95%% quantile of %v, and those of 60 give %v", counts, large, got, modest)
			}
		}
	}
}
