package analog

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
)

// Follow is as in [family.Follower].
func (m *model) Follow() family.Roller { return &roller{model: m} }

// A roller keeps a stage's history, so that a step costs the same however many came before.
type roller struct {
	*model
	history *example.History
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
	var jobs []job
	out := &predictive.Prediction{Moments: stage.Out, Form: predictive.NewForm()}
	for step := max(stage.From, r.history.First()+1); step < len(values); step++ {
		if !math.IsNaN(values[step]) {
			jobs = append(jobs, job{history: r.history, known: step, seed: random.Mix(s.Seed, uint64(step)), out: out, first: step - stage.From})
		}
	}
	s.Horizon = 1
	return s.Kind, r.forecast(ctx, s, r.members, jobs, nil)
}
