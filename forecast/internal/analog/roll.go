package analog

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/analog/ballot"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/nn"
)

// Follow is as in [family.Follower].
func (m *model) Follow() family.Roller { return &roller{model: m} }

// A roller keeps a stage's history, so that a step costs the same however many came before.
type roller struct {
	*model
	history *ballot.History
}

func (r *roller) Roll(ctx context.Context, s family.Settings, stage family.Stage) (method string, err error) {
	values := stage.Series.Values
	if r.history != nil && r.history.Effect == nil {
		r.history.Extend(values)
	} else {
		reader, err := r.Inputs.reader(s, stage.Panel)
		if err != nil {
			return "", err
		}
		r.history = reader.history(stage.Series, stage.Known, stage.End-len(values))
	}
	var steps []int
	for step := max(stage.From, r.history.First()+1); step < len(values); step++ {
		if !math.IsNaN(values[step]) {
			steps = append(steps, step)
		}
	}
	frames, out := make([]ballot.Frame, len(steps)), &predictive.Prediction{Moments: stage.Out, Form: predictive.NewForm()}
	return s.Kind, nn.Vote(ctx, r.members, nn.Voting{
		Ballots: len(steps), Passes: s.Passes, Threads: s.Threads,
		Fill: func(i int, b *nn.Ballot) uint64 {
			frames[i] = r.fill(b, r.history, steps[i], 1)
			return random.Mix(s.Seed, uint64(steps[i]))
		},
		Emit: func(i int, verdicts [][]nn.Verdict) { r.merge(out, steps[i]-stage.From, frames[i], verdicts) },
	})
}
