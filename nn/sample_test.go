package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// sampleIDs returns, for each id, its means and then its log σ.
func sampleIDs(t *testing.T, net *Network, passes, threads int, ids ...int) [][]float32 {
	t.Helper()
	out := make([][]float32, len(ids))
	err := net.Sample(t.Context(), Sampling{
		Examples: len(ids), Passes: passes, Threads: threads,
		Fill: func(i int, ex *Example) uint64 {
			fillRandom(ids[i], ex)
			return uint64(ids[i])
		},
		Emit: func(i int, mean, logSpread []float32) { out[i] = slices.Concat(out[i], mean, logSpread) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// textbook is a network in float64, written from its equations and plain weights.
type textbook map[string][]float32

func (w textbook) affine(name string, x []float64) []float64 {
	matrix := w[name+".weight"]
	y := make([]float64, len(matrix)/len(x))
	for j, bias := range w[name+".bias"] {
		y[j] = float64(bias)
	}
	for i, weight := range matrix {
		y[i%len(y)] += x[i/len(y)] * float64(weight)
	}
	return y
}

// layer replaces each step of xs by its output, and updates h and c.
func (w textbook) layer(cell Cell, name string, xs [][]float64, h, c []float64) {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for t, x := range xs {
		a, b, n := w.affine(name+".input", x), w.affine(name+".recurrent", h), len(h)
		for j := range h {
			sum := func(gate int) float64 { return a[gate*n+j] + b[gate*n+j] }
			if cell == LSTM {
				c[j] = sigmoid(sum(1))*c[j] + sigmoid(sum(0))*math.Tanh(sum(2))
				h[j] = sigmoid(sum(3)) * math.Tanh(c[j])
			} else {
				z := sigmoid(sum(1))
				h[j] = z*h[j] + (1-z)*math.Tanh(a[2*n+j]+sigmoid(sum(0))*b[2*n+j])
			}
		}
		xs[t] = slices.Clone(h)
	}
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i := range x {
		wide[i] = float64(x[i])
	}
	return wide
}

func predictByTextbook(net *Network, ex *Example) []float64 {
	cfg, w := net.Config(), textbook{}
	for _, tensor := range net.Weights() {
		w[tensor.Name] = tensor.Values
	}
	past := slices.Collect(slices.Chunk(widen(ex.Encoder), cfg.Encoder.Width))
	future := slices.Collect(slices.Chunk(widen(ex.Decoder), cfg.Decoder.Width))
	for i, units := range cfg.Hidden {
		h, c := make([]float64, units), make([]float64, units)
		w.layer(cfg.Cell, fmt.Sprint("encoder.", i), past, h, c)
		w.layer(cfg.Cell, fmt.Sprint("decoder.", i), future, h, c)
	}
	mean := w.affine("linear", widen(ex.Linear))
	var logSpread []float64
	for t, h := range future {
		hidden := w.affine("head.hidden", h)
		for j, x := range hidden {
			hidden[j] = x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
		}
		head := w.affine("head.output", hidden)
		for j := range cfg.Outputs {
			mean[t*cfg.Outputs+j] += float64(ex.Offset[t*cfg.Outputs+j]) + head[j]
			logSpread = append(logSpread, float64(ex.LogSpread)+head[cfg.Outputs+j])
		}
	}
	return append(mean, logSpread...)
}

func TestSampleMatchesTextbook(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for _, cell := range []Cell{LSTM, GRU} {
			for precision, tolerance := range map[Precision]float64{Float32: 1e-3, BFloat16: 0.05} {
				cfg := small(cell, 35, 18)
				cfg.Precision, cfg.Dropout = precision, Dropout{Rate: 0.5, Input: true, Recurrent: true, Output: true}
				net := scrambled(cfg)
				ex := newWorker(net, 1, Dropout{}).example(0)
				for id, got := range sampleIDs(t, net, 0, 1, 0, 1, 2) {
					fillRandom(id, ex)
					for i, want := range predictByTextbook(net, ex) {
						if !(math.Abs(float64(got[i])-want) < tolerance) {
							t.Fatalf("cell %d, precision %d: value %d is %v, want %v", cell, precision, i, got[i], want)
						}
					}
				}
			}
		}
	})
}

func TestPassesDependOnTheirExampleAlone(t *testing.T) {
	autoencoder := Config{Hidden: []int{4, 3}, Encoder: Shape{3, 1}, Outputs: 1, Loss: MSE}
	ids := make([]int, 31)
	for i := range ids {
		ids[i] = 100 - i
	}
	for _, cfg := range []Config{small(LSTM, 17, 3), small(GRU, 5), autoencoder} {
		for _, dropout := range []Dropout{{Output: true}, {Input: true, Recurrent: true, Gaussian: true}} {
			cfg.Precision = BFloat16
			net := scrambled(dropping(cfg, dropout))
			for _, passes := range []int{0, 7, 53} {
				together := sampleIDs(t, net, passes, 3, ids...)
				for _, i := range []int{0, 13, 30} {
					alone := sampleIDs(t, net, passes, 1, ids[i])[0]
					if len(alone) != 2*max(passes, 1)*cfg.Values() || !slices.Equal(alone, together[i]) {
						t.Fatalf("%+v, %d passes: example %d differs among others", net.cfg, passes, i)
					}
				}
			}
		}
	}
}

func TestDropoutVarianceGrowsWithRate(t *testing.T) {
	for _, dropout := range []Dropout{{Input: true}, {Recurrent: true}, {Output: true}, {Output: true, Gaussian: true}} {
		last := -1.0
		for _, rate := range []float64{0, 0.05, 0.2, 0.5} {
			cfg := small(LSTM, 8)
			cfg.Dropout, cfg.Dropout.Rate = dropout, rate
			var firsts []float32
			for pass := range slices.Chunk(sampleIDs(t, scrambled(cfg), 300, 1, 1)[0][:300*cfg.Values()], cfg.Values()) {
				firsts = append(firsts, pass[0])
			}
			variance := stat.Variance(widen(firsts), nil)
			if variance <= 1.5*last || (rate == 0) != (variance == 0) {
				t.Errorf("%+v: the variance is %g, after %g", cfg.Dropout, variance, last)
			}
			last = variance
		}
	}
}

// One input has 2 masks for each of the 4 gates; one mask for all would give 2 outputs.
func TestAutoencoderMasksEachGate(t *testing.T) {
	cfg := Config{Hidden: []int{4}, Encoder: Shape{2, 1}, Outputs: 1, Loss: MSE, Dropout: Dropout{Rate: 0.5, Input: true}}
	seen := map[float32]bool{}
	for pass := range slices.Chunk(sampleIDs(t, scrambled(cfg), 400, 1, 1)[0][:800], 2) {
		seen[pass[1]] = true
	}
	if len(seen) != 16 {
		t.Errorf("the passes take %d values, want 16", len(seen))
	}
}

func TestNewForecasterGivesItsOffset(t *testing.T) {
	net := must(New(dropping(small(GRU, 4), Dropout{Output: true}), 1))
	ex := newWorker(net, 1, Dropout{}).example(0)
	fillRandom(9, ex)
	want := slices.Concat(ex.Offset, slices.Repeat([]float32{ex.LogSpread}, len(ex.Offset)))
	if got := sampleIDs(t, net, 1, 1, 9)[0]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSampleStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	emitted := 0
	err := scrambled(small(LSTM, 3)).Sample(ctx, Sampling{
		Examples: 1e6, Passes: 100, Threads: 1,
		Fill: func(int, *Example) uint64 { return 0 },
		Emit: func(int, []float32, []float32) { emitted++; cancel() },
	})
	if !errors.Is(err, context.Canceled) || emitted != 1 {
		t.Errorf("got %v after %d examples", err, emitted)
	}
}
