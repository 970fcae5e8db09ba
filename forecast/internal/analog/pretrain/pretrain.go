// Package pretrain makes the analog network's first weights, from generated series alone.
//
// The generator draws families of behaviour, never one data set. families.go lists them.
package pretrain

import (
	"context"
	"math/rand/v2"

	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/nn"
)

const (
	batch           = 256
	poolSeries      = 6144 // held at once
	poolSteps       = 2048 // taken on them before they are replaced
	peakRate        = 1.5e-3
	relearningSteps = 30_000 // from which a run that continues earlier weights reaches peakRate
	dropout         = 0.03
	targets         = 4 // of an example
)

// Method is how pretraining estimates the effects of covariates.
const Method = effect.Latest

// Options says what to pretrain.
type Options struct {
	Cell      nn.Cell
	Precision nn.Precision
	// From, unless nil, is where training starts, and gives the cell. It may read other inputs.
	From    *analog.Weights
	Steps   int // of 256 examples
	Seed    uint64
	Threads int                          // 0 means all cores; the weights do not depend on it
	OnStep  func(done int, loss float64) // may be nil
}

// Run trains a network that reads [example.Current].
func Run(ctx context.Context, o Options) (*nn.Attention, error) {
	layout, err := example.NewLayout(example.Current())
	if err != nil {
		return nil, err
	}
	cfg := nn.AttentionConfig{Cell: o.Cell, Sizes: layout.Sizes, Rate: dropout, Precision: o.Precision}
	network, err := nn.NewAttention(cfg, o.Seed)
	if o.From != nil {
		ofView, ofWhole := layout.Sources(o.From.Layout())
		network, err = o.From.Network().Resized(cfg, ofView, ofWhole)
	}
	if err != nil {
		return nil, err
	}
	rate := peakRate
	if o.From != nil { // a short run has no time to relearn what large steps would undo
		rate *= min(float64(o.Steps)/relearningSteps, 1)
	}
	pool := make([]series, min(poolSeries, 16*o.Steps))
	trainer, err := nn.NewAttentionTrainer(network, nn.Training{
		Steps: o.Steps, Batch: batch, Seed: o.Seed, Threads: o.Threads,
		WeightDecay: 0.03, Clip: 1, SquareDecay: 0.98, Average: max(1-100/float64(o.Steps), 0),
		LearningRate: func(step int) float64 {
			done := float64(step) / float64(o.Steps)
			return rate * min(float64(step+1)/300, 1, (1-done)/0.8+0.005)
		},
	}, func(step, row int, set *nn.Set) {
		d := dice{rand.New(rand.NewPCG(^o.Seed, uint64(step*batch+row)))}
		pool[d.IntN(len(pool))].ask(d, set)
	})
	for made := 0; err == nil && trainer.Step() < o.Steps; made += len(pool) {
		err = parallel.Each(ctx, len(pool), o.Threads, func(i int) error {
			pool[i] = generate(layout, o.Seed, uint64(made+i))
			return nil
		})
		if err == nil {
			err = trainer.Run(ctx, trainer.Step()+poolSteps, o.OnStep)
		}
	}
	if err != nil {
		return nil, err
	}
	return trainer.Network(), nil
}
