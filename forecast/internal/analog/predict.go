package analog

import (
	"context"
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/ballot"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// A job is one series to forecast.
type job struct {
	history *ballot.History
	out     *predictive.Prediction
	seed    uint64 // of its masks, which hold over all its steps
}

func (m *model) Predict(ctx context.Context, s family.Settings, batch data.Panel, out []predictive.Prediction) error {
	batch = family.Recent(batch, s.Season)
	r, err := m.Inputs.reader(s, batch)
	if err != nil {
		return err
	}
	jobs := make([]job, len(batch.Series))
	err = parallel.Each(ctx, len(jobs), s.Threads, func(i int) error {
		series := batch.Series[i]
		history, traits := r.history(series, len(series.Values), s.Horizon), support.TraitsOf(series.Values)
		switch {
		case traits.Observed == 1: // too short to propose anything
			out[i].Rounded = s.Counts(traits)
			return rule.Fill(&out[i], rule.Naive, s, series)
		case history.First() < len(series.Values):
			jobs[i] = job{history, &out[i], random.Mix(s.Seed, random.OfID(series.ID))}
			m.setForm(&out[i], s, traits)
		default:
			planned := r.ahead(series, s.Horizon)
			out[i].Factors = r.factors(planned, planned)
		}
		return nil
	})
	if err != nil {
		return err
	}
	ready := jobs[:0]
	for _, j := range jobs {
		if j.history != nil {
			ready = append(ready, j)
		}
	}
	frames := make([]ballot.Frame, len(ready)*s.Horizon)
	return nn.Vote(ctx, m.members, nn.Voting{
		Ballots: len(frames), Passes: s.Passes, Threads: s.Threads,
		Fill: func(i int, b *nn.Ballot) uint64 {
			j, lead := ready[i/s.Horizon], i%s.Horizon+1
			frames[i] = m.fill(b, j.history, len(j.history.Values), lead)
			return j.seed
		},
		Emit: func(i int, verdicts [][]nn.Verdict) {
			m.merge(ready[i/s.Horizon].out, i%s.Horizon, frames[i], verdicts)
		},
	})
}

func (m *model) fill(b *nn.Ballot, history *ballot.History, known, lead int) ballot.Frame {
	frame := history.Fill(b, known, lead, nil)
	if m.Tuned {
		history.FillLate(b, known, lead)
	}
	return frame
}

func (m *model) setForm(p *predictive.Prediction, s family.Settings, t support.Traits) {
	p.Method, p.Floor, p.Rounded = s.Kind, s.Floor(t), s.Counts(t)
	p.Correlation, p.Lag, p.KeepMoments = m.Calibration.Errors, 1, !s.Calibrate()
	if s.Calibrate() {
		p.Curves = distribution.NewCurves(curveShares, len(p.Mean))
	}
}

// merge sets one step of a prediction from every member's passes.
func (m *model) merge(p *predictive.Prediction, step int, frame ballot.Frame, verdicts [][]nn.Verdict) {
	if frame.Unit == 0 {
		p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = frame.Origin, 0, 0, 0
		return
	}
	var v verdict
	members, merged := make([]ensemble.Moments, len(verdicts)), ensemble.NewMoments(1)
	for i, passes := range verdicts {
		var own ensemble.Passes
		for _, pass := range passes {
			own.Add(float64(pass.Mean), 0)
			for j, quantile := range pass.Quantiles {
				v.quantiles[j] += float64(quantile) / float64(len(passes)*len(verdicts))
			}
		}
		members[i] = ensemble.NewMoments(1)
		own.Put(members[i], 0)
	}
	merged.Merge(members, 0)
	v.mean = merged.Mean[0]

	floor, ceiling := (p.Floor-frame.Origin)/frame.Unit, (p.Cap-frame.Origin)/frame.Unit
	mean, noise := v.curve(floor, ceiling).moments()
	variance := noise + merged.Variance(0)
	if p.Curves != nil {
		var factors [len(stretched)]float64
		for i, log := range m.Calibration.Stretch {
			factors[i] = math.Exp(log)
		}
		const widest = 3 // a function that is nearly all at its floor has no variance to compare with
		v.stretch(min(math.Sqrt(variance/(noise+1e-12)), widest), factors)
		c := v.curve(floor, ceiling)
		mean, variance = p.Curves.Set(step, c.knots[:], c.lower, c.upper)
	}
	square := frame.Unit * frame.Unit
	p.Mean[step], p.VarDropout[step], p.VarMembers[step] = frame.Value(mean), square*merged.VarDropout[0], square*merged.VarMembers[0]
	p.SetVariance(step, square*variance)
}
