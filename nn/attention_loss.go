package nn

import (
	"math"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// The head writes the logarithms of the gaps between quantiles, then these.
const (
	headStretch     = Quantiles - 1 + iota // the logarithm of a factor on every gap
	headMedianShift                        // moves the quantiles
	headMeanShift                          // moves the mean
	headOutputs
)

const (
	middle                           = Quantiles / 2
	medianShiftScale, meanShiftScale = 0.3, 0.2 // in spreads
)

// plainGaps, in spreads, are about those of a Gaussian.
var plainGaps = [Quantiles - 1]float32{0.76, 0.49, 0.35, 0.3, 0.28, 0.28, 0.3, 0.35, 0.49, 0.76}

// shape must come before estimate.
func (t *attentionWorker) shape(head kernel.Matrix) {
	shaped := t.shaped.Slice(0, head.Rows)
	t.Squash(shaped, head) // bounds the logarithms without flattening them
	t.Exp(shaped, shaped)
}

func (t *attentionWorker) estimate(set int, head []float32) (v Estimate) {
	pooled, shaped := t.pooling.y.Row(set), t.shaped.Row(set)
	spread := pooled[kernel.ForSpread] * shaped[headStretch]
	q := &v.Quantiles
	q[middle] = pooled[kernel.ForMedian] + spread*medianShiftScale*head[headMedianShift]
	for i := range middle {
		q[middle+i+1] = q[middle+i] + spread*plainGaps[middle+i]*shaped[middle+i]
		q[middle-i-1] = q[middle-i] - spread*plainGaps[middle-i-1]*shaped[middle-i-1]
	}
	v.Mean = pooled[kernel.ForMean] + spread*meanShiftScale*head[headMeanShift]
	return v
}

// attentionLoss is the last layer of an attention network's training. Its inputs are the head's output and the
// pooled statistics. It finds their gradients along with the loss itself.
type attentionLoss struct {
	*attentionWorker
	fill           func(step, row int, b *Set)
	share          float32 // of a set in its batch
	normalise      func(v *Estimate) (ofQuantiles, ofMean float32)
	total          float64
	miss           bool // as in a shard
	dHead, dPooled sequence
}

func (l *attentionLoss) differentiate(s shard) float64 {
	l.done, l.gradient, l.miss = s.done, s.gradient, s.miss
	l.take(s.to-s.from, func(i int, b *Set) uint64 {
		l.fill(s.step, s.from+i, b)
		return mix(s.seed, s.from+i)
	})
	kernel.FlushingDenormals(func() {
		l.runShared()
		l.runPass(0)
	})
	return l.total
}

// errorScales returns what the errors of an estimate are divided by. That of the mean allows for
// the rare large values that a skewed estimate expects, which Huber's loss would otherwise cut.
func errorScales(v *Estimate) (ofQuantiles, ofMean float32) {
	q := &v.Quantiles
	ofQuantiles = (q[Quantiles-2]-q[1])/2.5 + 0.3
	return ofQuantiles, max(ofQuantiles, (q[Quantiles-1]-q[0])/4, 3*(v.Mean-q[middle]))
}

func (l *attentionLoss) forward(in []*value) value {
	l.total = 0
	l.shape(in[0].sequence.Matrix)
	for i := range l.sets {
		b, head, dHead, dPooled := l.sets[i], in[0].sequence.Row(i), l.dHead.Row(i), l.dPooled.Row(i)
		if len(b.Targets) == 0 {
			clear(dHead)
			clear(dPooled)
			continue
		}
		v := l.estimate(i, head)
		loss, d := l.score(b, &v)
		if l.miss {
			loss = float64(l.share) * logError(v.Quantiles[middle], b.Expected)
		}
		l.total += loss

		pooled, shaped := l.pooling.y.Row(i), l.shaped.Row(i)
		spread := pooled[kernel.ForSpread] * shaped[headStretch]
		dMedian, dLogSpread := float32(0), d.Mean*(v.Mean-pooled[kernel.ForMean])
		for j, slope := range d.Quantiles {
			dMedian, dLogSpread = dMedian+slope, dLogSpread+slope*(v.Quantiles[j]-pooled[kernel.ForMedian])
		}
		var below, above float32 // the slopes of the quantiles beyond a gap
		for j := range middle {
			top := Quantiles - 2 - j
			below, above = below+d.Quantiles[j], above+d.Quantiles[top+1]
			dHead[j], dHead[top] = -below*spread*plainGaps[j]*shaped[j], above*spread*plainGaps[top]*shaped[top]
		}
		dHead[headStretch], dHead[headMedianShift], dHead[headMeanShift] = dLogSpread, dMedian*spread*medianShiftScale, d.Mean*spread*meanShiftScale
		for j := range headStretch + 1 {
			dHead[j] *= kernel.SquashedSlope(head[j])
		}
		dPooled[kernel.ForMedian], dPooled[kernel.ForSpread], dPooled[kernel.ForMean] = dMedian, dLogSpread/pooled[kernel.ForSpread], d.Mean
	}
	return value{}
}

// score returns a set's part of the loss, and its slope by each number of the estimate.
func (l *attentionLoss) score(b *Set, v *Estimate) (loss float64, d Estimate) {
	const (
		pinballKnee   = 15 // in scales: larger errors count less than in proportion
		pinballWeight = 1.5
		meanWeight    = 0.2
	)
	scale, meanScale := l.normalise(v)
	weight := l.share * pinballWeight * pinballKnee / float32(len(b.Targets))
	for _, target := range b.Targets {
		sum, slopes := pinball(&v.Quantiles, target, b.Floor)
		sum /= scale * pinballKnee
		loss += float64(weight) * math.Asinh(float64(sum))
		outer := weight / (scale * pinballKnee * float32(math.Sqrt(float64(1+sum*sum))))
		for j, slope := range slopes {
			d.Quantiles[j] += outer * slope
		}
	}
	knee, far := float32(8), float32(24)
	if len(b.Targets) == 1 { // a lone outcome strays further than an expected value, and its rare large values make the mean
		knee, far = 20, 200
	}
	meanLoss, slope := huber((v.Mean-b.Expected)/meanScale, knee, far)
	d.Mean = l.share * meanWeight * slope / meanScale
	return loss + float64(l.share*meanWeight*meanLoss), d
}

// pinball returns twice the quantiles' mean loss, in which the outer two count double, and its slopes.
func pinball(quantiles *[Quantiles]float32, target, floor float32) (loss float32, slopes [Quantiles]float32) {
	const belowFloor = 0.05 // of a quantile's movement counts there, so that it can come back
	for j, q := range quantiles {
		slope, moves := float32(QuantileLevels[j]), float32(1)
		if q < floor {
			q, moves = floor+belowFloor*(q-floor), belowFloor
		}
		if target < q {
			slope--
		}
		if slope *= 2.0 / Quantiles; j == 0 || j == Quantiles-1 {
			slope *= 2
		}
		loss, slopes[j] = loss+slope*(target-q), -slope*moves
	}
	return loss, slopes
}

// huber is half the square up to a knee and then straight, and far out only a logarithm, so that
// neither a huge order nor a sensor's code decides a batch.
func huber(miss, knee, far float32) (loss, slope float32) {
	slope, held := clamp(miss, knee), clamp(miss, far)
	if loss = slope * (held - slope/2); held != miss {
		return loss + knee*far*float32(math.Log(float64(miss/held))), slope * held / miss
	}
	return loss, slope
}

func (l *attentionLoss) backward(in []*value, _ *value, dIn []value) {
	dIn[0].sequence, dIn[1].sequence = l.dHead.like(in[0].sequence), l.dPooled.like(in[1].sequence)
}
