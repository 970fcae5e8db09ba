// Package ensemble holds what every network shares: a member's training loop, with its
// checkpoints and its curve, and the split of the variance over passes and members.
package ensemble

import "math"

// Moments are a forecast's mean and the three parts of its variance, each indexed by step.
type Moments struct {
	Mean       []float64
	VarDropout []float64 // over a member's passes, averaged over members
	VarMembers []float64 // of the members' means
	VarNoise   []float64
}

// NewMoments returns zeros for so many steps.
func NewMoments(steps int) Moments {
	block := make([]float64, 4*steps)
	part := func(i int) []float64 { return block[i*steps : (i+1)*steps : (i+1)*steps] }
	return Moments{part(0), part(1), part(2), part(3)}
}

// Slice returns a view of some steps.
func (m Moments) Slice(from, to int) Moments {
	return Moments{m.Mean[from:to], m.VarDropout[from:to], m.VarMembers[from:to], m.VarNoise[from:to]}
}

// Variance returns the sum of the three parts.
func (m Moments) Variance(step int) float64 {
	return m.VarDropout[step] + m.VarMembers[step] + m.VarNoise[step]
}

// SD returns the root of the variance.
func (m Moments) SD(step int) float64 { return math.Sqrt(m.Variance(step)) }

// SetVariance makes the parts add up to another variance. The noise takes up the change, and
// the other two shrink only once it is spent.
func (m Moments) SetVariance(step int, variance float64) {
	epistemic := m.VarDropout[step] + m.VarMembers[step]
	if m.VarNoise[step] = max(variance-epistemic, 0); variance < epistemic {
		m.VarDropout[step] *= variance / epistemic
		m.VarMembers[step] *= variance / epistemic
	}
}

// Finite reports whether every moment is a number.
func (m Moments) Finite() bool {
	for step, mean := range m.Mean {
		if sum := mean + m.Variance(step); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return false
		}
	}
	return true
}

// Merge fills m from each member's own moments, read from the index first on.
func (m Moments) Merge(members []Moments, first int) {
	count := float64(len(members))
	for step := range m.Mean {
		at := first + step
		var mean, between, dropout, noise float64
		for _, member := range members {
			mean, dropout, noise = mean+member.Mean[at], dropout+member.VarDropout[at], noise+member.VarNoise[at]
		}
		mean /= count
		for _, member := range members {
			between += (member.Mean[at] - mean) * (member.Mean[at] - mean)
		}
		m.Mean[step], m.VarMembers[step], m.VarDropout[step], m.VarNoise[step] = mean, between/count, dropout/count, noise/count
	}
}

// Passes adds up one member's passes over one step.
type Passes struct{ origin, sum, squares, noise, count float64 }

// Add counts a pass with that mean and noise variance.
func (p *Passes) Add(mean, noise float64) {
	if p.count == 0 {
		p.origin = mean // so that equal passes give exactly no variance
	}
	p.sum, p.squares = p.sum+mean-p.origin, p.squares+(mean-p.origin)*(mean-p.origin)
	p.noise, p.count = p.noise+noise, p.count+1
}

// Put stores the passes' moments at a step of the member's own.
func (p *Passes) Put(m Moments, step int) {
	shift := p.sum / p.count
	m.Mean[step], m.VarDropout[step], m.VarNoise[step] = p.origin+shift, max(p.squares/p.count-shift*shift, 0), p.noise/p.count
}

// BatchSize returns the number of forecasts of so many steps whose members' moments are held at once.
func BatchSize(steps, members int) int {
	const values, least, most = 1 << 20, 16, 2048
	return min(max(values/(steps*max(members, 1)), least), most)
}
