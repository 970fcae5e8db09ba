package nn

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func train(t *testing.T, net *Network, training Training) *Trainer {
	t.Helper()
	trainer := must(NewTrainer(net, training))
	run(t, trainer, training.Steps)
	return trainer
}

func run(t *testing.T, trainer *Trainer, until int) {
	t.Helper()
	if err := trainer.Run(t.Context(), until, nil); err != nil {
		t.Fatal(err)
	}
}

// lossOf returns the loss of one value, from a new network that gives its offset.
func lossOf(t *testing.T, loss Loss, counts bool, mean, logSpread, target float64) float64 {
	t.Helper()
	training := randomTraining(1, 1)
	training.Fill = func(_, _ int, ex *Example) {
		ex.Offset[0], ex.LogSpread, ex.Target[0] = float32(mean), float32(logSpread), float32(target)
		ex.Weight[0], ex.Counts = 1, counts
	}
	cfg := Config{Hidden: []int{1}, Encoder: Shape{1, 1}, Decoder: Shape{1, 1}, Outputs: 1, Loss: loss}
	return train(t, must(New(cfg, 1)), training).progress.LastLoss
}

func TestCRPSIsItsIntegral(t *testing.T) {
	normal := distuv.Normal{Mu: 0.5, Sigma: 2}
	for _, y := range []float64{-9, 0.5, 1.25} {
		want := quad.Fixed(func(x float64) float64 { return math.Pow(normal.CDF(x), 2) }, -30, y, 200, nil, 0) +
			quad.Fixed(func(x float64) float64 { return math.Pow(normal.Survival(x), 2) }, y, 30, 200, nil, 0)
		if got := lossOf(t, CRPS, false, 0.5, math.Ln2, y); math.Abs(got-want) > 1e-5 {
			t.Errorf("at %v: got %v, want %v", y, got, want)
		}
	}
	if got := lossOf(t, MSE, false, 0.5, 0, 2); got != 2.25 {
		t.Errorf("the squared error is %v, want 2.25", got)
	}
}

func TestNegativeBinomialHasItsMoments(t *testing.T) {
	const mu, alpha = 12, 0.25
	var moments [3]float64
	for y := range 130 {
		p := math.Exp(-lossOf(t, CRPS, true, math.Log(mu), math.Log(alpha), float64(y)))
		moments[0] += p
		moments[1] += p * float64(y)
		moments[2] += p * float64((y-mu)*(y-mu))
	}
	for i, want := range []float64{1, mu, mu + alpha*mu*mu} {
		if math.Abs(moments[i]/want-1) > 1e-4 {
			t.Errorf("moment %d is %v, want %v", i, moments[i], want)
		}
	}
}

