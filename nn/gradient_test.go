package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// small has sizes that fill no block and no tile.
func small(cell Cell, hidden ...int) Config {
	return Config{Cell: cell, Hidden: hidden, Encoder: Shape{5, 3}, Decoder: Shape{3, 2}, Outputs: 2, Linear: 7}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// scrambled returns a network in which no weight is zero.
func scrambled(cfg Config) *Network {
	net := must(New(cfg, 1))
	net.layout.setPlain(net.weights, uniform(rand.New(rand.NewPCG(2, 3)), cfg.Parameters(), 0.6))
	return net
}

// fillRandom gives small whole targets, some of them hidden and NaN.
func fillRandom(seed int, ex *Example) {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	for _, x := range [][]float32{ex.Encoder, ex.Decoder, ex.Linear, ex.Offset} {
		copy(x, uniform(rng, len(x), 1))
	}
	ex.LogSpread = rng.Float32() - 0.5
	for i := range ex.Target {
		ex.Target[i], ex.Weight[i] = float32(rng.IntN(4)), 0.5+rng.Float32()
		if rng.IntN(6) == 0 {
			ex.Target[i], ex.Weight[i] = float32(math.NaN()), 0
		}
	}
}

func randomTraining(steps, batch int) Training {
	return Training{
		Steps: steps, Batch: batch, Seed: 5, Threads: 1, LearningRate: OneCycle(0.01, steps),
		WeightDecay: 0.01, Clip: 1, Average: 0.9,
		Fill: func(step, row int, ex *Example) { fillRandom(1000*step+row, ex) },
	}
}

func onEachISA(t *testing.T, test func(*testing.T)) {
	t.Helper()
	for _, isa := range kernel.Available() {
		t.Run(isa.String(), func(t *testing.T) {
			t.Setenv(kernel.Variable, isa.String())
			test(t)
		})
	}
}

// checkGradient compares the gradient with central differences: in every weight
// of a small network, and in a spread of them for a larger one.
func checkGradient(t *testing.T, cfg Config, training Training) {
	t.Helper()
	checks := 24
	if cfg.Parameters() <= 500 {
		checks = 500
	}
	checkBatcher(t, must(NewTrainer(scrambled(cfg), training)).batcher, checks)
}

func checkBatcher(t *testing.T, b *batcher, checksPerTensor int) {
	t.Helper()
	const h = 0.01
	net := b.net
	b.differentiate(nil, 1) // must leave nothing behind
	b.differentiate(nil, 0)
	gradient := cloneFloats(b.gradient)
	for _, p := range net.layout.all {
		var weights []*float32
		p.eachRun(net.weights, func(run []float32) {
			for i := range run {
				weights = append(weights, &run[i])
			}
		})
		slopes := p.appendPlain(nil, gradient)
		largest := 0.0
		for _, slope := range slopes {
			largest = max(largest, math.Abs(float64(slope)))
		}
		stride := len(weights)/checksPerTensor | 1
		for i := len(weights) - 1; i >= 0; i -= stride {
			w, old := weights[i], *weights[i]
			*w = old + h
			above := b.differentiate(nil, 0)
			*w = old - h
			want := (above - b.differentiate(nil, 0)) / (2 * h)
			*w = old
			// The second term is float32's rounding of the loss, divided by h.
			if got := float64(slopes[i]); !(math.Abs(got-want) <= 0.005*largest+1e-5*(1+above)) || largest == 0 {
				t.Fatalf("%s[%d]: the gradient is %.6f, but differences give %.6f", p.name, i, got, want)
			}
		}
	}
	unpadded := kernel.Floats(len(gradient))
	net.layout.setPlain(unpadded, net.layout.plain(gradient))
	for i := range gradient {
		if gradient[i] != unpadded[i] {
			t.Fatalf("padding at %d has gradient %v", i, gradient[i])
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	dropouts := []Dropout{
		{},
		{Rate: 0.3, Input: true},
		{Rate: 0.3, Recurrent: true},
		{Rate: 0.3, Output: true},
		{Rate: 0.2, Input: true, Recurrent: true, Output: true, Gaussian: true},
	}
	for _, cell := range []Cell{LSTM, GRU} {
		for _, dropout := range dropouts {
			forecaster := small(cell, 3, 2)
			forecaster.Dropout = dropout
			autoencoder := forecaster
			autoencoder.Decoder, autoencoder.Linear, autoencoder.Loss = Shape{}, 0, MSE
			t.Run(fmt.Sprint(cell, dropout), func(t *testing.T) {
				checkGradient(t, forecaster, randomTraining(1, 5))
				checkGradient(t, autoencoder, randomTraining(1, 5))
			})
		}
	}
}

func TestGradientsOnEachInstructionSet(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for _, cell := range []Cell{LSTM, GRU} {
			cfg := small(cell, 17, 5)
			cfg.Dropout = Dropout{Rate: 0.2, Input: true, Recurrent: true, Output: true}
			checkGradient(t, cfg, randomTraining(1, 1))
		}
	})
}

func TestGradientsOverShardsAndChunks(t *testing.T) {
	for _, cell := range []Cell{LSTM, GRU} {
		cfg := small(cell, 2, 2, 1)
		cfg.Encoder.Steps, cfg.Decoder.Steps = 7, 5
		cfg.Dropout = Dropout{Rate: 0.2, Recurrent: true, Output: true}
		checkGradient(t, cfg, randomTraining(1, 2*shardRows+3))
	}
}

func TestGradientsOfCounts(t *testing.T) {
	training := randomTraining(1, 4)
	training.Fill = func(_, row int, ex *Example) {
		fillRandom(row, ex)
		if ex.Counts = row > 0; ex.Counts {
			ex.Target[0], ex.Target[1], ex.Offset[0] = 40, 2.5, 3
		}
	}
	checkGradient(t, small(LSTM, 3), training)
}

func TestBFloat16GradientIsClose(t *testing.T) {
	for _, cell := range []Cell{LSTM, GRU} {
		cfg := small(cell, 19, 7)
		cfg.Dropout = Dropout{Rate: 0.2, Input: true, Recurrent: true, Output: true}
		gradient := func(bf16 bool) (*Network, []float32) {
			net := scrambled(cfg)
			if !net.isa.HasBF16() {
				net.isa = kernel.Portable
			}
			b := must(NewTrainer(net, randomTraining(1, 7))).batcher
			for _, w := range b.packed {
				w.BF16 = bf16
			}
			b.differentiate(nil, 0)
			return net, b.gradient
		}
		net, want := gradient(false)
		_, got := gradient(true)
		for _, p := range net.layout.all {
			var miss, size float64
			for i := p.offset; i < p.offset+p.size(); i++ {
				miss, size = math.Hypot(miss, float64(got[i]-want[i])), math.Hypot(size, float64(want[i]))
			}
			if !(miss > 0 && miss < 0.03*size) {
				t.Errorf("%s: the gradients differ by %g of %g", p.name, miss, size)
			}
		}
	}
}
