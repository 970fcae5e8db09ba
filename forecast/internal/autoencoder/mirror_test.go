package autoencoder

import (
	"math"
	"testing"
)

func TestSmooth(t *testing.T) {
	got := Smooth([]float64{1, 2, 6, math.NaN(), 4, 8}, 3)
	if len(got) != 4 || got[0] != 3 || got[1] != 4 || !math.IsNaN(got[2]) || got[3] != 6 {
		t.Errorf("got %v, want [3 4 NaN 6]", got)
	}
}
