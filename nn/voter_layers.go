package nn

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// summary describes each view by its last state, its mean state, what is said about it, and the
// facts of its ballot.
type summary struct {
	*teller
	y, dx sequence
}

func (s *summary) forward(in []*value) value {
	states := in[0].sequence
	y := s.y.withRows(states.rows())
	mean := y.Columns(voterUnits, voterUnits)
	s.Copy(y.Columns(0, voterUnits), states.at(Analogs-1))
	s.Copy(mean, states.at(Analogs-1))
	for t := range Analogs - 1 {
		s.Add(states.only(t, mean), mean, states.at(t))
	}
	s.divide(mean)
	s.Copy(y.Columns(2*voterUnits, About), s.about.sequence.Matrix)
	for row, ballot := range s.ballotOf {
		copy(y.Row(row)[2*voterUnits+About:], s.facts.sequence.Row(ballot))
	}
	return value{sequence: y}
}

// divide divides each view's row by one more than its length.
func (s *summary) divide(m kernel.Matrix) {
	from := 0
	for t, to := range s.begun {
		if to > from {
			rows := m.Slice(from, to-from)
			s.AddScaled(rows, rows, rows, 1/float32(Analogs-t+1)-1)
		}
		from = to
	}
}

func (s *summary) backward(in []*value, dOut *value, dIn []value) {
	dy, dx := dOut.sequence, s.dx.like(in[0].sequence)
	dMean := dy.Columns(voterUnits, voterUnits)
	s.divide(dMean)
	for t := range Analogs - 1 {
		s.Copy(dx.at(t), dMean)
	}
	s.Add(dx.at(Analogs-1), dMean, dy.Matrix)
	dIn[0].sequence = dx
}

// pool describes each ballot by the sum of its views, by their mean under a softmax of their
// first unit, and by its facts.
type pool struct {
	*teller
	y, dx     sequence
	attention []float32 // [view row]
}

const poolShare, poolSharpness = 0.25, 2

func (p *pool) forward(in []*value) value {
	x, y := in[0].sequence, p.y.withRows(len(p.ballots))
	for i, rows := range p.viewRows[:len(p.ballots)] {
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
		copy(out[2*voterWidth:], p.facts.sequence.Row(i))
		sum, mean := kernel.Vector(out[:voterWidth]), kernel.Vector(out[voterWidth:2*voterWidth])
		for _, row := range rows {
			p.attention[row] /= total
			p.AddScaled(sum, sum, x.Slice(row, 1), poolShare)
			p.AddScaled(mean, mean, x.Slice(row, 1), p.attention[row])
		}
	}
	return value{sequence: y}
}

func (p *pool) backward(in []*value, dOut *value, dIn []value) {
	x := in[0].sequence
	dx := p.dx.like(x)
	dot := func(a, b []float32) float32 { return gonum.Implementation{}.Sdot(voterWidth, a, 1, b, 1) }
	for i, rows := range p.viewRows[:len(p.ballots)] {
		dSum, dMean := kernel.Vector(dOut.sequence.Row(i)[:voterWidth]), kernel.Vector(dOut.sequence.Row(i)[voterWidth:2*voterWidth])
		p.AddScaled(dSum, dSum, dSum, poolShare-1)
		usual := dot(dMean.Data, p.y.Row(i)[voterWidth:])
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

// broadcast adds to each view a row of its ballot. Its inputs are the views' and the ballots'.
type broadcast struct {
	*teller
	y, dBallots sequence
}

func (b *broadcast) forward(in []*value) value {
	y := b.y.like(in[0].sequence)
	for row, ballot := range b.ballotOf {
		b.Add(y.Slice(row, 1), in[0].sequence.Slice(row, 1), in[1].sequence.Slice(ballot, 1))
	}
	return value{sequence: y}
}

func (b *broadcast) backward(in []*value, dOut *value, dIn []value) {
	dIn[0].sequence, dIn[1].sequence = dOut.sequence, b.dBallots.like(in[1].sequence)
	for i := range b.ballots {
		b.gather(dIn[1].sequence.Row(i), dOut.sequence.Matrix, i)
	}
}

// gather sets sum to that of a ballot's rows. They are added in the ballot's own order, so that
// its neighbours change nothing.
func (t *teller) gather(sum []float32, views kernel.Matrix, ballot int) {
	clear(sum)
	for _, row := range t.viewRows[ballot] {
		t.Add(kernel.Vector(sum), kernel.Vector(sum), views.Slice(row, 1))
	}
}

// outlook sets beside each ballot's summary what the head should know of the votes' results.
type outlook struct {
	*teller
	y, dVotes sequence
}

const outlookWidth = 7

// look returns what outlook squashes.
func look(b *Ballot, votes []float32) [outlookWidth]float32 {
	median, spread, mean := votes[kernel.ForMedian], votes[kernel.ForSpread], votes[kernel.ForMean]
	return [...]float32{
		median, float32(math.Log(float64(spread))), (median - b.Zero) / 4, b.Last - median,
		(mean - median) / spread, (median - b.Zero) / spread, (b.Record - median) / spread,
	}
}

func (o *outlook) forward(in []*value) value {
	y := o.y.like(in[0].sequence)
	o.Copy(y.Columns(0, voterWidth), in[0].sequence.Matrix)
	for i := range o.ballots {
		for j, x := range look(&o.ballots[i], in[1].sequence.Row(i)) {
			y.Row(i)[voterWidth+j] = kernel.Squashed(x)
		}
	}
	return value{sequence: y}
}

func (o *outlook) backward(in []*value, dOut *value, dIn []value) {
	dIn[0].sequence = sequence{Matrix: dOut.sequence.Columns(0, voterWidth), steps: 1}
	dIn[1].sequence = o.dVotes.like(in[1].sequence)
	for i := range o.ballots {
		votes, dVotes := in[1].sequence.Row(i), dIn[1].sequence.Row(i)
		x, d := look(&o.ballots[i], votes), dOut.sequence.Row(i)[voterWidth:]
		for j := range x {
			d[j] *= kernel.SquashedSlope(x[j])
		}
		spread := votes[kernel.ForSpread]
		dVotes[kernel.ForMedian] = d[0] + d[2]/4 - d[3] + (d[5]-d[4]-d[6])/spread
		dVotes[kernel.ForSpread] = (d[1] - d[4]*x[4] - d[5]*x[5] - d[6]*x[6]) / spread
		dVotes[kernel.ForMean] = d[4] / spread
	}
}
