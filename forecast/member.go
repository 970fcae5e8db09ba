package forecast

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
)

const (
	earlyShare    = 0.6 // of the steps, taken before the held-out data is added
	weightDecay   = 0.1
	averagedParts = 20 // the final weights are a moving average over about this part of the steps
	heldPasses    = 16 // at most, for each held-out window
	curvePoints   = 100
	chunkSteps    = 50 // between chances to save a checkpoint
)

// ErrDiverged is the cause of a training whose loss could not be kept finite.
var ErrDiverged = nn.ErrDiverged

// A Member is one trained network of an ensemble, with what it predicted for the held-out
// steps before it trained on them.
type Member struct{ state memberState }

type memberState struct {
	Weights []nn.Tensor // once trained
	Trainer []byte      // until then
	HeldOut summary
	Curve   []float64
	Losses  []float64 // since the curve's last point
}

// MarshalBinary encodes the member for another process of the same release.
func (m *Member) MarshalBinary() ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(m.state)
	return buffer.Bytes(), err
}

// UnmarshalBinary reads what [Member.MarshalBinary] wrote.
func (m *Member) UnmarshalBinary(encoded []byte) error {
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(&m.state)
}

// Checkpoints lets a member's training stop and resume, with the same result bit for bit.
// The zero value saves nothing.
type Checkpoints struct {
	Resume []byte // the last checkpoint saved, if any
	Save   func(checkpoint []byte) error
	Every  time.Duration
}

// TrainMember trains one member, from 0 to below [Plan.Members]. It is safe for concurrent use.
func (p *Plan) TrainMember(ctx context.Context, member int, checkpoints Checkpoints) (*Member, error) {
	return p.trainMember(ctx, member, p.untrained.model.Threads, checkpoints)
}

// A training is one member on its way.
type training struct {
	Member
	plan     *Plan
	index    int
	threads  int
	seed     uint64
	trainer  *nn.Trainer
	switchAt int // the first step that sees the held-out data
}

func (p *Plan) trainMember(ctx context.Context, member, threads int, checkpoints Checkpoints) (*Member, error) {
	m := p.untrained.model
	t := &training{plan: p, index: member, threads: threads, seed: mix(*m.Seed, uint64(member))}
	if len(p.heldOut) > 0 {
		t.switchAt = int(math.Ceil(earlyShare * float64(p.steps-1)))
	}
	err := t.start(ctx, checkpoints.Resume)
	for saved := time.Now(); err == nil && t.trainer.Step() < p.steps; {
		if err = t.advance(ctx); err == nil && checkpoints.Save != nil && time.Since(saved) >= checkpoints.Every {
			saved, err = time.Now(), t.save(checkpoints.Save)
		}
	}
	if errors.Is(err, ErrDiverged) {
		return nil, fmt.Errorf("the member with dropout %v: %w; try a train.learning_rate below %v", m.Dropout[member], err, m.LearningRate)
	}
	if err != nil {
		return nil, err
	}
	t.state.Weights, t.state.Trainer = t.trainer.Network().Weights(), nil
	return &Member{t.state}, nil
}

// start makes the trainer, from new weights, pretrained ones, an earlier model's or a checkpoint.
func (t *training) start(ctx context.Context, checkpoint []byte) error {
	p, m := t.plan, t.plan.untrained.model
	network, err := nn.New(p.untrained.networkConfig(t.index), t.seed)
	switch {
	case err != nil:
	case p.from != nil:
		err = network.SetWeights(p.from.networks[t.index].Weights())
	case m.Pretrain > 0 && checkpoint == nil:
		err = t.pretrain(ctx, network)
	}
	if err != nil {
		return err
	}
	t.trainer, err = nn.NewTrainer(network, t.settings(p.steps, func(l *lesson, known int, ex *nn.Example) { l.Fill(ex, known, l.limit) }))
	if err != nil || checkpoint == nil {
		return err
	}
	if err := errors.Join(t.UnmarshalBinary(checkpoint), t.trainer.UnmarshalBinary(t.state.Trainer)); err != nil {
		return fmt.Errorf("resuming from a checkpoint: %w", err)
	}
	p.progress.add(m.Pretrain + t.trainer.Step())
	return nil
}

