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

// fillBallot gives views of many lengths. The target is the first proposal of the first view's last analog.
func fillBallot(seed int, b *Ballot) {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	b.Views = b.Views[:1+rng.IntN(4)]
	for i := range b.Views {
		v := &b.Views[i]
		v.Count, v.Kind = 1+rng.IntN(Analogs), i
		for k := range Analogs {
			copy(v.Proposals[k][:], uniform(rng, Proposals, 3))
			copy(v.Notes[k][:], uniform(rng, Notes, 1))
		}
		copy(v.Centres[:], uniform(rng, Proposals, 1))
		copy(v.About[:], uniform(rng, About, 1))
		v.About[0] = float32(3 * min(i, 1))
	}
	copy(b.Facts[:], uniform(rng, Facts, 1))
	b.Zero, b.Last, b.Record, b.Floor = -4, rng.Float32(), 2, -3
	b.Expected = b.Views[0].Proposals[Analogs-1][0]
	b.Targets[0], b.Outcomes = b.Expected, 1
}

func scrambledVoter(cfg VoterConfig) *Voter {
	v, rng := must(NewVoter(cfg, 1)), rand.New(rand.NewPCG(2, 3))
	for _, p := range v.layout.all {
		p.setPlain(v.weights, uniform(rng, (p.inputs+1)*p.gates*p.units, 1.5/math.Sqrt(float64(p.inputs))))
	}
	return v
}

func verdicts(v *Voter, seeds []int, passes, threads int) [][]Verdict {
	all := make([][]Verdict, len(seeds))
	err := Vote(context.Background(), []*Voter{v, v}, Voting{
		Ballots: len(seeds), Passes: passes, Threads: threads,
		Fill: func(i int, b *Ballot) uint64 { fillBallot(seeds[i], b); return uint64(seeds[i]) },
		Emit: func(i int, passes [][]Verdict) { all[i] = slices.Concat(passes...) },
	})
	return must(all, err)
}

func TestVoterGradient(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for _, cfg := range []VoterConfig{{Cell: LSTM, Rate: 0.2}, {Cell: GRU}} {
			// Differences cannot cross the kink of the pinball loss, so each target lies mid-way
			// between two quantiles or beyond them all.
			v := scrambledVoter(cfg)
			targets := make([]float32, 3)
			trainer := must(NewVoterTrainer(v, randomTraining(1, len(targets)), func(_, row int, b *Ballot) {
				fillBallot(row, b)
				b.Targets, b.Outcomes, b.Floor = [Targets]float32{targets[row], -30}, 1+row%2, -100
			}))
			loss, row := trainer.batcher.workers[0].(*verdictLoss), 0
			loss.normalise = func(v *Verdict) (float32, float32) {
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

func TestVerdictsDependOnTheirBallotAlone(t *testing.T) {
	for _, cell := range []Cell{LSTM, GRU} {
		v, seeds := scrambledVoter(VoterConfig{Cell: cell, Rate: 0.1, Precision: BFloat16}), rand.New(rand.NewPCG(1, 1)).Perm(70)
		for i, got := range verdicts(v, seeds, 3, 2) {
			if alone := verdicts(v, seeds[i:i+1], 3, 1)[0]; !reflect.DeepEqual(got, alone) {
				t.Fatalf("ballot %d: %v among others, but %v alone", i, got, alone)
			}
			if got[0] == got[1] || got[0] == got[3] || !slices.IsSorted(got[0].Quantiles[:]) {
				t.Fatalf("ballot %d: passes must differ and quantiles rise: %v", i, got)
			}
		}
	}
}

func TestVoterLearnsWhichProposalToBelieve(t *testing.T) {
	train := func(threads, steps int) *Voter {
		training := randomTraining(steps, 40)
		training.Threads, training.LearningRate = threads, OneCycle(0.004, steps)
		trainer := must(NewVoterTrainer(must(NewVoter(VoterConfig{Rate: 0.05}, 1)), training, func(step, row int, b *Ballot) {
			fillBallot(1000+100*step+row, b)
		}))
		return must(trainer, trainer.Run(context.Background(), steps, nil)).Voter()
	}
	if !reflect.DeepEqual(train(1, 3).Weights(), train(2, 3).Weights()) {
		t.Error("the weights depend on the number of threads")
	}
	var miss, share float64
	err := Vote(context.Background(), []*Voter{train(0, 120)}, Voting{
		Ballots: 50, Threads: 1,
		Fill: func(i int, b *Ballot) uint64 { fillBallot(i, b); return 0 },
		Emit: func(i int, passes [][]Verdict) {
			b := Ballot{Views: make([]View, MaxViews)}
			fillBallot(i, &b)
			miss += math.Abs(float64(passes[0][0].Mean-b.Expected)) / 50
		},
		Shares: func(_ int, shares [][Analogs]float32) { share += float64(shares[0][Analogs-1]) / 50 },
	})
	// Ignoring the proposals would miss by 1.5.
	if err != nil || miss > 0.5 || share < 0.6 || share > 1.001 {
		t.Errorf("the mean misses by %.2f, and the right analog has %.2f of the vote: %v", miss, share, err)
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
