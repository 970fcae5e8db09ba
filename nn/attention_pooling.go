package nn

import "github.com/plume-forecast/plume/nn/internal/kernel"

// pooling gives three statistics of each set, its median, spread and mean, each by a softmax over
// all of its candidates. Its inputs are the recurrent states, each view's query, and the weights W:
//
//	logits = (state ⊙ gate)·W + bias + age·recency
//
// where the query holds a gate, a bias and a recency bias, and age grows toward a view's start.
type pooling struct {
	*attentionWorker
	y, weights, gated sequence
	gate, bias        kernel.Matrix
	sums              kernel.Matrix // [view row][kernel.Sums blocks]
	outcomes          kernel.Matrix // [view row]: the few numbers that a kernel needs of the row's set
	totals            [][kernel.Softmaxes]float32
	leans             []float32 // the mean sign of candidate − median, under the spread's weights
	gathered          []float32

	dStates, dQuery sequence
	dGated          kernel.Matrix
}

const (
	// The gate is gateScale·(1 + query) and the bias biasScale·query, so that small first
	// weights soon matter.
	gateScale, biasScale = 2, 3
	leastSpread          = 0.02
)

func newPooling(t *attentionWorker, states, query, pooled signal) *pooling {
	e := &pooling{
		attentionWorker: t, y: pooled.buffer(), weights: states.withWidth(logitWidth).buffer(),
		gate: kernel.NewMatrix(states.rows, attentionUnits), bias: kernel.NewMatrix(states.rows, logitWidth),
		sums: kernel.NewMatrix(states.rows, kernel.Sums*kernel.Block), outcomes: kernel.NewMatrix(states.rows, 2*kernel.Softmaxes),
		totals: make([][kernel.Softmaxes]float32, pooled.rows), leans: make([]float32, pooled.rows),
		gathered: kernel.Floats(kernel.Sums * kernel.Block), gated: newSequence(1, states.rows, attentionUnits),
		dStates: t.gradientBuffer(states), dQuery: t.gradientBuffer(query),
	}
	if t.training {
		e.dGated = kernel.NewMatrix(states.rows, attentionUnits)
	}
	return e
}

func (e *pooling) age(step int) float32 { return float32(e.Rows-1-step)/4 - 0.5 }

// splitQuery returns the gate, the bias and the recency bias.
func splitQuery(m kernel.Matrix) (gate, bias, recency kernel.Matrix) {
	return m.Columns(0, attentionUnits), m.Columns(attentionUnits, logitWidth), m.Columns(attentionUnits+logitWidth, logitWidth)
}

var gateOrigin = func() (row [attentionUnits]float32) {
	for i := range row {
		row[i] = gateScale
	}
	return row
}()

func (e *pooling) forward(in []*value) value {
	states, w := in[0].sequence, in[2].weights
	rows, weights := states.rows(), e.weights.like(states)
	gate, bias, recency := splitQuery(in[1].sequence.Matrix)
	e.AddScaled(e.gate.Slice(0, rows), kernel.Vector(gateOrigin[:]), gate, gateScale)
	e.AddScaled(e.bias.Slice(0, rows), bias, bias, biasScale-1)
	for t := range e.Rows {
		if logits := weights.at(t); logits.Rows > 0 {
			e.AddScaled(logits, e.bias, recency, e.age(t))
			w.SetLeft(&e.left, e.gatedAt(states, t))
			w.Product(logits, logits, &e.left, &w.forward)
		}
	}
	e.findPeaks(weights)
	clear(e.sums.Data[:rows*e.sums.Stride])
	for t := range e.Rows {
		e.Tally(e.candidates.sequence.at(t), weights.at(t), e.sums, e.outcomes)
	}
	y := e.y.withRows(len(e.sets))
	for i := range e.sets {
		sums, pooled := e.total(i, kernel.Sums), y.Row(i)
		e.totals[i] = [kernel.Softmaxes]float32(sums[:])
		pooled[kernel.ForMedian], pooled[kernel.ForMean] = sums[kernel.MedianSum]/sums[kernel.ForMedian], sums[kernel.MeanSum]/sums[kernel.ForMean]
		for _, row := range e.viewRows[i] {
			e.outcomes.Row(row)[0] = pooled[kernel.ForMedian]
		}
	}
	clear(e.sums.Data[:rows*e.sums.Stride])
	for t := range e.Rows {
		e.Deviate(e.candidates.sequence.at(t), weights.at(t), e.sums, e.outcomes)
	}
	for i := range e.sets {
		sums, total := e.total(i, 2), e.totals[i][kernel.ForSpread]
		y.Row(i)[kernel.ForSpread], e.leans[i] = sums[0]/total+leastSpread, sums[1]/total
	}
	return value{sequence: y}
}

