package nn

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// loss is the last layer of training. Its inputs are the head's output and the
// linear map's, if any. It finds their gradients along with the loss itself.
type loss struct {
	*worker
	fill           func(step, row int, ex *Example)
	scale          float32 // 1/(batch × N)
	total          float64 // of the last forward pass
	miss           bool    // as in a shard
	dHead, dLinear sequence

	// One example's N values, padded for kernels.
	mean, logSpread   []float32
	dMean, dLogSpread []float32
	scratch           [4][]float32
}

func newLoss(w *worker, t *Training) *loss {
	n, rows := w.cfg.Values(), len(w.examples)
	l := &loss{
		worker: w, fill: t.Fill, scale: float32(1 / (float64(t.Batch) * float64(n))),
		dHead: newSequence(w.cfg.outputSteps(), rows, w.cfg.headWidth()), dLinear: newSequence(1, rows, n),
	}
	for _, x := range []*[]float32{&l.mean, &l.logSpread, &l.dMean, &l.dLogSpread} {
		*x = kernel.Floats(kernel.Pad(n))
	}
	for i := range l.scratch {
		l.scratch[i] = kernel.Floats(kernel.Pad(n))
	}
	return l
}

func (l *loss) differentiate(s shard) float64 {
	l.done, l.gradient, l.miss, l.rows = s.done, s.gradient, s.miss, l.rows[:0]
	for row := s.from; row < s.to; row++ {
		l.fill(s.step, row, l.example(row-s.from))
		l.addRow(row-s.from, mix(s.seed, row))
	}
	kernel.FlushingDenormals(func() {
		l.runExamples(s.to - s.from)
		l.runRows()
	})
	return l.total
}

func (l *loss) forward([]*value) value {
	l.total = 0
	dHead := l.dHead.withRows(len(l.rows))
	for row, i := range l.rows {
		ex := &l.examples[i]
		l.read(row, l.mean, l.logSpread)
		l.total += float64(l.scale) * l.score(ex)
		l.scatter(ex, dHead.across(row), l.dLinear.Row(row))
	}
	return value{}
}

func (l *loss) backward(_ []*value, _ *value, dIn []value) {
	dIn[0].sequence = l.dHead.withRows(len(l.rows))
	if len(dIn) > 1 {
		dIn[1].sequence = l.dLinear.withRows(len(l.rows))
	}
}

// scatter weighs the slopes of one example and returns them to where read found
// its values. At a bound, log σ has a slope only toward the inside.
func (l *loss) scatter(ex *Example, dHead kernel.Matrix, dLinear []float32) {
	outputs := l.cfg.Outputs
	for t := range dHead.Rows {
		written := dHead.Row(t)
		for j := range outputs {
			i := t*outputs + j
			var dMean, dLogSpread float32
			if weight := l.scale * ex.Weight[i]; weight != 0 {
				dMean, dLogSpread = weight*l.dMean[i], weight*l.dLogSpread[i]
			}
			if s := l.logSpread[i]; s*s >= maxLogSpread*maxLogSpread && s*dLogSpread < 0 {
				dLogSpread = 0
			}
			written[j], dLinear[i] = dMean, dMean
			if len(written) > outputs {
				written[outputs+j] = dLogSpread
			}
		}
	}
}

// score returns Σ weight·loss for the mean and logSpread of one example. It sets
// dMean and dLogSpread to the slopes of each value's loss, before its weight.
func (l *loss) score(ex *Example) float64 {
	switch {
	case l.miss:
		return l.logErrors(ex)
	case ex.Counts:
		return l.negativeBinomial(ex)
	case l.cfg.Loss == MSE:
		return l.squaredError(ex)
	default:
		return l.crps(ex)
	}
}

// logErrors is an example's part of [batcher.miss]. Counts have no scale, so their loss stands for their error.
func (l *loss) logErrors(ex *Example) (sum float64) {
	if n := float64(len(ex.Weight)); ex.Counts {
		return n * math.Log1p(l.negativeBinomial(ex)/n)
	}
	for i, weight := range ex.Weight {
		if weight != 0 {
			sum += float64(weight) * logError(l.mean[i], ex.Target[i])
		}
	}
	return sum
}

func (l *loss) squaredError(ex *Example) (sum float64) {
	for i, weight := range ex.Weight {
		if weight != 0 {
			miss := l.mean[i] - ex.Target[i]
			sum += float64(weight * miss * miss)
			l.dMean[i] = 2 * miss
		}
	}
	return sum
}

// crps is σ·(z(2Φ(z)−1) + 2φ(z) − 1/√π), with z = (target − mean)/σ.
func (l *loss) crps(ex *Example) (sum float64) {
	sigma, z, cdf, pdf := l.scratch[0], l.scratch[1], l.scratch[2], l.scratch[3]
	l.Exp(kernel.Vector(sigma), kernel.Vector(l.logSpread))
	for i, target := range ex.Target {
		z[i] = (target - l.mean[i]) / sigma[i]
	}
	l.Normal(kernel.Vector(cdf), kernel.Vector(pdf), kernel.Vector(z))
	for i, weight := range ex.Weight {
		if weight != 0 {
			dMean, dLogSpread := 1-2*cdf[i], sigma[i]*(2*pdf[i]-1/math.SqrtPi)
			sum += float64(weight * (dLogSpread + (l.mean[i]-ex.Target[i])*dMean))
			l.dMean[i], l.dLogSpread[i] = dMean, dLogSpread
		}
	}
	return sum
}

// negativeBinomial is −log P(y), where with r = 1/α
//
//	P(y) = Γ(y+r)/(Γ(r)·y!) · (αμ)ʸ/(1+αμ)ʸ⁺ʳ
func (l *loss) negativeBinomial(ex *Example) (sum float64) {
	mus, alphas := l.scratch[0], l.scratch[1]
	l.Exp(kernel.Vector(mus), kernel.Vector(l.mean))
	l.Exp(kernel.Vector(alphas), kernel.Vector(l.logSpread))
	for i, weight := range ex.Weight {
		if weight == 0 {
			continue
		}
		y, mu, alpha := float64(ex.Target[i]), float64(mus[i]), float64(alphas[i])
		r, logOdds := 1/alpha, math.Log(1+alpha*mu)
		logWays, slope := logCoefficient(y, r)
		sum += float64(weight) * ((y+r)*logOdds - y*float64(l.mean[i]+l.logSpread[i]) - logWays)
		dMean := (mu - y) / (1 + alpha*mu)
		l.dMean[i], l.dLogSpread[i] = float32(dMean), float32(r*(slope-logOdds)+dMean)
	}
	return sum
}

// logCoefficient returns log(Γ(y+r)/(Γ(r)·y!)) and its derivative by r.
func logCoefficient(y, r float64) (value, slope float64) {
	const fewCounts = 32 // up to here a product is faster than the gamma function
	if y == 0 {
		return 0, 0
	}
	if y > fewCounts || y != math.Trunc(y) {
		a, _ := math.Lgamma(y + r)
		b, _ := math.Lgamma(r)
		c, _ := math.Lgamma(y + 1)
		return a - b - c, mathext.Digamma(y+r) - mathext.Digamma(r)
	}
	rising, derivative, factorial := 1.0, 0.0, 1.0
	for j := range int(y) {
		factor := r + float64(j)
		rising, derivative = rising*factor, derivative*factor+rising
		factorial *= float64(j + 1)
	}
	return math.Log(rising / factorial), derivative / rising
}