// settings returns the optimiser and the stream of examples for so many steps.
func (t *training) settings(steps int, fill func(*lesson, int, *nn.Example)) nn.Training {
	p, m := t.plan, t.plan.untrained.model
	forecaster := m.Task == TaskForecast
	settings := nn.Training{
		Steps: steps, Batch: m.Batch, Seed: t.seed, Threads: t.threads, LearningRate: nn.Constant(m.LearningRate),
		Fill: func(step, row int, ex *nn.Example) {
			phase := p.late
			if len(p.heldOut) > 0 && (t.trainer == nil || step < t.switchAt) {
				phase = p.early
			}
			lesson, known := phase.pick(mix(t.seed, uint64(step*m.Batch+row)), p.recency)
			fill(lesson, known, ex)
		},
	}
	if !forecaster && m.Epochs > 0 {
		settings.Fill = t.epochFill()
	}
	if forecaster {
		peak := m.LearningRate
		if p.from != nil {
			peak /= 3 // enough to follow the new data without forgetting the old
		}
		settings.LearningRate, settings.WeightDecay, settings.Clip = nn.OneCycle(peak, steps), weightDecay, 1
		settings.Average = max(1-averagedParts/float64(steps), 0)
	}
	return settings
}

// pretrain teaches the network's encoder to rebuild its window through its final state.
func (t *training) pretrain(ctx context.Context, network *nn.Network) error {
	config, steps := network.Config(), t.plan.untrained.model.Pretrain
	config.Decoder, config.Linear, config.Loss = nn.Shape{Steps: config.Encoder.Steps, Width: 1}, 0, nn.MSE
	autoencoder, err := nn.New(config, t.seed)
	if err != nil {
		return err
	}
	trainer, err := nn.NewTrainer(autoencoder, t.settings(steps, func(l *lesson, known int, ex *nn.Example) {
		l.subject.(*window.Series).FillPretraining(ex, known)
	}))
	if err != nil {
		return err
	}
	if err := trainer.Run(ctx, steps, func(int, float64) { t.plan.progress.add(1) }); err != nil {
		return err
	}
	return network.CopyEncoder(trainer.Network())
}

// advance trains a few steps. Just before the held-out data is added, it predicts that data.
func (t *training) advance(ctx context.Context) error {
	p, m, step := t.plan, t.plan.untrained.model, t.trainer.Step()
	until := min(step+chunkSteps, p.steps)
	if step < t.switchAt {
		until = min(until, t.switchAt)
	} else if step == t.switchAt && len(p.heldOut) > 0 {
		cuts := make([]cut, len(p.heldOut))
		for i, held := range p.heldOut {
			cuts[i] = held.cut
		}
		var err error
		if t.state.HeldOut, err = summarise(ctx, t.trainer.Network(), cuts, min(*m.Passes, heldPasses), t.seed, t.threads); err != nil {
			return err
		}
	}
	return t.trainer.Run(ctx, until, t.record)
}

// record adds a step's loss to the training curve.
func (t *training) record(done int, loss float64) {
	t.plan.progress.add(1)
	if !math.IsNaN(loss) && !math.IsInf(loss, 0) {
		t.state.Losses = append(t.state.Losses, loss)
	}
	steps := t.plan.steps
	if done*curvePoints/steps > (done-1)*curvePoints/steps && len(t.state.Losses) > 0 {
		t.state.Curve, t.state.Losses = append(t.state.Curve, stat.Mean(t.state.Losses, nil)), t.state.Losses[:0]
	}
}

func (t *training) save(to func([]byte) error) (err error) {
	if t.state.Trainer, err = t.trainer.MarshalBinary(); err != nil {
		return err
	}
	checkpoint, err := t.MarshalBinary()
	if err != nil {
		return err
	}
	return to(checkpoint)
}
