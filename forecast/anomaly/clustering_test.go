package anomaly

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestClusteringTellsNoiseFromBursts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var alone, bursts, still clustering
	for row := range 5000 {
		alone.add(math.Sqrt(math.Abs(r.NormFloat64() / r.NormFloat64())))
		bursts.add(math.Sqrt(math.Abs(r.NormFloat64()) * float64(1+9*(row%100/80))))
		still.add(0)
	}
	if alone.noise() != 1 || bursts.noise() != 0 || still.noise() != 1 {
		t.Errorf("got %v for independent errors, %v for bursts and %v for none; want 1, 0 and 1", alone.noise(), bursts.noise(), still.noise())
	}
}