// findPeaks gives each view its set's largest logit in each statistic, so that no weight overflows.
func (e *pooling) findPeaks(logits sequence) {
	most := e.bias.Slice(0, logits.rows())
	e.Copy(most, logits.at(e.Rows-1))
	for t := range e.Rows - 1 {
		e.Maximum(logits.only(t, most), most, logits.at(t))
	}
	peaks := kernel.Vector(e.gathered[:logitWidth])
	for _, rows := range e.viewRows[:len(e.sets)] {
		copy(peaks.Data, most.Row(rows[0]))
		for _, row := range rows[1:] {
			e.Maximum(peaks, peaks, most.Slice(row, 1))
		}
		for statistic := range kernel.Softmaxes {
			peak := peaks.Data[statistic*kernel.Block]
			for _, logit := range peaks.Data[statistic*kernel.Block:][:kernel.Block] {
				if logit > peak {
					peak = logit
				}
			}
			for _, row := range rows {
				e.outcomes.Row(row)[statistic] = peak
			}
		}
	}
}

func (e *pooling) gatedAt(states sequence, t int) kernel.Matrix {
	gated := states.only(t, e.gated.Matrix)
	e.Multiply(gated, states.at(t), e.gate)
	return gated
}

// total adds up each of the first blocks of a set's sums.
func (e *pooling) total(set, blocks int) (totals [kernel.Sums]float32) {
	e.gather(e.gathered[:blocks*kernel.Block], e.sums, set)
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

// addShares adds each row's attention weight for the mean, times scale, to [set][view][row].
func (e *pooling) addShares(shares [][][]float32, scale float32) {
	weights := e.weights.withRows(len(e.setOf))
	for i := range e.sets {
		for view, row := range e.viewRows[i] {
			for t := e.Rows - e.lengths[row]; t < e.Rows; t++ {
				shares[i][view][t] += scale * blockSum(weights.at(t).Row(row)[kernel.ForMean*kernel.Block:]) / e.totals[i][kernel.ForMean]
			}
		}
	}
}

func (e *pooling) backward(in []*value, dOut *value, dIn []value) {
	for row, i := range e.setOf {
		pooled, d, outcome := e.y.Row(i), dOut.sequence.Row(i), e.outcomes.Row(row)
		for statistic, total := range e.totals[i] {
			outcome[2*statistic], outcome[2*statistic+1] = pooled[statistic], d[statistic]/total
		}
		outcome[2*kernel.ForSpread] -= leastSpread
		outcome[2*kernel.ForMedian+1] -= d[kernel.ForSpread] * e.leans[i] / e.totals[i][kernel.ForMedian]
	}
	states, w := in[0].sequence, in[2].weights
	weights, dStates, dQuery := e.weights.like(states), e.dStates.like(states), e.dQuery.like(in[1].sequence)
	dGate, dBias, dRecency := splitQuery(dQuery.Matrix)
	clear(dQuery.Data[:dQuery.Rows*dQuery.Stride])
	for t := e.Rows - 1; t >= 0 && states.begun[t] > 0; t-- {
		dLogits, dGated := weights.at(t), states.only(t, e.dGated)
		e.TallyBackward(e.candidates.sequence.at(t), dLogits, e.outcomes)
		e.AddScaled(states.only(t, dBias), dBias, dLogits, biasScale)
		e.AddScaled(states.only(t, dRecency), dRecency, dLogits, e.age(t))
		e.accumulate(w, e.gatedAt(states, t), dLogits, t == e.Rows-1)
		e.propagate(w, dGated, dLogits)
		e.Multiply(dStates.at(t), dGated, e.gate)
		e.AddProduct(states.only(t, dGate), dGated, states.at(t))
	}
	e.AddScaled(dGate, dGate, dGate, gateScale-1)
	dIn[0].sequence, dIn[1].sequence, dIn[2] = dStates, dQuery, e.gradientOf(w)
}
