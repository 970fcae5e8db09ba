package nn

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// viewSummary describes each view by its last state, the sum of its states over one more than their number, its features, and those
// of its set.
type viewSummary struct {
	*attentionWorker
	y, dx sequence
}

func (s *viewSummary) forward(in []*value) value {
	states := in[0].sequence
	y := s.y.withRows(states.rows())
	mean := y.Columns(attentionUnits, attentionUnits)
	s.Copy(y.Columns(0, attentionUnits), states.at(s.Rows-1))
	s.Copy(mean, states.at(s.Rows-1))
	for t := range s.Rows - 1 {
		s.Add(states.only(t, mean), mean, states.at(t))
	}
	s.divide(mean)
	s.Copy(y.Columns(2*attentionUnits, s.ViewFeatures), s.viewFeatures.sequence.Matrix)
	for row, set := range s.setOf {
		copy(y.Row(row)[2*attentionUnits+s.ViewFeatures:], s.features.sequence.Row(set))
	}
	return value{sequence: y}
}

// divide divides each view's row by one more than its length.
func (s *viewSummary) divide(m kernel.Matrix) {
	from := 0
	for t, to := range s.begun {
		if to > from {
			rows := m.Slice(from, to-from)
			s.AddScaled(rows, rows, rows, 1/float32(s.Rows-t+1)-1)
		}
		from = to
	}
}

func (s *viewSummary) backward(in []*value, dOut *value, dIn []value) {
	dy, dx := dOut.sequence, s.dx.like(in[0].sequence)
	dMean := dy.Columns(attentionUnits, attentionUnits)
	s.divide(dMean)
	for t := range s.Rows - 1 {
		s.Copy(dx.at(t), dMean)
	}
	s.Add(dx.at(s.Rows-1), dMean, dy.Matrix)
	dIn[0].sequence = dx
}

// setSummary describes each set by the sum of its views, by their mean under a softmax of their
// first unit, and by its features.
type setSummary struct {
	*attentionWorker
	y, dx     sequence
	attention []float32 // [view row]
}

const poolShare, poolSharpness = 0.25, 2

func (p *setSummary) forward(in []*value) value {
	x, y := in[0].sequence, p.y.withRows(len(p.sets))
	for i, rows := range p.viewRows[:len(p.sets)] {
		most, total := float32(math.Inf(-1)), float32(0)
		for _, row := range rows {
			most = max(most, x.Row(row)[0])
		}
		for _, row := range rows {
			p.attention[row] = float32(math.Exp(float64(poolSharpness * (x.Row(row)[0] - most))))
			total += p.attention[row]
		}
		out := y.Row(i)
		clear(out)
		copy(out[2*summaryWidth:], p.features.sequence.Row(i))
		sum, mean := kernel.Vector(out[:summaryWidth]), kernel.Vector(out[summaryWidth:2*summaryWidth])
		for _, row := range rows {
			p.attention[row] /= total
			p.AddScaled(sum, sum, x.Slice(row, 1), poolShare)
			p.AddScaled(mean, mean, x.Slice(row, 1), p.attention[row])
		}
	}
	return value{sequence: y}
}

func (p *setSummary) backward(in []*value, dOut *value, dIn []value) {
	x := in[0].sequence
	dx := p.dx.like(x)
	dot := func(a, b []float32) float32 { return gonum.Implementation{}.Sdot(summaryWidth, a, 1, b, 1) }
	for i, rows := range p.viewRows[:len(p.sets)] {
		dSum, dMean := kernel.Vector(dOut.sequence.Row(i)[:summaryWidth]), kernel.Vector(dOut.sequence.Row(i)[summaryWidth:2*summaryWidth])
		p.AddScaled(dSum, dSum, dSum, poolShare-1)
		usual := dot(dMean.Data, p.y.Row(i)[summaryWidth:])
		for _, row := range rows {
			p.AddScaled(dx.Slice(row, 1), dSum, dMean, p.attention[row])
			dx.Row(row)[0] += poolSharpness * p.attention[row] * (dot(dMean.Data, x.Row(row)) - usual)
		}
	}
	dIn[0].sequence = dx
}

