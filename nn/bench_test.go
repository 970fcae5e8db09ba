package nn

import (
	"math/rand/v2"
	"testing"
	"time"
)

type workload struct {
	name  string
	cfg   Config
	batch int
}

// forecaster has the widths that package forecast gives a window and horizon.
func forecaster(cell Cell, window, horizon, patch int, hidden ...int) Config {
	return Config{
		Cell: cell, Hidden: hidden, Outputs: patch, Linear: window,
		Encoder: Shape{window / patch, 2*patch + 1}, Decoder: Shape{horizon / patch, patch + 3},
		Dropout: Dropout{Rate: 0.1, Input: true},
	}
}

func dropping(cfg Config, dropout Dropout) Config {
	cfg.Dropout, cfg.Dropout.Rate = dropout, 0.1
	return cfg
}

func trainingWorkloads() []workload {
	patch := func(hidden ...int) Config { return forecaster(LSTM, 336, 48, 24, hidden...) }
	reference := Config{Hidden: []int{120}, Encoder: Shape{3, 1}, Outputs: 1, Loss: MSE}
	return []workload{
		{"reference", dropping(reference, Dropout{Input: true}), 32},
		{"patch-lstm", patch(96), 128},
		{"panel-lstm", forecaster(LSTM, 168, 48, 1, 64), 128},
		{"panel-gru", forecaster(GRU, 168, 48, 1, 64), 128},
		{"small-lstm", forecaster(LSTM, 28, 7, 1, 32), 32},
		{"wide-lstm", forecaster(LSTM, 96, 24, 1, 256, 256), 64},
		{"hourly", dropping(forecaster(LSTM, 504, 48, 24, 96), Dropout{Output: true}), 128},
		{"daily", dropping(forecaster(LSTM, 98, 28, 7, 96), Dropout{Output: true}), 128},
		{"hidden-17", patch(17), 128},
		{"hidden-50", patch(50), 128},
		{"hidden-200", patch(200), 128},
		{"batch-1", patch(96), 1},
		{"batch-33", patch(96), 33},
		{"batch-500", patch(96), 500},
		{"three-layers", patch(96, 96, 96), 128},
		{"recurrent-dropout", dropping(patch(96), Dropout{Recurrent: true}), 128},
		{"gaussian-noise", dropping(patch(96), Dropout{Input: true, Recurrent: true, Output: true, Gaussian: true}), 128},
	}
}

// productFlops counts the products with a parameter over so many rows, without padding.
func productFlops(p *parameter, rows int, training bool) float64 {
	if p == nil {
		return 0
	}
	products := 1
	if training {
		products = 2
		if p.propagates {
			products = 3
		}
	}
	return float64(2 * products * rows * p.inputs * p.gates * p.units)
}

// flops counts the products that one example needs: those of the encoder and linear map, and the rest.
func flops(net *Network, training bool) (shared, perPass float64) {
	count := func(p *parameter, steps int) float64 { return productFlops(p, steps, training) }
	l, c := net.layout, net.cfg
	for _, p := range l.encoder {
		shared += count(p.input, c.Encoder.Steps) + count(p.recurrent, c.Encoder.Steps-1)
	}
	for _, p := range l.decoder {
		perPass += count(p.input, c.Decoder.Steps) + count(p.recurrent, c.Decoder.Steps)
	}
	return shared + count(l.linear, 1), perPass + count(l.hidden, c.outputSteps()) + count(l.output, c.outputSteps())
}

// report gives the speed on one core, and its share of the peak measured now.
func report(b *testing.B, net weightSet, flopsPerOp float64) {
	b.Helper()
	speed, peak := flopsPerOp*float64(b.N)/float64(b.Elapsed()), 0.0
	for range 5 {
		start := time.Now()
		peak = max(peak, net.isa.Spin(200_000, net.bf16)/float64(time.Since(start)))
	}
	b.ReportMetric(speed, "GFLOPS")
	if peak > 0 {
		b.ReportMetric(peak, "peak-GFLOPS")
		b.ReportMetric(100*speed/peak, "%peak")
	}
}

func inEachPrecision(b *testing.B, w workload, run func(*testing.B, *Network)) {
	b.Helper()
	for precision, name := range []string{Float32: "float32", BFloat16: "bfloat16"} {
		w.cfg.Precision = Precision(precision)
		if net := must(New(w.cfg, 1)); w.cfg.Precision == Float32 || net.isa.HasBF16() {
			b.Run(w.name+"/"+name, func(b *testing.B) { run(b, net) })
		}
	}
}

// cheapFill copies from a table, so that the network is all that is timed.
func cheapFill() func(i int, ex *Example) {
	table := uniform(rand.New(rand.NewPCG(1, 2)), 4096, 1)
	return func(i int, ex *Example) {
		for k, x := range [][]float32{ex.Encoder, ex.Decoder, ex.Linear, ex.Offset, ex.Target} {
			copy(x, table[(i+99*k)%1024:])
		}
		for j := range ex.Weight {
			ex.Weight[j] = 1
		}
	}
}

// BenchmarkTrain times one step of training on one core.
func BenchmarkTrain(b *testing.B) {
	for _, w := range trainingWorkloads() {
		inEachPrecision(b, w, func(b *testing.B, net *Network) {
			training, fill := randomTraining(1<<30, w.batch), cheapFill()
			training.Fill = func(step, row int, ex *Example) { fill(step*w.batch+row, ex) }
			trainer := must(NewTrainer(net, training))
			step := func() {
				if err := trainer.Run(b.Context(), trainer.Step()+1, nil); err != nil {
					b.Fatal(err)
				}
			}
			step()
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
			shared, perPass := flops(net, true)
			report(b, net.weightSet, float64(w.batch)*(shared+perPass))
		})
	}
}

// BenchmarkSample times a call of Sample on one core, setting up included.
func BenchmarkSample(b *testing.B) {
	daily := dropping(forecaster(LSTM, 98, 28, 7, 96), Dropout{Output: true})
	for _, w := range []struct {
		workload
		passes int
	}{
		{workload{"sample", forecaster(LSTM, 168, 48, 1, 64), 12}, 400},
		{workload{"daily", daily, 1000}, 50},
		{workload{"one-series", daily, 1}, 50},
	} {
		inEachPrecision(b, w.workload, func(b *testing.B, net *Network) {
			fill := cheapFill()
			s := Sampling{Examples: w.batch, Passes: w.passes, Threads: 1, Emit: func(int, []float32, []float32) {}}
			s.Fill = func(i int, ex *Example) uint64 {
				fill(i, ex)
				return uint64(i)
			}
			for b.Loop() {
				if err := net.Sample(b.Context(), s); err != nil {
					b.Fatal(err)
				}
			}
			shared, perPass := flops(net, false)
			if w.cfg.Dropout.Input {
				shared *= float64(w.passes)
			}
			report(b, net.weightSet, float64(w.batch)*(shared+float64(w.passes)*perPass))
		})
	}
}
