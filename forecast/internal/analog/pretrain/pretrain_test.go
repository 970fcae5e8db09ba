package pretrain

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/nn"
)

// unseenSeed is not one that shipped weights were trained on.
const unseenSeed = 77

var shipped, _ = analog.Shipped(nn.LSTM)

// question writes the i-th example of some series.
func question(pool []series, i int, set *nn.Set) {
	pool[i%len(pool)].ask(dice{rand.New(rand.NewPCG(unseenSeed, uint64(i)))}, set)
}

func unseenSeries(count int) []series {
	pool := make([]series, count)
	for i := range pool {
		pool[i] = generate(shipped.Layout(), unseenSeed, uint64(i))
	}
	return pool
}

// An answer is an estimate beside its example's outcome.
type answer struct {
	nn.Estimate
	target, floor, weight float32
	kinds                 example.ViewSet
}

func answers(tb testing.TB, cell nn.Cell, pool []series, questions int) []answer {
	tb.Helper()
	weights, err := analog.Shipped(cell)
	if err != nil {
		tb.Fatal(err)
	}
	all := make([]answer, questions)
	err = nn.Predict(tb.Context(), []*nn.Attention{weights.Network()}, nn.Predicting{
		Sets: questions,
		Fill: func(i int, set *nn.Set) uint64 {
			question(pool, i, set)
			if len(set.Targets) > 0 {
				all[i] = answer{target: set.Targets[0], floor: set.Floor, weight: 1}
			}
			for _, v := range set.Views {
				all[i].kinds |= 1 << v.Kind
			}
			return 0
		},
		Emit: func(i int, estimates [][]nn.Estimate) { all[i].Estimate = estimates[0][0] },
	})
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

// An input or a generator that has drifted from the shipped weights shows here.
func TestShippedQuantilesHoldOnUnseenSeries(t *testing.T) {
	pool := unseenSeries(400)
	for _, cell := range []nn.Cell{nn.LSTM, nn.GRU} {
		var below [nn.Quantiles]float64
		var kinds example.ViewSet
		count := 0.0
		for _, a := range answers(t, cell, pool, 2400) {
			if math.IsNaN(float64(a.Mean + a.Quantiles[0] + a.Quantiles[nn.Quantiles-1])) {
				t.Fatalf("an estimate is not a number: %+v", a)
			}
			if kinds |= a.kinds; a.weight > 0 && a.Quantiles[0] > a.floor { // outcomes at the floor tie
				count++
				for j, q := range a.Quantiles {
					below[j] += arith.OneIf[float64](a.target < q)
				}
			}
		}
		for j, level := range nn.QuantileLevels {
			// Four standard errors, with the questions about one series counted as two.
			if got := below[j] / count; math.Abs(got-level) > 4*math.Sqrt(level*(1-level)/(count/3)) {
				t.Errorf("cell %d: %.3f of the outcomes are below the quantile at %v", cell, got, level)
			}
		}
		if kinds != 1<<len(shipped.Layout().Views())-1 {
			t.Errorf("the generator exercises only the views %b", kinds)
		}
	}
}

func TestWeightsFollowFromTheSeedAlone(t *testing.T) {
	weights := func(seed uint64, threads int) []nn.Tensor {
		network, err := Run(t.Context(), Options{Cell: nn.GRU, Steps: 2, Seed: seed, Threads: threads})
		if err != nil {
			t.Fatal(err)
		}
		return network.Weights()
	}
	if one := weights(1, 1); !reflect.DeepEqual(one, weights(1, 2)) || reflect.DeepEqual(one, weights(2, 2)) {
		t.Error("the weights must depend on the seed, and not on the threads")
	}
}

// BenchmarkAblation leaves out each view in turn. It reports the pinball loss on the generated
// questions that have the view, each over the width of its own band, against that with the view.
func BenchmarkAblation(b *testing.B) {
	const questions = 40_000
	pool := unseenSeries(4000)
	losses := func(without example.ViewSet) (all []answer, frames []example.Frame) {
		for i := range pool {
			pool[i].history.Without = without
		}
		all, frames = answers(b, nn.LSTM, pool, questions), make([]example.Frame, questions)
		scratch := nn.NewSet(shipped.Layout().Sizes)
		for i := range frames {
			s := &pool[i%len(pool)]
			known, lead := s.question(dice{rand.New(rand.NewPCG(unseenSeed, uint64(i)))})
			frames[i] = s.history.Fill(scratch, known, lead, nil)
		}
		return all, frames
	}
	pinball := func(a answer) (sum float64) {
		for j, q := range a.Quantiles {
			miss := float64(a.target - max(q, a.floor))
			sum += max(nn.QuantileLevels[j]*miss, (nn.QuantileLevels[j]-1)*miss)
		}
		return sum
	}
	whole, wholeFrames := losses(0)
	for kind, name := range shipped.Layout().Views() {
		b.Run(name, func(b *testing.B) {
			part, frames := losses(1 << kind)
			var with, without float64
			for i, a := range whole {
				if a.weight > 0 && a.kinds>>kind&1 == 1 {
					width := wholeFrames[i].Unit * float64(slices.Max(a.Quantiles[:])-a.Quantiles[0]+1)
					with += math.Asinh(pinball(a) * wholeFrames[i].Unit / width)
					without += math.Asinh(pinball(part[i]) * frames[i].Unit / width)
				}
			}
			b.ReportMetric(without/with, "loss")
		})
	}
}

func BenchmarkPretraining(b *testing.B) {
	const steps = poolSteps
	for b.Loop() {
		if _, err := Run(b.Context(), Options{Precision: nn.BFloat16, Steps: steps, Threads: 1}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*steps*batch)/b.Elapsed().Seconds(), "examples/s")
}
