package nn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// ErrDiverged reports training whose loss, gradient or errors blew up and did not recover.
var ErrDiverged = errors.New("training diverged")

// Training says how to train a network, by AdamW.
type Training struct {
	Steps, Batch int
	Seed         uint64 // of the dropout masks
	Threads      int    // 0 means all cores; results never depend on it

	LearningRate func(step int) float64 // see OneCycle and Constant
	WeightDecay  float64
	Clip         float64 // the largest norm of the gradient; 0 means no limit

	// Average is the decay of a moving average of the weights, which
	// Trainer.Network then returns; 0 means none. Early steps use less, so that
	// the first weights are soon forgotten.
	Average float64

	// SquareDecay is Adam's β₂; 0 means 0.999.
	SquareDecay float64

	// Fill writes one row of one step's batch, counting both from 0. It must
	// depend on nothing else, and is called concurrently. An [AttentionTrainer] has its own.
	Fill func(step, row int, ex *Example)
}

const maxBatch = 1 << 20

func (t *Training) validate(filled bool) error {
	switch {
	case t.Steps < 0:
		return fmt.Errorf("steps must be 0 or more, not %d", t.Steps)
	case t.Batch < 1 || t.Batch > maxBatch:
		return fmt.Errorf("the batch must be from 1 to %d, not %d", maxBatch, t.Batch)
	case !filled || t.LearningRate == nil:
		return errors.New("training needs both Fill and LearningRate")
	case !(t.SquareDecay >= 0 && t.SquareDecay < 1):
		return fmt.Errorf("the squares' decay %g must be at least 0 and below 1", t.SquareDecay)
	case !(t.WeightDecay >= 0 && t.Clip >= 0):
		return fmt.Errorf("weight decay %g and clip %g must both be 0 or more", t.WeightDecay, t.Clip)
	case !(t.Average >= 0 && t.Average < 1):
		return fmt.Errorf("the average's decay %g must be at least 0 and below 1", t.Average)
	}
	return nil
}

// A Trainer trains its own copy of a network. It is not safe for concurrent use.
//
// A batch whose loss or gradient blows up is skipped. After a few in a row, the
// trainer goes back to earlier weights and goes on with a tenth of the learning rate.
type Trainer struct {
	descent
	cfg Config
}

// A descent is the optimiser of any network, with its own copy of the weights.
type descent struct {
	training     Training
	net          weightSet
	architecture string // all that a checkpoint must agree with, beside training
	batcher      *batcher

	progress      progress
	first, second []float32 // Adam's moments
	average       []float32 // the weights themselves if there is none
	safe          []float32 // weights that recently gave a sound loss
	initial       []float32 // the weights before training
}

// progress is the part of a checkpoint that is not as long as the weights.
type progress struct {
	Step      int64
	Updates   int64 // since the moments were last zero
	Skipped   int64 // in a row
	Retreats  int64
	FirstLoss float64 // NaN until a batch is sound
	LastLoss  float64
}

const (
	beta1, epsilon = 0.9, 1e-8

	maxSkipped  = 3
	maxRetreats = 8
	safeEvery   = 64  // updates
	blowUp      = 1e6 // times the first loss

	maxWorsening = 3 // of the typical error, from before training to after it
)