// residual adds its two inputs.
type residual struct {
	*engine
	y, dx sequence
}

func (r *residual) forward(in []*value) value {
	y := r.y.like(in[0].sequence)
	r.Add(y.Matrix, in[0].sequence.Matrix, in[1].sequence.Matrix)
	return value{sequence: y}
}

// backward gives each input memory of its own, since a gradient may be overwritten.
func (r *residual) backward(_ []*value, dOut *value, dIn []value) {
	dIn[0].sequence, dIn[1].sequence = dOut.sequence, r.dx.like(dOut.sequence)
	r.Copy(dIn[1].sequence.Matrix, dOut.sequence.Matrix)
}

// broadcast adds to each view a row of its set. Its inputs are the views' and the sets'.
type broadcast struct {
	*attentionWorker
	y, dSets sequence
}

func (b *broadcast) forward(in []*value) value {
	y := b.y.like(in[0].sequence)
	for row, set := range b.setOf {
		b.Add(y.Slice(row, 1), in[0].sequence.Slice(row, 1), in[1].sequence.Slice(set, 1))
	}
	return value{sequence: y}
}

func (b *broadcast) backward(in []*value, dOut *value, dIn []value) {
	dIn[0].sequence, dIn[1].sequence = dOut.sequence, b.dSets.like(in[1].sequence)
	for i := range b.sets {
		b.gather(dIn[1].sequence.Row(i), dOut.sequence.Matrix, i)
	}
}

// gather sets sum to that of a set's rows. They are added in the set's own order, so that
// its neighbours change nothing.
func (t *attentionWorker) gather(sum []float32, views kernel.Matrix, set int) {
	clear(sum)
	for _, row := range t.viewRows[set] {
		t.Add(kernel.Vector(sum), kernel.Vector(sum), views.Slice(row, 1))
	}
}

// headInput sets beside each set's summary what the head should know of the pooled statistics.
type headInput struct {
	*attentionWorker
	y, dPooled sequence
}

const distanceCount = 7

// distances places the median among the other statistics and the landmarks.
func distances(b *Set, pooled []float32) [distanceCount]float32 {
	median, spread, mean := pooled[kernel.ForMedian], pooled[kernel.ForSpread], pooled[kernel.ForMean]
	return [...]float32{
		median, float32(math.Log(float64(spread))), (median - b.Zero) / 4, b.Anchor - median,
		(mean - median) / spread, (median - b.Zero) / spread, (b.Limit - median) / spread,
	}
}

func (o *headInput) forward(in []*value) value {
	y := o.y.like(in[0].sequence)
	o.Copy(y.Columns(0, summaryWidth), in[0].sequence.Matrix)
	for i := range o.sets {
		for j, x := range distances(o.sets[i], in[1].sequence.Row(i)) {
			y.Row(i)[summaryWidth+j] = kernel.Squashed(x)
		}
	}
	return value{sequence: y}
}

func (o *headInput) backward(in []*value, dOut *value, dIn []value) {
	dIn[0].sequence = sequence{Matrix: dOut.sequence.Columns(0, summaryWidth), steps: 1}
	dIn[1].sequence = o.dPooled.like(in[1].sequence)
	for i := range o.sets {
		pooled, dPooled := in[1].sequence.Row(i), dIn[1].sequence.Row(i)
		x, d := distances(o.sets[i], pooled), dOut.sequence.Row(i)[summaryWidth:]
		for j := range x {
			d[j] *= kernel.SquashedSlope(x[j])
		}
		spread := pooled[kernel.ForSpread]
		dPooled[kernel.ForMedian] = d[0] + d[2]/4 - d[3] + (d[5]-d[4]-d[6])/spread
		dPooled[kernel.ForSpread] = (d[1] - d[4]*x[4] - d[5]*x[5] - d[6]*x[6]) / spread
		dPooled[kernel.ForMean] = d[4] / spread
	}
}
