package sliding

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

const (
	earlyShare = 0.6 // of the steps, taken before the held-out data is added
	heldPasses = 16  // at most, for each held-out window
)

// A training is one member on its way.
type training struct {
	ensemble.Task
	plan     *Plan
	seed     uint64
	switchAt int // the first step that sees the held-out data
}

// Train is as in [family.Plan].
func (p *Plan) Train(ctx context.Context, task ensemble.Task) (ensemble.Member, error) {
	t := training{Task: task, plan: p, seed: random.Mix(p.Settings.Seed, uint64(task.Member))}
	if len(p.heldOut.Cuts) > 0 {
		t.switchAt = int(math.Ceil(earlyShare * float64(p.steps-1)))
	}
	trainer, err := t.start(ctx)
	if err != nil {
		return ensemble.Member{}, err
	}
	schedule := ensemble.Schedule{Steps: p.steps, HeldOutAt: t.switchAt}
	if len(p.heldOut.Cuts) > 0 {
		schedule.HeldOut = func(ctx context.Context) ([][]float64, error) { return t.predictHeldOut(ctx, trainer.Network()) }
	}
	member, err := task.Train(ctx, trainer, schedule)
	if err == nil {
		member.Weights = trainer.Network().Weights()
	}
	return member, err
}

// start makes the trainer, from new weights, pretrained ones or an earlier model's.
func (t training) start(ctx context.Context) (*nn.Trainer, error) {
	p := t.plan
	network, err := nn.New(p.member(p.Settings, t.Member), t.seed)
	switch {
	case err != nil:
	case p.From != nil:
		err = network.SetWeights(p.From.networks[t.Member].Weights())
	case t.Checkpoints.Resume != nil:
		t.Advance(p.Settings.Pretrain)
	case p.Settings.Pretrain > 0:
		err = t.pretrain(ctx, network)
	}
	if err != nil {
		return nil, err
	}
	settings := t.settings(p.steps, t.switchAt, func(s *span, ex *nn.Example, known int) { s.Fill(ex, known, s.limit) })
	if p.Rebuilds && p.Settings.Epochs > 0 {
		settings.Fill = t.epochFill()
	}
	return nn.NewTrainer(network, settings)
}

// settings returns the optimiser and the stream of examples for so many steps, of which the
// first so many see no held-out data.
func (t training) settings(steps, early int, fill func(s *span, ex *nn.Example, known int)) nn.Training {
	p, batch := t.plan, t.plan.Settings.Batch
	settings := nn.Training{
		Steps: steps, Batch: batch, Seed: t.seed, Threads: t.Threads, LearningRate: nn.Constant(p.Settings.LearningRate),
		Fill: func(step, row int, ex *nn.Example) {
			phase := p.late
			if len(p.heldOut.Cuts) > 0 && step < early {
				phase = p.early
			}
			s, known := phase.pick(random.Mix(t.seed, uint64(step*batch+row)), p.Recency)
			fill(s, ex, known)
		},
	}
	if p.Optimiser != nil {
		p.Optimiser(&settings)
	}
	return settings
}

// pretrain teaches the network's encoder to rebuild its window through its final state.
func (t training) pretrain(ctx context.Context, network *nn.Network) error {
	config, steps := network.Config(), t.plan.Settings.Pretrain
	config.Decoder, config.Linear, config.Loss = nn.Shape{Steps: config.Encoder.Steps, Width: 1}, 0, nn.MSE
	autoencoder, err := nn.New(config, t.seed)
	if err != nil {
		return err
	}
	trainer, err := nn.NewTrainer(autoencoder, t.settings(steps, steps, func(s *span, ex *nn.Example, known int) {
		t.plan.Pretraining(s.Source, ex, known)
	}))
	if err != nil {
		return err
	}
	if err := trainer.Run(ctx, steps, func(int, float64) { t.Advance(1) }); err != nil {
		return err
	}
	return network.CopyEncoder(trainer.Network())
}

func (t training) predictHeldOut(ctx context.Context, network *nn.Network) ([][]float64, error) {
	cuts := make([]Cut, len(t.plan.heldOut.Cuts))
	for i, held := range t.plan.heldOut.Cuts {
		cuts[i] = held.Cut
	}
	own, err := summarise(ctx, network, cuts, min(t.plan.Settings.Passes, heldPasses), t.seed, t.Threads)
	return [][]float64{own.Mean, own.VarDropout, own.VarNoise}, err
}
