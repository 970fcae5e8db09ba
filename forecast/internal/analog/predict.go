package analog

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// A job is the steps after one cutoff of one series.
type job struct {
	history *example.History
	known   int
	seed    uint64 // of its masks, which hold over all its steps
	out     *predictive.Prediction
	first   int // where in out its first step goes
}

// An estimate is what all passes make of one step, in its frame.
type estimate struct {
	quantiles
	varDropout, varMembers float64
	frame                  example.Frame
}

// forecast has the members forecast the steps of each job. The options give the passes, the threads
// and perhaps a receiver of the attention weights.
func (m *model) forecast(ctx context.Context, members []*nn.Attention, jobs []job, steps int, options nn.Predicting) error {
	all, done := make([]estimate, len(jobs)*steps), make([]atomic.Int32, len(jobs))
	options.Sets = len(all)
	options.Fill = func(i int, set *nn.Set) uint64 {
		j := &jobs[i/steps]
		all[i].frame = j.history.Fill(set, j.known, i%steps+1, nil)
		return j.seed
	}
	options.Emit = func(i int, passes [][]nn.Estimate) {
		if all[i].merge(passes); int(done[i/steps].Add(1)) < steps {
			return
		}
		j, path := &jobs[i/steps], all[i-i%steps:][:steps]
		if steps > 2 {
			smooth(path, j.history.SmoothingRounds(), j.history.MayHaveEvents())
		}
		for step := range path {
			m.setStep(j.out, j.first+step, &path[step])
			m.widenForDoubt(j, step+1)
		}
	}
	return nn.Predict(ctx, members, options)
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
		case traits.Observed > 1:
			jobs[i] = job{history: history, known: len(series.Values), seed: random.Mix(s.Seed, random.OfID(series.ID)), out: &out[i]}
			m.setForm(&out[i], s, traits)
		default:
			planned := r.regressors(series, history.Calendar, s.Horizon).Inputs
			r.setFactors(&out[i], series, planned, planned)
		}
		return nil
	})
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return j.history == nil })
	return m.forecast(ctx, m.members, jobs, s.Horizon, nn.Predicting{Passes: s.Passes, Threads: s.Threads})
}

func (m *model) setForm(p *predictive.Prediction, s family.Settings, t support.Traits) {
	p.Method, p.Floor, p.Rounded = s.Kind, s.Floor(t), s.Counts(t)
	p.Correlation, p.Lag, p.KeepMoments = m.Calibration.Errors, 1, !s.Calibrate()
	if s.Calibrate() {
		p.Curves = distribution.NewCurves(curveLevels, len(p.Mean))
	}
}

// merge averages passes, given as [member][pass], and splits the variance of their means.
func (e *estimate) merge(estimates [][]nn.Estimate) {
	members, merged := make([]ensemble.Moments, len(estimates)), ensemble.NewMoments(1)
	for i, passes := range estimates {
		var own ensemble.Passes
		for _, pass := range passes {
			own.Add(float64(pass.Mean), 0)
			for j, quantile := range pass.Quantiles {
				e.values[j] += float64(quantile) / float64(len(passes)*len(estimates))
			}
		}
		members[i] = ensemble.NewMoments(1)
		own.Put(members[i], 0)
	}
	merged.Merge(members, 0)
	e.mean, e.varDropout, e.varMembers = merged.Mean[0], merged.VarDropout[0], merged.VarMembers[0]
}

// setStep gives one step of a prediction its calibrated distribution.
func (m *model) setStep(p *predictive.Prediction, step int, e *estimate) {
	v, frame := e.quantiles, e.frame
	if frame.Unit == 0 {
		p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = frame.Origin, 0, 0, 0
		return
	}
	floor, ceiling := (p.Floor-frame.Origin)/frame.Unit, (p.Cap-frame.Origin)/frame.Unit
	mean, noise := v.curve(floor, ceiling).moments()
	variance := noise + e.varDropout + e.varMembers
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
	p.Mean[step], p.VarDropout[step], p.VarMembers[step] = frame.Value(mean), square*e.varDropout, square*e.varMembers
	p.SetVariance(step, square*variance)
}
