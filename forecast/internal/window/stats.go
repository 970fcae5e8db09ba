package window

import "math"

// moments accumulates a mean and a variance, leaving out NaN.
type moments struct {
	count      int
	mean, sums float64
}

// add reports whether the value counted.
func (m *moments) add(value float64) bool {
	if math.IsNaN(value) {
		return false
	}
	m.count++
	step := value - m.mean
	m.mean += step / float64(m.count)
	m.sums += step * (value - m.mean)
	return true
}

func (m *moments) sd() float64 { return math.Sqrt(m.sums / float64(max(m.count, 1))) }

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

// Observed returns how many of the values are not missing.
func Observed(values []float64) int {
	count := 0
	for _, value := range values {
		if !math.IsNaN(value) {
			count++
		}
	}
	return count
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func clip(x, limit float32) float32 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

func log32(x float32) float32 { return float32(math.Log(float64(x))) }

// atLeast is max without its care for NaN, which costs more than the rest of a smoothing step.
func atLeast(x, least float32) float32 {
	if x > least {
		return x
	}
	return least
}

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
		a, b, c, d = a+abs(values[0]), b+abs(values[1]), c+abs(values[2]), d+abs(values[3])
	}
	for _, value := range values {
		a += abs(value)
	}
	return a + b + c + d
}
