package nn

import "github.com/plume-forecast/plume/nn/internal/kernel"

// election gives each ballot's median, spread and mean, by three softmaxes over all of its
// proposals. Its inputs are the recurrent states, each view's advice, and the weights W:
//
//	logits = (state ⊙ gate)·W + favour + age·ageing
//
// where the advice holds a gate, a favour and an ageing, and age grows toward a view's start.
type election struct {
	*teller
	y, weights, gated sequence
	gate, favour      kernel.Matrix
	sums              kernel.Matrix // [view row][kernel.Sums blocks]
	outcomes          kernel.Matrix // [view row]: the few numbers that a kernel needs of the row's ballot
	totals            [][kernel.Votes]float32
	leans             []float32 // the mean sign of proposal − median, under the spread's weights
	gathered          []float32

	dStates, dAdvice sequence
	dGated           kernel.Matrix
}

const (
	// The gate is gateScale·(1 + advice) and the favour favourScale·advice, so that small first
	// weights soon matter.
	gateScale, favourScale = 2, 3
	leastSpread            = 0.02
)

func newElection(t *teller, states, advice, votes signal) *election {
	e := &election{
		teller: t, y: votes.buffer(), weights: states.withWidth(voteWidth).buffer(),
		gate: kernel.NewMatrix(states.rows, voterUnits), favour: kernel.NewMatrix(states.rows, voteWidth),
		sums: kernel.NewMatrix(states.rows, kernel.Sums*kernel.Block), outcomes: kernel.NewMatrix(states.rows, 2*kernel.Votes),
		totals: make([][kernel.Votes]float32, votes.rows), leans: make([]float32, votes.rows),
		gathered: kernel.Floats(kernel.Sums * kernel.Block), gated: newSequence(1, states.rows, voterUnits),
		dStates: t.gradientBuffer(states), dAdvice: t.gradientBuffer(advice),
	}
	if t.training {
		e.dGated = kernel.NewMatrix(states.rows, voterUnits)
	}
	return e
}

func age(step int) float32 { return float32(Analogs-1-step)/4 - 0.5 }

// splitAdvice returns the gate, the favour and the ageing.
func splitAdvice(m kernel.Matrix) (gate, favour, ageing kernel.Matrix) {
	return m.Columns(0, voterUnits), m.Columns(voterUnits, voteWidth), m.Columns(voterUnits+voteWidth, voteWidth)
}

var gateOrigin = func() (row [voterUnits]float32) {
	for i := range row {
		row[i] = gateScale
	}
	return row
}()

func (e *election) forward(in []*value) value {
	states, w := in[0].sequence, in[2].weights
	rows, weights := states.rows(), e.weights.like(states)
	gate, favour, ageing := splitAdvice(in[1].sequence.Matrix)
	e.AddScaled(e.gate.Slice(0, rows), kernel.Vector(gateOrigin[:]), gate, gateScale)
	e.AddScaled(e.favour.Slice(0, rows), favour, favour, favourScale-1)
	for t := range Analogs {
		if logits := weights.at(t); logits.Rows > 0 {
			e.AddScaled(logits, e.favour, ageing, age(t))
			w.SetLeft(&e.left, e.gatedAt(states, t))
			w.Product(logits, logits, &e.left, &w.forward)
		}
	}
	e.findPeaks(weights)
	clear(e.sums.Data[:rows*e.sums.Stride])
	for t := range Analogs {
		e.Tally(e.proposals.sequence.at(t), weights.at(t), e.sums, e.outcomes)
	}
	y := e.y.withRows(len(e.ballots))
	for i := range e.ballots {
		sums, votes := e.total(i, kernel.Sums), y.Row(i)
		e.totals[i] = [kernel.Votes]float32(sums[:])
		votes[kernel.ForMedian], votes[kernel.ForMean] = sums[kernel.MedianSum]/sums[kernel.ForMedian], sums[kernel.MeanSum]/sums[kernel.ForMean]
		for _, row := range e.viewRows[i] {
			e.outcomes.Row(row)[0] = votes[kernel.ForMedian]
		}
	}
	clear(e.sums.Data[:rows*e.sums.Stride])
	for t := range Analogs {
		e.Deviate(e.proposals.sequence.at(t), weights.at(t), e.sums, e.outcomes)
	}
	for i := range e.ballots {
		sums, total := e.total(i, 2), e.totals[i][kernel.ForSpread]
		y.Row(i)[kernel.ForSpread], e.leans[i] = sums[0]/total+leastSpread, sums[1]/total
	}
	return value{sequence: y}
}

