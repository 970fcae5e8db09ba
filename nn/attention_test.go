package nn

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

var testSizes = SetSizes{Views: 6, Rows: 12, RowFeatures: 2 * Width, ViewFeatures: 48, Features: 80, TuningOnly: 20}

// fillSet gives views of many lengths. The target is the first candidate of the first view's last row.
func fillSet(seed int, b *Set) {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	b.Views = b.Views[:1+rng.IntN(4)]
	for i := range b.Views {
		v := &b.Views[i]
		v.Count, v.Kind = 1+rng.IntN(testSizes.Rows), i
		for k := range testSizes.Rows {
			copy(v.Candidates[k][:], uniform(rng, Width, 3))
		}
		copy(v.RowFeatures, uniform(rng, len(v.RowFeatures), 1))
		copy(v.Centres[:], uniform(rng, Width, 1))
		copy(v.Features, uniform(rng, len(v.Features), 1))
		v.Features[0] = float32(3 * min(i, 1))
	}
	copy(b.Features, uniform(rng, len(b.Features), 1))
	b.Zero, b.Anchor, b.Limit, b.Floor = -4, rng.Float32(), 2, -3
	b.Expected = b.Views[0].Candidates[testSizes.Rows-1][0]
	b.Targets = []float32{b.Expected}
}

func scrambledAttention(cfg AttentionConfig) *Attention {
	cfg.Sizes = testSizes
	v, rng := must(NewAttention(cfg, 1)), rand.New(rand.NewPCG(2, 3))
	for _, p := range v.layout.all {
		p.setPlain(v.weights, uniform(rng, (p.inputs+1)*p.gates*p.units, 1.5/math.Sqrt(float64(p.inputs))))
	}
	return v
}

func estimates(v *Attention, seeds []int, passes, threads int) [][]Estimate {
	all := make([][]Estimate, len(seeds))
	err := Predict(context.Background(), []*Attention{v, v}, Predicting{
		Sets: len(seeds), Passes: passes, Threads: threads,
		Fill: func(i int, b *Set) uint64 { fillSet(seeds[i], b); return uint64(seeds[i]) },
		Emit: func(i int, passes [][]Estimate) { all[i] = slices.Concat(passes...) },
	})
	return must(all, err)
}

func TestAttentionGradient(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for _, cfg := range []AttentionConfig{{Cell: LSTM, Rate: 0.2}, {Cell: GRU}} {
			// Differences cannot cross the kink of the pinball loss, so each target lies mid-way
			// between two quantiles or beyond them all.
			v := scrambledAttention(cfg)
			targets := make([]float32, 3)
			trainer := must(NewAttentionTrainer(v, randomTraining(1, len(targets)), func(_, row int, b *Set) {
				fillSet(row, b)
				b.Targets, b.Floor = []float32{targets[row], -30}[:1+row%2], -100
			}))
			loss, row := trainer.batcher.workers[0].(*attentionLoss), 0
			loss.normalise = func(v *Estimate) (float32, float32) {
				if row < len(targets) {
					targets[row] = []float32{(v.Quantiles[1] + v.Quantiles[2]) / 2, (v.Quantiles[9] + v.Quantiles[10]) / 2, 30}[row]
					row++
				}
				return 0.2, 0.7 // fixed, since no gradient passes through them
			}
			trainer.batcher.differentiate(nil, 0)
			checks := 12
			if v.isa == kernel.Portable {
				checks = 2 // it is slow
			}
			checkBatcher(t, trainer.batcher, checks)
		}
	})
}

func TestEstimatesDependOnTheirSetAlone(t *testing.T) {
	for _, cell := range []Cell{LSTM, GRU} {
		v, seeds := scrambledAttention(AttentionConfig{Cell: cell, Rate: 0.1, Precision: BFloat16}), rand.New(rand.NewPCG(1, 1)).Perm(70)
		for i, got := range estimates(v, seeds, 3, 2) {
			if alone := estimates(v, seeds[i:i+1], 3, 1)[0]; !reflect.DeepEqual(got, alone) {
				t.Fatalf("set %d: %v among others, but %v alone", i, got, alone)
			}
			if got[0] == got[1] || got[0] == got[3] || !slices.IsSorted(got[0].Quantiles[:]) {
				t.Fatalf("set %d: passes must differ and quantiles rise: %v", i, got)
			}
		}
	}
}

func TestAttentionLearnsWhichCandidateToBelieve(t *testing.T) {
	train := func(threads, steps int) *Attention {
		training := randomTraining(steps, 40)
		training.Threads, training.LearningRate = threads, OneCycle(0.004, steps)
		trainer := must(NewAttentionTrainer(must(NewAttention(AttentionConfig{Sizes: testSizes, Rate: 0.05}, 1)), training, func(step, row int, b *Set) {
			fillSet(1000+100*step+row, b)
		}))
		return must(trainer, trainer.Run(context.Background(), steps, nil)).Network()
	}
	if !reflect.DeepEqual(train(1, 3).Weights(), train(2, 3).Weights()) {
		t.Error("the weights depend on the number of threads")
	}
	var miss, share float64
	err := Predict(context.Background(), []*Attention{train(0, 120)}, Predicting{
		Sets: 50, Threads: 1,
		Fill: func(i int, b *Set) uint64 { fillSet(i, b); return 0 },
		Emit: func(i int, passes [][]Estimate) {
			b := NewSet(testSizes)
			fillSet(i, b)
			miss += math.Abs(float64(passes[0][0].Mean-b.Expected)) / 50
		},
		Shares: func(_ int, shares [][]float32) { share += float64(shares[0][testSizes.Rows-1]) / 50 },
	})
	// Ignoring the candidates would miss by 1.5.
	if err != nil || miss > 0.5 || share < 0.6 || share > 1.001 {
		t.Errorf("the mean misses by %.2f, and the right row has %.2f of the attention: %v", miss, share, err)
	}
}

func TestOnlyGorgoniasAdditionIsRun(t *testing.T) {
	building.Lock()
	defer building.Unlock()
	for name, op := range map[string]func(a, b *gorgonia.Node) (*gorgonia.Node, error){
		"add": gorgonia.Add, "sub": gorgonia.Sub, "product": gorgonia.HadamardProd, "matrix product": gorgonia.Mul,
		"tanh": func(a, _ *gorgonia.Node) (*gorgonia.Node, error) { return gorgonia.Tanh(a) },
	} {
		g := newGraph(kernel.Portable)
		g.compile(must(op(g.leaf("a", new(value), 2, 2), g.leaf("b", new(value), 2, 2))))
		if (g.unknown == nil) != (name == "add") {
			t.Errorf("%s: %v", name, g.unknown)
		}
	}
}

func TestDenseWeights(t *testing.T) {
	from, to := scrambled(small(LSTM, 5)), must(New(small(LSTM, 5), 9))
	weights := from.DenseWeights()
	// The same matrix again, as a transposed view of its transpose.
	view := must(weights["linear.weight"].SafeT())
	view = must(view, view.Transpose())
	weights["linear.weight"] = must(view, view.T())
	if err := to.SetDenseWeights(weights); err != nil || !reflect.DeepEqual(to.Weights(), from.Weights()) {
		t.Errorf("the weights did not come back: %v", err)
	}
	weights["linear.weight"] = tensor.New(tensor.WithShape(7, 6), tensor.Of(tensor.Float64))
	if err := to.SetDenseWeights(weights); err == nil || !strings.Contains(err.Error(), "float32") {
		t.Errorf("float64 weights: %v", err)
	}
}
