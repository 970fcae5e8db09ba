package window

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// MeanChange returns the mean absolute difference between values a lag apart, or NaN if there is none.
func MeanChange(values []float64, lag int) float64 {
	sum, count := 0.0, 0.0
	for i := lag; i < len(values); i++ {
		if change := math.Abs(values[i] - values[i-lag]); !math.IsNaN(change) {
			sum, count = sum+change, count+1
		}
	}
	return sum / count
}

func log32(x float32) float32 { return float32(math.Log(float64(x))) }

// The two sums below run for every window. Four partial sums keep the adder busy.

func squaresAbout(values []float32, centre float32) float32 {
	var a, b, c, d float32
	for ; len(values) >= 4; values = values[4:] {
		w, x, y, z := values[0]-centre, values[1]-centre, values[2]-centre, values[3]-centre
		a, b, c, d = a+w*w, b+x*x, c+y*y, d+z*z
	}
	for _, value := range values {
		a += (value - centre) * (value - centre)
	}
	return a + b + c + d
}

func sumOfSizes(values []float32) float32 {
	var a, b, c, d float32
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a+arith.Abs(values[0]), b+arith.Abs(values[1]), c+arith.Abs(values[2]), d+arith.Abs(values[3])
	}
	for _, value := range values {
		a += arith.Abs(value)
	}
	return a + b + c + d
}