// NewTrainer prepares to train a copy of net.
func NewTrainer(net *Network, training Training) (*Trainer, error) {
	if err := training.validate(training.Fill != nil); err != nil {
		return nil, err
	}
	t, c, d := &Trainer{cfg: net.cfg}, net.cfg, net.cfg.Dropout
	t.architecture = fmt.Sprint(int(c.Cell), c.Hidden, c.Encoder.Steps, c.Encoder.Width, c.Decoder.Steps, c.Decoder.Width,
		c.Outputs, c.Linear, int(c.Loss), d.Rate, d.Input, d.Recurrent, d.Output, d.Gaussian)
	err := t.start(net.weightSet, training, shardCount(c, training.Batch), func(packed packedWeights, rows int) (shardWorker, error) {
		w := newLoss(newWorker(net, rows, d), &t.training)
		return w, w.build(net.layout, packed, rows, w)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *descent) start(net weightSet, training Training, shards int, newWorker workerMaker) (err error) {
	t.training, t.net, t.progress = training, net.with(net.weights), progress{FirstLoss: math.NaN()}
	t.first, t.second, t.safe = kernel.Floats(net.layout.size), kernel.Floats(net.layout.size), cloneFloats(net.weights)
	t.average, t.initial = t.net.weights, cloneFloats(net.weights)
	if training.Average > 0 {
		t.average = cloneFloats(net.weights)
	}
	t.batcher, err = newBatcher(&t.net, &t.training, shards, newWorker)
	return err
}

// Step returns the number of steps done.
func (t *descent) Step() int { return int(t.progress.Step) }

// Network returns a copy of the network as trained so far.
func (t *Trainer) Network() *Network { return &Network{t.net.with(t.average), t.cfg} }

// Run trains until so many steps are done, or all of them. After each it calls
// onStep, unless nil, with the number done and the latest sound loss. It may be
// called again, also after a cancelled context: an unfinished step leaves no trace.
func (t *descent) Run(ctx context.Context, until int, onStep func(step int, loss float64)) error {
	for t.Step() < min(until, t.training.Steps) {
		loss := t.batcher.differentiate(ctx.Done(), t.Step())
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.learn(loss); err != nil {
			return err
		}
		if err := t.checkResult(); err != nil {
			return err
		}
		t.progress.Step++
		if onStep != nil {
			onStep(t.Step(), t.progress.LastLoss)
		}
	}
	return nil
}

// checkResult refuses final weights that predict the last batch far worse than the first weights
// do. No later step would show what the last update did, and a loss may stay small while they drift.
func (t *descent) checkResult() error {
	if t.Step()+1 < t.training.Steps {
		return nil
	}
	limit, now := math.Log(maxWorsening), t.batcher.miss(t.average, t.Step())
	if now <= limit { // no miss is below 0
		return nil
	}
	if before := t.batcher.miss(t.initial, t.Step()); finite(before) && !(now <= before+limit) {
		return fmt.Errorf("%w: its errors are over %d times as large as before it began", ErrDiverged, maxWorsening)
	}
	return nil
}

func (p *progress) sound(loss float64) bool {
	return finite(loss) && !(loss > blowUp*(1+math.Abs(p.FirstLoss)))
}

// learn applies the gradient of the current step, if it is sound.
func (t *descent) learn(loss float64) error {
	p := &t.progress
	rate := t.training.LearningRate(t.Step())
	if !(rate >= 0 && finite(rate)) {
		return fmt.Errorf("the learning rate at step %d is %g; it must be 0 or more", p.Step, rate)
	}
	var norm float64
	kernel.FlushingDenormals(func() { norm = t.net.isa.Norm(t.batcher.gradient) })
	if !p.sound(loss) || !finite(norm) {
		return t.skip(loss, norm)
	}
	if math.IsNaN(p.FirstLoss) {
		p.FirstLoss = loss
	}
	if p.Updates%safeEvery == 0 {
		copy(t.safe, t.net.weights)
	}
	p.Skipped, p.LastLoss = 0, loss
	t.update(rate*math.Pow10(-int(p.Retreats)), norm)
	return nil
}

func (t *descent) update(rate, norm float64) {
	t.progress.Updates++
	n, beta2 := float64(t.progress.Updates), cmp.Or(t.training.SquareDecay, 0.999)
	unbias := math.Sqrt(1 - math.Pow(beta2, n))
	adam := kernel.Adam{
		Scale: 1, Rate1: 1 - beta1, Rate2: float32(1 - beta2),
		StepSize:    float32(rate * unbias / (1 - math.Pow(beta1, n))),
		Epsilon:     float32(epsilon * unbias),
		Keep:        float32(max(1-rate*t.training.WeightDecay, 0)),
		AverageRate: float32(1 - min(t.training.Average, n/(n+9))),
	}
	if clip := t.training.Clip; clip > 0 && norm > clip {
		adam.Scale = float32(clip / norm)
	}
	kernel.FlushingDenormals(func() {
		t.net.isa.AdamW(adam, t.net.weights, t.first, t.second, t.average, t.batcher.gradient)
	})
}

// skip passes over an unsound batch, and retreats if the weights seem to be at fault.
func (t *descent) skip(loss, norm float64) error {
	p := &t.progress
	last := t.Step()+1 == t.training.Steps
	p.Skipped++
	if p.Skipped < maxSkipped && (!last || p.Skipped == 1 && p.Updates > 0) {
		return nil
	}
	if last || p.Retreats == maxRetreats {
		cause := "lower the learning rate"
		if math.IsNaN(p.FirstLoss) {
			cause = "no batch was sound, so the examples hold values that are too large or not numbers"
		}
		return fmt.Errorf("%w at step %d, with loss %.3g and gradient norm %.3g; %s", ErrDiverged, p.Step+1, loss, norm, cause)
	}
	copy(t.net.weights, t.safe)
	copy(t.average, t.safe)
	clear(t.first)
	clear(t.second)
	p.Updates, p.Skipped = 0, 0
	p.Retreats++
	return nil
}
