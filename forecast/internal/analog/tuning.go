package analog

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

const (
	// Ample data gets fullSteps, or more until steps times views make viewSteps.
	fullSteps, viewSteps = 400, 3200

	warmUpSteps   = 24  // slow, so that a short history does not undo what pretraining taught of rare events
	earlyShare    = 0.7 // of the steps, taken before the held-out data is added
	valuesPerStep = 15  // times the root of the horizon
	averagedParts = 4   // the tuned weights are a moving average over about this part of the steps
	pullBack      = 0.2 // of the way to the pretrained weights, which know nothing of one history's luck
)

// defaultSteps grows with the data, so that little data is not learned by heart.
func (p *plan) defaultSteps() int {
	values := 0
	for _, s := range p.sources {
		values += len(s.Values) - s.First()
	}
	s := p.settings
	if s.Epochs > 0 {
		return int(min(float64(s.Epochs)*math.Ceil(float64(values)/float64(s.Batch)), ensemble.MaxSteps))
	}
	steps := min(float64(values)/math.Sqrt(float64(s.Horizon))/valuesPerStep, p.mostSteps())
	if len(p.inputs.Strongest) > 0 { // whose weights start from nothing
		steps *= 1.5
	}
	if p.from != nil {
		steps /= 4
	}
	return int(math.Ceil(steps))
}

// mostSteps lets series with few views, whose examples are cheap, take more steps in the same time.
func (p *plan) mostSteps() float64 {
	const samples = 64
	set, views := nn.NewSet(p.inputs.layout.Sizes), 0.0
	for i := range uint64(samples) {
		p.fillExample(set, random.Mix(0, i), false)
		views += float64(len(set.Views)) / samples
	}
	return max(viewSteps/views, fullSteps)
}

func (p *plan) Train(ctx context.Context, task ensemble.Task) (ensemble.Member, error) {
	s, seed := p.settings, random.Mix(p.settings.Seed, uint64(task.Member))
	network, err := p.weights.network.With(p.inputs.memberConfig(s, task.Member))
	if err != nil {
		return ensemble.Member{}, err
	}
	if p.from != nil {
		// Not all the way, or night after night of tuning would forget what pretraining taught.
		network.BlendToward(p.from.members[task.Member], 0.8)
	}
	schedule := ensemble.Schedule{Steps: p.steps}
	if len(p.heldOut) > 0 {
		schedule.HeldOutAt = int(earlyShare * float64(p.steps))
	}
	trainer, err := nn.NewAttentionTrainer(network, nn.Training{
		Steps: p.steps, Batch: s.Batch, Seed: seed, Threads: task.Threads, Clip: 1, SquareDecay: 0.99,
		Average: max(1-averagedParts/float64(p.steps), 0),
		LearningRate: func(step int) float64 {
			warmed := float64(step+1) / warmUpSteps
			return s.LearningRate * min(warmed*warmed, 1-0.8*float64(step)/float64(p.steps))
		},
	}, func(step, row int, set *nn.Set) {
		p.fillExample(set, random.Mix(seed, uint64(step*s.Batch+row)), step < schedule.HeldOutAt)
	})
	if err != nil {
		return ensemble.Member{}, err
	}
	if len(p.heldOut) > 0 {
		schedule.HeldOut = func(ctx context.Context) ([][]float64, error) {
			return p.predictHeldOut(ctx, trainer.Network(), task.Threads)
		}
	}
	member, err := task.Train(ctx, trainer, schedule)
	tuned := trainer.Network()
	tuned.BlendToward(p.weights.network, pullBack)
	member.Weights = tuned.Weights()
	return member, err
}

// aligned moves most cutoffs, by a uniform draw, back to the time of day at which the series ends,
// though not before the earliest. Forecasts are mostly made at one time of day, and what is known
// by then, such as all of today's prices, differs from what is known at others.
func (s source) aligned(known, earliest int, draw float64) int {
	const share = 0.7
	day := int(s.Seasons.Short)
	if draw >= share || day < 2 || float64(day) != s.Seasons.Short || !s.Calendar.WithinDay() {
		return known
	}
	if moved := known - (day-(len(s.Values)-known)%day)%day; moved >= earliest {
		return moved
	}
	return known
}

// fillExample draws a series, a lead and a cutoff that leans recent, the more so the more horizons
// the series holds.
func (p *plan) fillExample(set *nn.Set, seed uint64, early bool) {
	draw := func(i uint64) float64 { return random.Uniform(random.Mix(seed, i)) }
	s := p.sources[int(draw(0)*float64(len(p.sources)))]
	end := len(s.Values)
	if early {
		end = s.early
	}
	length := end - s.First()
	lead := 1 + int(draw(1)*float64(min(p.settings.Horizon, length/2)))
	lean := min(max(math.Log10(float64(length)/float64(p.settings.Horizon)), 1.1), 2.2)
	known := end - lead - int(0.9*math.Pow(draw(2), lean)*float64(length-lead))
	known = s.aligned(known, s.First()+1, draw(3))
	outcome := s.Values[known+lead-1]
	s.FillWithTargets(set, known, lead, outcome, outcome)
}
