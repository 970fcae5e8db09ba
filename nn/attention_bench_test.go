package nn

import (
	"math"
	"slices"
	"testing"
)

const benchViews, benchRows, benchSets = 6, 12, 256

var benchSizes = SetSizes{Views: benchViews, Rows: benchRows, RowFeatures: Width, ViewFeatures: 48, Features: 80}

// fullSets returns a fill that copies from a table, so that the network is all that is timed.
func fullSets() func(i int, b *Set) {
	table := make([]*Set, benchSets)
	for i := range table {
		table[i] = NewSet(benchSizes)
		fillSet(i, table[i])
		table[i].Views[0].Count = benchRows
		table[i].Views = slices.Repeat(table[i].Views[:1], benchViews)
	}
	return func(i int, b *Set) { *b = *table[i] }
}

// attentionFlops counts the products of one full set: those that passes share, and those of each.
func attentionFlops(v *Attention, training bool) (shared, perPass float64) {
	count := func(rows int, parameters ...*parameter) (sum float64) {
		for _, p := range parameters {
			sum += productFlops(p, rows, training)
		}
		return sum
	}
	p := v.parts
	shared = count(benchViews*benchRows, p.cell.input) + count(benchViews*(benchRows-1), p.cell.recurrent) + count(benchViews, p.view, p.viewOut)
	return shared, count(benchViews*benchRows, p.logits) + count(benchViews, p.query) + count(1, p.pool, p.mix, p.mixOut, p.back, p.head, p.output)
}

// BenchmarkAttention times a step of training, and four passes, on one core.
func BenchmarkAttention(b *testing.B) {
	const passes = 4
	network, fill := must(NewAttention(AttentionConfig{Sizes: benchSizes, Rate: 0.05, Precision: BFloat16}, 1)), fullSets()
	b.Run("train", func(b *testing.B) {
		trainer := must(NewAttentionTrainer(network, randomTraining(math.MaxInt32, benchSets), func(_, row int, b *Set) { fill(row, b) }))
		for b.Loop() {
			must(0, trainer.Run(b.Context(), trainer.Step()+1, nil))
		}
		shared, perPass := attentionFlops(network, true)
		report(b, network.weightSet, benchSets*(shared+perPass))
		b.ReportMetric(float64(b.N*benchSets)/b.Elapsed().Seconds(), "sets/s")
	})
	b.Run("predict", func(b *testing.B) {
		predicting := Predicting{
			Sets: benchSets, Passes: passes, Threads: 1, Emit: func(int, [][]Estimate) {},
			Fill: func(i int, b *Set) uint64 { fill(i, b); return uint64(i) },
		}
		for b.Loop() {
			must(0, Predict(b.Context(), []*Attention{network}, predicting))
		}
		shared, perPass := attentionFlops(network, false)
		report(b, network.weightSet, benchSets*(shared+passes*perPass))
	})
}
