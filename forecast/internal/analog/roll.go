package analog

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/analog/ballot"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

// Roll is as in [family.Roller].
func (m *model) Roll(ctx context.Context, s family.Settings, stage family.Stage) (method string, err error) {
	r, err := m.Inputs.reader(s, stage.Panel)
	if err != nil {
		return "", err
	}
	history := r.history(stage.Series, stage.Known, 0)
	var steps []int
	for step := max(stage.From, history.First()+1); step < len(history.Values); step++ {
		if !math.IsNaN(history.Values[step]) {
			steps = append(steps, step)
		}
	}
	frames, out := make([]ballot.Frame, len(steps)), &family.Prediction{Moments: stage.Out, Form: family.NewForm()}
	return s.Kind, nn.Vote(ctx, m.members, nn.Voting{
		Ballots: len(steps), Passes: s.Passes, Threads: s.Threads,
		Fill: func(i int, b *nn.Ballot) uint64 {
			frames[i] = m.fill(b, history, steps[i], 1)
			return random.Mix(s.Seed, uint64(steps[i]))
		},
		Emit: func(i int, verdicts [][]nn.Verdict) { m.merge(out, steps[i], frames[i], verdicts) },
	})
}