// The target is the first input, which only the state can carry, plus noise.
func TestLearnsAMeanAndASpread(t *testing.T) {
	const sigma = 0.2
	fill := func(seed int, ex *Example) {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		copy(ex.Encoder, uniform(rng, len(ex.Encoder), 1))
		ex.Target[0], ex.Weight[0] = ex.Encoder[0]+sigma*float32(rng.NormFloat64()), 1
	}
	for _, cell := range []Cell{LSTM, GRU} {
		cfg := Config{Cell: cell, Hidden: []int{12}, Encoder: Shape{3, 1}, Decoder: Shape{1, 1}, Outputs: 1, Precision: BFloat16}
		training := randomTraining(800, 32)
		training.LearningRate = OneCycle(0.03, training.Steps)
		training.Fill = func(step, row int, ex *Example) { fill(100*step+row, ex) }
		var first [20]float32
		err := train(t, must(New(cfg, 1)), training).Network().Sample(t.Context(), Sampling{
			Examples: len(first),
			Fill: func(i int, ex *Example) uint64 {
				fill(-i, ex)
				first[i] = ex.Encoder[0]
				return 0
			},
			Emit: func(i int, mean, logSpread []float32) {
				if s := math.Exp(float64(logSpread[0])); math.Abs(float64(mean[0]-first[i])) > 0.1 || math.Abs(s-sigma) > 0.05 {
					t.Errorf("cell %d: got %v ± %v, want %v ± %v", cell, mean[0], s, first[i], sigma)
				}
			},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestUpdatesFollowAdamW(t *testing.T) {
	training := randomTraining(5, 3) // the check after the last step would overwrite its gradient
	training.WeightDecay, training.Clip, training.Average = 0.5, 0.1, 0.2
	training.LearningRate = Constant(0.02)
	trainer := must(NewTrainer(scrambled(small(GRU, 2)), training))
	w, average := widen(trainer.net.weights), widen(trainer.net.weights)
	m, v := make([]float64, len(w)), make([]float64, len(w))
	for step := 1.0; step <= 4; step++ {
		run(t, trainer, int(step))
		norm, gradient := 0.0, widen(trainer.batcher.gradient)
		for _, g := range gradient {
			norm = math.Hypot(norm, g)
		}
		for i, g := range gradient {
			g *= min(1, 0.1/norm)
			m[i], v[i] = 0.9*m[i]+0.1*g, 0.999*v[i]+0.001*g*g
			w[i] -= 0.02 * (0.5*w[i] + m[i]/(1-math.Pow(0.9, step))/(math.Sqrt(v[i]/(1-math.Pow(0.999, step)))+1e-8))
			decay := min(0.2, step/(step+9))
			average[i] = decay*average[i] + (1-decay)*w[i]
		}
	}
	for i, got := range trainer.Network().weights {
		if math.Abs(float64(got)-average[i]) > 1e-6 {
			t.Fatalf("weight %d is %v, want %v", i, got, average[i])
		}
	}
}

func TestOneCycle(t *testing.T) {
	rate := OneCycle(1, 101)
	for step, want := range map[int]float64{0: 0.04, 15: 0.52, 30: 1, 65: 0.500002, 100: 4e-6, 200: 4e-6} {
		if got := rate(step); math.Abs(got-want) > 1e-9 {
			t.Errorf("at step %d the rate is %v, want %v", step, got, want)
		}
	}
}

func TestTrainingDoesNotDependOnThreads(t *testing.T) {
	net := scrambled(dropping(small(LSTM, 5, 3), Dropout{Input: true, Recurrent: true, Output: true}))
	training := randomTraining(3, 7*shardRows+3)
	want := train(t, net, training).Network().weights
	for _, training.Threads = range []int{2, 3, 8} {
		if !slices.Equal(train(t, net, training).Network().weights, want) {
			t.Errorf("%d threads give other weights than one", training.Threads)
		}
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	training := randomTraining(100, 2*shardRows)
	fill := cheapFill()
	training.Fill = func(_, row int, ex *Example) { fill(row, ex) }
	trainer := must(NewTrainer(scrambled(dropping(small(GRU, 3, 3), Dropout{Input: true, Output: true})), training))
	if n := testing.AllocsPerRun(5, func() { run(t, trainer, trainer.Step()+1) }); n > 0 {
		t.Errorf("a step allocates %v times", n)
	}
}

func TestResumesBitForBit(t *testing.T) {
	autoencoder := Config{Hidden: []int{3}, Encoder: Shape{3, 2}, Outputs: 2, Loss: MSE}
	for _, cfg := range []Config{small(LSTM, 17), autoencoder} {
		net, training := scrambled(dropping(cfg, Dropout{Input: true})), randomTraining(9, 4)
		want := must(train(t, net, training).MarshalBinary())

		// The context is cancelled in the middle of the fifth step.
		ctx, cancel := context.WithCancel(t.Context())
		interrupted := training
		interrupted.Fill = func(step, row int, ex *Example) {
			if training.Fill(step, row, ex); step == 4 {
				cancel()
			}
		}
		first := must(NewTrainer(net, interrupted))
		if err := first.Run(ctx, 9, nil); !errors.Is(err, context.Canceled) || first.Step() != 4 {
			t.Fatalf("got %v at step %d", err, first.Step())
		}
		second := must(NewTrainer(must(New(net.Config(), 99)), training))
		if err := second.UnmarshalBinary(must(first.MarshalBinary())); err != nil {
			t.Fatal(err)
		}
		for _, trainer := range []*Trainer{first, second} {
			run(t, trainer, 100)
			if !slices.Equal(must(trainer.MarshalBinary()), want) {
				t.Errorf("%+v: resuming changed the result", cfg)
			}
		}
	}
}

func TestStoredCheckpoint(t *testing.T) {
	const path = "testdata/checkpoint-1.bin"
	net, training := scrambled(small(GRU, 2)), randomTraining(9, 2)
	fresh := must(NewTrainer(net, training))
	run(t, fresh, 5)
	if *update {
		if err := os.WriteFile(path, must(fresh.MarshalBinary()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, loaded := must(os.ReadFile(path)), must(NewTrainer(net, training))
	if err := loaded.UnmarshalBinary(data); err != nil || loaded.Step() != 5 {
		t.Fatalf("got %v at step %d", err, loaded.Step())
	}
	for i, got := range loaded.average { // the file may come from another instruction set
		if math.Abs(float64(got-fresh.average[i])) > 1e-3 {
			t.Fatalf("weight %d is %v, want %v", i, got, fresh.average[i])
		}
	}

	flipped := func(i int) []byte {
		bad := slices.Clone(data)
		bad[i] ^= 2
		return bad
	}
	training.Seed++
	other := must(NewTrainer(net, training))
	for want, bad := range map[string][]byte{
		"not a checkpoint": data[:9], "truncated": data[:len(data)-1], "altered": flipped(200),
		"format 3": flipped(8), "other training settings": data,
	} {
		if err := other.UnmarshalBinary(bad); err == nil || !strings.Contains(err.Error(), want) || other.Step() != 0 {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestABadBatchCostsOnlyItself(t *testing.T) {
	cfg := dropping(small(LSTM, 3), Dropout{Input: true, Output: true})
	cfg.Precision = BFloat16
	training := randomTraining(10, 2*shardRows+1)
	training.Fill = func(step, row int, ex *Example) {
		if fillRandom(1000*step+row, ex); step == 4 {
			ex.Encoder[row%len(ex.Encoder)], ex.Decoder[0] = float32(math.NaN()), float32(math.Inf(1))
		}
	}
	if p := train(t, scrambled(cfg), training).progress; p.Updates != 9 || p.Retreats != 0 {
		t.Errorf("got %+v, want 9 updates", p)
	}
}

func TestDivergence(t *testing.T) {
	poison := func(bad func(step int) bool) func(*Training) {
		return func(training *Training) {
			training.Fill = func(step, row int, ex *Example) {
				if fillRandom(1000*step+row, ex); bad(step) {
					ex.Encoder[0] = float32(math.NaN())
				}
			}
		}
	}
	rate := func(rate float64, steps int) func(*Training) {
		return func(training *Training) { training.LearningRate, training.Steps = Constant(rate), steps }
	}
	spike := func(training *Training) {
		training.LearningRate = func(step int) float64 {
			if step == 5 {
				return 1e30
			}
			return 0.01
		}
	}
	for name, c := range map[string]struct {
		change func(*Training)
		cause  string // empty if it recovers
	}{
		"some bad batches":   {poison(func(step int) bool { return step%7 == 0 }), ""},
		"only bad batches":   {poison(func(int) bool { return true }), "not numbers"},
		"a large rate":       {rate(1e5, 60), "as large as before"},
		"one absurd step":    {spike, ""},
		"an absurd rate":     {rate(1e30, 60), "learning rate"},
		"no time to recover": {rate(1e30, 3), "learning rate"},
	} {
		training := randomTraining(50, 2)
		c.change(&training)
		trainer := must(NewTrainer(scrambled(small(LSTM, 3)), training))
		err := trainer.Run(t.Context(), training.Steps, func(step int, loss float64) {
			if !finite(loss) {
				t.Errorf("%s: the loss at step %d is %v", name, step, loss)
			}
		})
		if c.cause != "" {
			if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("%s: got error %v, want one about %q", name, err, c.cause)
			}
		} else if out := sampleIDs(t, trainer.Network(), 0, 1, 1)[0]; err != nil || !finite(float64(slices.Max(out))) {
			t.Errorf("%s: got error %v and output %v", name, err, out)
		}
	}
}
