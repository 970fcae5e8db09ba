package analog

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

// Replay is as in [family.Replayer]. A series' cycle and effects are learned once, before its
// earliest cutoff, and one member predicts without dropout, as for the held-out errors.
func (m *model) Replay(ctx context.Context, s family.Settings, batch data.Panel, questions []family.Replay) error {
	batch = ensemble.Recent(batch, s.Season)
	r, err := m.Inputs.reader(s, batch)
	if err != nil {
		return err
	}
	known := func(q family.Replay) int { return max(len(batch.Series[q.Series].Values)-q.Back, 1) }
	earliest, histories := make([]int, len(batch.Series)), make([]*example.History, len(batch.Series))
	traits := make([]support.Traits, len(batch.Series))
	for _, q := range questions {
		earliest[q.Series] = known(q)
	}
	err = parallel.Each(ctx, len(histories), s.Threads, func(i int) error {
		if earliest[i] > 0 {
			histories[i], traits[i] = r.history(batch.Series[i], earliest[i], s.Horizon), support.TraitsOf(batch.Series[i].Values)
		}
		return nil
	})
	if err != nil {
		return err
	}
	jobs := make([]job, 0, len(questions))
	for i, q := range questions {
		if history := histories[q.Series]; history.First() < known(q) {
			m.setForm(&questions[i].Out, s, traits[q.Series])
			jobs = append(jobs, job{history: history, known: known(q), out: &questions[i].Out})
		}
	}
	s.Passes, s.DefaultPasses = 0, false
	return m.forecast(ctx, s, m.members[:1], jobs, nil)
}
