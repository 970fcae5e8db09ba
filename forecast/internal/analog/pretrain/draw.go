package pretrain

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// dice draws the random numbers of one series.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) within(low, high float64) float64 { return low + (high-low)*d.Float64() }

// sized is even in the logarithm.
func (d dice) sized(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) count(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) sign(positive float64) float64 {
	if d.chance(positive) {
		return 1
	}
	return -1
}

// among returns an index below n, by shares that add up to 1.
func (d dice) among(n int, share func(i int) float64) int {
	left := d.Float64()
	for i := range n - 1 {
		if left -= share(i); left < 0 {
			return i
		}
	}
	return n - 1
}

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// shocks returns independent symmetric noise of about unit size, whose tails may be heavy.
func (d dice) shocks(n int, heavy float64) []float64 {
	x, tails := make([]float64, n), 0.0
	if d.chance(heavy) {
		tails = d.within(0.2, 0.8)
	}
	for t := range x {
		if x[t] = d.NormFloat64(); tails > 0 {
			x[t] *= math.Exp(tails * (d.NormFloat64() - tails/2))
		}
	}
	return x
}

// wander returns noise of about unit variance that forgets over so many steps.
func (d dice) wander(n int, memory, heavy float64) []float64 {
	x, keep := d.shocks(n, heavy), math.Exp(-1/memory)
	fresh := math.Sqrt(1 - keep*keep)
	for t := 1; t < n; t++ {
		x[t] = keep*x[t-1] + fresh*x[t]
	}
	return x
}

// swell returns a factor that wanders around 1.
func (d dice) swell(n int, size, memory float64) []float64 {
	x := d.wander(n, memory, 0)
	for t := range x {
		x[t] = math.Exp(size * x[t])
	}
	return x
}

// spells returns 1 and 0 in runs of about the given lengths.
func (d dice) spells(n int, on, off float64) []float64 {
	x, regular := make([]float64, n), d.chance(0.4)
	for t, state := 0, d.chance(on/(on+off)); t < n; state = !state {
		length := off * d.ExpFloat64()
		if state {
			if length = on; !regular {
				length *= d.ExpFloat64()
			}
		}
		for end := min(t+max(int(length+0.5), 1), n); t < end; t++ {
			if state {
				x[t] = 1
			}
		}
	}
	return x
}

// blur replaces x by its fading mean over so many steps.
func blur(x []float64, steps float64) []float64 {
	rate := 1 / (1 + steps)
	for t := 1; t < len(x); t++ {
		x[t] = x[t-1] + rate*(x[t]-x[t-1])
	}
	return x
}

func standardised(x []float64) []float64 {
	mean, sd := stat.PopMeanStdDev(x, nil)
	floats.AddConst(-mean, x)
	floats.Scale(1/(sd+1e-9), x)
	return x
}

func ones(n int) []float64 {
	x := make([]float64, n)
	floats.AddConst(1, x)
	return x
}