// findPeaks gives each view its ballot's largest logit in each vote, so that no weight overflows.
func (e *election) findPeaks(logits sequence) {
	most := e.favour.Slice(0, logits.rows())
	e.Copy(most, logits.at(Analogs-1))
	for t := range Analogs - 1 {
		e.Maximum(logits.only(t, most), most, logits.at(t))
	}
	peaks := kernel.Vector(e.gathered[:voteWidth])
	for _, rows := range e.viewRows[:len(e.ballots)] {
		copy(peaks.Data, most.Row(rows[0]))
		for _, row := range rows[1:] {
			e.Maximum(peaks, peaks, most.Slice(row, 1))
		}
		for vote := range kernel.Votes {
			peak := peaks.Data[vote*kernel.Block]
			for _, logit := range peaks.Data[vote*kernel.Block:][:kernel.Block] {
				if logit > peak {
					peak = logit
				}
			}
			for _, row := range rows {
				e.outcomes.Row(row)[vote] = peak
			}
		}
	}
}

func (e *election) gatedAt(states sequence, t int) kernel.Matrix {
	gated := states.only(t, e.gated.Matrix)
	e.Multiply(gated, states.at(t), e.gate)
	return gated
}

// total adds up each of the first blocks of a ballot's sums.
func (e *election) total(ballot, blocks int) (totals [kernel.Sums]float32) {
	e.gather(e.gathered[:blocks*kernel.Block], e.sums, ballot)
	for i := range blocks {
		totals[i] = blockSum(e.gathered[i*kernel.Block:])
	}
	return totals
}

func blockSum(x []float32) (sum float32) {
	for _, v := range x[:kernel.Block] {
		sum += v
	}
	return sum
}

// addShares adds each analog's share of the vote for the mean, times scale.
func (e *election) addShares(shares [][MaxViews][Analogs]float32, scale float32) {
	weights := e.weights.withRows(len(e.ballotOf))
	for i := range e.ballots {
		for view, row := range e.viewRows[i] {
			for t := Analogs - e.lengths[row]; t < Analogs; t++ {
				shares[i][view][t] += scale * blockSum(weights.at(t).Row(row)[kernel.ForMean*kernel.Block:]) / e.totals[i][kernel.ForMean]
			}
		}
	}
}

func (e *election) backward(in []*value, dOut *value, dIn []value) {
	for row, i := range e.ballotOf {
		votes, d, outcome := e.y.Row(i), dOut.sequence.Row(i), e.outcomes.Row(row)
		for vote, total := range e.totals[i] {
			outcome[2*vote], outcome[2*vote+1] = votes[vote], d[vote]/total
		}
		outcome[2*kernel.ForSpread] -= leastSpread
		outcome[2*kernel.ForMedian+1] -= d[kernel.ForSpread] * e.leans[i] / e.totals[i][kernel.ForMedian]
	}
	states, w := in[0].sequence, in[2].weights
	weights, dStates, dAdvice := e.weights.like(states), e.dStates.like(states), e.dAdvice.like(in[1].sequence)
	dGate, dFavour, dAgeing := splitAdvice(dAdvice.Matrix)
	clear(dAdvice.Data[:dAdvice.Rows*dAdvice.Stride])
	for t := Analogs - 1; t >= 0 && states.begun[t] > 0; t-- {
		dLogits, dGated := weights.at(t), states.only(t, e.dGated)
		e.TallyBackward(e.proposals.sequence.at(t), dLogits, e.outcomes)
		e.AddScaled(states.only(t, dFavour), dFavour, dLogits, favourScale)
		e.AddScaled(states.only(t, dAgeing), dAgeing, dLogits, age(t))
		e.accumulate(w, e.gatedAt(states, t), dLogits, t == Analogs-1)
		e.propagate(w, dGated, dLogits)
		e.Multiply(dStates.at(t), dGated, e.gate)
		e.AddProduct(states.only(t, dGate), dGated, states.at(t))
	}
	e.AddScaled(dGate, dGate, dGate, gateScale-1)
	dIn[0].sequence, dIn[1].sequence, dIn[2] = dStates, dAdvice, e.gradientOf(w)
}
